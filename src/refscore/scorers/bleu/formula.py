"""From summed n-gram counts to BLEU. Arrays have the n-gram order as their first axis."""

from typing import Literal

import numpy as np

from refscore._runtime.kernels import Floats
from refscore.core.statistics import divide

Smoothing = Literal["none", "exp", "floor", "add-k", "add-one", "coco"]

#: The methods that take a `smooth_value`, with sacreBLEU's default for it.
DEFAULT_SMOOTH_VALUES = {"floor": 0.1, "add-k": 1.0}

# COCO adds these to every numerator and denominator, so its BLEU is never quite 0 or 1.
_COCO_NUMERATOR, _COCO_DENOMINATOR = 1e-15, 1e-9


def smoothed_precisions(
    matches: Floats, totals: Floats, method: Smoothing, value: float
) -> tuple[Floats, Floats]:
    """Return the precision of each order, and the totals after smoothing."""
    if method == "coco":
        return (matches + _COCO_NUMERATOR) / (totals + _COCO_DENOMINATOR), totals
    if method == "add-one":
        return (matches + 1) / (totals + 1), totals + 1
    if method == "none":
        return divide(matches, totals), totals

    missed = matches == 0
    if method == "exp":
        matches = np.where(missed, 0.5 ** missed.cumsum(axis=0), matches)
    elif method == "floor":
        matches = np.where(missed, value, matches)
    else:
        matches, totals = matches.copy(), totals.copy()
        matches[1:] += value
        totals[1:] += value
    # sacreBLEU does not smooth a text that matches nothing at all.
    return divide(matches, totals) * ~missed[0], totals


def brevity_penalty(length: Floats, reference_length: Floats, method: Smoothing) -> Floats:
    """Return exp(1 - r/c) for output that is shorter than its references, and otherwise 1."""
    if method == "coco":
        shortfall = 1 / ((length + _COCO_NUMERATOR) / (reference_length + _COCO_DENOMINATOR))
    else:
        shortfall = reference_length / np.maximum(length, _COCO_NUMERATOR)
    penalty: Floats = np.exp(np.minimum(1 - shortfall, 0))
    return penalty


def running_geometric_means(precisions: Floats, counted: Floats) -> Floats:
    """Return, for each n, the geometric mean of the orders up to n for which `counted` is 1."""
    orders = counted.cumsum(axis=0)
    means: Floats = (precisions**counted).cumprod(axis=0) ** (1 / np.maximum(orders, 1)) * (orders > 0)
    return means


def weighted_geometric_mean(precisions: Floats, counted: Floats, weights: tuple[float, ...]) -> Floats:
    """Return the weighted mean of the counted orders, which share out the weight of the others."""
    exponents = (counted.T * weights).T
    in_use = exponents.sum(axis=0)
    mean: Floats = (precisions ** (exponents * divide(sum(weights), in_use))).prod(axis=0) * (in_use > 0)
    return mean
