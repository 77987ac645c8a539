"""The measures of agreement. SciPy gives those it has; resamples use weights, so as not to sort again."""

import math

import numpy as np

from refscore._runtime.kernels import Floats, Offsets
from refscore.analysis.correlation.pairs import Pairs, dense_ranks

CORRELATIONS = ("tau_b", "tau_c", "pearson", "spearman")


def correlations(scores: Floats, ratings: Floats) -> dict[str, float]:
    """Return SciPy's correlations, or NaNs if either side is constant."""
    from scipy import stats

    if scores.min() == scores.max() or ratings.min() == ratings.max():
        return dict.fromkeys(CORRELATIONS, math.nan)
    # SciPy's p-values are not used, and its large-sample one divides by zero for two points.
    method = "asymptotic" if len(scores) > 2 else "exact"
    return {
        "tau_b": float(stats.kendalltau(scores, ratings, variant="b", method=method).statistic),
        "tau_c": float(stats.kendalltau(scores, ratings, variant="c", method=method).statistic),
        "pearson": float(stats.pearsonr(scores, ratings).statistic),
        "spearman": float(stats.spearmanr(scores, ratings).statistic),
    }


class WeightedCorrelations:
    """Gives what `correlations` would if each point were repeated as often as its weight says."""

    def __init__(self, scores: Floats, ratings: Floats) -> None:
        self._values = scores, ratings
        self._ranks = dense_ranks(scores), dense_ranks(ratings)
        self._pairs = Pairs(scores, ratings)

    def __call__(self, weights: Floats) -> dict[str, float]:
        # How many points share each distinct score, and each distinct rating.
        ties = [np.bincount(ranks, weights) for ranks in self._ranks]
        classes = min(int(np.count_nonzero(sizes)) for sizes in ties)
        if classes < 2:
            return dict.fromkeys(CORRELATIONS, math.nan)
        counts = self._pairs.count(weights)
        surplus = float(counts.concordant[0] - counts.discordant[0])
        points = float(weights.sum())
        untied = [(points**2 - float(np.square(sizes).sum())) / 2 for sizes in ties]
        midranks = [(sizes.cumsum() - sizes / 2)[at] for sizes, at in zip(ties, self._ranks, strict=True)]
        return {
            "tau_b": surplus / math.sqrt(untied[0] * untied[1]),
            "tau_c": 2 * surplus * classes / (points**2 * (classes - 1)),
            "pearson": _pearson(*self._values, weights),
            "spearman": _pearson(midranks[0], midranks[1], weights),
        }


class PairwiseAgreement:
    """The two measures that look at pairs of outputs for the same item, or at all pairs without items."""

    def __init__(self, scores: Floats, ratings: Floats, items: Offsets | None, threshold: float) -> None:
        self._pairs = Pairs(scores, ratings, items)
        self._threshold = threshold
        self._by_item = None if items is None else self._count(np.ones(len(scores)))

    def __call__(self, weights: Floats) -> dict[str, float]:
        """Take a weight for each item, or without items for each point."""
        counts = self._count(weights) if self._by_item is None else self._by_item * weights
        right, ranked, alike, pairs = counts.sum(axis=1).tolist()
        return {
            # As at WMT from 2017 to 2020: people's ties are left out, and the metric's count against it.
            "relative_ranking": (2 * right - ranked) / ranked if ranked else math.nan,
            # Kocmi et al. (2021): both prefer the same output, or both prefer neither.
            "pairwise_accuracy": alike / pairs if pairs else math.nan,
        }

    def _count(self, weights: Floats) -> Floats:
        every = self._pairs.count(weights)
        clear = self._pairs.count(weights, self._threshold) if self._threshold else every
        ranked = clear.concordant + clear.discordant + clear.metric_ties
        return np.array([clear.concordant, ranked, every.concordant + every.joint_ties, every.pairs])


def _pearson(first: Floats, second: Floats, weights: Floats) -> float:
    shares = weights / weights.sum()
    x, y = first - (first * shares).sum(), second - (second * shares).sum()
    spread = math.sqrt((x * x * shares).sum()) * math.sqrt((y * y * shares).sum())
    return min(max(float((x * y * shares).sum()) / spread, -1.0), 1.0) if spread else math.nan
