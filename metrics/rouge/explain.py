"""ROUGE's view: for each type, the tokens shared with the reference that gave the score."""

from collections.abc import Iterator

import numpy as np

from refscore.core.result import Result
from refscore.report.explain.formulas import f_measure
from refscore.report.explain.markup import Html, equation, join, lines, marked, note, reason, tag
from refscore.report.explain.ngrams import covered, matched_starts
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import View
from refscore.scorers.rouge.scorer import RougeScorer

_UNITS = {
    "rouge1": "words",
    "rouge2": "pairs of words",
    "rougeL": "words in the same order",
    "rougeLsum": "words in the same order within sentences",
}
_REFERENCE_RULES = {
    "best": "For each type, only the reference that scores highest counts.",
    "separate": "The highest P and the highest R count, which may be those of different references.",
}
_AVERAGED = "Matches and lengths are summed over all the references."


def _segment(scorer: RougeScorer, segment: Segment) -> Html:
    """Mark the shared n-grams, or a longest common subsequence, under each type's formula."""
    values = segment.result(scorer).values
    pairs = Result(
        scorer, scorer.statistics([segment.prediction] * len(segment.references), segment.references)
    )
    parts = [lines(segment.labelled_texts())] if scorer.keys == ("rougeLsum",) else []
    for kind in scorer.keys:
        title, unit = scorer.title_of(kind), _UNITS.get(kind, f"runs of {kind.removeprefix('rouge')} words")
        parts.append(tag("h4", title, " ", tag("span", f"counts {unit}", class_="quiet")))
        precision, recall = values[f"{kind}_precision"], values[f"{kind}_recall"]
        if values[kind]:
            parts.append(f_measure(title, precision, recall, values[kind], scorer.options.beta))
        else:
            parts.append(reason(f"{title} is 0, because the prediction shares no {unit} with a reference."))
        if kind != "rougeLsum":
            parts += _matches(scorer, segment, kind, _deciding_references(scorer, pairs, kind))
    remark = (
        "P, the precision, is the share of the prediction that matches. R, the recall, is the reference's."
    )
    if len(segment.references) > 1:
        remark += " " + _REFERENCE_RULES.get(scorer.options.multi_reference, _AVERAGED)
    return join([*parts, note(remark)])


def _corpus(result: Result) -> Html:
    means = (
        equation(
            result.scorer.title_of(kind),
            "the segments' mean",
            f"{result.sums[kind]:,.4f} / {result.sums['rows']:,.0f}",
            f"{result.values[kind]:.4f}",
        )
        for kind in result.scorer.keys
    )
    return join(means)


def _matches(scorer: RougeScorer, segment: Segment, kind: str, indices: list[int]) -> Iterator[Html]:
    prediction = scorer.tokenize(segment.prediction, segment.references)
    n = 1 if kind == "rougeL" else int(kind.removeprefix("rouge"))
    for index in indices:
        reference = scorer.tokenize(segment.references[index], segment.references)
        if kind == "rougeL":
            own, other = _common_subsequence(prediction, reference)
        else:
            own = set(matched_starts(prediction, [reference], n))
            other = set(matched_starts(reference, [prediction], n))
        label = segment.reference_label(index)
        yield lines([("Prediction", _marked(prediction, own, n)), (label, _marked(reference, other, n))])


def _deciding_references(scorer: RougeScorer, pairs: Result, kind: str) -> list[int]:
    """Return the reference with the best F or, as in COCO, those with the best precision and recall."""
    rule = scorer.options.multi_reference
    if rule not in _REFERENCE_RULES:
        return list(range(len(pairs.statistics)))
    parts = ("_precision", "_recall") if rule == "separate" else ("",)
    return sorted({int(np.argmax(pairs.segment_scores(kind + part))) for part in parts})


def _common_subsequence(first: list[str], second: list[str]) -> tuple[set[int], set[int]]:
    """Return the positions of one longest common subsequence. The scorer finds only its length."""
    lengths = np.zeros((len(first) + 1, len(second) + 1), np.int32)
    for i, token in enumerate(first):
        equal = np.array([token == other for other in second], np.int32)
        lengths[i + 1, 1:] = np.maximum.accumulate(np.maximum(lengths[i, 1:], lengths[i, :-1] + equal))
    in_first, in_second = set(), set()
    i, j = len(first), len(second)
    while lengths[i, j]:
        if lengths[i - 1, j] == lengths[i, j]:
            i -= 1
        elif lengths[i, j - 1] == lengths[i, j]:
            j -= 1
        else:
            i, j = i - 1, j - 1
            in_first.add(i)
            in_second.add(j)
    return in_first, in_second


def _marked(tokens: list[str], starts: set[int], n: int) -> Html:
    positions = covered(starts, n)
    words = marked(tokens, ["hit-3" if position in positions else "" for position in range(len(tokens))])
    share = tag("small", f"{len(starts)} of {max(len(tokens) - n + 1, 0)}", class_="count quiet")
    return join([words, share], " ")


VIEW = View(_segment, _corpus)
