"""CIDEr's view: what each n-gram weighs, and how many references agree with it."""

import math
from collections import Counter

from refscore.errors import InputError
from refscore.report.explain.markup import Html, join, legend, lines, marked, note, table, tag
from refscore.report.explain.ngrams import Ngram, ngrams_of
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import View
from refscore.scorers.cider_d.idf import IdfTable
from refscore.scorers.cider_d.scorer import CiderDScorer

_MOST_LISTED = 10


def _segment(scorer: CiderDScorer, segment: Segment) -> Html:
    """List the prediction's n-grams by weight. The scorer must have a fitted table, as `idf=` gives it."""
    if scorer.idf is None:
        raise InputError("One segment has no document frequencies of its own. Give the scorer idf=.")
    prediction = scorer.tokenize(segment.prediction)
    references = [scorer.tokenize(text) for text in segment.references]
    texts = [("Prediction", _shared(prediction, {word for tokens in references for word in tokens}))]
    for index, reference in enumerate(references):
        texts.append((segment.reference_label(index), _shared(reference, set(prediction))))
    orders = range(1, min(scorer.orders, len(prediction)) + 1)
    remark = (
        f"An n-gram weighs its count times ln({scorer.idf.documents:,} / the images of the IDF corpus that"
        " have it, at least 1), so rare ones count most. Weight that no reference shares lowers the score."
    )
    if scorer.options.sigma is not None:
        remark += " So does a difference in length."
    return join(
        [
            lines(texts),
            tag("div", *(_weights(scorer.idf, prediction, references, n) for n in orders), class_="columns"),
            legend(("in a reference", "hit-3"), ("in none", "extra")),
            note(remark),
        ]
    )


def _shared(tokens: list[str], others: set[str]) -> Html:
    return marked(tokens, ["hit-2" if token in others else "" for token in tokens])


def _weights(idf: IdfTable, prediction: list[str], references: list[list[str]], n: int) -> Html:
    """Return the table of one order: n-grams that references share first, and the heaviest first."""
    agreeing = Counter(ngram for tokens in references for ngram in set(ngrams_of(tokens, n)))
    weights: dict[Ngram, float] = {
        ngram: count * math.log(idf.documents / max(idf.document_frequency(ngram), 1))
        for ngram, count in Counter(ngrams_of(prediction, n)).items()
    }
    full = max(math.log(idf.documents), *weights.values())
    ranked = sorted(weights, key=lambda ngram: (not agreeing[ngram], -weights[ngram]))
    rows: list[list[str]] = []
    for ngram in ranked[:_MOST_LISTED]:
        class_ = "bar hit-3" if agreeing[ngram] else "bar extra"
        bar = tag("span", class_=class_, style=f"width:{3 * weights[ngram] / full:.2f}em")
        weight = tag("span", f"{weights[ngram]:.2f} ", bar, class_="count")
        rows.append([" ".join(ngram), weight, f"{agreeing[ngram]}/{len(references)}"])
    if len(ranked) > len(rows):
        rows.append([tag("span", f"and {len(ranked) - len(rows)} more", class_="quiet"), "", ""])
    return table([f"{n}-gram", "Weight", "Refs"], rows, "weights")


VIEW = View(_segment)
