"""Setting metrics against one column of ratings, at each level that the rows allow."""

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain, product
from statistics import fmean, median

import numpy as np

from refscore._runtime.errors import InputError, recorded, warn
from refscore._runtime.kernels import Floats
from refscore._runtime.messages import Option, count_of
from refscore.analysis.columns import check_ratings, number_labels
from refscore.analysis.correlation import measures
from refscore.analysis.correlation.results import LEVELS, TITLES, Coefficient, Correlation, Correlations
from refscore.analysis.resampling import bootstrap_weights, check_resampling, percentile_interval
from refscore.core.groups import one_per_row
from refscore.core.result import Result

#: Calibrated and soft accuracy hold every pair of outputs for an item. A WMT language has under 500,000.
MOST_PAIRS = 5_000_000
_FEWEST_SYSTEMS = 3


@dataclass(frozen=True)
class Settings:
    """The arguments of `correlate` that are the same for every metric and every column of ratings."""

    systems: object
    items: object
    threshold: float
    resamples: int
    confidence: float
    seed: int

    def __post_init__(self) -> None:
        check_resampling(self.resamples, self.confidence, self.seed, least_resamples=0)
        if not isinstance(gap := self.threshold, numbers.Real) or not 0 <= gap < math.inf:
            raise InputError(f"threshold must be a difference in rating of 0 or more, not {gap!r:.80}.")


def correlate_results(
    scored: Mapping[str, tuple[Result, str]], human: object, heading: str, negate: bool, settings: Settings
) -> Correlations:
    """Correlate one key of each result with the ratings, which are negated if they count errors."""
    if not scored:
        raise InputError("There are no scores to correlate.")
    values = {name: np.array(result.segment_scores(key)) for name, (result, key) in scored.items()}
    first = next(iter(values))
    for name, column in values.items():
        one_per_row(column, f"scores[{name!r}]", len(values[first]), f"scores[{first!r}]")
    ratings = check_ratings(human, len(values[first]), heading or "human")
    with recorded() as issued:
        if negate:
            ratings = [[-rating for rating in given] for given in ratings]
        else:
            _warn_of_upward_mqm(heading, ratings)
        unscored = set(np.flatnonzero(np.isnan(list(values.values())).any(axis=0)).tolist())
        outputs = _RatedOutputs([[] if at in unscored else row for at, row in enumerate(ratings)], settings)

    found = Correlations()
    found.results = {name: result for name, (result, _) in scored.items()}
    for name, (result, key) in scored.items():
        correlation = outputs.correlate(result, key, values[name])
        with recorded() as own:
            _explain_undefined(correlation.segment, f"{name}: " if len(scored) > 1 else "")
        found[name] = replace(correlation, warnings=(*issued, *own))
    return found


