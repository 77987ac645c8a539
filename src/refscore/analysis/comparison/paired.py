"""One metric's scores under every resample, from which any two systems can be tested."""

from collections.abc import Mapping
from functools import partial

from refscore._runtime.kernels import Floats
from refscore.analysis.comparison.significance import Test, p_value
from refscore.analysis.resampling import bootstrap_weights, coin_flips, percentile_interval, weighted_sums
from refscore.core.result import Result


class PairedResamples:
    """All systems get the same resamples, so a pair's p-value does not depend on the other systems."""

    def __init__(
        self,
        results: Mapping[str, Result],
        test: Test,
        resamples: int,
        seed: int,
        *,
        as_one_draw: bool = False,
    ) -> None:
        self._results = results
        self._test = test
        self._scorer = next(iter(results.values())).scorer
        parts = [result.statistics for result in results.values()]
        rows = len(parts[0])
        drawn = weighted_sums(parts, bootstrap_weights(rows, resamples, seed))
        #: By system, then by key: the score in each bootstrap resample.
        self.scores = dict(zip(results, map(self._scorer.formulas, drawn), strict=True))
        if test == "randomization" and len(results) > 1:
            flips = partial(coin_flips, rows, resamples, seed, as_one_draw=as_one_draw)
            # Summed apart, because subtracting from the total could leave a count just below 0.
            given = weighted_sums(parts, flips())
            kept = weighted_sums(parts, (1 - block for block in flips()))
            self._given, self._kept = (dict(zip(results, sums, strict=True)) for sums in (given, kept))

    def interval(self, system: str, key: str, confidence: float) -> tuple[float, float]:
        """Return the ends of the percentile bootstrap's interval."""
        return percentile_interval(self.scores[system][key], confidence)

    def p_value(self, first: str, second: str, key: str) -> float:
        """Test the difference between two systems, in either direction."""
        observed = self._results[first].values[key] - self._results[second].values[key]
        return p_value(
            self._test, observed, self._against(first, second)[key] - self._against(second, first)[key]
        )

    def _against(self, system: str, other: str) -> Mapping[str, Floats]:
        if self._test != "randomization" or system == other:
            return self.scores[system]
        kept, received = self._kept[system], self._given[other]
        return self._scorer.formulas({name: kept[name] + received[name] for name in kept})
