"""Sharing a value among the ranks of `torch.distributed`, so that a failure on one stops them all."""

import builtins
import os
import pickle
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from refscore._runtime.errors import InputError, RefscoreError

Value = TypeVar("Value")
_OWN_ERRORS = {kind.__name__: kind for kind in RefscoreError.__subclasses__()}


class _Failure(NamedTuple):
    kind: str
    message: str


def rank_and_size(group: Any = None) -> tuple[int, int]:
    """Return this process's rank and the number of ranks. Without a process group, it is 0 of 1."""
    # A process that has not imported torch has no group, and need not wait for the import.
    distributed = sys.modules.get("torch.distributed")
    if distributed is None or not distributed.is_available() or not distributed.is_initialized():
        return 0, 1
    if distributed.get_rank(group) < 0:
        raise InputError("This process is not a member of the group. Only its members may make the call.")
    return distributed.get_rank(group), distributed.get_world_size(group)


def require_process_group(group: Any = None) -> None:
    """Refuse to take one process's rows for all of them when a launcher has started several."""
    launched = os.environ.get("WORLD_SIZE", "1")
    if group is None and rank_and_size()[1] == 1 and launched not in ("", "1"):
        raise RuntimeError(
            f"WORLD_SIZE is {launched}, but there is no process group, so only this rank's rows would be"
            " scored. Call torch.distributed.init_process_group(), or create the Accelerator, first."
        )


def on_every_rank(step: Callable[[], Value], group: Any = None) -> list[Value]:
    """Run `step`, and return its value from each rank. If it raises on one rank, this raises on all."""
    size = rank_and_size(group)[1]
    if size == 1:
        return [step()]
    own_error = None
    message: bytes | _Failure
    try:
        message = pickle.dumps(step())  # Here, so that a value that cannot travel is a failure too.
    except Exception as error:
        own_error, message = error, _Failure(_public_name(error), str(error))
    messages: list[Any] = [None] * size
    sys.modules["torch.distributed"].all_gather_object(messages, message, group=group)
    if own_error is not None:
        raise own_error
    for rank, received in enumerate(messages):
        if isinstance(received, _Failure):
            raise _as_error(rank, received)
    return list(map(pickle.loads, messages))


def _public_name(error: Exception) -> str:
    own = (kind.__name__ for kind in type(error).__mro__ if kind.__name__ in _OWN_ERRORS)
    return next(own, type(error).__name__)


def _as_error(rank: int, failure: _Failure) -> Exception:
    """Keep the class of our own errors and of Python's, so that all ranks take the same `except` branch."""
    text = f"Rank {rank} failed with {failure.kind}: {failure.message}"
    try:
        error: Exception = (_OWN_ERRORS.get(failure.kind) or getattr(builtins, failure.kind))(text)
    except (AttributeError, TypeError):
        return RuntimeError(text)
    return error
