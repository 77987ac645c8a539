"""METEOR's view: the alignment of the prediction with its best reference."""

from collections.abc import Mapping
from typing import Any

from refscore.report.explain.drawing import BOX_HEIGHT, box, box_width, curve, picture
from refscore.report.explain.markup import Html, join, legend, lines, note
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import View
from refscore.scorers.meteor.scorer import MeteorScorer

_CLASSES = {"exact": "hit-3", "stem": "blue", "synonym": "purple", "paraphrase": "extra"}
_GAP = 4.0
_TOP = BOX_HEIGHT / 2 + 1
_BOTTOM = _TOP + BOX_HEIGHT + 48


def _segment(scorer: MeteorScorer, segment: Segment) -> Html:
    """Draw the prediction above the reference, with a line for each match in the colour of its stage."""
    details = segment.result(scorer).to_dict(details=True)
    (alignment,) = details["meteor_alignments"]
    index = _scored_references(scorer, segment)[alignment["reference_index"]]
    label = segment.reference_label(index)
    stages = {match["stage"] for match in alignment["matches"]}
    remark = (
        f"Precision {details['meteor_precision']:.3f}, recall {details['meteor_recall']:.3f},"
        f" chunks {alignment['chunks']}. A chunk is a run of matches in the same order in both texts:"
        " more chunks mean a larger penalty."
    )
    if len(segment.references) > 1:
        remark += f" {label} scores highest of the {len(segment.references)}, so it alone counts."
    return join(
        [
            lines([("Prediction", segment.prediction), (label, segment.references[index])]),
            _draw(alignment),
            legend(*(entry for entry in _CLASSES.items() if entry[0] in stages), ("no match", "missed")),
            note(remark),
        ]
    )


def _scored_references(scorer: MeteorScorer, segment: Segment) -> list[int]:
    """Return the places of the references that `reference_index` counts. Padding is not among them."""
    texts = enumerate(segment.references)
    return [index for index, text in texts if text.strip() or scorer.keeps_empty_references] or [0]


def _draw(alignment: Mapping[str, Any]) -> Html:
    upper, upper_centres, upper_width = _row(alignment, "prediction", _TOP)
    lower, lower_centres, lower_width = _row(alignment, "reference", _BOTTOM)
    links = []
    for match in alignment["matches"]:
        # A paraphrase may join several tokens to several others.
        for x1 in upper_centres[slice(*match["prediction"])]:
            for x2 in lower_centres[slice(*match["reference"])]:
                ends = (x1, _TOP + BOX_HEIGHT / 2), (x2, _BOTTOM - BOX_HEIGHT / 2)
                links.append(curve(*ends, _CLASSES[match["stage"]], down=True))
    description = f"Alignment with {len(alignment['matches'])} matches"
    return picture(links + upper + lower, max(upper_width, lower_width), _BOTTOM + _TOP, description)


def _row(alignment: Mapping[str, Any], side: str, middle: float) -> tuple[list[Html], list[float], float]:
    """Return the boxes of one side's tokens, their centres, and the row's width."""
    classes = {
        position: _CLASSES[match["stage"]]
        for match in alignment["matches"]
        for position in range(*match[side])
    }
    boxes, centres = [], []
    left = 1.0
    for position, token in enumerate(alignment[side]):
        boxes.append(box(token, left, middle, classes.get(position, "missed")))
        centres.append(left + box_width(token) / 2)
        left += box_width(token) + _GAP
    return boxes, centres, left


VIEW = View(_segment)
