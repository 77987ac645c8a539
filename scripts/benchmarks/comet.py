"""COMET against unbabel-comet on the CPU, on xlm-roberta-base with an untrained head.

unbabel-comet cannot be installed in the main environment, so both tools are timed in one process of the
environment that REFSCORE_UNBABEL_PYTHON names (.ci/setup/comet.sh makes it). Imports are not timed.
"""

import gc
import json
import logging
import os
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import ROOT, Comparison, Rows, check_agreement, read_rows, run_process
from refscore import CometScorer
from refscore.scorers.comet.loading import load_model

PEER = "unbabel-comet"
ENCODER = "FacebookAI/xlm-roberta-base"
ONE_SYSTEM_ROWS = 128
TEN_SYSTEMS_ROWS = 8

Samples = list[dict[str, str]]


def second_python() -> Path:
    python = Path(os.environ.get("REFSCORE_UNBABEL_PYTHON", ROOT / ".tools" / "unbabel" / "bin" / "python"))
    if not python.exists():
        raise SystemExit("comet: set REFSCORE_UNBABEL_PYTHON to a Python that has the unbabel extra")
    return python


def run() -> Rows:
    done = run_process(
        second_python(), "-m", "benchmarks.comet", environment={"PYTHONPATH": str(ROOT / "scripts")}
    )
    for row in json.loads(done.output.splitlines()[-1]):
        yield Comparison(**row)


def build_model(folder: Path) -> Path:
    """Save a model with wmt22-comet-da's settings on the smaller encoder, and return its checkpoint."""
    import pytorch_lightning
    import torch
    from comet.models import RegressionMetric

    torch.manual_seed(0)
    model = RegressionMetric(pretrained_model=ENCODER, layer_transformation="sparsemax", layer_norm=False)
    checkpoint = folder / "checkpoints" / "model.ckpt"
    checkpoint.parent.mkdir()
    content = {"state_dict": model.state_dict(), "hyper_parameters": dict(model.hparams)}
    torch.save({**content, "pytorch-lightning_version": pytorch_lightning.__version__}, checkpoint)
    (folder / "hparams.yaml").write_text("class_identifier: regression_metric\n")
    return checkpoint


def read_systems(name: str, count: int, rows: int) -> list[Samples]:
    """Return the first systems of a data set, on evenly spaced rows."""
    data = read_rows(name)
    data = data[:: len(data) // rows][:rows]
    return [
        [
            {"src": row["source"], "mt": row["predictions"][system], "ref": row["references"][0]}
            for row in data
        ]
        for system in list(data[0]["predictions"])[:count]
    ]


def score(scorer: CometScorer, samples: Samples) -> list[float]:
    return scorer.score(*([sample[key] for sample in samples] for key in ("mt", "ref", "src"))).scores


def predict(model: Any, samples: Samples) -> list[float]:
    return list(model.predict(samples, gpus=0, progress_bar=False).scores)


def time_once(call: Callable[[], list[float]]) -> tuple[float, list[float]]:
    """A second run would find every text in our cache."""
    start = time.perf_counter()
    scores = call()
    return time.perf_counter() - start, scores


def time_loading(load: Callable[[], Any], use: Callable[[Any], Any]) -> list[tuple[float, list[float]]]:
    """Return the median times to load, and to load and use. Mapped weights are read only when used."""
    loading, with_use = [], []
    for _ in range(2):
        gc.collect()
        start = time.perf_counter()
        model = load()
        loading.append(time.perf_counter() - start)
        scores = use(model)
        with_use.append(time.perf_counter() - start)
        del model
    return [(statistics.median(times), scores) for times in (loading, with_use)]


def compare(task: str, ours: tuple[float, Any], theirs: tuple[float, Any], aim: float | None) -> Comparison:
    for our_score, their_score in zip(ours[1], theirs[1], strict=True):
        check_agreement(task, our_score, their_score, 1e-5)
    return Comparison(task, PEER, ours[0], theirs[0], aim)


def measure(checkpoint: Path) -> Rows:
    from comet import load_from_checkpoint

    def new_scorer() -> CometScorer:
        return CometScorer(model=checkpoint, device="cpu")

    first = [{"src": "Good morning.", "mt": "Guten Morgen.", "ref": "Guten Morgen!"}]
    load_ours = partial(load_model, str(checkpoint), None, "native", "cpu", "float32")
    ours = time_loading(load_ours, lambda _: score(new_scorer(), first))
    theirs = time_loading(partial(load_from_checkpoint, checkpoint), lambda model: predict(model, first))
    yield compare("COMET, loading", ours[0], theirs[0], aim=5)
    first_row = compare("COMET: load the model and score one row", ours[1], theirs[1], aim=None)
    yield replace(first_row, is_detail=True)

    scorer, model = new_scorer(), load_from_checkpoint(checkpoint)
    score(scorer, first)
    predict(model, first)
    (system,) = read_systems("ted_mqm_en-de", 1, ONE_SYSTEM_ROWS)
    yield compare(
        f"COMET, {len(system)} TED sentences",
        time_once(lambda: score(scorer, system)),
        time_once(lambda: predict(model, system)),
        aim=1.25,
    )

    # We are called once for each system. unbabel-comet gets one list, which it batches with less padding.
    systems = read_systems("wmt23_en-de", 10, TEN_SYSTEMS_ROWS)
    samples = [sample for system in systems for sample in system]
    yield compare(
        f"COMET, ten systems, {TEN_SYSTEMS_ROWS} WMT23 paragraphs each",
        time_once(lambda: [value for system in systems for value in score(scorer, system)]),
        time_once(lambda: predict(model, samples)),
        aim=2.5,
    )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        json.dump([asdict(row) for row in measure(build_model(Path(scratch)))], sys.stdout)
