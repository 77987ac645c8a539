"""BLEU's view: which n-grams of the prediction the references have."""

from collections.abc import Sequence

from refscore.report.explain.markup import Html, join, legend, lines, marked, note, table, tag
from refscore.report.explain.ngrams import covered, matched_starts
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import View
from refscore.scorers.bleu.scorer import BleuScorer

_SHADES = 4
_MOST_LISTED = 12


def _segment(scorer: BleuScorer, segment: Segment) -> Html:
    """Shade each token by the longest matched n-gram that it is in, and count the matches of each order."""
    prediction = scorer.tokenize(segment.prediction)
    references = [scorer.tokenize(text) for text in segment.references]
    texts = [("Prediction", _shaded(prediction, references, scorer.orders))]
    for index, reference in enumerate(references):
        texts.append((segment.reference_label(index), _shaded(reference, [prediction], scorer.orders)))

    summary = segment.result(scorer).to_dict()
    rows = [
        _order_row(prediction, references, n, precision)
        for n, precision in enumerate(summary["precisions"], 1)
    ]
    shades = [(f"{n}-gram", f"hit-{n}") for n in range(1, min(scorer.orders, _SHADES) + 1)]
    remark = (
        f"Brevity penalty {summary['brevity_penalty']:.3f}: {summary['translation_length']} tokens against"
        f" {summary['reference_length']}. An n-gram matches at most as often as one reference has it."
    )
    if scorer.variant == "soft":
        remark += " Only exact matches are marked; the precisions also credit n-grams of similar meaning."
    return join(
        [
            lines(texts),
            legend(("no match", ""), *shades),
            table(["Order", "Matches", "Precision", "Matched n-grams"], rows),
            note(remark),
        ]
    )


def _shaded(tokens: list[str], others: Sequence[list[str]], orders: int) -> Html:
    classes = [""] * len(tokens)
    for n in range(1, orders + 1):
        for position in covered(matched_starts(tokens, others, n), n):
            classes[position] = f"hit-{min(n, _SHADES)}"
    return marked(tokens, classes)


def _order_row(prediction: list[str], references: list[list[str]], n: int, precision: float) -> list[str]:
    starts = matched_starts(prediction, references, n)
    listed = [" ".join(prediction[start : start + n]) for start in starts[:_MOST_LISTED]]
    ngrams = [marked(listed, [f"hit-{min(n, _SHADES)}"] * len(listed))] if listed else []
    if len(starts) > len(listed):
        ngrams.append(tag("span", f"and {len(starts) - len(listed)} more", class_="quiet"))
    count = tag("span", f"{len(starts)} of {max(len(prediction) - n + 1, 0)}", class_="count")
    return [str(n), count, f"{precision:.3f}", join(ngrams, " ")]


VIEW = View(_segment)
