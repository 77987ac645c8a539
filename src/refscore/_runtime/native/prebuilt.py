"""Linking the objects that scripts/build_kernels.py puts in the wheel. They spare us Numba's start-up."""

import ctypes
import platform
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from refscore._runtime.native.files import read

FOLDER = Path(__file__).with_name("objects")
# What "x86-64-v3" stands for, which processors have had since 2015. LLVM names them.
_X86_V3 = ("avx", "avx2", "bmi", "bmi2", "cx16", "f16c", "fma", "lzcnt", "movbe", "popcnt", "sse4.2", "xsave")


@cache
def processor() -> str:
    """Return this processor's family. Code built for the family also runs on other machines."""
    import llvmlite.binding as llvm

    if not llvm.get_process_triple().startswith("x86_64"):
        return "generic"
    return "x86-64-v3" if all(map(llvm.get_host_cpu_features().get, _X86_V3)) else "x86-64"


def file_name(key: str) -> str:
    """Return the name of the object that fits this machine."""
    return f"{key}-{sys.platform}-{platform.machine()}-{sys.maxsize.bit_length() + 1}-{processor()}"


def link(code: bytes, key: str, dtype: Any) -> Callable[[bytes], Any]:
    """Return a function from a block of arguments to a result of this type, or to None."""
    import llvmlite.binding as llvm

    engine = _engine()
    if not engine.get_function_address(f"kernel_{key}"):
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
    result_type = np.ctypeslib.as_ctypes_type(dtype or np.int64)
    # Through CFUNCTYPE, the call releases the GIL.
    shape = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_char_p, ctypes.POINTER(result_type))
    entry = shape(engine.get_function_address(f"kernel_{key}"))

    def call(block: bytes) -> Any:
        if entry(block, result := result_type()):
            raise MemoryError("A kernel could not allocate an array.")
        return None if dtype is None else result.value

    return call


def load(key: str, dtype: Any) -> Callable[[bytes], Any] | None:
    """Link the wheel's object for a kernel, if it has one that fits."""
    try:
        code = read(file_name(key), FOLDER) if FOLDER.is_dir() else None
        return link(code, key, dtype) if code else None
    except (AttributeError, RuntimeError, TypeError):  # A later llvmlite may link in another way.
        return None


@cache
def _engine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine()
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
