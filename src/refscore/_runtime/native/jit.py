"""Compiling a kernel with `numba.njit`. This is the only file that imports Numba."""

import marshal
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FunctionType
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from refscore._runtime.native.files import caches, read, write
from refscore._runtime.native.signature import Parameter, Signature
from refscore._runtime.native.source import Subkernel

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_POINTER, _SIZE = cgutils.voidptr_t, cgutils.intp_t
_BYTES = types.Array(types.uint8, 1, "C")
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def compile_kernel(kernel: Subkernel, signature: Signature, key: str) -> Callable[..., Any]:
    """Return the compiled function. It does not check its arguments, so it takes read-only arrays too."""
    name, wanted = kernel.digest(key, numba.__version__), numba_signature(signature)
    # NumPy's scalars overflow where Numba's widen, so as plain Python a kernel might give a wrong score.
    numba.config.reload_config()
    was_disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
    try:
        with suppress(Exception), TemporaryDirectory() as folder:
            return _compile_with_cache(kernel, wanted, Path(folder, f"{name}.py"))
        # Either the cache failed, or the kernel has an error, which is now raised.
        return numba.njit(nogil=True, **_OPTIONS)(_function(kernel)).compile(wanted)  # type: ignore[no-any-return]
    finally:
        numba.config.DISABLE_JIT = was_disabled


def _compile_with_cache(kernel: Subkernel, wanted: Any, source: Path) -> Callable[..., Any]:
    """Give Numba a cache of its own for this one kernel, and keep what it writes there as one checked file.

    Left to itself, it would miss a change to a subkernel or constant in another file, run damaged code,
    ignore a read-only cache, and let processes overwrite each other's entries.
    """
    name, function = source.stem, _function(kernel)
    source.touch()
    os.utime(source, (0, 0))
    function.__code__ = function.__code__.replace(co_filename=str(source), co_firstlineno=1)
    compiled = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    folder = Path(compiled.stats.cache_path)
    try:
        if stored := read(name, *caches()):
            for file, content in marshal.loads(stored).items():
                (folder / file).write_bytes(content)
        entry: Callable[..., Any] = compiled.compile(wanted)
        if compiled.stats.cache_misses:
            written = {path.name: path.read_bytes() for path in folder.glob(f"{name}*")}
            write(name, marshal.dumps(written), *caches())
        return entry
    finally:
        # Under NUMBA_CACHE_DIR, the folder is not within the temporary one.
        for path in folder.glob(f"{name}*"):
            path.unlink()
        folder.rmdir()


@cache
def dispatcher(kernel: Subkernel) -> Any:
    """Return the function as other compiled code calls it."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(_function(kernel))


def _function(kernel: Subkernel) -> FunctionType:
    # Loading from the cache imports the function's module, so that must be one which is always there.
    values: dict[str, Any] = {"__name__": "builtins"}
    for name, value in kernel.named().items():
        if isinstance(value, Subkernel):
            value = dispatcher(value)
        elif isinstance(value, FunctionType):
            value = _INSTRUCTIONS.get(value.__name__, value)
        values[name] = value
    function = FunctionType(kernel.code(), values, argdefs=kernel.function.__defaults__)
    # The linker takes functions of one name to be the same.
    function.__qualname__ = f"{function.__name__}_{kernel.digest()[:12]}"
    return function


def numba_signature(signature: Signature) -> Any:
    """Return the kernel's annotations as Numba's types."""
    result = _numba_type(signature.result) if signature.result else types.void
    return result(*map(_numba_type, signature.parameters))


def _numba_type(parameter: Parameter) -> Any:
    if parameter.members:
        return types.BaseTuple.from_types(list(map(_numba_type, parameter.members)), parameter.tuple_type)
    scalar = numba.from_dtype(parameter.dtype)
    return types.Array(scalar, parameter.dimensions, "C") if parameter.dimensions else scalar


def _prefetch(_typing_context: Any, array_type: Any, _index_type: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        array = context.make_array(array_type)(context, builder, arguments[0])
        offset = builder.mul(arguments[1], builder.extract_value(array.strides, 0))
        address = builder.gep(builder.bitcast(array.data, _POINTER), [offset])
        shape = ir.FunctionType(ir.VoidType(), [_POINTER, _INT32, _INT32, _INT32])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [_POINTER], shape)
        # For reading, into every level of the cache, as data.
        builder.call(hint, [address, _INT32(0), _INT32(3), _INT32(1)])

    return types.void(array_type, types.intp), generate


def _trailing_zeros(_typing_context: Any, _word_type: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, words: builder.cttz(*words, cgutils.false_bit)


def _count_ones(_typing_context: Any, _word_type: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(*words)


def _eight_bytes(_typing_context: Any, _array_type: Any, _index_type: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(_place_of_eight(context, builder, *arguments), align=1)

    return types.uint64(_BYTES, types.intp), generate


def _set_eight_bytes(_typing_context: Any, _array_type: Any, _index_type: Any, _word_type: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _place_of_eight(context, builder, *arguments[:2]), align=1)

    return types.void(_BYTES, types.intp, types.uint64), generate


def _place_of_eight(context: Any, builder: Any, data: Any, at: Any) -> Any:
    array = context.make_array(_BYTES)(context, builder, data)
    if context.enable_boundscheck:
        for index in (at, builder.add(at, _SIZE(7))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), _INT64.as_pointer())


_INSTRUCTIONS = {
    definition.__name__.lstrip("_"): intrinsic(definition)
    for definition in (_prefetch, _trailing_zeros, _count_ones, _eight_bytes, _set_eight_bytes)
}
