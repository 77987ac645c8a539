"""Counting the pairs that a metric and people order alike, in O(n log n) and under any weights."""

from typing import NamedTuple

import numpy as np

from refscore._runtime.kernels import Floats, Offsets, Table, kernel, subkernel

# Ratings such as 25.1 and 0.1 are 25 apart, whatever their difference is in binary.
_ROUNDING = 1e-9


class PairCounts(NamedTuple):
    """Each field has one count per group. The first three count pairs whose ratings differ."""

    concordant: Floats
    discordant: Floats
    metric_ties: Floats
    joint_ties: Floats
    pairs: Floats


def dense_ranks(values: Floats | Offsets) -> Offsets:
    """Number the distinct values from 0, in rising order."""
    return np.unique(values, return_inverse=True)[1].astype(np.int64)


class PairCounter:
    """Counts the pairs of points within each group. It sorts the points once, and reuses that order."""

    def __init__(self, scores: Floats, ratings: Floats, groups: Offsets | None = None) -> None:
        """`groups` numbers the groups from 0, leaving no number out. Without it there is one group."""
        if groups is None:
            groups = np.zeros(len(scores), np.int64)
        self._order = np.lexsort((scores, ratings, groups))
        self._ranks = dense_ranks(scores)[self._order]
        self._ratings = ratings[self._order].astype(np.float64)
        self._offsets = np.concatenate([[0], np.bincount(groups).cumsum()])

    def count(self, weights: Floats, threshold: float = 0.0) -> PairCounts:
        """Count each pair by the product of its weights. Ratings closer than `threshold` are skipped."""
        counts = np.zeros((len(PairCounts._fields), len(self._offsets) - 1))
        tree = np.zeros(self._ranks.max() + 2)
        least_gap = threshold * (1 - _ROUNDING)
        ordered = weights[self._order].astype(np.float64, copy=False)
        _count(self._ranks, self._ratings, ordered, self._offsets, least_gap, tree, counts)
        return PairCounts(*counts)


@subkernel
def _add(tree: Floats, rank: int, weight: float) -> None:
    """Add to a Fenwick tree, which holds a weight for each rank."""
    at = rank + 1
    while at < len(tree):
        tree[at] += weight
        at += at & -at


@subkernel
def _weight_below(tree: Floats, rank: int) -> float:
    total = 0.0
    while rank:
        total += tree[rank]
        rank &= rank - 1
    return total


@kernel
def _count(
    ranks: Offsets,
    ratings: Floats,
    weights: Floats,
    offsets: Offsets,
    least_gap: float,
    tree: Floats,
    counts: Table[Floats],
) -> None:
    """Go up the ratings of each group, keeping the score ranks of the worse-rated points in the tree."""
    for group in range(len(offsets) - 1):
        first = worse = offsets[group]
        in_tree = equal = earlier = 0.0
        for at in range(first, offsets[group + 1]):
            while ratings[worse] < ratings[at] and ratings[at] - ratings[worse] >= least_gap:
                _add(tree, ranks[worse], weights[worse])
                in_tree += weights[worse]
                worse += 1
            if at > first and (ranks[at] != ranks[at - 1] or ratings[at] != ratings[at - 1]):
                equal = 0.0
            below, up_to = _weight_below(tree, ranks[at]), _weight_below(tree, ranks[at] + 1)
            for field, partners in enumerate((below, in_tree - up_to, up_to - below, equal, earlier)):
                counts[field, group] += weights[at] * partners
            equal += weights[at]
            earlier += weights[at]
        # The weights are whole numbers, so this empties the tree exactly.
        for at in range(first, worse):
            _add(tree, ranks[at], -weights[at])
