"""Soft pairwise accuracy (Thompson et al., 2024): is the metric as sure of each ordering as people are?"""

import numpy as np

from refscore.analysis.resampling import coin_flips
from refscore.compiled import Floats, Offsets

_PERMUTATIONS = 2000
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
        ours, theirs = (_by_permutation(side, self._seed) for side in self._sides)
        return {"soft_pairwise_accuracy": float(_accuracy(ours[None], theirs[None])[0])}

    def resampled(self, block: Floats) -> dict[str, Floats]:
        return {"soft_pairwise_accuracy": _accuracy(*(_by_normal_limit(side, block) for side in self._sides))}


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


def _accuracy(ours: Floats, theirs: Floats) -> Floats:
    accuracy: Floats = 1 - np.abs(ours - theirs).mean(axis=1) if ours.size else np.full(len(ours), np.nan)
    return accuracy
