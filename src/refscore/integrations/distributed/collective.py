"""Sharing a value among the ranks of `torch.distributed`, so that a failure on one stops them all."""

import os
import pickle
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from refscore._runtime.errors import InputError

Value = TypeVar("Value")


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
    rank, size = rank_and_size(group)
    if size == 1:
        return [step()]
    messages: list[Any] = [None] * size
    gather = sys.modules["torch.distributed"].all_gather_object
    try:
        message = pickle.dumps(step())  # Here, so that a value that cannot be pickled is a failure too.
    except Exception as error:
        text = f"Rank {rank} failed with {type(error).__name__}: {error}"
        gather(messages, _for_other_ranks(error, text), group=group)
        raise
    gather(messages, message, group=group)
    for received in messages:
        if isinstance(received, Exception):
            raise received
    return list(map(pickle.loads, messages))


def _for_other_ranks(error: Exception, text: str) -> Exception:
    """Keep the error's class where it can travel, so that all ranks take the same `except` branch."""
    try:
        copy: Exception = pickle.loads(pickle.dumps(type(error)(text)))
    except Exception:
        return RuntimeError(text)
    return copy
