"""From hits against each reference to one precision, recall and F per row."""

from typing import NamedTuple

import numpy as np

from refscore._runtime.kernels import Floats, Offsets, Table, kernel


class Overlap(NamedTuple):
    """Counts of n-grams or of tokens."""

    #: One per reference.
    hits: Offsets
    #: One per row.
    in_prediction: Offsets
    #: One per reference.
    in_reference: Offsets


def best_scores(overlap: Overlap, reference_offsets: Offsets, beta: float, separately: bool) -> Floats:
    """Return three arrays: precision, recall and F.

    They are those of the first reference with the highest F or, if `separately`, the highest precision and
    the highest recall, which may come from different references, and their F.
    """
    best = np.zeros((3, len(overlap.in_prediction)))
    _best_rows(np.ascontiguousarray(overlap.hits), *overlap[1:], reference_offsets, beta**2, separately, best)
    return best


@kernel
def _best_rows(
    hits: Offsets,
    in_prediction: Offsets,
    in_reference: Offsets,
    reference_offsets: Offsets,
    beta_squared: float,
    separately: bool,
    best: Table[Floats],
) -> None:
    for row in range(len(in_prediction)):
        for reference in range(reference_offsets[row], reference_offsets[row + 1]):
            if hits[reference] == 0:
                continue
            precision = hits[reference] / in_prediction[row]
            recall = hits[reference] / in_reference[reference]
            if separately:
                precision, recall = max(precision, best[0, row]), max(recall, best[1, row])
            f = (1 + beta_squared) * precision * recall / (recall + beta_squared * precision)
            if separately or f > best[2, row]:
                best[0, row], best[1, row], best[2, row] = precision, recall, f
