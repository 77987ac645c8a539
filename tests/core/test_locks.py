"""No lock of the package survives a fork."""

import multiprocessing
import re
import threading

import pytest

from refscore.locks import Lock
from tests.support import ROOT


def take(lock):
    with lock:
        pass


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_child_can_take_a_lock_that_another_thread_held():
    lock, held, done = Lock(), threading.Event(), threading.Event()

    def hold():
        with lock:
            held.set()
            done.wait()

    threading.Thread(target=hold, daemon=True).start()
    held.wait()
    child = multiprocessing.get_context("fork").Process(target=take, args=(lock,), daemon=True)
    child.start()
    child.join(30)
    done.set()
    assert child.exitcode == 0


def test_the_package_makes_no_other_lock():
    paths = [path for path in (ROOT / "src").rglob("*.py") if path.name != "locks.py"]
    plain = re.compile(r"threading\.R?Lock|from threading import|from functools import .*cached_property")
    assert [path.name for path in paths if plain.search(path.read_text(encoding="utf-8"))] == []
