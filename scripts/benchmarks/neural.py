"""How close BERTScore and COMET come to the processor's limit, and BERTScore against bert-score.

The timings run in one process of the environment that has both peers, as in comet.py. The limit is the best
rate of a large float32 matrix product, by either of torch's two libraries, just before or after the timing.
"""

import json
import logging
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import comet, harness
from benchmarks.harness import ROOT, Comparison, Figure, Rows, check_agreement, read_rows, run_process
from refscore import BertScorer, CometScorer

ENGLISH = {"model_type": "FacebookAI/roberta-large", "num_layers": 17, "device": "cpu"}
MULTILINGUAL = {"model_type": "google-bert/bert-base-multilingual-cased", "num_layers": 9, "device": "cpu"}
IMAGES = 100
SENTENCES = 32
#: Enough paragraphs to fill the cache of vectors.
PARAGRAPHS = 500


def run() -> Rows:
    start = partial(run_process, environment={"PYTHONPATH": str(ROOT / "scripts")})
    done = start(comet.second_python(), "-m", "benchmarks.neural")
    for kind, fields in json.loads(done.output.splitlines()[-1]):
        yield getattr(harness, kind)(**fields)
    few, many = (start(sys.executable, "-m", "benchmarks.neural", str(n * PARAGRAPHS)) for n in (1, 10))
    task = "BERTScore, layer 0 of roberta-large, {:,} WMT23 paragraphs: peak memory"
    yield Figure(task.format(PARAGRAPHS), few.megabytes, "MB")
    yield Figure(task.format(10 * PARAGRAPHS), many.megabytes, "MB", limit=1.1 * few.megabytes)


def score_paragraphs(count: int) -> None:
    """Score rows that all differ. Layer 0 is quick, and its vectors are as large as any other layer's."""
    rows = (read_rows("wmt23_en-de")[:PARAGRAPHS] * count)[:count]
    predictions = [f"{at} {row['predictions']['ONLINE-Y']}" for at, row in enumerate(rows)]
    references = [f"{at} {row['references'][0]}" for at, row in enumerate(rows)]
    BertScorer(**{**ENGLISH, "num_layers": 0}).score(predictions, references)


def best_rate(size: int = 2048) -> float:
    """Return the most floating-point operations a second that a matrix product reaches."""
    import torch

    matrix, times = torch.randn(size, size), []
    for left in [matrix, matrix.to_mkldnn()] * 4:
        start = time.perf_counter()
        torch.nn.functional.linear(left, matrix)
        times.append(time.perf_counter() - start)
    return 2 * size**3 / min(times)


def operations(model: str, layers: int, texts: Iterable[str], space: str = "") -> int:
    """Count the arithmetic of the layers' matrix products, for each distinct text and without padding."""
    from transformers import AutoConfig, AutoTokenizer

    config, tokenizer = AutoConfig.from_pretrained(model), AutoTokenizer.from_pretrained(model)
    width, inner = config.hidden_size, config.intermediate_size
    lengths = [len(tokenizer(space + text.strip())["input_ids"]) for text in set(texts)]
    return sum(2 * layers * n * width * (4 * width + 2 * inner + 2 * n) for n in lengths)


def timed_with_limit(call: Callable[[], list[float]]) -> tuple[float, list[float], float]:
    before = best_rate()
    return *comet.time_once(call), max(before, best_rate())


def share(task: str, work: int, seconds: float, limit: float) -> Figure:
    task += f": share of the best matrix product's {limit / 1e9:.0f} GFLOP/s"
    return Figure(task, 100 * work / seconds / limit, "%")


def both_scorers(options: dict[str, Any]) -> tuple[Callable[..., list[float]], Callable[..., list[float]]]:
    """Return our scoring function and bert-score's, with the model loaded and used once."""
    from bert_score import BERTScorer

    ours, theirs = BertScorer(**options), BERTScorer(**options)
    calls = (lambda *texts: ours.score(*texts).scores), (lambda *texts: theirs.score(*texts)[2].tolist())
    for call in calls:
        call(["Good morning."], ["Good day."])
    return calls


def against_peer(task: str, ours: tuple[float, Any], theirs: tuple[float, Any]) -> Comparison:
    for our_score, their_score in zip(ours[1], theirs[1], strict=True):
        check_agreement(task, our_score, their_score, 1e-5)
    return Comparison(task, "bert-score", ours[0], theirs[0], aim=1)


def one_system() -> Rows:
    rows = read_rows("coco_karpathy_test")[:IMAGES]
    predictions, references = [row["predictions"]["system2"] for row in rows], [r["references"] for r in rows]
    ours, theirs = both_scorers(ENGLISH)
    task = f"BERTScore, roberta-large, {IMAGES} COCO images"
    seconds, scores, limit = timed_with_limit(lambda: ours(predictions, references))
    yield against_peer(task, (seconds, scores), comet.time_once(lambda: theirs(predictions, references)))
    texts = [*predictions, *(text for group in references for text in group)]
    yield share(task, operations(ENGLISH["model_type"], ENGLISH["num_layers"], texts, " "), seconds, limit)


def four_systems() -> Rows:
    systems = [
        [[sample[key] for sample in system] for key in ("mt", "ref")]
        for system in comet.read_systems("ted_mqm_en-de", 4, SENTENCES // 2)
    ]
    ours, theirs = (
        comet.time_once(lambda call=call: [value for system in systems for value in call(*system)])
        for call in both_scorers(MULTILINGUAL)
    )
    task = f"BERTScore, multilingual BERT, four systems, {SENTENCES // 2} TED sentences each"
    yield against_peer(task, ours, theirs)


def bfloat16(count: int = 6) -> Rows:
    """The sample is tiny, because a processor without bfloat16 instructions is very slow at it."""
    rows = read_rows("coco_karpathy_test")[IMAGES : IMAGES + count]
    texts = [row["predictions"]["system2"] for row in rows], [row["references"][0] for row in rows]
    found = []
    for dtype in ("float32", "bfloat16"):
        scorer = BertScorer(**ENGLISH, dtype=dtype)
        scorer.score(["a"], ["a"])
        found.append(comet.time_once(lambda scorer=scorer: scorer.score(*texts).scores))
    (exact_time, exact), (rough_time, rough) = found
    task = f"BERTScore, roberta-large in bfloat16, {count} pairs of captions"
    yield Figure(f"{task}: speed", exact_time / rough_time, "times float32's")
    yield Figure(f"{task}: largest error", float(np.abs(np.subtract(exact, rough)).max()), "in F1")


def comet_share(checkpoint: Path) -> Rows:
    scorer = CometScorer(model=checkpoint, device="cpu")
    scorer.score(["Guten Morgen."], ["Guten Tag."], ["Good morning."])
    (system,) = comet.read_systems("ted_mqm_en-de", 1, 2 * SENTENCES)
    seconds, _, limit = timed_with_limit(lambda: comet.score(scorer, system))
    work = operations(comet.ENCODER, 12, (text for sample in system for text in sample.values()))
    yield share(f"COMET, {len(system)} TED sentences", work, seconds, limit)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    if sys.argv[1:]:
        score_paragraphs(int(sys.argv[1]))
        sys.exit()
    with tempfile.TemporaryDirectory() as scratch:
        measured = [
            *one_system(),
            *four_systems(),
            *bfloat16(),
            *comet_share(comet.build_model(Path(scratch))),
        ]
    json.dump([[type(row).__name__, asdict(row)] for row in measured], sys.stdout)
