"""Comparing systems: a confidence interval for every score, and a paired test against a baseline."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, get_args

from refscore.analysis.resampling import (
    DEFAULT_SEED,
    bootstrap_weights,
    check_resampling,
    coin_flips,
    percentile_interval,
    weighted_sums,
)
from refscore.analysis.significance import Test, p_value
from refscore.analysis.systems import check_systems
from refscore.catalog import make_scorers
from refscore.compiled import Floats
from refscore.errors import InputError, unknown_name, warn
from refscore.scorers.base import References
from refscore.scorers.driver import score_blocks
from refscore.scorers.result import Result
from refscore.scorers.statistics import Sums
from refscore.text.batch import Batch

if TYPE_CHECKING:
    from refscore.catalog import Metrics

# Below this, resampling the rows understates the uncertainty by much.
_FEW_ROWS = 20


@dataclass(frozen=True)
class Estimate:
    """One system's score under one key, and the ends of its confidence interval."""

    score: float
    low: float
    high: float
    #: Of the difference from the baseline. None for the baseline itself.
    p_value: float | None


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` found. Systems and keys are in the order given."""

    #: By system, then by key, such as "bleu" or "rougeL".
    estimates: Mapping[str, Mapping[str, Estimate]]
    #: One per metric.
    signatures: tuple[str, ...]
    #: None if there is only one system.
    baseline: str | None
    test: Test
    resamples: int
    confidence: float
    seed: int
    #: By system, then by key. The keys of one metric share a result.
    results: Mapping[str, Mapping[str, Result]] = field(repr=False)
    _batches: Mapping[str, Batch] = field(repr=False)

    @property
    def keys(self) -> tuple[str, ...]:
        """The scores that were compared."""
        return tuple(next(iter(self.estimates.values())))

    @property
    def predictions(self) -> dict[str, list[str]]:
        """Each system's texts."""
        return {system: batch.predictions for system, batch in self._batches.items()}

    @property
    def references(self) -> list[list[str]]:
        """One list per row, built on each use. The lists are empty if no references were given."""
        return next(iter(self._batches.values())).reference_groups()

    @property
    def sources(self) -> list[str] | None:
        """The source texts, if they were given."""
        return next(iter(self._batches.values())).sources

    def to_dict(self) -> dict[str, Any]:
        """Return the numbers and the settings, ready for JSON."""
        return {
            "systems": {
                system: {key: asdict(estimate) for key, estimate in row.items()}
                for system, row in self.estimates.items()
            },
            "baseline": self.baseline,
            "test": self.test,
            "resamples": self.resamples,
            "confidence": self.confidence,
            "seed": self.seed,
            "signatures": list(self.signatures),
        }


def compare(
    systems: Mapping[str, Iterable[str]],
    references: References | None,
    metrics: "Metrics",
    *,
    sources: Iterable[str] | None = None,
    baseline: str | None = None,
    test: Test = "bootstrap",
    resamples: int = 1000,
    confidence: float = 0.95,
    seed: int = DEFAULT_SEED,
) -> Comparison:
    """Score each system once, then resample its statistics for intervals and p-values.

    `systems` maps a name to that system's predictions. `metrics` holds names, scorers or loaded modules,
    or maps names to options. The baseline is the first system, unless another is named.

    >>> references = [f"the answer to it is {n}" for n in range(30)]
    >>> guesses = ["the answer to it is 7"] * 30
    >>> found = compare({"guess": guesses, "exact": references}, references, "bleu", resamples=999)
    >>> found.estimates["exact"]["bleu"]
    Estimate(score=1.0, low=1.0, high=1.0, p_value=0.001)
    """
    if test not in get_args(Test):
        raise InputError(unknown_name("test", test, get_args(Test)))
    check_resampling(resamples, confidence, seed, least_resamples=2)
    scorers = make_scorers(metrics)
    batches = check_systems(systems, references, sources)
    names = list(batches)
    if baseline is not None and baseline not in batches:
        raise InputError(unknown_name("baseline", baseline, names))
    base = 0 if baseline is None else names.index(baseline)

    by_metric = list(zip(*score_blocks(scorers, lambda: [batches]).values(), strict=True))
    rows = len(batches[names[0]])
    if rows < _FEW_ROWS:
        warn(f"With only {rows} row(s), the bootstrap is overconfident. Compare on at least {_FEW_ROWS}.")

    estimates: dict[str, dict[str, Estimate]] = {name: {} for name in names}
    results: dict[str, dict[str, Result]] = {name: {} for name in names}
    for scored in by_metric:
        found = _estimate(scored, base, test, resamples, confidence, seed)
        for name, result, row in zip(names, scored, found, strict=True):
            estimates[name] |= row
            results[name] |= dict.fromkeys(row, result)
    return Comparison(
        estimates,
        tuple(scored[0].signature for scored in by_metric),
        names[base] if len(names) > 1 else None,
        test,
        int(resamples),
        float(confidence),
        int(seed),
        results,
        batches,
    )


def _estimate(
    results: Sequence[Result], base: int, test: Test, resamples: int, confidence: float, seed: int
) -> Iterator[dict[str, Estimate]]:
    """Yield each system's estimates under one metric."""
    scorer, parts = results[0].scorer, [result.statistics for result in results]
    weights = bootstrap_weights(len(parts[0]), resamples, seed)
    resampled = [scorer.formulas(sums) for sums in weighted_sums(parts, weights)]
    if test == "randomization" and len(results) > 1:
        pairs = _exchanged_scores(results, base, resamples, seed)
    else:
        pairs = [(scores, resampled[base]) for scores in resampled]

    for system, (result, (ours, theirs)) in enumerate(zip(results, pairs, strict=True)):
        row = {}
        for key in scorer.keys:
            observed = result.values[key] - results[base].values[key]
            chance = None if system == base else p_value(test, observed, ours[key] - theirs[key])
            low, high = percentile_interval(resampled[system][key], confidence)
            row[key] = Estimate(result.values[key], low, high, chance)
        yield row


def _exchanged_scores(
    results: Sequence[Result], base: int, resamples: int, seed: int
) -> list[tuple[Mapping[str, Floats], Mapping[str, Floats]]]:
    """Score each system and the baseline after the two exchange a random half of their rows."""
    parts = [result.statistics for result in results]
    rows = len(parts[0])
    # Summed apart, because subtracting from the total could leave a count just below 0.
    given = weighted_sums(parts, coin_flips(rows, resamples, seed))
    kept = weighted_sums(parts, (1 - flips for flips in coin_flips(rows, resamples, seed)))

    def score(own: Sums, received: Sums) -> Mapping[str, Floats]:
        return results[0].scorer.formulas({name: own[name] + received[name] for name in own})

    return [(score(kept[at], given[base]), score(kept[base], given[at])) for at in range(len(parts))]
