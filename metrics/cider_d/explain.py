"""CIDEr's view: what each n-gram weighs, and how many references agree with it."""

import math
from collections import Counter
from collections.abc import Iterator

from refscore._runtime.errors import InputError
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
    prediction = scorer.tokenize(segment.prediction, segment.references)
    references = [scorer.tokenize(text, segment.references) for text in segment.references]
    texts = [("Prediction", _shared(prediction, {word for tokens in references for word in tokens}))]
    for index, reference in enumerate(references):
        texts.append((segment.reference_label(index), _shared(reference, set(prediction))))
    orders = range(1, min(scorer.orders, len(prediction)) + 1)
    remark = (
        f"An n-gram weighs its count times ln({scorer.idf.documents:,} / the images of the IDF corpus that"
        " have it, at least 1), so rare ones count most. Weight that no reference shares lowers the score."
    )
    return join(
        [
            *_formula(scorer, segment, len(prediction), list(map(len, references))),
            lines(texts),
            tag("div", *(_weights(scorer.idf, prediction, references, n) for n in orders), class_="columns"),
            legend(("in a reference", "hit-3"), ("in none", "extra")),
            note(remark),
        ]
    )


def _formula(scorer: CiderDScorer, segment: Segment, length: int, lengths: list[int]) -> Iterator[Html]:
    score = segment.result(scorer).score
    if not score:
        yield reason(
            f"{scorer.title} is 0, because the prediction shares no n-gram of any weight with a reference."
            " One that every image has weighs nothing."
        )
        return
    # The statistics hold only the total, so each order is scored alone.
    orders = range(scorer.orders)
    alone = (scorer.with_options(weights=[float(n == other) for other in orders]) for n in orders)
    similarities = [f"{segment.result(each).score / 10:.4f}" for each in alone]
    mean = f"({' + '.join(similarities)}) / {scorer.orders}"
    if len(set(scorer.weights)) > 1:
        mean = f"({' + '.join(map('{:g} × {}'.format, scorer.weights, similarities))})"
    words = f"10 × mean similarity of 1- to {scorer.orders}-grams"
    yield equation(scorer.title, words, f"10 × {mean}", f"{score:.4f}")
    remark = (
        "A similarity is the cosine between the weights of two texts' n-grams, averaged over the references."
    )
    if (sigma := scorer.options.sigma) is not None:
        penalties = (math.exp(-((max(length, 1) - max(other, 1)) ** 2) / (2 * sigma**2)) for other in lengths)
        factors = ", ".join(f"{penalty:.2f}" for penalty in penalties)
        remark += f" Each is first multiplied by a penalty for the difference in length: here {factors}."
    yield note(remark)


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
