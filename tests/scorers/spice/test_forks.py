"""A data loader may fork while another thread scores."""

import os
import subprocess
import sys

import pytest

# The first forks come while the thread loads its parser. A child that hangs is ended by its watchdog.
PROGRAM = """
import faulthandler, itertools, os, sys, threading, time
from refscore import SpiceScorer

scorer, done = SpiceScorer(parser=sys.argv[1], device="cpu"), threading.Event()

def keep_scoring():
    for round in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
        captions = [f"{round} men and {n} dogs are on a beach" for n in range(int(sys.argv[2]))]
        scorer.score(captions, captions[::-1])

thread = threading.Thread(target=keep_scoring)
thread.start()
for child in range(5):
    time.sleep(0.05)
    if not (pid := os.fork()):
        faulthandler.dump_traceback_later(90, exit=True)
        captions = [f"{child} cats and {n} dogs are on a bed" for n in range(int(sys.argv[2]))]
        os._exit(not scorer.score(captions, captions[::-1]).score > 0)
    if status := os.waitpid(pid, 0)[1]:
        break
done.set()
thread.join()
print(child, status)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize(("parser", "rows"), [("builtin", 200), ("spacy", 20)])
def test_a_child_can_score(parser, rows, request):
    request.getfixturevalue(f"{parser}_scorer")
    command = [sys.executable, "-W", "error::UserWarning", "-c", PROGRAM, parser, str(rows)]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "2"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert done.stdout == "4 0\n", done.stderr
    assert "Traceback" not in done.stderr
