"""P-values for the difference between two systems on the same rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from refscore._runtime.kernels import Floats
from refscore.analysis.resampling import bootstrap_weights, coin_flips, percentile_interval, weighted_sums
from refscore.core.average import Average
from refscore.core.result import Result

Test = Literal["bootstrap", "randomization", "sacrebleu-bootstrap"]

#: A difference is significant below this p-value.
SIGNIFICANT = 0.05
RANKS_NOTE = (
    f"Every system beats all those of a later rank at p below {SIGNIFICANT}. Two systems of one rank may"
    " still differ. P-values are not corrected for the number of pairs."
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


class PairedResamples:
    """One metric's scores in every resample. All systems get the same resamples, which pairs them.

    Averages are resampled within each of their groups, so every group keeps its size and its weight.
    """

    #: By system, then by key: the score in each bootstrap resample.
    scores: Mapping[str, Mapping[str, Floats]]

    def __init__(self, results: Mapping[str, Any], test: Test, resamples: int, *seed: int) -> None:
        self._results: Mapping[str, Result] = results
        self._test = test
        first = next(iter(results.values()))
        self._groups: list[PairedResamples] = []
        if isinstance(first, Average):
            for number, label in enumerate(first.groups, 1):
                own = {system: result.groups[label] for system, result in results.items()}
                self._groups.append(PairedResamples(own, test, resamples, *seed, number))
            self.scores = {name: _mean([group.scores[name] for group in self._groups]) for name in results}
            return
        parts = [result.statistics for result in results.values()]
        rows = len(parts[0])
        drawn = weighted_sums(parts, bootstrap_weights(rows, resamples, seed))
        self.scores = dict(zip(results, map(first.scorer.formulas, drawn), strict=True))
        if test == "randomization" and len(results) > 1:
            # Summed apart, because subtracting from the total could leave a count just below 0.
            given = weighted_sums(parts, coin_flips(rows, resamples, seed))
            kept = weighted_sums(parts, (1 - block for block in coin_flips(rows, resamples, seed)))
            self._given, self._kept = (dict(zip(results, sums, strict=True)) for sums in (given, kept))

    def interval(self, system: str, key: str, confidence: float) -> tuple[float, float]:
        """Return the ends of the percentile bootstrap's interval."""
        return percentile_interval(self.scores[system][key], confidence)

    def p_value(self, first: str, second: str, key: str) -> float:
        """Test the difference between two systems, in either direction."""
        observed = self._results[first].values[key] - self._results[second].values[key]
        resampled = self._against(first, second)[key] - self._against(second, first)[key]
        return p_value(self._test, observed, resampled)

    def _against(self, system: str, other: str) -> Mapping[str, Floats]:
        if self._test != "randomization" or system == other:
            return self.scores[system]
        if self._groups:
            return _mean([group._against(system, other) for group in self._groups])
        kept, received = self._kept[system], self._given[other]
        return self._results[system].scorer.formulas({name: kept[name] + received[name] for name in kept})


def _mean(groups: Sequence[Mapping[str, Floats]]) -> dict[str, Floats]:
    shared = (key for key in groups[0] if all(key in group for group in groups))
    return {key: np.mean([group[key] for group in groups], axis=0) for key in shared}


def clusters(ordered: Sequence[str], differ: Callable[[str, str], bool]) -> dict[str, int]:
    """Rank systems, given best first. A rank ends where every system so far differs from every later one."""
    ranks, rank, reach = {}, 0, -1
    for at, system in enumerate(ordered):
        rank += at > reach
        ranks[system] = rank
        reach = max(reach, at)
        later = range(len(ordered) - 1, reach, -1)
        reach = next((other for other in later if not differ(system, ordered[other])), reach)
    return ranks
