"""What only a new process can show: light imports, forking, an unwritable cache and Ctrl-C."""

import os
import signal
import subprocess
import sys

import pytest

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def run(code, **environment):
    command = [sys.executable, "-c", code]
    done = subprocess.run(
        command, env={**os.environ, **environment}, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_import_loads_nothing_heavy():
    code = (
        "import sys, refscore; print(sorted({'evaluate', 'torch', 'numba', 'datasets'} & set(sys.modules)))"
    )
    assert run(code) == "[]"


def test_a_small_bleu_does_not_wait_for_numba():
    code = """
import sys, refscore
assert 0 < refscore.BleuScorer().score(["A red kite, flying."], ["A red kite, landing."]).score < 1
print("numba" in sys.modules)
"""
    assert run(code) == "False"


@posix_only
def test_threaded_kernels_run_after_fork():
    code = """
import multiprocessing, refscore
texts = [f"a b c d e f g h {i} " * 4 for i in range(3000)]
def score(_):
    return refscore.BleuScorer().score(texts, texts[::-1]).score
before = score(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(score, range(2)) == [before, before])
"""
    assert run(code) == "True"


@posix_only
def test_ctrl_c_stops_a_long_call_and_the_scorer_still_works():
    # Uninterrupted, this is hours of work inside kernels.
    code = """
import signal, threading, refscore
signal.signal(signal.SIGINT, signal.default_int_handler)
scorer = refscore.RougeScorer(rouge_types=["rougeL"])
scorer.score(["a"], ["a"])
threading.Timer(2, print, ["started"], {"flush": True}).start()
try:
    scorer.score(["a b " * 40_000] * 20_000, ["b c " * 40_000] * 20_000)
except KeyboardInterrupt:
    print(scorer.score(["a"], ["a"]).score)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "started\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "1.0\n"
        finally:
            process.kill()
