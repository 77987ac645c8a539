"""chrF and TER against sacreBLEU, and minimum Bayes risk against fastchrf and comet-mbr.

sacreBLEU's TER and fastchrf need minutes for the whole of their workloads, so both sides get a sample of
those. REFSCORE_ALL_DATA=1 gives them everything. COMET runs as in comet.py, in unbabel-comet's environment.
"""

import json
import logging
import os
import random
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import refscore
from benchmarks.comet import build_model
from benchmarks.harness import (
    ROOT,
    Comparison,
    Rows,
    Workload,
    check_agreement,
    median_time,
    read_rows,
    run_process,
    workload,
)

ALL_DATA = bool(os.environ.get("REFSCORE_ALL_DATA"))


def time_once(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def against_sacrebleu(task: str, scorer: Callable[[], Any], peer: Any, step: int, aim: float) -> Comparison:
    data = Workload(*(column[::step] for column in workload("translation")))
    ours, result = median_time(lambda rows: scorer().score(*rows), data)
    streams = list(zip(*data.references, strict=True))
    theirs, expected = time_once(lambda: peer.corpus_score(data.predictions, streams))
    check_agreement(task, 100 * result.score, expected.score)
    return Comparison(task + f", every {step}th row" * (step > 1), "sacrebleu", ours, theirs, aim)


def spliced_candidates(inputs: int, count: int) -> tuple[list[str], list[list[str]]]:
    """Return TED sources, and distinct stand-ins for a model's samples: one system's start, another's end."""
    generator = random.Random(0)
    rows = [row for row in read_rows("ted_mqm_en-de") if len(row["source"].split()) >= 10]
    rows = rows[:: len(rows) // inputs][:inputs]
    groups = []
    for row in rows:
        systems = [text.split() for text in row["predictions"].values()]
        texts: dict[str, None] = {}
        while len(texts) < count:
            first, second = generator.choices(systems, k=2)
            cut = generator.randrange(len(first))
            words = first[:cut] + second[cut:]
            words[generator.randrange(len(words))] = generator.choice(generator.choice(systems))
            texts[" ".join(words)] = None
        groups.append(list(texts))
    return [row["source"] for row in rows], groups


def check_choices(task: str, chosen: list[int], utilities: Any, tolerance: float) -> None:
    """Ours must be the peer's choice, or tie with it within the peer's rounding."""
    for index, row in zip(chosen, utilities, strict=True):
        check_agreement(task, row[index], row.max(), tolerance)


def against_fastchrf(inputs: int) -> Comparison:
    from fastchrf import pairwise_chrf

    task, (_, groups) = f"MBR, chrF, {inputs} inputs of 256 candidates", spliced_candidates(inputs, 256)
    ours, chosen = median_time(lambda _: refscore.mbr(groups, "chrf"))
    theirs, utilities = time_once(lambda: np.mean(pairwise_chrf(groups, groups), axis=2))
    check_choices(task, chosen.indices, utilities, 1e-9)
    return Comparison(task, "fastchrf", ours, theirs, 3)


def against_comet_mbr(checkpoint: Path, inputs: int = 2, count: int = 64) -> Comparison:
    """Time the command's two steps, in float32 on the CPU, with both models loaded."""
    from comet import load_from_checkpoint
    from comet.cli.mbr import build_embeddings, mbr_decoding

    task, (sources, groups) = (
        f"MBR, COMET, {inputs} inputs of {count} candidates",
        spliced_candidates(inputs, count),
    )
    scorer, model = (
        refscore.CometScorer(model=checkpoint, device="cpu"),
        load_from_checkpoint(checkpoint).eval(),
    )

    def decode(sources: list[str], groups: list[list[str]]) -> Any:
        of_sources, of_texts = build_embeddings(
            sources, [text for group in groups for text in group], model, 16
        )
        return mbr_decoding(of_sources, of_texts.reshape(len(groups), len(groups[0]), -1), model).numpy()

    first = ["Good morning."], [["Guten Morgen.", "Guten Tag."]]
    refscore.mbr(first[1], scorer, sources=first[0])
    decode(*first)
    ours, chosen = time_once(lambda: refscore.mbr(groups, scorer, sources=sources))
    theirs, utilities = time_once(lambda: decode(sources, groups))
    check_choices(task, chosen.indices, utilities, 1e-6)
    check_agreement(task, float(np.abs(utilities - chosen.utilities).max()), 0, 1e-5)
    return Comparison(task, "comet-mbr", ours, theirs, 1)


def run() -> Rows:
    from sacrebleu.metrics import CHRF, TER

    yield against_sacrebleu("chrF, translation", refscore.ChrfScorer, CHRF(), 1, aim=40)
    yield against_sacrebleu("TER, translation", refscore.TerScorer, TER(), 1 if ALL_DATA else 100, aim=50)
    yield against_fastchrf(100 if ALL_DATA else 10)
    python = os.environ.get("REFSCORE_UNBABEL_PYTHON", ROOT / ".tools" / "unbabel" / "bin" / "python")
    paths = os.pathsep.join(str(ROOT / folder) for folder in ("scripts", "src"))
    done = run_process(python, "-m", "benchmarks.translation", environment={"PYTHONPATH": paths})
    yield Comparison(**json.loads(done.output.splitlines()[-1]))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        json.dump(asdict(against_comet_mbr(build_model(Path(scratch)))), sys.stdout)
