"""Soft pairwise accuracy (Thompson et al., 2024): is the metric as sure of each ordering as people are?"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from refscore._runtime.kernels import Floats, Offsets
from refscore.analysis.resampling import coin_flips

_PERMUTATIONS = 2000
# Each pair of systems takes a number for every permutation or resample.
_PAIRS_AT_ONCE = 1000
# A sum this close to 0, against the sizes of its terms, is 0 but for rounding.
_ROUNDING = 1e-12


class SoftAccuracy:
    """One minus the mean distance between the metric's and people's p-values that one system beats another.

    Two systems are compared on the items that both have, by their segment scores.
    """

    def __init__(self, scores: Floats, ratings: Floats, items: Offsets, systems: Offsets, seed: int) -> None:
        ours, theirs = (_differences(values, items, systems) for values in (scores, ratings))
        shares_items = ~np.isnan(ours).all(axis=0)
        #: For the metric and for people: a row for each item, and a column for each pair of systems.
        self._sides = [np.nan_to_num(side[:, shares_items]) for side in (ours, theirs)]
        self._seed = seed

    def observed(self) -> dict[str, float]:
        return {"soft_pairwise_accuracy": float(self._accuracy(partial(_by_permutation, seed=self._seed)))}

    def resampled(self, block: Floats) -> dict[str, Floats]:
        accuracy = self._accuracy(partial(_by_normal_limit, block=block))
        return {"soft_pairwise_accuracy": np.broadcast_to(accuracy, len(block))}

    def _accuracy(self, test: Callable[[Floats], Floats]) -> Any:
        ours, theirs = self._sides
        pairs = ours.shape[1]
        pieces = (slice(start, start + _PAIRS_AT_ONCE) for start in range(0, pairs, _PAIRS_AT_ONCE))
        distance = sum(np.abs(test(ours[:, at]) - test(theirs[:, at])).sum(axis=-1) for at in pieces)
        return 1 - distance / pairs if pairs else np.nan


def _differences(values: Floats, items: Offsets, systems: Offsets) -> Floats:
    """NaN where either system has no output for the item. Several outputs count as their mean."""
    shape = int(items.max()) + 1, int(systems.max()) + 1
    cells = items * shape[1] + systems
    with np.errstate(invalid="ignore"):
        means = np.bincount(cells, values, shape[0] * shape[1]) / np.bincount(
            cells, None, shape[0] * shape[1]
        )
    first, second = np.triu_indices(shape[1], 1)
    differences: Floats = means.reshape(shape)[:, first] - means.reshape(shape)[:, second]
    return differences


def _by_permutation(differences: Floats, seed: int) -> Floats:
    """Return the paired permutation test's one-sided p-values.

    Exchanging some items raises the total just if their differences sum to less than 0. A draw counts half,
    so that the order of the systems does not matter.
    """
    tolerance = _ROUNDING * np.abs(differences).sum(axis=0)
    surplus = np.zeros(differences.shape[1])
    for flips in coin_flips(len(differences), _PERMUTATIONS, seed):
        exchanged = flips @ differences
        surplus += (exchanged < -tolerance).sum(axis=0) - (exchanged > tolerance).sum(axis=0)
    return 0.5 + surplus / (2 * _PERMUTATIONS)


def _by_normal_limit(differences: Floats, block: Floats) -> Floats:
    """Return what those p-values tend to with many items. Permuting in each resample would take minutes."""
    from scipy.special import ndtr

    spread = np.sqrt(block @ np.square(differences))
    chances: Floats = ndtr(-(block @ differences) / np.where(spread > 0, spread, 1))
    return chances
