"""BERTScore's view: which token matched which."""

from collections.abc import Iterator

import numpy as np

from refscore.report.explain.markup import Html, equation, join, lines, note, reason, table, tag
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import View
from refscore.scorers.bertscore.scorer import BertScorer, Comparison

_MEANS = (
    "Each token is matched with the most similar token of the other text. P, the precision, is the weighted"
    " mean similarity of the prediction's tokens, and R, the recall, is that of the reference's."
)


def _segment(scorer: BertScorer, segment: Segment) -> Html:
    """List each token's best match, for the reference with the highest F1."""
    results = [segment._replace(references=[text]).result(scorer) for text in segment.references]
    best = int(np.argmax([result.score for result in results]))
    label, reference = segment.reference_label(best), segment.references[best]
    texts = lines([("Prediction", segment.prediction), (label, reference)])
    found = scorer.compare_tokens(segment.prediction, reference)
    if found is None:
        return join([reason("One of the texts has no tokens, so nothing can match."), texts])

    result = results[best]
    precision, recall = (f"{result.values[f'bertscore_{key}']:.3f}" for key in ("precision", "recall"))
    if scorer.options.rescale_with_baseline:
        formula = equation("BERTScore", "(F1 − baseline) / (1 − baseline)", f"{result.score:.4f}")
    else:
        numbers = f"2 × {precision} × {recall} / ({precision} + {recall})"
        formula = equation("BERTScore", "2 × P × R / (P + R)", numbers, f"{result.score:.4f}")
    parts = [formula, note(_MEANS), texts]
    for side, name in enumerate(["Prediction's token", "Reference's token"]):
        parts.append(table([name, "Best match", "Similarity", "Weight"], _matches(found, side)))
    if len(results) > 1:
        parts.append(note(f"{label} has the highest F1 of the {len(results)}, so its F1 is the score."))
    return join(parts)


def _matches(found: Comparison, side: int) -> Iterator[list[str]]:
    similarities = found.similarities.T if side else found.similarities
    for token, weight, row in zip(found.tokens[side], found.weights[side], similarities, strict=True):
        if weight:
            other = found.tokens[1 - side][row.argmax()]
            shown = tag("span", other, class_="token hit-3" if other == token else "token blue")
            yield [token, shown, f"{row.max():.3f}", f"{weight:.3g}"]


VIEW = View(_segment)
