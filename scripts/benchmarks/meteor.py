"""METEOR beside NLTK. The comparison with the Meteor 1.5 jar is in `coco`."""

import sys
import warnings
from functools import partial
from itertools import chain
from statistics import fmean

from nltk import word_tokenize
from nltk.translate.meteor_score import meteor_score

import refscore
from benchmarks.harness import (
    Comparison,
    Figure,
    Rows,
    Workload,
    check_agreement,
    median_time,
    run_process,
    workload,
)
from refscore.scorers.meteor.resources import download

VARIANTS = ("nltk", "paper", "1.5", "coco")
WHOLE_PROCESS = """
import refscore
from benchmarks.harness import workload
refscore.MeteorScorer("coco").score(*workload("captions"))
"""


def with_new_scorer(variant: str, data: Workload) -> float:
    return refscore.MeteorScorer(variant).score(*data).score


def by_nltk(data: Workload) -> float:
    """What the stock evaluate module does."""
    rows = zip(*data, strict=True)
    return fmean(meteor_score(list(map(word_tokenize, group)), word_tokenize(text)) for text, group in rows)


def captions(data: Workload) -> Rows:
    task = "METEOR `nltk` on captions"
    our_time, our_score = median_time(partial(with_new_scorer, "nltk"), data)
    their_time, their_score = median_time(by_nltk, data)
    check_agreement(task, our_score, their_score)
    yield Comparison(task, "NLTK", our_time, their_time, 30)
    seconds, _ = median_time(partial(with_new_scorer, "paper"), data)
    yield Figure("METEOR `paper` on captions", seconds, "s", is_detail=True)


def small_calls(data: Workload) -> Rows:
    module = refscore.load("meteor")
    for rows in (1, 64):
        few = Workload(data.predictions[:rows], data.references[:rows])
        our_time, our_score = median_time(
            lambda part: module.compute(**part._asdict())["meteor"], few, budget=0.5
        )
        their_time, their_score = median_time(by_nltk, few, budget=0.5)
        task = f"METEOR, {rows}-row call"
        check_agreement(task, our_score, their_score)
        yield Comparison(task, "NLTK", our_time, their_time, 1, is_detail=True)


def repeated_word(data: Workload) -> Rows:
    row = Workload(["a " * 2000], data.references[:1])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", refscore.RefscoreWarning)
        slowest = max(
            median_time(partial(with_new_scorer, variant), row, budget=0.2)[0] for variant in VARIANTS
        )
    yield Figure("METEOR on one word repeated 2,000 times, slowest variant", slowest, "s", 1, is_detail=True)


def memory() -> Rows:
    process = run_process(sys.executable, "-c", WHOLE_PROCESS, environment={"PYTHONPATH": "scripts"})
    yield Figure("METEOR `coco` on captions: peak memory", process.megabytes, "MB", 500, is_detail=True)


def run() -> Rows:
    download()
    data = workload("captions")
    return chain(captions(data), small_calls(data), repeated_word(data), memory())
