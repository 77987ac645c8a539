"""Calling a kernel: through the wheel's object, through Numba or, for a small job, as plain Python."""

from collections.abc import Callable
from typing import Any

import numpy as np

from refscore._runtime.locks import NO_FORK, cached_property
from refscore._runtime.native.prebuilt import load
from refscore._runtime.native.signature import Signature
from refscore._runtime.native.source import Subkernel


class Kernel(Subkernel):
    """A function that runs as machine code when Python calls it."""

    #: How many more steps may run as plain Python. They take less time than Numba needs to start.
    plain_steps = 10_000

    def __call__(self, *arguments: Any) -> Any:
        block = self.signature.pack(arguments)
        return self._prebuilt(block) if self._prebuilt else self._jitted(*arguments)

    def quickest(self, steps: int) -> Callable[..., Any]:
        """Return the plain function until its calls would cost more than compiling, and then the kernel."""
        if self._prebuilt or steps >= self.plain_steps:
            self.plain_steps = 0
            return self
        self.plain_steps -= steps + 20  # The call itself takes time too.
        # Hashes are meant to wrap around.
        return np.errstate(over="ignore")(self.function)

    @cached_property
    def signature(self) -> Signature:
        return Signature(self.function)

    @cached_property
    def key(self) -> str:
        """The name of the machine code, which changes with anything that it depends on."""
        return self.digest(repr((self.signature.parameters, self.signature.result)))

    @cached_property
    def _prebuilt(self) -> Callable[[bytes], Any] | None:
        with NO_FORK:
            result = self.signature.result
            return load(self.key, result and result.dtype)

    @cached_property
    def _jitted(self) -> Callable[..., Any]:
        with NO_FORK:
            from refscore._runtime.native.jit import compile_kernel

            # Another thread may have compiled it while this one waited.
            if "_jitted" not in vars(self):
                self._jitted = compile_kernel(self, self.signature, self.key)
            return self._jitted
