"""What `compare` finds: a confidence interval for every score, paired tests, and ranks."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, overload

from refscore._runtime.errors import InputError, InputTypeError, RefscoreWarning, unknown_name, warn
from refscore._runtime.kernels import Offsets
from refscore._runtime.messages import Place, count_of
from refscore.analysis.comparison.significance import RANKS_NOTE, SIGNIFICANT, PairedResamples, Test, clusters
from refscore.analysis.resampling import describe_intervals
from refscore.core.average import Average, in_group, parts_of
from refscore.core.display import data_frame, html_table, with_interval
from refscore.core.groups import Groups, Rows, positions_of, rows_by_label, split_batch
from refscore.core.result import Result
from refscore.text.batch import Batch

# With fewer rows than this, resampling them makes the intervals much too narrow.
_FEW_ROWS = 20


@dataclass(frozen=True)
class Estimate:
    """One system's score under one key, and the ends of its confidence interval."""

    score: float
    low: float
    high: float
    #: Of the difference from the baseline. None for the baseline itself.
    p_value: float | None


@dataclass(eq=False)
class Comparison:
    """Several systems' results on the same rows, resampled. Systems and keys are in the order given."""

    #: By system, then by key, such as "bleu" or "rougeL". The keys of one metric share a result.
    results: Mapping[str, Mapping[str, Result]] = field(repr=False)
    #: Each system's texts.
    batches: Mapping[str, Batch] = field(repr=False)
    #: None if there is only one system.
    baseline: str | None
    test: Test
    resamples: int
    confidence: float
    seed: int
    #: What each row is called, if that was given.
    ids: list[Any] | None = field(repr=False)
    #: The warnings that were issued before there were results, such as those about options.
    _earlier_warnings: tuple[RefscoreWarning, ...] = field(repr=False)
    #: By system, then by key.
    estimates: Mapping[str, Mapping[str, Estimate]] = field(init=False)

    def __post_init__(self) -> None:
        #: If this is an average over languages or other groups, the comparison within each.
        self.groups: Groups[Comparison] = Groups()
        first = next(iter(self.results.values()))
        self.keys, self.rows = tuple(first), len(next(iter(self.batches.values())))
        self.titles = {key: result.scorer.title_of(key) for key, result in first.items()}
        self.higher_is_better = {key: result.scorer.higher_is_better for key, result in first.items()}
        by_metric = {}
        for result, key in {result: key for key, result in first.items()}.items():
            column = {system: row[key] for system, row in self.results.items()}
            by_metric[result] = PairedResamples(column, self.test, self.resamples, self.seed)
        self._resamples = {key: by_metric[result] for key, result in first.items()}
        self.signatures = tuple(result.signature for result in by_metric)
        self.estimates = {name: {key: self._estimate(name, key) for key in first} for name in self.results}
        self.warnings = tuple({str(each): each for each in self._warnings()}.values())

    def p_value(self, first: str, second: str, key: str | None = None) -> float:
        """Test any two systems under a key, by default the first. It is not corrected for other tests."""
        for system in (first, second):
            if system not in self.estimates:
                raise InputError(unknown_name("system", system, self.estimates))
        key = self._key(key)
        return self._resamples[key].p_value(first, second, key)

    def ranks(self, key: str | None = None, level: float = SIGNIFICANT) -> dict[str, int]:
        """Rank the systems, best first. Each beats every system of a later rank at p below `level`."""
        chosen = self._key(key)
        if not 0 < level < 1:
            raise InputError(f"level must be between 0 and 1, such as 0.05, not {level!r}.")
        scores = {system: row[chosen].score for system, row in self.estimates.items()}
        ordered = sorted(scores, key=scores.__getitem__, reverse=self.higher_is_better[chosen])
        return clusters(ordered, lambda first, second: self.p_value(first, second, chosen) < level)

    def subset(self, rows: Rows) -> "Comparison":
        """Compare on some rows, chosen by position, mask or slice. Nothing is scored again."""
        return self._parts({None: positions_of(rows, self.rows)})[None]

    def by(self, labels: Iterable[Hashable]) -> Groups["Comparison"]:
        """Compare within each group of rows, given one label per row. Nothing is scored again."""
        return self._parts(rows_by_label(labels, self.rows))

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
        if self.groups:
            report["groups"] = {label: part.to_dict(details) for label, part in self.groups.items()}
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

    def _estimate(self, system: str, key: str) -> Estimate:
        paired, baseline = self._resamples[key], system if self.baseline is None else self.baseline
        chance = None if system == baseline else paired.p_value(system, baseline, key)
        low, high = paired.interval(system, key, self.confidence)
        return Estimate(self.results[system][key].values[key], low, high, chance)

    def _warnings(self) -> Iterator[RefscoreWarning]:
        yield from self._earlier_warnings
        for system, row in self.results.items():
            whose = Place("predictions", system=system)
            for result in dict.fromkeys(row.values()):
                # A warning about some rows names its system already. One about the score does not.
                unnamed = {each.kind for each in result.score_warnings if len(self.results) > 1}
                for each in result.warnings:
                    named = RefscoreWarning(whose, ": ", *each.parts, kind=each.kind)
                    yield named if each.kind in unnamed else each
        if self.rows < _FEW_ROWS:
            few = f"With only {count_of(self.rows, 'row')}, the bootstrap is overconfident."
            yield RefscoreWarning(f"{few} Compare on at least {_FEW_ROWS}.", kind="few-rows")

    def _key(self, key: str | None) -> str:
        if key is not None and key not in self.keys:
            raise InputError(unknown_name("key", key, self.keys))
        return key or self.keys[0]

    def _parts(self, choices: Mapping[Any, Offsets]) -> Groups["Comparison"]:
        whole = dict.fromkeys(result for row in self.results.values() for result in row.values())
        parts = {each: parts_of(each, choices.values()) for each in whole}
        texts = {system: split_batch(batch, choices.values()) for system, batch in self.batches.items()}
        groups: Groups[Comparison] = Groups()
        for at, (label, rows) in enumerate(choices.items()):
            results = {name: {key: parts[row[key]][at] for key in row} for name, row in self.results.items()}
            batches = {system: next(each) for system, each in texts.items()}
            ids = self.ids and [self.ids[row] for row in rows]
            groups[label] = replace(self, results=results, batches=batches, ids=ids)
        if few := [label for label, rows in choices.items() if len(rows) < _FEW_ROWS]:
            which = f"{len(few):,} groups, first {few[0]!r}, have" if few[1:] else f"The group {few[0]!r} has"
            which = which if len(choices) > 1 else "This part has"
            warn(f"{which} under {_FEW_ROWS} rows, so the bootstrap is overconfident.", kind="few-rows")
        return groups

    def _records(self) -> list[dict[str, Any]]:
        return [
            {
                "metric": key,
                "system": name,
                "rank": rank,
                **vars(self.estimates[name][key]),
                "rows": self.rows,
            }
            for key in self.keys
            for name, rank in self.ranks(key).items()
        ]

    def _notes(self) -> list[str]:
        notes = [describe_intervals(self.resamples, self.confidence, self.seed)]
        if self.baseline is not None:
            notes += [RANKS_NOTE, f"p is for the difference from {self.baseline}, by test={self.test!r}."]
        return [*notes, *self.signatures]

    def _repr_html_(self) -> str:
        ranks = {key: self.ranks(key) for key in self.keys}

        def cell(system: str, key: str) -> str:
            each = self.estimates[system][key]
            rank = f", rank {ranks[key][system]}" if self.baseline is not None else ""
            chance = "" if each.p_value is None else f", p = {each.p_value:.4f}"
            return with_interval(each.score, each.low, each.high) + rank + chance

        titles = [title + " ↓" * (not self.higher_is_better[key]) for key, title in self.titles.items()]
        rows = [[system, *(cell(system, key) for key in ranks)] for system in ranks[self.keys[0]]]
        return html_table(["System", *titles], rows, self.warnings, self._notes())


