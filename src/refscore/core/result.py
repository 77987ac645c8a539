"""What every scorer returns: the corpus score, each segment's score, and the signature."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any, Protocol

from refscore._runtime.errors import InputError, RefscoreWarning, issue, unknown_name
from refscore._runtime.kernels import Floats, Offsets
from refscore._runtime.locks import cached_property
from refscore._runtime.messages import CountedWarning
from refscore.core.display import data_frame, html_table
from refscore.core.groups import Groups, Rows, positions_of, rows_by_label
from refscore.core.statistics import Statistics, Sums, join_details
from refscore.version import __version__


class Formulas(Protocol):
    """What a result needs of its scorer."""

    @property
    def name(self) -> str: ...
    @property
    def higher_is_better(self) -> bool: ...
    @property
    def needs_corpus_pass(self) -> bool: ...
    @property
    def keys(self) -> tuple[str, ...]: ...
    @property
    def table_keys(self) -> tuple[str, ...]: ...
    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]: ...
    def summary(self, result: "Result") -> dict[str, Any]: ...
    def extras(self, result: "Result") -> dict[str, Any]: ...
    def title_of(self, key: str) -> str: ...
    def score_warning(self, result: "Result") -> CountedWarning | None: ...


class Result:
    """The scores of one corpus under one scorer."""

    def __init__(self, scorer: Formulas, statistics: Statistics) -> None:
        self.scorer = scorer
        self.statistics = statistics
        self.sums = statistics.sums()
        #: Every corpus-level number, by its key in `to_dict(details=True)`.
        self.values = {key: float(value) for key, value in scorer.formulas(self.sums).items()}

    @property
    def score(self) -> float:
        """The corpus score. For ROUGE it is that of the first type."""
        return self.values[self.scorer.keys[0]]

    @property
    def scores(self) -> list[float]:
        """The score of each segment, in the order given."""
        return self.segment_scores(self.scorer.keys[0])

    def segment_scores(self, key: str) -> list[float]:
        """Return each segment's value for any key of `values`, such as "rougeL" or "bleu_2"."""
        if key not in self.values:
            raise KeyError(unknown_name("key", key, self.values))
        scores: list[float] = self._segment_values[key].tolist()
        return scores

    @property
    def signature(self) -> str:
        """The settings that can change the number. Report it with the score.

        A function of yours appears by its name only. The signature cannot see what the function does.
        """
        least, most = self.statistics.reference_range
        references = str(least) if least == most else f"{least}-{most}"
        # A part of a corpus keeps CIDEr's document frequencies of the whole.
        whole = self.statistics.corpus_rows if self.scorer.needs_corpus_pass else None
        corpus = "" if whole is None else f"|corpus-rows:{whole}"
        # Repairs differ from block to block, so they are not in the settings, which must agree to merge.
        done = sorted({warning.signature for warning in self.statistics.warnings if warning.signature})
        fields = "".join(
            f"|{name}:{'+'.join(value for _, value in pairs)}" for name, pairs in groupby(done, itemgetter(0))
        )
        return f"{self.statistics.settings}{fields}{corpus}|nrefs:{references}|refscore:{__version__}"

    @property
    def warnings(self) -> list[RefscoreWarning]:
        """What was repaired, and why the score may surprise. Scoring has issued these already."""
        rows = self.statistics.corpus_rows or float(self.sums["rows"])
        return RefscoreWarning.all_of(self.statistics.warnings, rows) + self.score_warnings

    @property
    def score_warnings(self) -> list[RefscoreWarning]:
        """Those of `warnings` that are about the score itself, and name no rows."""
        warning = self.scorer.score_warning(self)
        return [RefscoreWarning.of(warning)] if warning else []

    def to_dict(self, details: bool = False) -> dict[str, Any]:
        """Return what the `evaluate` module's `compute` returns."""
        report = self.scorer.summary(self)
        if details:
            report |= {key: value for key, value in self.values.items() if key not in report}
            report |= {f"{key}_scores": self.segment_scores(key) for key in self.scorer.keys}
            report |= self.scorer.extras(self)
            report |= join_details(self.statistics.details)
            report[f"{self.scorer.name}_signature"] = self.signature
        return report

    def subset(self, rows: Rows) -> "Result":
        """Return the result of some rows, chosen by position, mask or slice. Nothing is scored again."""
        return self._parts({None: positions_of(rows, self._row_count())})[None]

    def by(self, labels: Iterable[Hashable]) -> Groups["Result"]:
        """Return the result of each group of rows, given one label per row. Nothing is scored again."""
        return self._parts(rows_by_label(labels, self._row_count()))

    def to_pandas(self, details: bool = False) -> Any:
        """Return a frame with a row for each segment and a column for each score."""
        columns = {key: self.segment_scores(key) for key in (self.values if details else self.scorer.keys)}
        return data_frame(columns | join_details(self.statistics.details if details else ()))

    def _parts(self, choices: Mapping[Any, Offsets]) -> Groups["Result"]:
        parts = (Result(self.scorer, part) for part in self.statistics.parts(choices.values()))
        groups = Groups(zip(choices, parts, strict=True))
        issued = set(map(str, self.warnings))
        for label, part in groups.items():
            for warning in part.score_warnings:
                if str(warning) not in issued:
                    issued.add(str(warning))
                    where = [f"In the group {label!r}: "] if len(groups) > 1 else []
                    issue(RefscoreWarning(*where, *warning.parts, kind=warning.kind))
        return groups

    def _row_count(self) -> int:
        if len(self.statistics) != self.sums["rows"]:
            raise InputError("These statistics were summed, so they hold no segment scores.")
        return len(self.statistics)

    def _records(self) -> list[dict[str, Any]]:
        return [{"rows": int(self.sums["rows"]), **{key: self.values[key] for key in self.scorer.table_keys}}]

    def _notes(self) -> list[str]:
        return [self.signature]

    def _repr_html_(self) -> str:
        rows = [[self.scorer.title_of(key), self.values[key]] for key in self.scorer.table_keys]
        return html_table(
            ["Metric", f"Score of {self.sums['rows']:,.0f} rows"], rows, self.warnings, self._notes()
        )

    def __repr__(self) -> str:
        return f"Result(score={self.score:.6g}, signature={self.signature!r})"

    @cached_property
    def _segment_values(self) -> Mapping[str, Floats]:
        self._row_count()
        return self.scorer.formulas(self.statistics.columns, segments=True)
