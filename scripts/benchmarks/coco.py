"""COCO's BLEU, METEOR, ROUGE-L and CIDEr from raw captions, beside one run of pycocoevalcap."""

import contextlib
import io
import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import refscore
from benchmarks.commands import write_rows
from benchmarks.harness import (
    Comparison,
    Rows,
    Workload,
    check_agreement,
    median_run,
    median_time,
    run_process,
    workload,
)
from benchmarks.installed import Installation
from benchmarks.pycocoevalcap_row import annotations
from refscore.coco import COCOEvalCap
from refscore.scorers.meteor.resources import download
from refscore.text.batch import Batch

PEER = "pycocoevalcap"


def scorers(data: Workload) -> list[float]:
    batch = Batch.check(*data)
    kinds = (refscore.BleuScorer, refscore.MeteorScorer, refscore.RougeScorer, refscore.CiderDScorer)
    return [scorer.result(scorer.measure(batch)).score for scorer in (kind("coco") for kind in kinds)]


def stand_in(data: Workload) -> list[float]:
    coco, results = (
        SimpleNamespace(imgToAnns=side, getImgIds=partial(list, side)) for side in annotations(data)
    )
    evaluation = COCOEvalCap(coco, results, spice=False)
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation.evaluate()
    return [evaluation.eval[key] for key in ("Bleu_4", "METEOR", "ROUGE_L", "CIDEr")]


def first_run(data: Workload) -> tuple[float, list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        installation, path = Installation(Path(folder)), write_rows(Path(folder, "captions.jsonl"), data)
        flags = ("--metrics", "bleu", "meteor", "rouge", "cider_d", "--variant", "coco", "--json")
        done = median_run([installation.run_first("-m", "refscore", "score", path, *flags) for _ in range(3)])
    return done.seconds, [json.loads(done.output)[key] for key in ("bleu", "meteor", "rougeL", "cider_d")]


def run() -> Rows:
    download()
    data = workload("captions")
    peer = run_process(
        sys.executable, "-m", "benchmarks.pycocoevalcap_row", environment={"PYTHONPATH": "scripts"}
    )
    theirs = json.loads(peer.output.splitlines()[-1])

    def compare(task: str, ours: tuple[float, list[float]], seconds: float, aim: float) -> Comparison:
        for score, wanted in zip(ours[1], theirs["scores"], strict=True):
            check_agreement(task, score, wanted)
        return Comparison(task, PEER, ours[0], seconds, aim)

    task = "METEOR `coco` on captions"
    seconds, score = median_time(lambda rows: refscore.MeteorScorer("coco").score(*rows).score, data)
    check_agreement(task, score, theirs["scores"][1])
    yield Comparison(task, PEER, seconds, theirs["meteor"], 20)
    yield compare("COCO's four on captions", median_time(scorers, data), theirs["all"], 40)
    yield compare("The same through `refscore.coco`", median_time(stand_in, data), theirs["all"], 40)
    yield compare("The same, first whole process", first_run(data), peer.seconds, 5)
