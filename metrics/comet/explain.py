"""COMET's view: the spans of the translation that the model marks as errors."""

from collections.abc import Mapping, Sequence
from typing import Any

from refscore.report.explain.markup import Html, join, lines, note, table, tag
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import View
from refscore.scorers.comet.scorer import CometScorer

_NO_FORMULA = (
    "There is no formula: a neural network reads these texts, and predicts the rating that people would give."
    " Compare only scores of the same model."
)
_NO_SPANS = (
    "This model gives a score without marking errors. xCOMET models, such as Unbabel/XCOMET-XL, mark them."
)


def _segment(scorer: CometScorer, segment: Segment) -> Html:
    """Underline each error by its severity, if the model is one that finds errors."""
    (spans,) = segment.result(scorer).to_dict(details=True).get("comet_error_spans", [None])
    texts = segment._replace(prediction=_underlined(segment.prediction, spans or [])).labelled_texts(
        with_source=True
    )
    if not spans:
        return join(
            [
                note(_NO_FORMULA),
                lines(texts),
                note(_NO_SPANS if spans is None else "The model marks no errors."),
            ]
        )
    rows = [
        [
            span["text"],
            tag("span", span["severity"], class_=f"token {span['severity']}"),
            f"{span['confidence']:.2f}",
        ]
        for span in spans
    ]
    parts = [note(_NO_FORMULA), lines(texts), table(["Error", "Severity", "Confidence"], rows)]
    if len(segment.references) > 1:
        parts.append(
            note("The errors are those found with the first reference. The score is the mean over all.")
        )
    return join(parts)


def _underlined(text: str, spans: Sequence[Mapping[str, Any]]) -> Html:
    parts = []
    done = 0
    for span in spans:
        # Two tokens can come from one character, so spans may overlap.
        start, end = max(span["start"], done), max(span["end"], done)
        parts += [
            text[done:start],
            tag("mark", text[start:end], class_=span["severity"], title=span["severity"]),
        ]
        done = end
    return join([*parts, text[done:]])


VIEW = View(_segment)
