"""SPICE's built-in parser: time, memory, and time beside spaCy's."""

import sys
import tempfile

from benchmarks.harness import Comparison, Figure, Process, Rows, run_process

# Prints the seconds of a first run, once the parser is loaded.
ONE_RUN = """
import sys, time
sys.path.insert(0, "scripts")
from benchmarks.harness import workload
from refscore import SpiceScorer

scorer = SpiceScorer(parser=sys.argv[1], device="cpu", progress_bar=False)
scorer.score(["a dog runs"], ["a cat sits"])
captions = workload("captions")
start = time.perf_counter()
scorer.score(*captions)
print(time.perf_counter() - start)
"""

# Prints the seconds that twenty distinct repetition loops take.
LOOPS = """
import time
from refscore import SpiceScorer

scorer = SpiceScorer()
scorer.score(["a dog runs"], ["a cat sits"])
loops = ["a photo " + "of " * (98 - row) for row in range(20)]
start = time.perf_counter()
scorer.score(loops, ["a photo of a dog"] * 20)
print(time.perf_counter() - start)
"""


def first_run(parser: str) -> Process:
    with tempfile.TemporaryDirectory() as cache:
        command = (sys.executable, "-c", ONE_RUN, parser)
        # Only spaCy stores parses. An empty folder would make the other compile its kernels.
        return run_process(*command, environment={"REFSCORE_CACHE": cache} if parser == "spacy" else {})


def run() -> Rows:
    builtin, spacy = map(first_run, ("builtin", "spacy"))
    yield Comparison("SPICE, captions", "with spaCy", float(builtin.output), float(spacy.output), aim=10)
    yield Figure("SPICE, captions: peak memory", builtin.megabytes, "MB", 500)
    loops = run_process(sys.executable, "-c", LOOPS)
    yield Figure("SPICE, twenty repetition loops", float(loops.output), "s", 1)
    yield Figure("SPICE, twenty repetition loops: peak memory", loops.megabytes, "MB", 250)