class _RatedOutputs:
    """The outputs that have a rating, and which measures they allow."""

    def __init__(self, ratings: list[list[float]], settings: Settings) -> None:
        rows, items, systems = len(ratings), settings.items, settings.systems
        self._kept = kept = [row for row, given in enumerate(ratings) if given]
        if len(kept) < 2:
            raise InputError(
                f"A correlation needs two rows with a score and a rating, and there are {len(kept)}."
            )
        if len(kept) < rows:
            warn(f"Left out {count_of(rows - len(kept), 'row')} without a score or a rating.", kind="missing")
        self._settings = settings
        self._ratings = [ratings[row] for row in kept]
        self._means = np.array(list(map(fmean, self._ratings)))
        self._items = None if items is None else number_labels(items, "items", rows, kept)
        self._systems = None if systems is None else number_labels(systems, "systems", rows, kept)
        self._system_count = count = 0 if self._systems is None else int(self._systems.max()) + 1
        if 0 < count < _FEWEST_SYSTEMS:
            warn(f"Left out the system level, which needs {_FEWEST_SYSTEMS} systems and has {count}.")
            self._systems = None

        self._item_of = np.arange(len(kept)) if self._items is None else self._items
        sizes = np.bincount(self._item_of)
        self._pairs = int((sizes * (sizes - 1) // 2).sum())
        self._calibrates = _fits("calibrated accuracy", self._pairs)
        system_pairs = len(sizes) * math.comb(count, 2) if self._pairs and self._systems is not None else 0
        self._has_soft = _fits("soft pairwise accuracy", system_pairs)

    def correlate(self, result: Result, key: str, values: Floats) -> Correlation:
        """Measure one metric, given its score for every row."""
        settings, systems = self._settings, self._systems
        sign = 1 if result.scorer.higher_is_better else -1
        scores = sign * values[self._kept]
        points = scores, self._means, self._item_of
        segments = measures.over_segments(scores, self._ratings, self._means, self._items, settings.threshold)
        found, tie_threshold, constant = [("segment", segments)], None, None
        if self._calibrates:
            calibrated, tie_threshold, constant = measures.calibrated_accuracy(*points)
            found.append(("segment", calibrated))
        if self._pairs:
            found.append(("item", measures.within_items(*points)))
        if systems is not None:
            columns = {name: column[self._kept] for name, column in result.statistics.columns.items()}
            whole = measures.over_systems(
                columns, lambda sums: sign * result.scorer.formulas(sums)[key], *points[1:], systems
            )
            found.append(("system", whole))
            if self._has_soft:
                found.append(("system", measures.soft_accuracy(*points, systems, settings.seed)))

        draws = self._resample(found)
        observed = {(level, name): value for level, each in found for name, value in each.observed.items()}
        levels: dict[str, dict[str, Coefficient]] = {level: {} for level in LEVELS}
        for level, name in filter(observed.__contains__, product(LEVELS, TITLES)):
            interval = percentile_interval(draws[level, name], settings.confidence)
            levels[level][name] = Coefficient(float(observed[level, name]), *interval)
        return Correlation(
            **levels,
            rows=len(scores),
            ratings=sum(map(len, self._ratings)),
            systems=self._system_count,
            threshold=float(settings.threshold),
            resamples=int(settings.resamples),
            confidence=float(settings.confidence),
            seed=int(settings.seed),
            tie_threshold=tie_threshold,
            constant_accuracy=constant,
            negated=sign < 0,
            warnings=(),
            _draws=draws,
        )

    def _resample(self, found: list[tuple[str, measures.Measures]]) -> dict[tuple[str, str], Floats]:
        items = int(self._item_of.max()) + 1
        # Every resample of a single item is that item, which would claim an interval of no width.
        resamples = self._settings.resamples if items > 1 else 0
        pieces = {(level, name): [np.zeros(0)] for level, each in found for name in each.observed}
        for block in bootstrap_weights(items, resamples, self._settings.seed):
            for level, each in found:
                for name, values in each.resampled(block).items():
                    pieces[level, name].append(np.broadcast_to(values, len(block)))
        return {key: np.concatenate(values) for key, values in pieces.items()}


def _fits(measure: str, pairs: int) -> bool:
    if pairs > MOST_PAIRS:
        warn(
            f"Left out {measure}, which would compare {pairs:,} pairs; the limit is {MOST_PAIRS:,}.",
            kind="too-many-pairs",
        )
    return 0 < pairs <= MOST_PAIRS


def _warn_of_upward_mqm(heading: str, ratings: list[list[float]]) -> None:
    """Error counts pile up near 0. MQM that was turned into a score of quality piles up near its top."""
    values = list(chain.from_iterable(ratings)) if "mqm" in heading.lower() else []
    if values and min(values) >= 0 and median(values) < max(values) / 2:
        warn(
            f"The ratings in {heading!r} look like MQM's error counts, in which 0 is best, and were read as"
            " higher is better. That reverses the sign of every correlation. Pass ",
            Option("lower_is_better", [heading]),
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
