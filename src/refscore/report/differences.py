"""The report's segments: those on which any two systems differ most, explained as in the demos."""

import base64
import gzip
import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from refscore._runtime.kernels import Floats
from refscore.core.labels import unlabelled
from refscore.core.result import Result
from refscore.core.scorer import Scorer
from refscore.io.paths import without_folders
from refscore.report.explain.markup import Html, excerpt, join, lines, note, tag
from refscore.report.explain.segment import Segment, row_label, row_scorer
from refscore.report.explain.view import starts_of, view_of
from refscore.report.ranking import Ranking

#: How many segments are shown for each system of a pair, and for a single system.
_WINS_SHOWN, _WORST_SHOWN = 3, 5
# Pairs grow with the square of the systems. Past this much for one metric, segments show only their texts.
_EXPLAINED_CHARACTERS = 30_000_000
_SHORT = " Very short segments count for less, since one comma can swing them."


def segment_sections(systems: list[str], groups: Mapping[str, Sequence[Ranking]]) -> Iterator[Html]:
    """Yield a heading and the segments, which `pairs.js` shows for the two systems that the reader picks.

    `groups` has each language's rankings, under the words that follow a metric's title to name it.
    """
    metrics = [_Segments(each, suffix) for suffix, group in groups.items() for each in _one_per_metric(group)]
    if len(systems) == 1:
        yield tag("h2", "Where it scores worst")
        for metric in metrics:
            yield from metric.worst()
        return

    names = [f"{number}. {system}" for number, system in enumerate(systems, 1)]
    data = {"systems": systems, "metrics": [metric.by_pair(systems) for metric in metrics]}
    yield tag("h2", "Where two systems differ")
    yield tag(
        "div",
        _choice("first", "System", names, 0),
        _choice("second", "Against", names, 1),
        _choice("metric", "By", [metric.title for metric in metrics], 0),
        class_="choices",
    )
    yield tag("div", note("This part needs JavaScript."), id="differences", aria_live="polite")
    # The explanations repeat their markup and their references, so they pack to about a tenth.
    packed = gzip.compress(json.dumps(data).encode(), compresslevel=6, mtime=0)
    yield tag("script", base64.b64encode(packed).decode(), type="application/gzip", id="pairs")


def _one_per_metric(rankings: Sequence[Ranking]) -> list[Ranking]:
    """Return the ranking by each metric's first key, or by its last if tables lack that, as for BLEU-4."""
    results = next(iter(rankings[0].comparison.results.values()))
    by_key = {ranking.key: ranking for ranking in rankings}
    last = {results[ranking.key]: ranking for ranking in rankings}
    return [by_key.get(result.scorer.keys[0], ranking) for result, ranking in last.items()]


def _choice(id: str, label: str, names: Sequence[str], chosen: int) -> Html:
    options = (tag("option", name, selected="" if at == chosen else None) for at, name in enumerate(names))
    return tag("label", label, tag("select", *options, id=id))


class _Segments:
    """The segments under one metric."""

    def __init__(self, ranking: Ranking, suffix: str) -> None:
        comparison = ranking.comparison
        self._ranking, self._ids, self._batches = ranking, comparison.ids, comparison.batches
        system, batch = next(iter(comparison.batches.items()))
        self._references, self._sources = batch.reference_groups(), batch.sources
        results = {system: row[ranking.key] for system, row in comparison.results.items()}
        scorer, self._scorer, smoothed = results[system].scorer, None, None
        if isinstance(scorer, Scorer):  # Scores that were made elsewhere cannot be explained.
            self._scorer = row_scorer(unlabelled(scorer), batch)
            smoothed = view_of(self._scorer).smoothed
        self.title = ("smoothed " if smoothed else "") + ranking.heading + suffix
        self._scores: dict[str, Floats] = {
            system: smoothed(Result(self._scorer, result.statistics))
            if self._scorer and smoothed
            else np.array(result.segment_scores(ranking.key))
            for system, result in results.items()
        }
        self._sign = 1 if ranking.higher_is_better else -1
        rows = zip(self._references, batch.predictions, strict=True)
        self._subjects = [group[0] if group else text for group, text in rows]
        lengths = np.array(list(map(len, self._subjects))) + 1
        self._weights = np.minimum(2 * lengths / np.median(lengths), 1)
        self._views: dict[tuple[int, str], Html] = {}
        self._room = _EXPLAINED_CHARACTERS

    def worst(self) -> Iterator[Html]:
        """Yield the worst segments of the only system."""
        ((system, scores),) = self._scores.items()
        yield tag("h3", f"By {self.title}")
        for at, row in enumerate(np.argsort(self._sign * scores, kind="stable")[:_WORST_SHOWN].tolist()):
            label = tag("b", f"{self._label(row)} · {scores[row]:.4f}")
            summary = tag("summary", label, " ", tag("span", excerpt(self._subjects[row]), class_="quiet"))
            yield tag("details", summary, self._source(row), self._view(system, row), open=None if at else "")

    def by_pair(self, systems: list[str]) -> dict[str, Any]:
        """Return the data for `pairs.js`. Under "2 5" are the rows where system 2 beats system 5."""
        pairs: dict[str, Any] = {}
        rows: dict[int, list[str]] = {}
        cells: dict[str, tuple[str, int]] = {}
        views: dict[Html, int] = {}
        for ahead, behind in combinations(self._ranking.ranks, 2):
            verdict = self._ranking.between(ahead, behind)
            for winner, loser in ((ahead, behind), (behind, ahead)):
                count, shown = self._wins(winner, loser)
                pairs[f"{systems.index(winner)} {systems.index(loser)}"] = [verdict, f"{count:,}", shown]
                for row in shown:
                    rows[row] = [self._label(row), excerpt(self._subjects[row]), self._source(row)]
                    for system in (winner, loser):
                        view = views.setdefault(self._view(system, row), len(views))
                        cells[f"{systems.index(system)} {row}"] = f"{self._scores[system][row]:.4f}", view
        remark = f"The widest gaps in {self.title}, among {len(self._subjects):,} segments.{_SHORT}"
        return {"remark": remark, "pairs": pairs, "rows": rows, "cells": cells, "views": list(views)}

    def _wins(self, winner: str, loser: str) -> tuple[int, list[int]]:
        """Return how many rows the winner wins, and the rows to show, widest gap first."""
        gaps = self._sign * (self._scores[winner] - self._scores[loser])
        rows = np.flatnonzero(gaps > 1e-9)
        telling = rows[np.argsort(-(gaps * self._weights)[rows], kind="stable")[:_WINS_SHOWN]]
        return len(rows), sorted(telling.tolist(), key=lambda row: -gaps[row])

    def _label(self, row: int) -> str:
        """Name a row. Its id may be the path of an image."""
        return without_folders(row_label(row, self._ids))

    def _source(self, row: int) -> Html:
        if not self._sources or (self._scorer and self._scorer.uses_sources):
            return Html()
        return lines([("Source", excerpt(self._sources[row], 1000))])

    def _view(self, system: str, row: int) -> Html:
        text = self._batches[system].predictions[row]
        if (row, text) not in self._views:
            segment = Segment(text, self._references[row], self._sources[row] if self._sources else None)
            if self._scorer is None:
                view = starts_of(segment)
            elif self._room > 0:
                view = view_of(self._scorer).explain(self._scorer, segment)
            else:
                view = join([starts_of(segment), note("Compare fewer systems to have this one explained.")])
            self._room -= len(view)
            self._views[row, text] = view
        return self._views[row, text]
