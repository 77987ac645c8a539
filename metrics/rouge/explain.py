"""ROUGE's view: for each type, the tokens shared with the reference that gave the score."""

import numpy as np

from refscore.report.explain.markup import Html, join, lines, marked, note, tag
from refscore.report.explain.ngrams import covered, matched_starts
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import View
from refscore.scorers.result import Result
from refscore.scorers.rouge.scorer import RougeScorer


def _segment(scorer: RougeScorer, segment: Segment) -> Html:
    """Mark the shared n-grams, or a longest common subsequence, under each type's precision and recall."""
    values = segment.result(scorer).values
    pairs = Result(
        scorer, scorer.statistics([segment.prediction] * len(segment.references), segment.references)
    )
    prediction = scorer.tokenize(segment.prediction)
    parts = []
    if scorer.keys == ("rougeLsum",):
        parts.append(lines(segment.labelled_texts()))
    for kind in scorer.keys:
        figures = (
            f"F {values[kind]:.3f} · precision {values[f'{kind}_precision']:.3f}"
            f" · recall {values[f'{kind}_recall']:.3f}"
        )
        parts.append(tag("h4", kind, " ", tag("span", figures, class_="quiet")))
        if kind == "rougeLsum":
            parts.append(note("As rougeL, sentence by sentence. For one line against one, they are equal."))
            continue
        for index in _deciding_references(scorer, pairs, kind):
            reference = scorer.tokenize(segment.references[index])
            own, other = _shared_positions(kind, prediction, reference)
            label = segment.reference_label(index)
            parts.append(
                lines([("Prediction", _marked(prediction, own)), (label, _marked(reference, other))])
            )
    return join(parts)


def _deciding_references(scorer: RougeScorer, pairs: Result, kind: str) -> list[int]:
    """Return the reference with the best F or, as in COCO, those with the best precision and recall."""
    parts = ("_precision", "_recall") if scorer.options.multi_reference == "separate" else ("",)
    return sorted({int(np.argmax(pairs.segment_scores(kind + part))) for part in parts})


def _shared_positions(kind: str, first: list[str], second: list[str]) -> tuple[set[int], set[int]]:
    if kind == "rougeL":
        return _common_subsequence(first, second)
    n = int(kind.removeprefix("rouge"))
    return covered(matched_starts(first, [second], n), n), covered(matched_starts(second, [first], n), n)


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


def _marked(tokens: list[str], positions: set[int]) -> Html:
    return marked(tokens, ["hit-3" if position in positions else "" for position in range(len(tokens))])


VIEW = View(_segment)
