"""Locking and caching that are safe to fork: no child inherits a lock in its held state."""

# These two have fork hooks that take a lock. Hooks run last first, so theirs must be registered before ours.
import concurrent.futures.thread  # noqa: F401
import logging  # noqa: F401
import os
import sys
import threading
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property:
        """Before Python 3.12 the standard one holds a lock, shared by all instances, while it computes."""

        def __init__(self, function: Callable[[Any], Any]) -> None:
            self.function, self.__doc__ = function, function.__doc__

        def __get__(self, instance: object, owner: type | None = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self.function.__name__, self.function(instance))


class Lock:
    """A re-entrant lock that is free again in a forked child, such as a data loader's worker."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        _LOCKS.add(self)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


_LOCKS: "weakref.WeakSet[Lock]" = weakref.WeakSet()
#: A fork waits until no other thread holds this. A child made in the middle of an import, a threaded matrix
#: product, an SQLite transaction or an analyser's call would wait for ever on a lock that is not ours.
NO_FORK = Lock()


def _renew_all() -> None:
    for lock in _LOCKS:
        # The forking thread lives on in the child, and will release what it holds.
        if lock._lock.acquire(blocking=False):
            lock._lock.release()
        else:
            lock._lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_all)
    os.register_at_fork(
        before=NO_FORK.__enter__, after_in_parent=NO_FORK.__exit__, after_in_child=NO_FORK.__exit__
    )
