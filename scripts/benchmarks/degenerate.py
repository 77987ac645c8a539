"""The longest time and the peak memory that each metric takes over degenerate output."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Figure, Rows, run_process

_RUN = """
import time, warnings
from pathlib import Path
from refscore import *
from tests.degenerate_texts import DEGENERATE, score_or_refuse
warnings.simplefilter("ignore")
scorer = {scorer}
score_or_refuse(scorer, "a dog runs", "the dogs ran")
longest = 0
for text in DEGENERATE.values():
    for reference in ("a dog runs on the grass", text):
        start = time.perf_counter()
        score_or_refuse(scorer, text, reference)
        longest = max(longest, time.perf_counter() - start)
print(longest)
"""


def run() -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        build = f"import pathlib, tests.tiny_comet as t; print(t.build(pathlib.Path({folder!r}, 'model')))"
        tiny_comet = Path(run_process(sys.executable, "-c", build).output.splitlines()[-1])
        scorers = {
            "BLEU": "BleuScorer()",
            "BLEU, Korean": "BleuScorer(lang='ko')",
            "BLEU `soft`": "BleuScorer('soft')",
            "ROUGE": "RougeScorer(use_stemmer=True)",
            **{f"METEOR `{name}`": f"MeteorScorer({name!r})" for name in ("nltk", "paper", "1.5", "coco")},
            "CIDEr-D": "CiderDScorer()",
            "chrF": "ChrfScorer()",
            "TER": "TerScorer()",
            "SPICE": "SpiceScorer()",
            "COMET, a tiny model": f"CometScorer(model={str(tiny_comet)!r})",
        }
        times, peaks = [], []
        for title, scorer in scorers.items():
            process = run_process(sys.executable, "-c", _RUN.format(scorer=scorer))
            times.append(float(process.output.split()[-1]))
            peaks.append(process.megabytes)
            yield Figure(f"{title}: slowest degenerate text", times[-1], "s", 10, is_detail=True)
            yield Figure(f"{title}: peak memory", peaks[-1], "MB", 2000, is_detail=True)
        yield Figure("Slowest text, any metric", max(times), "s")
        yield Figure("Highest peak memory", max(peaks), "MB")
