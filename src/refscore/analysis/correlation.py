"""How well a metric agrees with human ratings, for single segments and for whole systems."""

import math
import numbers
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import asdict, dataclass
from itertools import chain
from statistics import fmean
from typing import Any

import numpy as np

from refscore.analysis.coefficients import PairwiseAgreement, WeightedCorrelations, correlations
from refscore.analysis.ratings import check_ratings, check_scores, number_labels
from refscore.analysis.resampling import (
    DEFAULT_SEED,
    bootstrap_weights,
    check_resampling,
    percentile_interval,
)
from refscore.compiled import Floats, Offsets
from refscore.errors import InputError, unknown_name, warn
from refscore.scorers.result import Result
from refscore.scorers.statistics import Sums

MEASURES = ("tau_b", "tau_c", "relative_ranking", "pearson", "spearman", "pairwise_accuracy")

_FEWEST_SYSTEMS = 3
# Means over systems are rounded to this many significant digits, lest the order of a sum break a tie.
_DIGITS = 12


@dataclass(frozen=True)
class Coefficient:
    """A measure of agreement and the ends of its confidence interval. NaN stands for undefined."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Correlation:
    """What `correlate` found."""

    #: By measure: tau_b, tau_c, relative_ranking, pearson, spearman and pairwise_accuracy.
    segment: Mapping[str, Coefficient]
    #: The same measures over whole systems. Empty if there are fewer than three.
    system: Mapping[str, Coefficient]
    #: How many rows had a score and a rating, and how many ratings and systems those rows have.
    rows: int
    ratings: int
    systems: int
    threshold: float
    resamples: int
    confidence: float
    seed: int

    def to_dict(self) -> dict[str, Any]:
        """Return the numbers and the settings, ready for JSON: what is undefined is None."""
        report = asdict(self)
        for ends in chain(report["segment"].values(), report["system"].values()):
            ends.update({name: None for name, value in ends.items() if math.isnan(value)})
        return report


def correlate(
    scores: Iterable[float | None] | Result,
    human: Iterable[float | Iterable[float | None] | None],
    *,
    systems: Iterable[Hashable] | None = None,
    items: Iterable[Hashable] | None = None,
    key: str | None = None,
    threshold: float = 0.0,
    resamples: int = 1000,
    confidence: float = 0.95,
    seed: int = DEFAULT_SEED,
) -> Correlation:
    """Correlate a metric's scores with human ratings. On both sides, higher must mean better.

    Every column has one entry per rated output. `human` holds a rating or a list of them, with None or
    NaN where one is missing. `systems` names what wrote each output, and `items` the input it was for.
    `scores` holds numbers, or is a `Result`, of which `key` picks a score; a system then gets its corpus
    score and not the mean of its rows. Relative ranking skips pairs rated less than `threshold` apart.
    `resamples=0` leaves out the intervals.

    >>> found = correlate([0.1, 0.4, 0.3, 0.9], [1, 2, 3, 4], resamples=0)
    >>> round(found.segment["spearman"].value, 2)
    0.8
    """
    check_resampling(resamples, confidence, seed, least_resamples=0)
    if not isinstance(threshold, numbers.Real) or not 0 <= threshold < math.inf:
        raise InputError(f"threshold must be a difference in rating of 0 or more, not {threshold!r:.80}.")
    values, columns, formula = _read_scores(scores, key)
    ratings = check_ratings(human, len(values))
    kept = [row for row, given in enumerate(ratings) if given and not math.isnan(values[row])]
    if len(kept) < 2:
        raise InputError(
            f"A correlation needs two rows with a score and a rating, and there are {len(kept)}."
        )
    if len(kept) < len(values):
        warn(f"Left out {len(values) - len(kept):,} row(s) that lack a score or a rating.")
    item_of = None if items is None else number_labels(items, "items", len(values), kept)
    system_of = None if systems is None else number_labels(systems, "systems", len(values), kept)
    system_count = 0 if system_of is None else int(system_of.max()) + 1

    segments = _Segments(values[kept], [ratings[row] for row in kept], item_of, float(threshold))
    levels: list[_Segments | _Systems] = [segments]
    if system_of is not None and system_count >= _FEWEST_SYSTEMS:
        columns = {name: column[kept] for name, column in columns.items()}
        levels.append(_Systems(segments, system_of, columns, formula))
    elif system_of is not None:
        warn(f"Left out the system level, which needs {_FEWEST_SYSTEMS} systems and has {system_count}.")

    found = [_with_intervals(level, segments.units, resamples, confidence, seed) for level in levels]
    _explain_undefined(found[0])
    return Correlation(
        found[0],
        found[1] if len(found) > 1 else {},
        len(kept),
        sum(len(ratings[row]) for row in kept),
        system_count,
        float(threshold),
        int(resamples),
        float(confidence),
        int(seed),
    )


def _read_scores(scores: object, key: str | None) -> tuple[Floats, Sums, Callable[[Sums], Floats]]:
    """Return each row's score, its statistics, and the formula that scores a system from their sums."""
    # Not isinstance: a module loaded from the Hub has its own copy of the class.
    result: Any = scores
    if not hasattr(result, "segment_scores"):
        if key is not None:
            raise InputError(f"key={key!r} picks a score of a Result, but scores holds plain numbers.")
        values = check_scores(scores)
        return values, {"score": values, "rows": np.ones(len(values))}, lambda s: s["score"] / s["rows"]
    chosen = result.scorer.keys[0] if key is None else key
    if chosen not in result.values:
        raise InputError(unknown_name("key", chosen, result.values))
    values = np.array(result.segment_scores(chosen))
    return values, result.statistics.columns, lambda sums: result.scorer.formulas(sums)[chosen]


