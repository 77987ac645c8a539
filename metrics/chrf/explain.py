"""chrF's view: how long a shared n-gram each character is in, and each order's precision and recall."""

from itertools import groupby

import numpy as np

from refscore.report.explain.markup import Html, equation, join, legend, lines, note, table, tag
from refscore.report.explain.ngrams import covered, matched_starts
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import View
from refscore.scorers.chrf.scorer import ChrfScorer
from refscore.scorers.result import Result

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
    parts = [lines(shaded)]
    if longest := scorer.options.char_order:
        lengths = sorted({1, longest})
        parts.append(legend(*((f"in a shared {n}-gram", _shade(n, longest)) for n in lengths)))
    result = segment.result(scorer)
    parts.append(_formula(result))
    if not result.score:
        parts.append(note("The prediction shares nothing with the reference."))
    return join(parts)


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
    return join(
        tag("span", "".join(each for each, _ in run), class_=f"token {shade}" if shade else None)
        for shade, run in runs
    )


def _shade(n: int, longest: int) -> str:
    return f"hit-{max(_SHADES * n // longest, 1)}"


def _formula(result: Result) -> Html:
    scorer, sums = result.scorer, result.sums
    assert isinstance(scorer, ChrfScorer)
    options = scorer.options
    names = [
        f"{unit} {n + 1}-grams"
        for unit, longest in (("character", options.char_order), ("word", options.word_order))
        for n in range(longest)
    ]
    rows = [
        [
            name,
            *(
                f"{sums[f'matches_{at}']:,.0f} / {sums[f'{side}_{at}']:,.0f}"
                for side in ("predicted", "expected")
            ),
        ]
        for at, name in enumerate(names)
    ]
    counts, score = table(["Order", "Precision", "Recall"], rows), f"{result.score:.4f}"
    if options.eps_smoothing:
        return join([counts, equation(scorer.title, "the mean of each order's F-score", score)])
    p, r, weight = result.values["chrf_precision"], result.values["chrf_recall"], options.beta**2
    numbers = f"{1 + weight:g} · {p:.4f} · {r:.4f} / ({weight:g} · {p:.4f} + {r:.4f})"
    means = note("P and R are the means over the orders that both sides have.")
    return join([counts, equation(scorer.title, "(1 + β²) · P · R / (β² · P + R)", numbers, score), means])


VIEW = View(_segment, _formula)
