"""Comparing systems: a confidence interval for every score, paired tests, and ranks."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, get_args

from refscore._runtime.errors import InputError, RefscoreWarning, issue, recorded, unknown_name, warn
from refscore._runtime.kernels import Offsets
from refscore.analysis.comparison.paired import PairedResamples
from refscore.analysis.comparison.significance import LEVEL, RANKS_NOTE, Test, clusters
from refscore.analysis.comparison.system_warnings import FEW_ROWS, system_warnings
from refscore.analysis.comparison.systems import check_systems, split_systems
from refscore.analysis.external_scores import Scores, outside_results, sort_out
from refscore.analysis.resampling import DEFAULT_SEED, check_resampling, describe_intervals
from refscore.core.display import data_frame, html_table, with_interval
from refscore.core.driver import measure
from refscore.core.groups import Groups, Rows, one_per_row, positions_of, rows_by_label
from refscore.core.result import Result
from refscore.core.scorer import References
from refscore.text.batch import Batch

if TYPE_CHECKING:
    from refscore.catalog import Metrics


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
    _resamples: Mapping[str, PairedResamples] = field(repr=False)
    #: All that the run issued.
    warnings: tuple[RefscoreWarning, ...] = field(default=(), repr=False)
    #: What each row is called, if that was given.
    ids: list[Any] | None = field(default=None, repr=False)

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

    def p_value(self, first: str, second: str, key: str | None = None) -> float:
        """Test any two systems under a key, by default the first. It is not corrected for other tests."""
        for system in (first, second):
            if system not in self.estimates:
                raise InputError(unknown_name("system", system, self.estimates))
        key = self._key(key)
        return self._resamples[key].p_value(first, second, key)

    def ranks(self, key: str | None = None, level: float = LEVEL) -> dict[str, int]:
        """Return the systems best first, each with its rank. It beats every later rank at p below `level`."""
        chosen = self._key(key)
        if not 0 < level < 1:
            raise InputError(f"level must be between 0 and 1, such as 0.05, not {level!r}.")
        ordered = sorted(
            self.estimates,
            key=lambda system: self.estimates[system][chosen].score,
            reverse=next(iter(self.results.values()))[chosen].scorer.higher_is_better,
        )
        return clusters(ordered, lambda first, second: self.p_value(first, second, chosen) < level)

    def subset(self, rows: Rows) -> "Comparison":
        """Compare on some rows, chosen by position, mask or slice. Nothing is scored again."""
        return self._parts({None: positions_of(rows, self._rows)})[None]

    def by(self, labels: Iterable[Hashable]) -> Groups["Comparison"]:
        """Compare within each group of rows, given one label per row. Nothing is scored again."""
        return self._parts(rows_by_label(labels, self._rows))

    def to_dict(self, details: bool = False) -> dict[str, Any]:
        """Return the numbers and the settings, ready for JSON. `details` adds ranks, pairs and warnings."""
        report = {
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
        if not details:
            return report
        names = list(self.estimates)
        return report | {
            "ranks": {key: self.ranks(key) for key in self.keys},
            "p_values": {
                key: {a: {b: self.p_value(a, b, key) for b in names if b != a} for a in names}
                for key in self.keys
            },
            "warnings": list(map(str, self.warnings)),
        }

    def to_pandas(self) -> Any:
        """Return a frame with a row for each metric and system, best first."""
        return data_frame(self._records())

    @property
    def _rows(self) -> int:
        return len(next(iter(self._batches.values())))

    def _key(self, key: str | None) -> str:
        if key is not None and key not in self.keys:
            raise InputError(unknown_name("key", key, self.keys))
        return key or self.keys[0]

    def _parts(self, choices: Mapping[Any, Offsets]) -> Groups["Comparison"]:
        whole = dict.fromkeys(result for row in self.results.values() for result in row.values())
        split = {
            each: [Result(each.scorer, part) for part in each.statistics.parts(choices.values())]
            for each in whole
        }
        settings = self.baseline, self.test, self.resamples, self.confidence, self.seed
        of_the_rows = set(map(str, system_warnings(self.results, self._batches)))
        of_the_run = [each for each in self.warnings if str(each) not in of_the_rows]
        groups: Groups[Comparison] = Groups()
        for at, (label, batches) in enumerate(
            zip(choices, split_systems(self._batches, choices.values()), strict=True)
        ):
            results = {
                system: {key: split[row[key]][at] for key in self.keys}
                for system, row in self.results.items()
            }
            ids = self.ids and [self.ids[row] for row in choices[label]]
            part = _resampled(results, batches, *settings)
            groups[label] = replace(part, warnings=(*of_the_run, *part.warnings), ids=ids)
        if few := [label for label, rows in choices.items() if len(rows) < FEW_ROWS]:
            which = f"{len(few):,} groups, first {few[0]!r}, have" if few[1:] else f"The group {few[0]!r} has"
            which = which if len(choices) > 1 else "This part has"
            warn(f"{which} under {FEW_ROWS} rows, on which the bootstrap is overconfident.", kind="few-rows")
        return groups

    def _records(self) -> list[dict[str, Any]]:
        return [
            {
                "metric": key,
                "system": system,
                "rank": rank,
                **asdict(self.estimates[system][key]),
                "rows": self._rows,
            }
            for key in self.keys
            for system, rank in self.ranks(key).items()
        ]

    def _notes(self) -> list[str]:
        notes = [describe_intervals(self.resamples, self.confidence, self.seed)]
        if self.baseline is not None:
            notes += [
                RANKS_NOTE.format(level=LEVEL),
                f"p is for the difference from {self.baseline}, by test={self.test!r}.",
            ]
        return [*notes, *self.signatures]

    def _repr_html_(self) -> str:
        ranks = {key: self.ranks(key) for key in self.keys}

        def cell(system: str, key: str) -> str:
            each = self.estimates[system][key]
            rank = f", rank {ranks[key][system]}" if self.baseline is not None else ""
            chance = "" if each.p_value is None else f", p = {each.p_value:.4f}"
            return with_interval(each.score, each.low, each.high) + rank + chance

        first = next(iter(self.results.values()))
        titles = [
            first[key].scorer.title_of(key) + " ↓" * (not first[key].scorer.higher_is_better) for key in ranks
        ]
        rows = [[system, *(cell(system, key) for key in ranks)] for system in ranks[self.keys[0]]]
        return html_table(["System", *titles], rows, self.warnings, self._notes())


def compare(
    systems: Mapping[str, Iterable[str]],
    references: References | None,
    metrics: "Metrics | None" = None,
    *,
    sources: Iterable[str] | None = None,
    baseline: str | None = None,
    test: Test = "bootstrap",
    resamples: int = 1000,
    confidence: float = 0.95,
    seed: int = DEFAULT_SEED,
    ids: Iterable[Any] | None = None,
    scores: Mapping[str, Scores] | None = None,
    lower_is_better: Iterable[str] = (),
) -> Comparison:
    """Score each system once, then resample its statistics for intervals and p-values.

    `systems` maps a name to that system's predictions. `metrics` holds names, scorers or loaded modules,
    or maps names to options. The baseline is the first system, unless another is named.
    `scores` adds your own by name: each system's column, or a function of (predictions, references) that
    returns one number per row. `lower_is_better` names those of them that count errors.

    >>> references = [f"the answer to it is {n}" for n in range(30)]
    >>> guesses = ["the answer to it is 7"] * 30
    >>> found = compare({"guess": guesses, "exact": references}, references, "bleu", resamples=999)
    >>> found.estimates["exact"]["bleu"]
    Estimate(score=1.0, low=1.0, high=1.0, p_value=0.001)
    >>> found.ranks()
    {'exact': 1, 'guess': 2}
    """
    if test not in get_args(Test):
        raise InputError(unknown_name("test", test, get_args(Test)))
    check_resampling(resamples, confidence, seed, least_resamples=2)
    with recorded() as issued:
        scorers, outside = sort_out(metrics, scores, lower_is_better)
        batches = check_systems(systems, references, sources)
        if baseline is not None and baseline not in batches:
            raise InputError(unknown_name("baseline", baseline, batches))
        if ids is not None:
            ids = list(one_per_row(ids, "ids", len(next(iter(batches.values())))))
        # The user's own come first, so that a bad column is refused before the long work.
        theirs = {each.title: outside_results(each, given, batches) for each, given in outside.items()}
        measured = measure(scorers, batches) if scorers else {system: [] for system in batches}

    results = {
        system: {
            key: each
            for scorer, each in zip(scorers, map(Result, scorers, row), strict=True)
            for key in scorer.table_keys
        }
        | {key: each[system] for key, each in theirs.items()}
        for system, row in measured.items()
    }
    found = _resampled(results, batches, baseline, test, int(resamples), float(confidence), int(seed))
    for warning in found.warnings:
        issue(warning)
    earlier = {str(each): each for each in issued}.values()
    return replace(found, warnings=(*earlier, *found.warnings), ids=ids)


def _resampled(
    results: Mapping[str, Mapping[str, Result]],
    batches: Mapping[str, Batch],
    baseline: str | None,
    test: Test,
    resamples: int,
    confidence: float,
    seed: int,
) -> Comparison:
    base = next(iter(results)) if baseline is None else baseline
    first = next(iter(results.values()))
    by_metric = {
        result: PairedResamples({system: row[key] for system, row in results.items()}, test, resamples, seed)
        for result, key in {result: key for key, result in first.items()}.items()
    }
    paired = {key: by_metric[result] for key, result in first.items()}

    def estimate(system: str, key: str) -> Estimate:
        chance = None if system == base else paired[key].p_value(system, base, key)
        return Estimate(
            results[system][key].values[key], *paired[key].interval(system, key, confidence), chance
        )

    return Comparison(
        {system: {key: estimate(system, key) for key in first} for system in results},
        tuple(result.signature for result in by_metric),
        base if len(results) > 1 else None,
        test,
        resamples,
        confidence,
        seed,
        results,
        batches,
        paired,
        system_warnings(results, batches),
    )
