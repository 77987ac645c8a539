"""BLEU, ROUGE and CIDEr-D through `compute`, beside the reference tools and the native ports."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain, zip_longest
from statistics import fmean
from typing import Any

import bleuscore
import fast_rouge
import rouge_score_rs
import sacrebleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer
from rouge_score import rouge_scorer
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp

import refscore
from benchmarks.harness import (
    Comparison,
    Rows,
    Workload,
    check_agreement,
    median_time,
    workload,
)

Call = Callable[[Workload], float]

ROUGE_TYPES = ["rouge1", "rouge2", "rougeL", "rougeLsum"]


def ours(metric: str, key: str, **options: Any) -> Call:
    """A module's scorers keep nothing about the text, so one module serves every run."""
    module = refscore.load(metric, **options)
    return lambda data: module.compute(predictions=data.predictions, references=data.references)[key]


def by_sacrebleu(data: Workload) -> float:
    Tokenizer13a.__call__.cache_clear()
    TokenizerRegexp.__call__.cache_clear()
    return (
        sacrebleu.corpus_bleu(data.predictions, list(zip_longest(*data.references)), force=True).score / 100
    )


def by_bleuscore(data: Workload) -> float:
    return bleuscore.compute(
        predictions=data.predictions, references=data.references, ref_len_method="shortest"
    )["bleu"]


def by_rouge_score(data: Workload) -> float:
    scorer = rouge_scorer.RougeScorer(ROUGE_TYPES, use_stemmer=True)
    rows = [scorer.score_multi(*row) for row in zip(data.references, data.predictions, strict=True)]
    return fmean(row["rougeLsum"].fmeasure for row in rows)


def pairs(data: Workload) -> tuple[list[str], list[str]]:
    """The native ports take one reference per prediction."""
    repeated = [prediction for prediction, group in zip(*data, strict=True) for _ in group]
    return list(chain.from_iterable(data.references)), repeated


def mean_of_best(data: Workload, scores: list[float]) -> float:
    remaining = iter(scores)
    return fmean(max(next(remaining) for _ in group) for group in data.references)


def by_rouge_score_rs(data: Workload) -> float:
    scores = rouge_score_rs.RougeScorer(ROUGE_TYPES, use_stemmer=True).score_batch(*pairs(data))
    return mean_of_best(data, [score["rougeLsum"].fmeasure for score in scores])


def by_rouge_rust(data: Workload) -> float:
    return mean_of_best(data, fast_rouge.score_batch_flat(*pairs(data)).rougeL_fmeasure)


def by_pycocoevalcap(data: Workload) -> float:
    def tokenize(groups: list[list[str]]) -> Any:
        return PTBTokenizer().tokenize(
            {i: [{"caption": text} for text in group] for i, group in enumerate(groups)}
        )

    return Cider().compute_score(tokenize(data.references), tokenize([[text] for text in data.predictions]))[
        0
    ]


def by_cider_alone(data: Workload) -> float:
    return Cider().compute_score(
        dict(enumerate(data.references)), {i: [t] for i, t in enumerate(data.predictions)}
    )[0]


def compare(
    task: str, data: Workload, our_call: Call, peer: str, call: Call, aim: float, budget: float = 1.5
) -> Comparison:
    our_time, our_score = median_time(our_call, data, budget=budget)
    their_time, their_score = median_time(call, data, budget=budget)
    check_agreement(f"{task} against {peer}", our_score, their_score)
    return Comparison(task, peer, our_time, their_time, aim)


def workloads() -> Rows:
    captions, translation, summaries = map(workload, ("captions", "translation", "summaries"))
    for name, data in (("captions", captions), ("translation", translation)):
        bleu = ours("bleu", "bleu", variant="sacrebleu")
        yield compare(f"BLEU on {name}", data, bleu, "sacreBLEU", by_sacrebleu, 100)
        yield compare(
            f"BLEU `hf` on {name}", data, ours("bleu", "bleu", variant="hf"), "bleuscore", by_bleuscore, 3
        )
    rouge = ours("rouge", "rougeLsum", variant="google", use_stemmer=True)
    yield compare("ROUGE on summaries", summaries, rouge, "rouge-score", by_rouge_score, 200)
    yield compare("ROUGE on summaries", summaries, rouge, "rouge-score-rs", by_rouge_score_rs, 3)
    rouge = ours("rouge", "rougeL", variant="google", rouge_types=ROUGE_TYPES[:3])
    yield compare("ROUGE-1/2/L on summaries, unstemmed", summaries, rouge, "rouge-rust", by_rouge_rust, 3)
    yield compare(
        "CIDEr-D on captions", captions, ours("cider_d", "cider_d"), "pycocoevalcap", by_pycocoevalcap, 100
    )


def small_calls() -> Rows:
    captions, summaries = workload("captions"), workload("summaries")
    bleu = ours("bleu", "bleu", variant="sacrebleu")
    rouge = ours("rouge", "rougeLsum", variant="google", use_stemmer=True)
    # The peer is spared its Java tokenizer.
    cider = ours("cider_d", "cider_d", tokenizer="none")
    for title, whole, least, *tools in (
        ("BLEU", captions, 1, bleu, "sacreBLEU", by_sacrebleu),
        ("ROUGE", summaries, 1, rouge, "rouge-score", by_rouge_score),
        ("CIDEr-D", captions, 2, cider, "pycocoevalcap", by_cider_alone),  # One row has no frequencies.
    ):
        for rows in (least, 64):
            data = Workload(whole.predictions[:rows], whole.references[:rows])
            row = compare(f"{title}, {rows} row{'s' * (rows > 1)}", data, *tools, aim=1, budget=0.5)
            yield replace(row, is_detail=title != "BLEU")


def run() -> Rows:
    return chain(workloads(), small_calls())
