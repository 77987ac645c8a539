"""BLEU's view: which n-grams of the prediction the references have, and how they make the score."""

import math
from collections.abc import Iterator, Sequence
from typing import cast

from refscore._runtime.kernels import Floats
from refscore.core.result import Result
from refscore.report.explain.markup import (
    Html,
    equation,
    join,
    legend,
    lines,
    marked,
    note,
    reason,
    table,
    tag,
)
from refscore.report.explain.ngrams import covered, matched_starts
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import View
from refscore.scorers.bleu.scorer import BleuScorer

_SHADES = 4


def _segment(scorer: BleuScorer, segment: Segment) -> Html:
    """Shade each token by the longest matched n-gram that it is in, and count the matches of each order."""
    prediction = scorer.tokenize(segment.prediction, segment.references)
    references = [scorer.tokenize(text, segment.references) for text in segment.references]
    texts = [("Prediction", _shaded(prediction, references, scorer.orders))]
    for index, reference in enumerate(references):
        texts.append((segment.reference_label(index), _shaded(reference, [prediction], scorer.orders)))

    result = segment.result(scorer)
    shades = [
        (f"in a matched {n}-gram" if n == 1 else f"{n}-gram", f"hit-{n}")
        for n in range(1, min(scorer.orders, _SHADES) + 1)
    ]
    parts = [
        *_formula(result),
        lines(texts),
        legend(*shades),
        _counts(result),
        note("An n-gram is a run of n tokens. It matches at most as often as one reference has it."),
    ]
    if not math.isclose(result.scores[0], result.score):
        parts.append(note(f"Among other segments it is smoothed, to {result.scores[0]:.4f}."))
    return join(parts)


def _corpus(result: Result) -> Html:
    remark = "Matches and lengths are summed over the segments first, so BLEU is not the segments' mean."
    return join([*_formula(result), _counts(result), note(remark)])


def _smoothed(result: Result) -> Floats:
    """Return each row's score as sacreBLEU's sentence_bleu has it, unless the scorer smooths already."""
    scorer = cast(BleuScorer, result.scorer)
    is_smoothed = scorer.smoothing not in ("none", "coco") or scorer.options.soft
    smoothing = scorer.with_options(effective_order=True, smooth_method=None if is_smoothed else "exp")
    return smoothing.formulas(result.statistics.columns, segments=True)["bleu"]


def _counts(result: Result) -> Html:
    rows = (
        [
            f"{n}-grams",
            f"{result.sums[f'matches_{n}']:,.0f} of {result.sums[f'total_{n}']:,.0f}",
            f"{value:.3f}",
        ]
        for n, value in enumerate(result.to_dict()["precisions"], 1)
    )
    return table(["Length", "Matches", "Precision"], rows)


def _formula(result: Result) -> Iterator[Html]:
    scorer, summary = cast(BleuScorer, result.scorer), result.to_dict()
    skips_empty = scorer.options.effective_order and not scorer.smoothing.startswith("add")
    weights = {
        n: weight
        for n, weight in enumerate(scorer.weights, 1)
        if weight and (result.sums[f"total_{n}"] or not skips_empty or n == 1)
    }
    mean = _geometric_mean([summary["precisions"][n - 1] for n in weights], list(weights.values()))
    penalty = summary["brevity_penalty"]
    words = "brevity penalty × geometric mean of the precisions"
    yield equation("BLEU", words, join([f"{penalty:.3f} × ", mean]), f"{result.score:.4f}")
    if missing := [n for n in weights if not result.sums[f"matches_{n}"]]:
        yield reason(_why_zero(scorer, result, missing[0]))
    length, expected = summary["translation_length"], summary["reference_length"]
    if 0 < length < expected:
        words = "exp(1 − reference length / length)"
        yield equation("Brevity penalty", words, f"exp(1 − {expected:,} / {length:,})", f"{penalty:.3f}")
    elif length:
        yield note(f"There is no penalty for brevity: {length:,} tokens against a reference's {expected:,}.")
    if scorer.options.soft:
        yield note("Only exact matches are counted below. The precisions also credit similar meanings.")


def _geometric_mean(precisions: list[float], weights: list[float]) -> Html:
    # COCO's constants give an order with no match a precision that three decimals would show as 0.
    factors = [f"{value:.0e}" if 0 < value < 0.0005 else f"{value:.3f}" for value in precisions]
    if len(set(weights)) <= 1:
        return join([f"({' × '.join(factors)})", tag("sup", f"1/{len(factors)}")])
    powers = (tag("sup", f"{weight / sum(weights):.3g}") for weight in weights)
    return join(map(join, zip(factors, powers, strict=True)), " × ")


def _why_zero(scorer: BleuScorer, result: Result, n: int) -> str:
    """Say what becomes of `n`, the first order that has no match."""
    if n == 1:
        return "No token is in a reference, so there is no exact match to count."
    cause = f"No run of {n} tokens is in a reference"
    if not result.sums[f"total_{n}"]:
        cause = f"The text is too short to have a run of {n} tokens"
    if result.score and scorer.smoothing != "coco":
        helper = "credit for similar meanings" if scorer.smoothing == "none" else "smoothing"
        return f"{cause}. The score would be 0 without {helper}."
    smoothed = _smoothed(Result(scorer, result.statistics.summed()))[0]
    zero = "almost 0" if result.score else "0"
    return (
        f"{cause}, so that precision is {zero}, and so is the product. This is common for short texts."
        f" Smoothed as sacreBLEU smooths a sentence, the score would be {smoothed:.4f}."
    )


def _shaded(tokens: list[str], others: Sequence[list[str]], orders: int) -> Html:
    classes = [""] * len(tokens)
    for n in range(1, orders + 1):
        for position in covered(matched_starts(tokens, others, n), n):
            classes[position] = f"hit-{min(n, _SHADES)}"
    return marked(tokens, classes)


VIEW = View(_segment, _corpus, _smoothed)
