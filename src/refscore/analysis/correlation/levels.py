"""Agreement at each level: over all outputs, within each item, and over whole systems."""

from collections.abc import Callable
from itertools import chain
from statistics import fmean
from typing import Protocol

import numpy as np

from refscore._runtime.kernels import Floats, Offsets
from refscore.analysis.correlation.coefficients import PairwiseAgreement, WeightedCorrelations, correlations
from refscore.analysis.correlation.pairs import Pairs, dense_ranks
from refscore.analysis.resampling import weighted_mean
from refscore.core.statistics import Sums

# Means over systems are rounded to this many significant digits, lest the order of a sum break a tie.
_DIGITS = 12


class Measures(Protocol):
    """Some measures of agreement, by name."""

    def observed(self) -> dict[str, float]: ...
    def resampled(self, block: Floats) -> dict[str, Floats]:
        """Take a row of weights for each resample, with a column for each unit."""


class Segments:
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

    def resampled(self, block: Floats) -> dict[str, Floats]:
        return _one_by_one(self._resample, block)

    def _resample(self, weights: Floats) -> dict[str, float]:
        return self._correlations(weights[self._unit_of_point]) | self._pairwise(weights)


class Items:
    """Correlations within each item, averaged. As at WMT, an item that has none is left out."""

    def __init__(self, scores: Floats, ratings: Floats, items: Offsets) -> None:
        counts = Pairs(scores, ratings, items).count(np.ones(len(scores)))
        ordered = counts.concordant + counts.discordant
        untied = (ordered + counts.metric_ties) * (counts.pairs - counts.metric_ties - counts.joint_ties)
        self._is_defined = untied > 0
        with np.errstate(divide="ignore", invalid="ignore"):
            self._values = {
                "tau_b": (counts.concordant - counts.discordant) / np.sqrt(untied),
                "pearson": _pearson_within(scores, ratings, items),
                "spearman": _pearson_within(_midranks(scores, items), _midranks(ratings, items), items),
            }

    def observed(self) -> dict[str, float]:
        once = self.resampled(np.ones((1, len(self._is_defined))))
        return {name: float(values[0]) for name, values in once.items()}

    def resampled(self, block: Floats) -> dict[str, Floats]:
        weights = block[:, self._is_defined]
        return {name: weighted_mean(each[self._is_defined], weights) for name, each in self._values.items()}


class Systems:
    """Agreement on whole systems. A resample keeps the systems, and changes the rows that score them."""

    def __init__(
        self, segments: Segments, system_of: Offsets, columns: Sums, formula: Callable[[Sums], Floats]
    ) -> None:
        self._segments = segments
        self._system_of = system_of
        self._columns = columns
        self._formula = formula

    def observed(self) -> dict[str, float]:
        scores, ratings = self._points(np.ones(self._segments.units))
        return correlations(scores, ratings) | self._pairwise(scores, ratings)

    def resampled(self, block: Floats) -> dict[str, Floats]:
        return _one_by_one(self._resample, block)

    def _resample(self, weights: Floats) -> dict[str, float]:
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


def _one_by_one(measure: Callable[[Floats], dict[str, float]], block: Floats) -> dict[str, Floats]:
    draws = list(map(measure, block))
    return {name: np.array([draw[name] for draw in draws]) for name in draws[0]}


def _pearson_within(first: Floats, second: Floats, items: Offsets) -> Floats:
    x, y = (each - (np.bincount(items, each) / np.bincount(items))[items] for each in (first, second))
    spread = np.sqrt(np.bincount(items, x * x)) * np.sqrt(np.bincount(items, y * y))
    within: Floats = np.clip(np.bincount(items, x * y) / spread, -1, 1)
    return within


def _midranks(values: Floats, items: Offsets) -> Floats:
    """Rank by item and then by value. Within an item that only shifts the ranks."""
    _, at, ties = np.unique(
        items * len(values) + dense_ranks(values), return_inverse=True, return_counts=True
    )
    ranks: Floats = (ties.cumsum() - ties / 2)[at]
    return ranks
