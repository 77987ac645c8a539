"""Greedy matching: each token takes the most similar token of the other text."""

import numpy as np

from refscore._runtime.kernels import Floats
from refscore.core.statistics import divide
from refscore.neural.pretrained import Vectors

# The similarities of two long texts are computed for this many tokens at a time, to keep memory linear.
_TOKENS_AT_ONCE = 512


def match(
    prediction: Vectors, reference: Vectors, prediction_weights: Floats, reference_weights: Floats
) -> Floats:
    """Return precision, recall and F1 for each layer. Special tokens can be matched, even if they weigh 0."""
    forward, backward = [], np.full(reference.shape[:2], -np.inf, np.float32)
    for start in range(0, prediction.shape[1], _TOKENS_AT_ONCE):
        similarities = prediction[:, start : start + _TOKENS_AT_ONCE] @ reference.swapaxes(1, 2)
        np.minimum(similarities, 1, out=similarities)  # Rounding can put a cosine above 1.
        forward.append(similarities.max(axis=2))
        backward = np.maximum(backward, similarities.max(axis=1))
    precision = divide(np.hstack(forward) @ prediction_weights, prediction_weights.sum())
    recall = divide(backward @ reference_weights, reference_weights.sum())
    return np.array([precision, recall, divide(2 * precision * recall, precision + recall)]).T
