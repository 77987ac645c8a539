"""From n-gram counts to an F-score.

Scores are in percent here, and the steps in sacreBLEU's order: of two references that tie but for rounding,
the same one must win, since their counts differ.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from refscore._runtime.kernels import Floats
from refscore.core.statistics import divide

#: For one n-gram order: the matches, the prediction's n-grams and the reference's. They broadcast.
Counts = tuple[Any, Any, Any]

_EPSILON = 1e-16


def precision_and_recall(orders: Sequence[Counts]) -> tuple[Floats, Floats]:
    """Return their means over the orders of which both sides have n-grams."""
    counted = sum((predicted > 0) & (expected > 0) for _, predicted, expected in orders)
    precision = sum(matches / np.maximum(predicted, 1) for matches, predicted, _ in orders)
    recall = sum(matches / np.maximum(expected, 1) for matches, _, expected in orders)
    return divide(precision, counted), divide(recall, counted)


def f_of_means(orders: Sequence[Counts], beta: float) -> Floats:
    """Return the F-score of the mean precision and the mean recall, as the paper has it."""
    return 100 * _f_score(*precision_and_recall(orders), beta)


def mean_of_fs(orders: Sequence[Counts], beta: float) -> Floats:
    """Return the mean of every order's F-score, with a tiny number for 0 / 0, as the author's script does."""
    total: Any = 0
    for matches, predicted, expected in orders:
        precision = np.where(predicted > 0, divide(matches, predicted), _EPSILON)
        recall = np.where(expected > 0, divide(matches, expected), _EPSILON)
        is_defined = beta**2 * precision + recall > 0
        total = total + np.where(is_defined, _f_score(precision, recall, beta), _EPSILON)
    mean: Floats = 100 * total / len(orders)
    return mean


def _f_score(precision: Floats, recall: Floats, beta: float) -> Floats:
    return divide((1 + beta**2) * precision * recall, beta**2 * precision + recall)
