"""SPICE's built-in parser: time, memory, time beside spaCy's, and time in each built-in language."""

import gc
import sys
import tempfile
import time
from statistics import median

from benchmarks.harness import Comparison, Figure, Process, Rows, read_rows, run_process
from refscore import SpiceScorer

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


def seconds_for_1000_images(lang: str) -> float:
    """Time rows with five references. No caption is repeated, so each one has to be read."""
    rows = [row for row in read_rows("sts_captions") if row["lang"] == lang]
    captions = list(dict.fromkeys(text for row in rows for text in (row["prediction"], *row["references"])))
    images = [captions[start : start + 6] for start in range(0, len(captions) - 5, 6)]
    scorer = SpiceScorer(lang=lang)
    scorer.score(captions[:1] * 5000, captions[:1] * 5000)  # A large batch also loads numba, once.
    gc.collect()
    gc.freeze()  # As in `median_time`: else a collection would go through all that was imported.
    start = time.perf_counter()
    scorer.score([image[0] for image in images], [image[1:] for image in images])
    return 1000 * (time.perf_counter() - start) / len(images)


def run() -> Rows:
    builtin, spacy = map(first_run, ("builtin", "spacy"))
    yield Comparison("SPICE, captions", "with spaCy", float(builtin.output), float(spacy.output), aim=10)
    yield Figure("SPICE, captions: peak memory", builtin.megabytes, "MB", 500)
    for lang, name in {"ko": "Korean", "ja": "Japanese", "zh": "Chinese"}.items():
        # Each run has a process of its own, so that it remembers no word.
        code = f"from benchmarks.spice import *; print(seconds_for_1000_images({lang!r}))"
        runs = (
            run_process(sys.executable, "-c", code, environment={"PYTHONPATH": "scripts"}) for _ in range(5)
        )
        yield Figure(f"SPICE, 1,000 images in {name}", median(float(run.output) for run in runs), "s", 1)
    loops = run_process(sys.executable, "-c", LOOPS)
    yield Figure("SPICE, twenty repetition loops", float(loops.output), "s", 1)
    yield Figure("SPICE, twenty repetition loops: peak memory", loops.megabytes, "MB", 250)
