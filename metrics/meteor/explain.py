"""METEOR's view: the alignment of the prediction with its best reference."""

from collections.abc import Iterator, Mapping
from typing import Any, cast

from refscore.core.result import Result
from refscore.report.explain.drawing import BOX_HEIGHT, box, box_width, curve, picture
from refscore.report.explain.markup import Html, equation, join, legend, lines, note, reason, tag
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import View, mean_or_pooled
from refscore.scorers.meteor.options import Parameters
from refscore.scorers.meteor.scorer import MeteorScorer

_CLASSES = {"exact": "hit-3", "stem": "blue", "synonym": "purple", "paraphrase": "extra"}
_GAP = 4.0
_TOP = BOX_HEIGHT / 2 + 1
_BOTTOM = _TOP + BOX_HEIGHT + 48


def _segment(scorer: MeteorScorer, segment: Segment) -> Html:
    """Draw the prediction above the reference, with a line for each match in the colour of its stage."""
    result = segment.result(scorer)
    (alignment,) = result.to_dict(details=True)["meteor_alignments"]
    index = alignment["reference_index"]
    label = segment.reference_label(index)
    stages = {match["stage"] for match in alignment["matches"]}
    parts = [
        *_formula(result, len(alignment["matches"])),
        lines([("Prediction", segment.prediction), (label, segment.references[index])]),
        _draw(alignment),
        legend(*(entry for entry in _CLASSES.items() if entry[0] in stages), ("no match", "missed")),
    ]
    if len(segment.references) > 1:
        parts.append(note(f"{label} scores highest of the {len(segment.references)}, so it alone counts."))
    return join(parts)


def _corpus(result: Result) -> Html:
    if "prediction_matched" not in result.sums:
        return mean_or_pooled(result)
    return join([*_formula(result, 0), note("The counts are summed over the segments first.")])


def _formula(result: Result, matches: float) -> Iterator[Html]:
    """`matches` is for the nltk variant, whose statistics are scores and hold no such count."""
    if not result.values["meteor_recall"]:
        yield reason("METEOR is 0, because no word of the prediction matches one of a reference.")
        return
    sums, options = result.sums, result.statistics.options
    if options["unspaced"] and sums["unspaced"]:
        if sums["unspaced"] < sums["rows"]:
            yield note("METEOR is a mean, weighted by rows, of the scores under two languages' parameters.")
            return
        options = {**options, **cast(Parameters, options["unspaced"])._asdict()}
    precision, recall = result.values["meteor_precision"], result.values["meteor_recall"]
    alpha, beta, gamma = (cast(float, options[name]) for name in ("alpha", "beta", "gamma"))
    chunks = float(sums["chunks"])
    remark = (
        "P, the precision, is the share of the prediction that matches. R, the recall, is the reference's."
    )
    if "prediction_matched" in sums:
        matches = float(sums["prediction_matched"] + sums["reference_matched"]) / 2
    if options["aligner"] == "beam":
        chunks -= float(sums["complete"])
        remark += " Function words and inexact matches count for less, and a complete match has no penalty."
    mean = precision * recall / (alpha * precision + (1 - alpha) * recall)
    penalty = gamma * (chunks / matches) ** beta
    power = tag("sup", f"{beta:g}")
    yield equation("METEOR", "F × (1 − penalty)", f"{mean:.3f} × (1 − {penalty:.3f})", f"{result.score:.4f}")
    yield equation(
        "F",
        f"P × R / ({alpha:g} × P + {1 - alpha:g} × R)",
        f"{precision:.3f} × {recall:.3f} / ({alpha:g} × {precision:.3f} + {1 - alpha:g} × {recall:.3f})",
        f"{mean:.3f}",
    )
    yield equation(
        "penalty",
        join([f"{gamma:g} × (chunks / matches)", power]),
        join([f"{gamma:g} × ({chunks:,.0f} / {matches:,.10g})", power]),
        f"{penalty:.3f}",
    )
    yield note(f"{remark} A chunk is a run of matches that are in the same order in both texts.")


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


VIEW = View(_segment, _corpus)
