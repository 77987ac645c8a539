"""No lock of the package survives a fork."""

import multiprocessing
import re
import subprocess
import sys
import threading

import pytest

from refscore._runtime.locks import Lock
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


FORKING = """
import multiprocessing, os, sys, threading
from refscore import RougeScorer

def score(rows):
    return RougeScorer(tokenizer=sys.argv[1]).score([sys.argv[2]] * rows, [sys.argv[2]] * rows).score

def keep_scoring():
    while True:
        score(300)

threading.Thread(target=keep_scoring, daemon=True).start()
for _ in range(6):
    child = multiprocessing.get_context("fork").Process(target=score, args=[1], daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0
os._exit(0)
"""


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.parametrize(("tokenizer", "text"), [("ko-mecab", "고양이가 잔다"), ("ja-mecab", "猫が寝ている")])
def test_children_forked_while_a_thread_scores_can_score(tokenizer, text):
    subprocess.run([sys.executable, "-c", FORKING, tokenizer, text], check=True)
