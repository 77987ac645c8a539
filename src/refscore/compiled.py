"""Compiling kernels with Numba, and running them on several cores."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Annotated, Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ids = NDArray[np.int32]
Offsets = NDArray[np.int64]
Words64 = NDArray[np.uint64]
Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
_Array = TypeVar("_Array")
Table = Annotated[_Array, 2]
Cube = Annotated[_Array, 3]

_Function = TypeVar("_Function", bound=Callable[..., Any])

_THREADS = min(numba.config.NUMBA_NUM_THREADS, 8)
# Starting threads costs about as much as this many steps of a kernel.
_LEAST_PARALLEL_COST = 60_000
# A kernel cannot be interrupted, so Ctrl-C waits for at most about this many steps.
_BLOCK_COST = 20_000_000


def kernel(function: _Function) -> _Function:
    """Compile `function` on its first call, keeping the machine code on disk where that is possible.

    Numba refreshes its cache only when a kernel's own file changes, so a kernel should call only
    kernels of the same file.
    """
    settings = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(_Function, numba.njit(cache=True, **settings)(function))
    except RuntimeError:  # No cache folder can be written.
        return cast(_Function, numba.njit(**settings)(function))


subkernel = kernel


@intrinsic  # type: ignore[untyped-decorator]
def count_ones(_typing_context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _c, builder, _s, arguments: builder.ctpop(arguments[0])


def _prefetch(_typing_context: Any, _array: Any, _index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        index = context.cast(builder, arguments[1], signature.args[1], numba.intp)
        offset = builder.mul(index, builder.extract_value(array.strides, 0))
        address = builder.gep(builder.bitcast(array.data, ir.IntType(8).as_pointer()), [offset])
        flag = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        # For reading, into every level of the cache, as data.
        builder.call(hint, [address, flag(0), flag(3), flag(1)])

    return numba.void(_array, _index), generate


#: In a kernel, `prefetch(array, i)` starts to load `array[i]` into the processor's cache. Any index is safe.
prefetch: Callable[[NDArray[Any], int], None] = intrinsic(_prefetch)
#: How many steps early a loop should prefetch, for the memory to answer in time.
LOOK_AHEAD = 32


def run_in_blocks(work: Callable[[int, int], object], rows: int, cost: int) -> None:
    """Call `work(start, stop)` on blocks that cover `range(rows)`, on threads if that pays.

    `cost` estimates the steps of the whole job, a step being the handling of one token. The pool lives
    only for the call, so a forked process inherits no dead threads.
    """
    # Python starts no pool once the main thread has ended.
    if cost < _LEAST_PARALLEL_COST or rows < 2 or not threading.main_thread().is_alive():
        work(0, rows)
        return
    blocks = min(rows, max(2 * _THREADS, cost // _BLOCK_COST))
    edges = [rows * block // blocks for block in range(blocks + 1)]
    pool = ThreadPoolExecutor(_THREADS)
    try:
        for future in [pool.submit(work, start, stop) for start, stop in pairwise(edges)]:
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)
