"""Calling a kernel: find its machine code, or else compile it, and link it into this process."""

import ctypes
import hashlib
import os
import platform
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from refscore.locks import NO_FORK, cached_property
from refscore.native.objects import Compiled, read_object, write_object
from refscore.native.signature import Signature
from refscore.native.source import Subkernel
from refscore.version import __version__

# What "x86-64-v3" stands for, which processors have had since 2015. LLVM names them.
_X86_V3 = ("avx", "avx2", "bmi", "bmi2", "cx16", "f16c", "fma", "lzcnt", "movbe", "popcnt", "sse4.2", "xsave")


class Kernel(Subkernel):
    """A function that runs as machine code when Python calls it."""

    _entry: Callable[[bytes, Any], int | None] | None = None

    def __call__(self, *arguments: Any) -> Any:
        signature = self.signature
        block, entry = signature.pack(arguments), self._entry or self._link()
        result = signature.result and self._result_type()
        if failure := entry(block, result):
            raise _exception(failure)
        return None if result is None else result.value

    @cached_property
    def signature(self) -> Signature:
        return Signature(self.function)

    def key(self, checks_bounds: bool) -> str:
        """Return the name of the machine code, which changes with anything that it depends on."""
        parts = [_toolchain(), str(checks_bounds), self.signature.describe(), self.describe(set())]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:24]

    def machine_code(self, checks_bounds: bool) -> Compiled:
        """Return the stored object, or compile and store it."""
        key = self.key(checks_bounds)
        if (compiled := read_object(key)) is None:
            from refscore.native.compiler import compile_kernel

            compiled = compile_kernel(self, self.signature, f"kernel_{key}", _processor(), checks_bounds)
            write_object(key, compiled)
        return compiled

    def _link(self) -> Callable[[bytes, Any], int | None]:
        with NO_FORK:
            import llvmlite.binding as llvm

            if self._entry is None:
                compiled, engine = self.machine_code(checks_bounds()), _engine()
                if not all(map(llvm.address_of_symbol, compiled.needs)):
                    from refscore.native.compiler import provide_symbols

                    provide_symbols()
                if not engine.get_function_address(compiled.entry):
                    engine.add_object_file(llvm.ObjectFileRef.from_data(compiled.code))
                    engine.finalize_object()
                result = self.signature.result
                self._result_type = np.ctypeslib.as_ctypes_type(result.dtype) if result else ctypes.c_int64
                # Through CFUNCTYPE, the call releases the GIL.
                shape = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(self._result_type))
                self._entry = shape(engine.get_function_address(compiled.entry))
            return self._entry


def checks_bounds() -> bool:
    """Whether an index out of range is to raise IndexError, as it does in the tests."""
    return os.environ.get("NUMBA_BOUNDSCHECK", "") not in ("", "0")


@cache
def _processor() -> str:
    """Return a family of processors and not this very one, so that a wheel or an image runs on others."""
    import llvmlite.binding as llvm

    if not llvm.get_process_triple().startswith("x86_64"):
        return "generic"
    return "x86-64-v3" if all(map(llvm.get_host_cpu_features().get, _X86_V3)) else "x86-64"


@cache
def _toolchain() -> str:
    """Describe the platform and our compiler. An object stands alone, so Numba's version does not matter."""
    compiler = Path(__file__).with_name("compiler.py")
    lines = compiler.read_text(encoding="utf-8").splitlines() if compiler.is_file() else [__version__]
    # A copy from the Hub differs in its imports alone.
    code = [line for line in lines if not line.startswith("from ")]
    return "\n".join([sys.platform, platform.machine(), str(sys.maxsize), _processor(), *code])


@cache
def _engine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine()
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)


class _Failure(ctypes.Structure):
    """Numba compiles each exception that a kernel can raise into it, pickled."""

    _fields_ = (("pickled", ctypes.c_void_p), ("size", ctypes.c_int32))


def _exception(address: int) -> BaseException:
    import pickle

    failure = _Failure.from_address(address)
    kind, arguments, *_ = pickle.loads(ctypes.string_at(failure.pickled, failure.size))
    exception: BaseException = kind(*arguments or ())
    return exception
