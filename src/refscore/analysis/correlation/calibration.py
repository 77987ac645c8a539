"""Pairwise accuracy with tie calibration (Deutsch, Foster and Freitag, 2023), averaged over items."""

import numpy as np

from refscore._runtime.kernels import Floats, Offsets, kernel

# A wider threshold must gain more than the rounding of a sum.
_ROUNDING = 1e-9


def pairs_within(items: Offsets) -> Offsets:
    """Return how many pairs of outputs each item has."""
    sizes = np.bincount(items)
    return (sizes * (sizes - 1) // 2).astype(np.int64)


class CalibratedAccuracy:
    """Scores within a threshold count as a tie. The best threshold is sought again in each resample.

    Raising it past a pair's gap wins that pair if people tied it, and loses it if it was in the right order.
    """

    def __init__(self, scores: Floats, ratings: Floats, items: Offsets) -> None:
        first, second = _pairs(items)
        gaps, preferences, item = (
            scores[first] - scores[second],
            np.sign(ratings[first] - ratings[second]),
            items[first],
        )
        pairs = pairs_within(items)
        self._has_pairs = (pairs > 0).astype(np.float64)
        share = 1 / pairs[item]
        is_right, is_tied = np.sign(gaps) == preferences, preferences == 0
        self._accuracy = np.bincount(item, is_right * share, len(pairs))
        #: What a constant score gets.
        self.constant = float((is_tied * share).sum() / self._has_pairs.sum())

        changes = np.flatnonzero(is_right != is_tied)
        changes = changes[np.argsort(np.abs(gaps[changes]))]
        self._gaps, self._items = np.abs(gaps[changes]), item[changes]
        self._gains = np.where(is_tied[changes], share[changes], -share[changes])
        self._observed, self.threshold = self._calibrate(np.ones(len(pairs)))

    def observed(self) -> dict[str, float]:
        return {"calibrated_accuracy": self._observed}

    def resampled(self, block: Floats) -> dict[str, Floats]:
        return {"calibrated_accuracy": np.array([self._calibrate(weights)[0] for weights in block])}

    def _calibrate(self, weights: Floats) -> tuple[float, float]:
        """Return the best accuracy, and the least threshold that gives it."""
        threshold = np.zeros(1)
        gain = _best_gain(self._gaps, self._gains, self._items, weights, threshold)
        items = float((self._has_pairs * weights).sum())
        right = float((self._accuracy * weights).sum()) + gain
        return min(right / items, 1.0) if items else np.nan, float(threshold[0])


def _pairs(items: Offsets) -> tuple[Offsets, Offsets]:
    """Return the two rows of every pair that shares an item."""
    order = np.argsort(items, kind="stable")
    ends = np.bincount(items).cumsum()[items[order]]
    later = ends - np.arange(len(items)) - 1
    first = np.arange(len(items)).repeat(later)
    second = np.arange(len(first)) - (later.cumsum() - ends).repeat(later)
    return order[first], order[second]


@kernel
def _best_gain(gaps: Floats, gains: Floats, items: Offsets, weights: Floats, threshold: Floats) -> float:
    best = total = 0.0
    for at in range(len(gaps)):
        total += gains[at] * weights[items[at]]
        if total > best + _ROUNDING and (at + 1 == len(gaps) or gaps[at + 1] > gaps[at]):
            best = total
            threshold[0] = gaps[at]
    return best