class _Segments:
    """Agreement on single outputs. The bootstrap's units are the items, or without items the rows."""

    def __init__(
        self, scores: Floats, ratings: list[list[float]], items: Offsets | None, threshold: float
    ) -> None:
        self.unit_of_row = np.arange(len(scores)) if items is None else items
        self.units = int(self.unit_of_row.max()) + 1
        self.mean_ratings = np.array([fmean(given) for given in ratings])
        # Flickr8k's protocol: a score is repeated for each of its ratings.
        repeats = [len(given) for given in ratings]
        self._points = scores.repeat(repeats), np.array(list(chain.from_iterable(ratings)))
        self._unit_of_point = self.unit_of_row.repeat(repeats)
        self._correlations = WeightedCorrelations(*self._points)
        self._pairwise = PairwiseAgreement(scores, self.mean_ratings, items, threshold)

    def observed(self) -> dict[str, float]:
        return correlations(*self._points) | self._pairwise(np.ones(self.units))

    def resampled(self, weights: Floats) -> dict[str, float]:
        return self._correlations(weights[self._unit_of_point]) | self._pairwise(weights)


class _Systems:
    """Agreement on whole systems. A resample keeps the systems, and changes the rows that score them."""

    def __init__(
        self, segments: _Segments, system_of: Offsets, columns: Sums, formula: Callable[[Sums], Floats]
    ) -> None:
        self._segments = segments
        self._system_of = system_of
        self._columns = columns
        self._formula = formula

    def observed(self) -> dict[str, float]:
        scores, ratings = self._points(np.ones(self._segments.units))
        return correlations(scores, ratings) | self._pairwise(scores, ratings)

    def resampled(self, weights: Floats) -> dict[str, float]:
        scores, ratings = self._points(weights)
        return WeightedCorrelations(scores, ratings)(np.ones(len(scores))) | self._pairwise(scores, ratings)

    def _points(self, weights: Floats) -> tuple[Floats, Floats]:
        """Return the score and the mean rating of each system that has a row in the resample."""
        of_row = weights[self._segments.unit_of_row]
        rows = np.bincount(self._system_of, of_row)

        def total(column: Floats) -> Floats:
            return np.bincount(self._system_of, column * of_row)[rows > 0].astype(np.float64)

        scores = self._formula({name: total(column) for name, column in self._columns.items()})
        return _rounded(scores), _rounded(total(self._segments.mean_ratings) / rows[rows > 0])

    def _pairwise(self, scores: Floats, ratings: Floats) -> dict[str, float]:
        # The threshold is meant for single ratings: the means of systems lie far closer together.
        return PairwiseAgreement(scores, ratings, None, 0.0)(np.ones(len(scores)))


def _rounded(values: Floats) -> Floats:
    return np.array([float(f"{value:.{_DIGITS}g}") for value in values.tolist()])


def _with_intervals(
    level: _Segments | _Systems, units: int, resamples: int, confidence: float, seed: int
) -> dict[str, Coefficient]:
    observed = level.observed()
    # Every resample of a single item is that item, which would claim an interval of no width.
    blocks = bootstrap_weights(units, resamples if units > 1 else 0, seed)
    draws = [level.resampled(weights) for block in blocks for weights in block]
    return {
        name: Coefficient(
            observed[name], *percentile_interval(np.array([draw[name] for draw in draws]), confidence)
        )
        for name in MEASURES
    }


def _explain_undefined(segment: Mapping[str, Coefficient]) -> None:
    if math.isnan(segment["tau_b"].value):
        warn("All the scores or all the ratings are equal, so their correlation is undefined (NaN).")
    elif math.isnan(segment["pairwise_accuracy"].value):
        warn(
            "No item has two rated outputs, so relative ranking and pairwise accuracy are undefined (NaN)."
            " Leave out items to compare all pairs of rows."
        )
    elif math.isnan(segment["relative_ranking"].value):
        warn("No two outputs are rated far enough apart, so relative ranking is undefined (NaN).")
