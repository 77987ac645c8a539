"""The measures of agreement between scores and ratings.

A resample is a row of weights, one for each item. Without items, every output is an item of its own.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from refscore._runtime.kernels import Floats, Offsets, kernel
from refscore.analysis.correlation.pair_counts import PairCounter, dense_ranks
from refscore.analysis.resampling import coin_flips
from refscore.core.statistics import Sums

CORRELATIONS = ("tau_b", "tau_c", "pearson", "spearman")
# Means over systems are rounded to this many significant digits, so the order of a sum cannot break a tie.
_DIGITS = 12
# A wider tie threshold must gain more than the rounding error of a sum.
_LEAST_GAIN = 1e-9
_PERMUTATIONS = 2000
# Bounds the memory of soft accuracy, which holds a number for each pair of systems in every resample.
_PAIRS_AT_ONCE = 1000
# A sum this small, relative to the sizes of its terms, is 0 apart from rounding.
_ROUNDING = 1e-12

#: Takes one resample, and returns the value of some measures by name.
Weighted = Callable[[Floats], dict[str, float]]


class Measures(NamedTuple):
    """The values of some measures, and a function that gives their values in a block of resamples."""

    observed: dict[str, float]
    resampled: Callable[[Floats], dict[str, Floats]]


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


def weighted_correlations(scores: Floats, ratings: Floats) -> Weighted:
    """Return `correlations` as a function of how often each point is repeated. It sorts only once."""
    ranks, counter = (dense_ranks(scores), dense_ranks(ratings)), PairCounter(scores, ratings)

    def measure(weights: Floats) -> dict[str, float]:
        # How many points share each distinct score, and each distinct rating.
        ties = [np.bincount(each, weights) for each in ranks]
        classes = min(int(np.count_nonzero(sizes)) for sizes in ties)
        if classes < 2:
            return dict.fromkeys(CORRELATIONS, math.nan)
        counts = counter.count(weights)
        surplus = float(counts.concordant[0] - counts.discordant[0])
        points = float(weights.sum())
        untied = [(points**2 - float(np.square(sizes).sum())) / 2 for sizes in ties]
        midranks = [(sizes.cumsum() - sizes / 2)[at] for sizes, at in zip(ties, ranks, strict=True)]
        return {
            "tau_b": surplus / math.sqrt(untied[0] * untied[1]),
            "tau_c": 2 * surplus * classes / (points**2 * (classes - 1)),
            "pearson": _pearson(scores, ratings, weights),
            "spearman": _pearson(midranks[0], midranks[1], weights),
        }

    return measure


def pairwise_agreement(scores: Floats, ratings: Floats, items: Offsets | None, threshold: float) -> Weighted:
    """Return the measures over pairs of outputs for the same item. Without items, all pairs count."""
    counter = PairCounter(scores, ratings, items)

    def count(weights: Floats) -> Floats:
        every = counter.count(weights)
        clear = counter.count(weights, threshold) if threshold else every
        ranked = clear.concordant + clear.discordant + clear.metric_ties
        return np.array([clear.concordant, ranked, every.concordant + every.joint_ties, every.pairs])

    by_item = None if items is None else count(np.ones(len(scores)))

    def measure(weights: Floats) -> dict[str, float]:
        counts = count(weights) if by_item is None else by_item * weights
        right, ranked, alike, pairs = counts.sum(axis=1).tolist()
        return {
            # As at WMT from 2017 to 2020: people's ties are left out, and the metric's count against it.
            "relative_ranking": (2 * right - ranked) / ranked if ranked else math.nan,
            # Kocmi et al. (2021): both prefer the same output, or both prefer neither.
            "pairwise_accuracy": alike / pairs if pairs else math.nan,
        }

    return measure


def over_segments(
    scores: Floats, ratings: list[list[float]], means: Floats, items: Offsets | None, threshold: float
) -> Measures:
    """Measure agreement on single outputs. As for Flickr8k, a score is repeated for each of its ratings."""
    repeats = list(map(len, ratings))
    points = scores.repeat(repeats), np.array(list(chain.from_iterable(ratings)))
    item_of = (np.arange(len(scores)) if items is None else items).repeat(repeats)
    weighted, pairwise = weighted_correlations(*points), pairwise_agreement(scores, means, items, threshold)
    observed = correlations(*points) | pairwise(np.ones(item_of.max() + 1))
    return Measures(observed, _one_by_one(lambda weights: weighted(weights[item_of]) | pairwise(weights)))


def within_items(scores: Floats, ratings: Floats, items: Offsets) -> Measures:
    """Average the correlations within each item. As at WMT, items where they are undefined are left out."""
    counts = PairCounter(scores, ratings, items).count(np.ones(len(scores)))
    ordered = counts.concordant + counts.discordant
    untied = (ordered + counts.metric_ties) * (counts.pairs - counts.metric_ties - counts.joint_ties)
    with np.errstate(divide="ignore", invalid="ignore"):
        by_item = {
            "tau_b": (counts.concordant - counts.discordant) / np.sqrt(untied),
            "pearson": _pearson_within(scores, ratings, items),
            "spearman": _pearson_within(_midranks(scores, items), _midranks(ratings, items), items),
        }

    def means(weights: Floats) -> dict[str, Any]:
        kept = weights[..., untied > 0]
        with np.errstate(invalid="ignore"):
            return {
                name: np.einsum("...j,j", kept, values[untied > 0]) / kept.sum(axis=-1)
                for name, values in by_item.items()
            }

    return Measures(means(np.ones(len(untied))), means)


def over_systems(
    columns: Sums, formula: Callable[[Sums], Floats], ratings: Floats, items: Offsets, systems: Offsets
) -> Measures:
    """Measure agreement on whole systems. A resample keeps the systems, and changes their rows."""

    def measure(weights: Floats, *, is_observed: bool = False) -> dict[str, float]:
        of_row = weights[items]
        rows = np.bincount(systems, of_row)

        def total(column: Floats) -> Floats:
            return np.bincount(systems, column * of_row)[rows > 0].astype(np.float64)

        scores = _rounded(formula({name: total(column) for name, column in columns.items()}))
        means, once = _rounded(total(ratings) / rows[rows > 0]), np.ones(len(scores))
        found = correlations(scores, means) if is_observed else weighted_correlations(scores, means)(once)
        # The user's threshold is meant for single ratings. The means of systems lie far closer together.
        return found | pairwise_agreement(scores, means, None, 0.0)(once)

    return Measures(measure(np.ones(items.max() + 1), is_observed=True), _one_by_one(measure))


def calibrated_accuracy(scores: Floats, ratings: Floats, items: Offsets) -> tuple[Measures, float, float]:
    """Return pairwise accuracy with tie calibration, its threshold, and the accuracy of a constant score.

    Scores within the threshold count as a tie (Deutsch, Foster and Freitag, 2023). Raising it past a pair's
    gap wins that pair if people tied it, and loses it if it was in the right order. Each resample gets the
    threshold that is best for it.
    """
    first, second = _pairs(items)
    gaps, item = scores[first] - scores[second], items[first]
    preferences = np.sign(ratings[first] - ratings[second])
    is_right, is_tied = np.sign(gaps) == preferences, preferences == 0
    pairs = np.bincount(item, minlength=items.max() + 1)
    share = 1 / pairs[item]
    accuracy = np.bincount(item, is_right * share, len(pairs))

    changes = np.flatnonzero(is_right != is_tied)
    changes = changes[np.argsort(np.abs(gaps[changes]))]
    steps = np.abs(gaps[changes]), np.where(is_tied, share, -share)[changes], item[changes]
    threshold = np.zeros(1)

    def measure(weights: Floats) -> dict[str, float]:
        right = float((accuracy * weights).sum()) + _best_gain(*steps, weights, threshold)
        total = float(weights[pairs > 0].sum())
        return {"calibrated_accuracy": min(right / total, 1.0) if total else math.nan}

    measures = Measures(measure(np.ones(len(pairs))), _one_by_one(measure))
    return measures, float(threshold[0]), float((is_tied * share).sum() / np.count_nonzero(pairs))


def soft_accuracy(scores: Floats, ratings: Floats, items: Offsets, systems: Offsets, seed: int) -> Measures:
    """One minus the mean distance between the metric's and people's p-values that one system beats another.

    This is soft pairwise accuracy (Thompson et al., 2024). Two systems are compared on the items they share.
    """
    sides = [_differences(values, items, systems) for values in (scores, ratings)]
    shares_items = ~np.isnan(sides[0]).all(axis=0)
    ours, theirs = (np.nan_to_num(side[:, shares_items]) for side in sides)
    pairs = ours.shape[1]

    def accuracy(test: Callable[[Floats], Floats]) -> dict[str, Any]:
        pieces = (slice(start, start + _PAIRS_AT_ONCE) for start in range(0, pairs, _PAIRS_AT_ONCE))
        distance = sum(np.abs(test(ours[:, at]) - test(theirs[:, at])).sum(axis=-1) for at in pieces)
        return {"soft_pairwise_accuracy": 1 - distance / pairs if pairs else math.nan}

    return Measures(
        accuracy(partial(_by_permutation, seed=seed)),
        lambda block: accuracy(partial(_by_normal_limit, block=block)),
    )


def _one_by_one(measure: Weighted) -> Callable[[Floats], dict[str, Floats]]:
    def resampled(block: Floats) -> dict[str, Floats]:
        draws = list(map(measure, block))
        return {name: np.array([draw[name] for draw in draws]) for name in draws[0]}

    return resampled


def _rounded(values: Floats) -> Floats:
    return np.array([float(f"{value:.{_DIGITS}g}") for value in values.tolist()])


def _pearson(first: Floats, second: Floats, weights: Floats) -> float:
    shares = weights / weights.sum()
    x, y = first - (first * shares).sum(), second - (second * shares).sum()
    spread = math.sqrt((x * x * shares).sum()) * math.sqrt((y * y * shares).sum())
    return min(max(float((x * y * shares).sum()) / spread, -1.0), 1.0) if spread else math.nan


def _pearson_within(first: Floats, second: Floats, items: Offsets) -> Floats:
    x, y = (each - (np.bincount(items, each) / np.bincount(items))[items] for each in (first, second))
    spread = np.sqrt(np.bincount(items, x * x)) * np.sqrt(np.bincount(items, y * y))
    within: Floats = np.clip(np.bincount(items, x * y) / spread, -1, 1)
    return within


def _midranks(values: Floats, items: Offsets) -> Floats:
    """Return each value's rank within its item, plus an offset per item that no correlation can see."""
    at = dense_ranks(items * len(values) + dense_ranks(values))
    ties = np.bincount(at)
    ranks: Floats = (ties.cumsum() - ties / 2)[at]
    return ranks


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
    """Return the most that a tie threshold gains, and put the least such threshold in `threshold`."""
    best = total = 0.0
    for at in range(len(gaps)):
        total += gains[at] * weights[items[at]]
        if total > best + _LEAST_GAIN and (at + 1 == len(gaps) or gaps[at + 1] > gaps[at]):
            best = total
            threshold[0] = gaps[at]
    return best


def _differences(values: Floats, items: Offsets, systems: Offsets) -> Floats:
    """Return the difference for each item and pair of systems, or NaN if either system has no output."""
    shape = int(items.max()) + 1, int(systems.max()) + 1
    cells, size = items * shape[1] + systems, math.prod(shape)
    with np.errstate(invalid="ignore"):  # Several outputs of one system count as their mean.
        means = (np.bincount(cells, values, size) / np.bincount(cells, None, size)).reshape(shape)
    first, second = np.triu_indices(shape[1], 1)
    differences: Floats = means[:, first] - means[:, second]
    return differences


def _by_permutation(differences: Floats, seed: int) -> Floats:
    """Return the paired permutation test's one-sided p-values.

    Exchanging some items raises the total only if their differences sum to less than 0. A tie counts as
    half, so that the order of the systems does not matter.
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
