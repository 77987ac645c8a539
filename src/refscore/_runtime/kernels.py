"""Kernels: plain loops over arrays, which are compiled to machine code and run on several cores.

CONTRIBUTING.md says what a kernel may do.
"""

import os
import threading
from collections import deque
from collections.abc import Callable
from itertools import pairwise
from typing import Annotated, Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from refscore._runtime.native.kernel import Kernel
from refscore._runtime.native.source import Subkernel

Bytes = NDArray[np.uint8]
Ids = NDArray[np.int32]
Offsets = NDArray[np.int64]
Words64 = NDArray[np.uint64]
Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]

_Array = TypeVar("_Array")
#: A kernel's arrays have one dimension, unless they are annotated like `Table[Ids]`, which has two.
Table = Annotated[_Array, 2]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Make `function` run as machine code, without the GIL, on exactly the types of its annotations."""
    return cast(_Function, Kernel(function))


def subkernel(function: _Function) -> _Function:
    """Mark a function that only kernels call. It is compiled into each of them."""
    return cast(_Function, Subkernel(function))


def quickest(function: _Function, steps: int) -> _Function:
    """Return a kernel or, if the job is too small to repay compiling it, its plain Python.

    Use it only if a test shows that both forms agree, since NumPy's scalars overflow where Numba's widen.
    """
    return cast(_Function, cast(Kernel, function).quickest(steps))


# In a kernel, each of the next five is at most one instruction of the processor.


def prefetch(array: NDArray[Any], index: int) -> None:
    """Start to load `array[index]` into the processor's cache. Any index is safe."""


def trailing_zeros(word: np.uint64) -> int:
    """Return the position of the lowest set bit, or 64 if there is none."""
    return (int(word) & -int(word)).bit_length() - 1 if word else 64


def count_ones(word: np.uint64) -> int:
    """Return the number of set bits."""
    return int(word).bit_count()


def eight_bytes(data: Bytes, at: int) -> np.uint64:
    """Return `data[at : at + 8]`, which must all be there, as a little-endian number."""
    return np.uint64(int.from_bytes(data[at : at + 8].tobytes(), "little"))


def set_eight_bytes(data: Bytes, at: int, word: np.uint64) -> None:
    """Write what `eight_bytes` reads."""
    data[at : at + 8] = list(int(word).to_bytes(8, "little"))


#: How many steps early a loop should prefetch, for the memory to answer in time.
LOOK_AHEAD = 32

# Starting threads costs about as much as this many steps of a kernel.
_LEAST_PARALLEL_COST = 60_000
# A kernel cannot be interrupted, so Ctrl-C waits for at most about this many steps.
_BLOCK_COST = 20_000_000


def thread_count() -> int:
    """Return how many threads a large job gets: one for each core that it may use, up to 8."""
    if (chosen := os.environ.get("NUMBA_NUM_THREADS", "")).isdecimal():
        return min(max(int(chosen), 1), 8)
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 8)


def run_in_blocks(work: Callable[[int, int], object], rows: int, cost: int) -> None:
    """Call `work(start, stop)` on blocks that cover `range(rows)`, on threads if that pays.

    `cost` estimates the steps of the whole job, a step being the handling of one token. If blocks fail, the
    first one's error is raised. The threads live only for the call, so a forked process inherits none.
    """
    if cost < _LEAST_PARALLEL_COST or rows < 2:
        work(0, rows)
        return
    # Python starts no thread once the main one has ended.
    threads = min(thread_count(), rows) if threading.main_thread().is_alive() else 1
    count = min(rows, max(4 * threads - 3, cost // _BLOCK_COST))
    # A deque hands out each block only once, even in a Python without the GIL. An iterator would not.
    blocks = deque(pairwise(rows * block // count for block in range(count + 1)))
    errors: dict[int, Exception] = {}

    def next_block() -> tuple[int, int] | None:
        try:
            return blocks.popleft()
        except IndexError:
            return None

    def take_blocks() -> None:
        try:
            for start, stop in iter(next_block, None):
                work(start, stop)
        except Exception as error:
            errors[start] = error
        finally:
            blocks.clear()  # After an error or Ctrl-C, this leaves none for the other threads.

    # This thread takes blocks too. Waiting for a ThreadPoolExecutor instead is measurably slower.
    others = [threading.Thread(target=take_blocks) for _ in range(threads - 1)]
    for thread in others:
        thread.start()
    take_blocks()
    for thread in others:
        thread.join()
    if errors:
        raise errors[min(errors)]
