"""Keeping a fork out of libraries that hold locks of their own."""

import os

from refscore.locks import Lock

#: A fork waits until no other thread holds this. A child made in the middle of an import, a threaded matrix
#: product, an SQLite transaction or a progress bar's update would wait for ever on a lock that is not ours.
NO_FORK = Lock()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=NO_FORK.__enter__, after_in_parent=NO_FORK.__exit__, after_in_child=NO_FORK.__exit__
    )
