"""One set of ratings against any number of metrics: the rows that all have, and every measure on them."""

import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from statistics import median
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from refscore._runtime.errors import InputError, recorded, warn
from refscore._runtime.kernels import Floats
from refscore._runtime.messages import Option, count_of
from refscore.analysis.correlation.agreement import (
    LEVELS,
    TITLES,
    Coefficient,
    Correlation,
    Correlations,
    Draws,
)
from refscore.analysis.correlation.calibration import CalibratedAccuracy, pairs_within
from refscore.analysis.correlation.levels import Items, Measures, Segments, Systems
from refscore.analysis.correlation.soft_accuracy import SoftAccuracy
from refscore.analysis.ratings import check_ratings, number_labels
from refscore.analysis.resampling import bootstrap_weights, check_resampling, percentile_interval
from refscore.core.groups import one_per_row
from refscore.core.result import Result

#: For each output a rating or a list of them. None or NaN is missing.
Ratings: TypeAlias = Iterable[float | Iterable[float | None] | None]

#: Calibrated and soft accuracy hold every pair of outputs for an item. A WMT language has under 500,000.
MOST_PAIRS = 5_000_000
_FEWEST_SYSTEMS = 3


class Settings(NamedTuple):
    """The arguments of `correlate` that are not columns."""

    threshold: float
    resamples: int
    confidence: float
    seed: int

    @classmethod
    def check(cls, threshold: float, resamples: int, confidence: float, seed: int) -> "Settings":
        check_resampling(resamples, confidence, seed, least_resamples=0)
        if not isinstance(threshold, numbers.Real) or not 0 <= threshold < math.inf:
            raise InputError(f"threshold must be a difference in rating of 0 or more, not {threshold!r:.80}.")
        return cls(float(threshold), int(resamples), float(confidence), int(seed))


class Scored(NamedTuple):
    """One of a result's scores."""

    result: Result
    key: str


def correlate_scored(
    scored: Mapping[str, Scored],
    human: Ratings,
    rated: str,
    counts_errors: bool,
    systems: object,
    items: object,
    settings: Settings,
) -> Correlations:
    """Correlate each metric with the ratings, whose column is named `rated`."""
    if not scored:
        raise InputError("There are no scores to correlate.")
    values = {name: np.array(result.segment_scores(key)) for name, (result, key) in scored.items()}
    first = next(iter(values))
    for name, column in values.items():
        one_per_row(column, f"scores[{name!r}]", len(values[first]), f"scores[{first!r}]")
    ratings = check_ratings(human, len(values[first]), rated or "human")
    with recorded() as shared:
        if counts_errors:
            ratings = [[-rating for rating in given] for given in ratings]
        else:
            _warn_of_upward_mqm(rated, ratings)
        study = _Study(ratings, np.isnan(list(values.values())).any(axis=0), systems, items, settings)

    found = Correlations()
    for name, each in scored.items():
        correlation, draws = study.correlate(each, values[name])
        with recorded() as own:
            _explain_undefined(correlation.segment, f"{name}: " if len(scored) > 1 else "")
        found.add(name, replace(correlation, warnings=(*shared, *own)), each.result, draws)
    return found


