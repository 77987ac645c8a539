"""P-values for the difference between two systems on the same rows."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from refscore._runtime.kernels import Floats

Test = Literal["bootstrap", "randomization", "sacrebleu-bootstrap"]

LEVEL = 0.05
RANKS_NOTE = (
    "Every system beats all those of a later rank at p below {level:g}. Two systems of one rank may still"
    " differ. P-values are not corrected for the number of pairs."
)

# Differences that are equal but for the order of a sum count as equal.
_ROUNDING = 1e-12


def p_value(test: Test, observed: float, resampled: Floats) -> float:
    """Return how often chance alone gives a difference as large as `observed`.

    `resampled` holds the difference in each bootstrap resample, or in each random exchange of rows.
    """
    if test == "randomization":
        # Approximate randomisation (Riezler and Maxwell, 2005): the exchanges are the null hypothesis.
        by_chance = np.abs(resampled)
    elif test == "bootstrap":
        # The shift method (Noreen, 1989): the resamples, moved so that their mean difference is 0.
        by_chance = np.abs(resampled - resampled.mean())
    else:
        # sacreBLEU drops the sign before it shifts. That counts one tail, and about halves a small p-value.
        by_chance = np.abs(resampled) - np.abs(resampled).mean()
    # The observed rows count as one more resample, so that no p-value is 0.
    return (int(np.count_nonzero(by_chance >= abs(observed) - _ROUNDING)) + 1) / (len(resampled) + 1)


def clusters(ordered: Sequence[str], differ: Callable[[str, str], bool]) -> dict[str, int]:
    """Number systems that are sorted best first. A cluster ends where all so far differ from all the rest."""
    ranks, rank, reach = {}, 0, -1
    for at, system in enumerate(ordered):
        rank += at > reach
        ranks[system] = rank
        reach = max(reach, at)
        later = range(len(ordered) - 1, reach, -1)
        reach = next((other for other in later if not differ(system, ordered[other])), reach)
    return ranks
