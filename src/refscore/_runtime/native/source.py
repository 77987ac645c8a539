"""What a kernel is made of: its text, and the functions and constants that the text names."""

import linecache
import marshal
import os
from collections.abc import Callable, Iterator
from functools import cache, update_wrapper
from itertools import takewhile
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from refscore._runtime.digests import digest


class Subkernel:
    """A top-level function for the compiler. Called from Python, it is that plain function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.function, code = function, function.__code__
        if function.__qualname__ != function.__name__:
            raise TypeError(f"The kernel {function.__qualname__} must be at the top level of its module.")
        # Read now, because the file may have changed by the time of the first call.
        linecache.checkcache(code.co_filename)
        lines = linecache.getlines(code.co_filename, function.__globals__)[code.co_firstlineno :]
        body = takewhile(lambda line: line[0] in " )#\n", lines[1:])
        #: From `def` on. Empty in a program that is shipped without its source.
        self.text = "".join([*lines[:1], *body]).rstrip()

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def __reduce__(self) -> str:
        return self.function.__name__

    def code(self) -> CodeType:
        """Return the code of `text`, so that what is compiled is always what `describe` names."""
        loaded = self.function.__code__
        if not self.text:
            return loaded
        module = compile("\n" * loaded.co_firstlineno + self.text, loaded.co_filename, "exec")
        return next(code for code in _within(module) if code.co_name == loaded.co_name)

    def named(self) -> dict[str, Any]:
        """Return the values of the module that the function uses."""
        code, values = self.function.__code__, self.function.__globals__
        names = {name for part in _within(code) for name in part.co_names}
        return {name: values[name] for name in sorted(names) if name in values}

    def digest(self, *more: str) -> str:
        """Return a name for the machine code. Bounds checks change the name, so no prebuilt code is used."""
        parts = [_compiler(), os.environ.get("NUMBA_BOUNDSCHECK") or "0", self.describe(set()), *more]
        return digest("\n".join(parts), length=24)

    def describe(self, seen: set["Subkernel"]) -> str:
        """List all that the machine code depends on, in a form that no Python or package name changes."""
        if self in seen:
            return self.function.__name__
        seen.add(self)
        text = self.text or marshal.dumps(self.function.__code__).hex()
        named = [f"{name}={_describe(value, seen)}" for name, value in self.named().items()]
        return "\n".join([text, _describe(self.function.__defaults__, seen), *named])


@cache
def _compiler() -> str:
    paths = filter(Path.is_file, map(Path(__file__).with_name, ("jit.py", "signature.py")))
    lines = [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    # A copy from the Hub differs in its imports alone.
    return "\n".join(line for line in lines if not line.startswith("from "))


def _within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _within(constant)


def _describe(value: Any, seen: set[Subkernel]) -> str:
    if isinstance(value, Subkernel):
        return value.describe(seen)
    if isinstance(value, np.ndarray | np.generic):
        return f"{value.dtype.str}{value.shape}{value.tobytes().hex()}"
    if isinstance(value, tuple):
        return f"{getattr(value, '_fields', '')}({','.join(_describe(item, seen) for item in value)})"
    if value is None or isinstance(value, int | float | str | bytes):
        return repr(value)
    if isinstance(value, ModuleType) and value.__name__ not in ("math", "numpy"):
        raise TypeError(f"A kernel may use the modules math and numpy, but not {value.__name__}.")
    # A module, a type, or one of the instructions in kernels.py.
    return f"{value.__name__}{getattr(value, '_fields', '')}"