class _Study:
    """The rated rows, and which measures they allow."""

    def __init__(
        self,
        ratings: list[list[float]],
        is_unscored: Any,
        systems: object,
        items: object,
        settings: Settings,
    ) -> None:
        rows = len(ratings)
        self._kept = kept = [row for row, given in enumerate(ratings) if given and not is_unscored[row]]
        if len(kept) < 2:
            raise InputError(
                f"A correlation needs two rows with a score and a rating, and there are {len(kept)}."
            )
        if len(kept) < rows:
            warn(f"Left out {count_of(rows - len(kept), 'row')} without a score or a rating.", kind="missing")
        self._settings = settings
        self._ratings = [ratings[row] for row in kept]
        self._items = None if items is None else number_labels(items, "items", rows, kept)
        self._systems = None if systems is None else number_labels(systems, "systems", rows, kept)
        self._system_count = count = 0 if self._systems is None else int(self._systems.max()) + 1
        if 0 < count < _FEWEST_SYSTEMS:
            warn(f"Left out the system level, which needs {_FEWEST_SYSTEMS} systems and has {count}.")
            self._systems = None

        pairs = np.zeros(0, np.int64) if self._items is None else pairs_within(self._items)
        self._has_pairs = bool(pairs.any())
        self._calibrates = self._has_pairs and _fits("calibrated accuracy", int(pairs.sum()))
        self._has_soft = (
            self._has_pairs
            and self._systems is not None
            and _fits("soft pairwise accuracy", len(pairs) * math.comb(count, 2))
        )

    def correlate(self, scored: Scored, values: Floats) -> tuple[Correlation, Draws]:
        """Measure one metric, given its score for every row."""
        (result, key), kept, items, systems = scored, self._kept, self._items, self._systems
        sign = 1 if result.scorer.higher_is_better else -1
        scores = sign * values[kept]
        segments = Segments(scores, self._ratings, items, self._settings.threshold)
        points = scores, segments.mean_ratings, segments.unit_of_row
        measures: dict[str, list[Measures]] = {"segment": [segments], "item": [], "system": []}
        if calibrated := CalibratedAccuracy(*points) if self._calibrates else None:
            measures["segment"].append(calibrated)
        if self._has_pairs:
            measures["item"].append(Items(*points))
        if systems is not None:
            columns = {name: column[kept] for name, column in result.statistics.columns.items()}
            measures["system"].append(
                Systems(segments, systems, columns, lambda sums: sign * result.scorer.formulas(sums)[key])
            )
            if self._has_soft:
                measures["system"].append(SoftAccuracy(*points, systems, self._settings.seed))

        draws = {level: self._draw(measures[level], segments.units) for level in LEVELS}
        found = {level: self._coefficients(measures[level], draws[level]) for level in LEVELS}
        correlation = Correlation(
            found["segment"],
            found["system"],
            len(kept),
            sum(map(len, self._ratings)),
            self._system_count,
            *self._settings,
            item=found["item"],
            tie_threshold=calibrated.threshold if calibrated else None,
            constant_accuracy=calibrated.constant if calibrated else None,
            negated=sign < 0,
        )
        return correlation, draws

    def _draw(self, measures: list[Measures], units: int) -> dict[str, Floats]:
        # Every resample of a single item is that item, which would claim an interval of no width.
        resamples = self._settings.resamples if measures and units > 1 else 0
        pieces: dict[str, list[Floats]] = {name: [np.zeros(0)] for name in TITLES}
        for block in bootstrap_weights(units, resamples, self._settings.seed):
            for name, values in chain.from_iterable(each.resampled(block).items() for each in measures):
                pieces[name].append(values)
        return {name: np.concatenate(values) for name, values in pieces.items()}

    def _coefficients(self, measures: list[Measures], draws: Mapping[str, Floats]) -> dict[str, Coefficient]:
        observed = {name: value for each in measures for name, value in each.observed().items()}
        return {
            name: Coefficient(observed[name], *percentile_interval(draws[name], self._settings.confidence))
            for name in TITLES
            if name in observed
        }


def _fits(measure: str, pairs: int) -> bool:
    if pairs > MOST_PAIRS:
        warn(
            f"Left out {measure}, which would compare {pairs:,} pairs; the limit is {MOST_PAIRS:,}.",
            kind="too-many-pairs",
        )
    return pairs <= MOST_PAIRS


def _warn_of_upward_mqm(rated: str, ratings: list[list[float]]) -> None:
    """Error counts pile up near 0. MQM that was turned into a score of quality piles up near its top."""
    values = list(chain.from_iterable(ratings)) if "mqm" in rated.lower() else []
    if values and min(values) >= 0 and median(values) < max(values) / 2:
        warn(
            f"The ratings in {rated!r} look like MQM's error counts, in which 0 is best, and were read as"
            " higher is better. That reverses the sign of every correlation. Pass ",
            Option("lower_is_better", [rated]),
            ".",
            kind="upward-mqm",
        )


def _explain_undefined(segment: Mapping[str, Coefficient], whose: str) -> None:
    if math.isnan(segment["tau_b"].value):
        warn(f"{whose}All the scores or all the ratings are equal, so their correlation is undefined (NaN).")
    elif math.isnan(segment["pairwise_accuracy"].value):
        warn(
            "No item has two rated outputs, so relative ranking and pairwise accuracy are undefined (NaN)."
            " Leave out items to compare all pairs of rows."
        )
    elif math.isnan(segment["relative_ranking"].value):
        warn("No two outputs are rated far enough apart, so relative ranking is undefined (NaN).")