@overload
def macro_average(groups: Mapping[Any, Result]) -> Result: ...
@overload
def macro_average(groups: Mapping[Any, Comparison]) -> Comparison: ...
def macro_average(groups: Mapping[Any, Any]) -> Result | Comparison:
    """Return the mean of one metric's results, or of comparisons, on groups of rows such as `by` makes.

    A comparison is averaged over the systems that every group has, and resampled within each group.
    """
    parts = list(groups.values()) if isinstance(groups, Mapping) else []
    if not parts or not any(all(isinstance(part, kind) for part in parts) for kind in (Result, Comparison)):
        raise InputTypeError("macro_average takes {label: result} or {label: comparison}, as `by` returns.")
    first, keys = parts[0], {part.scorer.keys if isinstance(part, Result) else part.keys for part in parts}
    if len(keys) > 1:
        raise InputError(f"The groups must have the same metrics to be averaged, not {sorted(keys)}.")
    if isinstance(first, Result):
        return Average(groups)
    if not (systems := shared_systems([part.results for part in parts])):
        raise InputError("No system is in every group, so there is no fair average.")
    results = {}
    for system in systems:
        # The keys of one metric share a result, and so they share an average.
        own = {first.results[system][key]: key for key in first.keys}
        means = {
            each: Average({at: part.results[system][key] for at, part in groups.items()})
            for each, key in own.items()
        }
        results[system] = {key: means[each] for key, each in first.results[system].items()}
    baseline = first.baseline if first.baseline in systems else systems[0]
    found: Comparison = replace(
        first,
        results=results,
        batches={system: Batch.join([part.batches[system] for part in parts]) for system in systems},
        baseline=baseline if systems[1:] else None,
        ids=[id for part in parts for id in part.ids or [None] * part.rows],
        _earlier_warnings=tuple(
            in_group(each, at)
            for at, part in groups.items()
            for each in part.warnings
            if each.kind == "few-rows" or each in part._earlier_warnings
        ),
    )
    found.groups = Groups(groups)
    return found


def shared_systems(groups: Sequence[Collection[str]]) -> list[str]:
    """Return the systems that every group has."""
    return [system for system in groups[0] if all(system in group for group in groups)]
