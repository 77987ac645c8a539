"""What `compare` finds: a confidence interval for every score, paired tests, and ranks."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from refscore._runtime.errors import InputError, RefscoreWarning, unknown_name, warn
from refscore._runtime.kernels import Offsets
from refscore._runtime.messages import Place, count_of
from refscore.analysis.comparison.significance import RANKS_NOTE, SIGNIFICANT, PairedResamples, Test, clusters
from refscore.analysis.resampling import describe_intervals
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
        statistics = {each: each.statistics.parts(choices.values()) for each in whole}
        texts = {system: split_batch(batch, choices.values()) for system, batch in self.batches.items()}
        groups: Groups[Comparison] = Groups()
        for at, (label, rows) in enumerate(choices.items()):
            part = {each: Result(each.scorer, statistics[each][at]) for each in whole}
            results = {name: {key: part[row[key]] for key in row} for name, row in self.results.items()}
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
