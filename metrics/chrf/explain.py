"""chrF's view: how long a shared n-gram each character is in, and each order's precision and recall."""

from itertools import groupby
from typing import cast

import numpy as np

from refscore.core.result import Result
from refscore.report.explain.markup import Html, equation, join, legend, lines, note, table, tag
from refscore.report.explain.ngrams import covered, matched_starts
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import View
from refscore.scorers.chrf.scorer import ChrfOptions, ChrfScorer

_SHADES = 4


def _segment(scorer: ChrfScorer, segment: Segment) -> Html:
    """Shade both texts by what they share. Of several references, the best one alone counts."""
    pairs = scorer.statistics([segment.prediction] * len(segment.references), segment.references)
    best = int(np.argmax(Result(scorer, pairs).scores))
    texts = segment.prediction, segment.references[best]
    prediction, reference = (text.lower() if scorer.options.lowercase else text for text in texts)
    shaded = [
        ("Prediction", _shaded(scorer, prediction, reference)),
        (segment.reference_label(best), _shaded(scorer, reference, prediction)),
    ]
    result = segment.result(scorer)
    parts = [_equation(result), lines(shaded)]
    if longest := scorer.options.char_order:
        parts.append(legend(*((f"in a shared {n}-gram", _shade(n, longest)) for n in sorted({1, longest}))))
    parts.append(segment.why_shown(best, "chrF uses only the one that gives the highest score"))
    if not result.score:
        parts.append(note("The prediction shares nothing with the reference."))
    return join([*parts, _counts(result)])


def _corpus(result: Result) -> Html:
    return join([_equation(result), _counts(result)])


def _shaded(scorer: ChrfScorer, text: str, other: str) -> Html:
    def counted(characters: str) -> list[int]:
        return [at for at, each in enumerate(characters) if scorer.options.whitespace or not each.isspace()]

    positions, longest = counted(text), scorer.options.char_order
    own, theirs = [text[at] for at in positions], [other[at] for at in counted(other)]
    shades = [""] * len(text)
    for n in range(1, longest + 1):
        for at in covered(matched_starts(own, [theirs], n), n):
            shades[positions[at]] = _shade(n, longest)
    runs = groupby(zip(text, shades, strict=True), lambda pair: pair[1])
    spans = (
        tag("span", "".join(each for each, _ in run), class_=f"token {shade}" if shade else None)
        for shade, run in runs
    )
    return tag("span", *spans, class_="unbroken")


def _shade(n: int, longest: int) -> str:
    return f"hit-{max(_SHADES * n // longest, 1)}"


def _options(result: Result) -> ChrfOptions:
    return cast(ChrfScorer, result.scorer).options


def _equation(result: Result) -> Html:
    options, title, score = _options(result), result.scorer.title_of("chrf"), f"{result.score:.4f}"
    if options.eps_smoothing:
        return equation(title, "the mean of each order's F-score", score)
    p, r, weight = result.values["chrf_precision"], result.values["chrf_recall"], options.beta**2
    numbers = f"{1 + weight:g} × {p:.4f} × {r:.4f} / ({weight:g} × {p:.4f} + {r:.4f})"
    means = note("P and R are the mean precision and recall, over the orders that both sides have.")
    return join([equation(title, "(1 + β²) × P × R / (β² × P + R)", numbers, score), means])


def _counts(result: Result) -> Html:
    options, sums = _options(result), result.sums
    units = ("character", options.char_order), ("word", options.word_order)
    names = [f"{unit} {n + 1}-grams" for unit, longest in units for n in range(longest)]

    def share(order: int, side: str) -> str:
        return f"{sums[f'matches_{order}']:,.0f} / {sums[f'{side}_{order}']:,.0f}"

    rows = [[name, share(at, "predicted"), share(at, "expected")] for at, name in enumerate(names)]
    return table(["Order", "Precision", "Recall"], rows)


VIEW = View(_segment, _corpus)
