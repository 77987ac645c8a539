"""The report's segments: those on which the systems differ most, explained as in the demos."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from refscore.analysis.comparison import Comparison
from refscore.compiled import Floats
from refscore.report.explain.markup import Html, join, lines, note, table, tag
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import view_of
from refscore.scorers.base import Scorer

_SEGMENTS_PER_METRIC = 5
# A view of more than this is unreadable, and ROUGE's takes the product of two lengths.
_LONGEST_EXPLAINED = 3_000
_MOST_REFERENCES_EXPLAINED = 50
_EXCERPT = 300


def segment_sections(comparison: Comparison) -> Iterator[Html]:
    """Yield a heading, and each metric's segments. A single system gets its lowest-scoring ones."""
    if len(comparison.estimates) > 1:
        yield tag("h2", "Where the systems differ most")
        yield note("The segments with the widest gap between two systems' scores, counted from 1.")
    else:
        yield tag("h2", "Where it scores lowest")
        yield note("Segments are counted from 1.")
    for key, result in next(iter(comparison.results.values())).items():
        if key == result.scorer.keys[0]:
            yield tag("h3", f"By {key}")
            yield from _MetricSegments(comparison, key, cast(Scorer[Any], result.scorer)).render()


class _MetricSegments:
    """The segments under one metric."""

    def __init__(self, comparison: Comparison, key: str, scorer: Scorer[Any]) -> None:
        self._systems = list(comparison.results)
        self._predictions = list(comparison.predictions.values())
        self._references = comparison.references
        self._sources = comparison.sources
        #: A row for each system.
        self._scores: Floats = np.array([row[key].segment_scores(key) for row in comparison.results.values()])
        if scorer.name == "cider_d" and "idf" not in scorer.given:
            # A row scored alone must have the document frequencies that it had among the others.
            scorer = scorer.with_options(idf=self._references)
        self._scorer = scorer

    def render(self) -> list[Html]:
        is_alone = len(self._systems) == 1
        interest = -self._scores[0] if is_alone else np.ptp(self._scores, axis=0)
        rows = np.argsort(-interest, kind="stable")[:_SEGMENTS_PER_METRIC].tolist()
        shown = [self._segment(row, is_open=row == rows[0]) for row in rows if is_alone or interest[row] > 0]
        return shown or [note("The systems score the same on every segment.")]

    def _segment(self, row: int, is_open: bool) -> Html:
        scores = self._scores[:, row]
        ranked = np.argsort(-scores, kind="stable").tolist()
        ends = list(dict.fromkeys([ranked[0], ranked[-1]]))
        titles = [f"{self._systems[system]} {scores[system]:.4f}" for system in ends]
        about = (self._references[row] or [self._predictions[ends[0]][row]])[0]
        parts = [
            tag(
                "summary",
                tag("b", f"Segment {row + 1}"),
                f" · {' against '.join(titles)} · ",
                tag("span", _excerpt(about), class_="quiet"),
            )
        ]
        if self._sources and not self._scorer.uses_sources:
            parts.append(lines([("Source", _excerpt(self._sources[row]))]))
        views = (
            tag("div", tag("h4", title), self._view(system, row))
            for system, title in zip(ends, titles, strict=True)
        )
        parts.append(tag("div", *views, class_="pair"))
        if between := ranked[1:-1]:
            others = (
                [self._systems[system], f"{scores[system]:.4f}", _excerpt(self._predictions[system][row])]
                for system in between
            )
            parts.append(table(["Other systems", "Score", "Prediction"], others))
        return tag("details", *parts, open="" if is_open else None)

    def _view(self, system: int, row: int) -> Html:
        source = self._sources[row] if self._sources else None
        segment = Segment(self._predictions[system][row], self._references[row], source)
        longest = max(map(len, [segment.prediction, *segment.references]))
        fits = longest <= _LONGEST_EXPLAINED and len(segment.references) <= _MOST_REFERENCES_EXPLAINED
        if fits:
            return view_of(self._scorer).explain(self._scorer, segment)
        texts = segment.labelled_texts()[:2]
        remark = note("This segment is too large to explain.")
        return join([lines((label, _excerpt(text)) for label, text in texts), remark])


def _excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}…"
