"""SPICE's view: the scene graphs of the prediction and of the references, with what matched."""

from collections.abc import Mapping, Sequence
from typing import Any

from refscore.report.explain.drawing import BOX_HEIGHT, box, box_width, curve, picture
from refscore.report.explain.formulas import f_measure
from refscore.report.explain.markup import Html, equation, join, legend, lines, note, reason, table, tag
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import View
from refscore.scorers.spice.scorer import SpiceScorer
from refscore.scorers.spice.soft import PRECISION_WEIGHT, TUPLE_WEIGHT

#: A graph's tuples, each with its class: (object), (object, attribute) and (subject, relation, object).
Graph = dict[tuple[str, ...], str]

_CLASSES = {"matched": "hit-3", "extra": "extra", "missed": "missed"}
_SIDES = {"prediction": "Prediction", "references": "References"}
_ROW = BOX_HEIGHT + 6
_GAP = 34.0


def _segment(scorer: SpiceScorer, segment: Segment) -> Html:
    """Draw both graphs. All the references go into one, as they do for the score."""
    details = segment.result(scorer).to_dict(details=True)
    (tuples,) = details["spice_tuples"]
    figures = [_figure(title, tuples[side]) for side, title in _SIDES.items()]
    shapes = "Objects are square, attributes are round, and relations lie on arrows. Each is one tuple."
    parts = [
        _soft_formula(details) if scorer.options.soft else _formula(details),
        lines(segment.labelled_texts()),
        tag("div", *figures, class_="side-by-side"),
        legend(("matched", "hit-3"), ("only in the prediction", "extra"), ("missed", "missed")),
        note(shapes),
    ]
    if scorer.options.soft:
        (similarities,) = details["spice_similarities"]
        tables = [_similarities(title, similarities[side]) for side, title in _SIDES.items()]
        parts.append(tag("div", *tables, class_="columns"))
    return join(parts)


def _formula(details: Mapping[str, Any]) -> Html:
    if not details["spice"]:
        return reason("SPICE is 0, because no object, attribute or relation matches one of the references'.")
    remark = "P (precision) is the share of the prediction's tuples that match, R (recall) the references'."
    parts = details["spice_precision"], details["spice_recall"], details["spice"]
    return join([f_measure("SPICE", *parts), note(remark)])


def _soft_formula(details: Mapping[str, Any]) -> Html:
    def filled(precision: str, recall: str, caption: str) -> str:
        tuples = f"{PRECISION_WEIGHT:g} × {precision} + {1 - PRECISION_WEIGHT:g} × {recall}"
        return f"{TUPLE_WEIGHT:g} × ({tuples}) + {1 - TUPLE_WEIGHT:g} × {caption}"

    numbers = (f"{details[f'spice_{part}']:.3f}" for part in ("precision", "recall", "caption"))
    remark = (
        "Each tuple gets its similarity to the other side's nearest, matched or not. P is the mean over the"
        " prediction's tuples, and R over the references'. C is the similarity of the whole captions."
    )
    formula = equation("SPICE", filled("P", "R", "C"), filled(*numbers), f"{details['spice']:.4f}")
    return join([formula, note(remark)])


def _figure(title: str, tuples: Sequence[Mapping[str, Any]]) -> Html:
    graph = {tuple(found["tuple"]): _CLASSES[found["status"]] for found in tuples}
    matched = sum(found["status"] == "matched" for found in tuples)
    heading = tag("h4", title, " ", tag("span", f"{matched} of {len(tuples)} tuples match", class_="quiet"))
    return tag("div", heading, _draw(graph) if graph else note("No objects were found."))


def _similarities(title: str, tuples: Sequence[Mapping[str, Any]]) -> Html:
    ranked = sorted(tuples, key=lambda found: -found["similarity"])
    rows = ([" · ".join(found["tuple"]), f"{found['similarity']:.2f}"] for found in ranked)
    return table([title, "Similarity"], rows)


def _draw(graph: Graph) -> Html:
    """Draw three columns: objects; their attributes and relations, one to a row; the relations' targets."""
    branches = _branches(graph)
    second = 1 + max(map(box_width, branches)) + _GAP
    third = second + max((box_width(found[1]) for found in graph if len(found) > 1), default=0) + _GAP

    shapes: list[Html] = []
    targets: dict[str, float] = {}
    top = 0.0
    for name, own in branches.items():
        height = max(len(own), 1) * _ROW
        shapes.append(box(name, 1, top + height / 2, graph.get((name,), "")))
        for row, found in enumerate(own):
            y = top + (row + 0.5) * _ROW
            shapes.append(curve((1 + box_width(name), top + height / 2), (second, y), graph[found]))
            if len(found) == 2:
                shapes.append(box(found[1], second, y, graph[found], radius=BOX_HEIGHT / 2))
            else:
                target = (third, targets.setdefault(found[2], y))
                shapes += _relation(found[1], (second, y), target, graph[found])
        top += height
    shapes += [box(name, third, y, graph.get((name,), "")) for name, y in targets.items()]
    width = max((third + box_width(name) for name in targets), default=third - _GAP) + 1
    return picture(shapes, width, top, "Scene graph: " + "; ".join(map(" ".join, graph)))


def _branches(graph: Graph) -> dict[str, list[tuple[str, ...]]]:
    """Return the first column's objects with their tuples. One that is only a target is not among them."""
    targets = {found[2] for found in graph if len(found) == 3}
    branches: dict[str, list[tuple[str, ...]]] = {}
    for found in sorted(graph, key=lambda found: (len(found), found[-1])):
        if len(found) > 1:
            branches.setdefault(found[0], []).append(found)
        elif found[0] not in targets:
            branches[found[0]] = []
    return dict(sorted(branches.items(), key=lambda item: -len(item[1])))


def _relation(label: str, start: tuple[float, float], target: tuple[float, float], class_: str) -> list[Html]:
    (left, middle), (x, y) = start, target
    # The line bends only between the columns, so that it crosses no other label.
    bend = (x - _GAP, middle)
    return [
        box(label, left, middle, f"relation {class_}"),
        curve((left + box_width(label), middle), bend, class_),
        curve(bend, (x - 6, y), class_),
        tag("path", d=f"M{x:.1f} {y:.1f}l-7 -4v8z", class_=f"arrow {class_}"),
    ]


VIEW = View(_segment)
