"""What `correlate` finds: one metric's agreement with people, and several metrics' side by side."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np

from refscore._runtime.errors import InputError, RefscoreWarning, unknown_name
from refscore._runtime.kernels import Floats
from refscore.analysis.comparison.significance import p_value
from refscore.analysis.resampling import describe_intervals
from refscore.core.display import data_frame, html_table, with_interval
from refscore.core.result import Result

TITLES = {
    "tau_b": "Tau-b",
    "tau_c": "Tau-c",
    "relative_ranking": "Relative ranking",
    "pearson": "Pearson",
    "spearman": "Spearman",
    "pairwise_accuracy": "Pairwise accuracy",
    "calibrated_accuracy": "Calibrated accuracy",
    "soft_pairwise_accuracy": "Soft pairwise accuracy",
}
LEVELS = ("segment", "item", "system")


@dataclass(frozen=True)
class Coefficient:
    """A measure of agreement and the ends of its confidence interval. NaN stands for undefined."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Correlation:
    """One metric's agreement with people. Each level has some of the measures of `TITLES`."""

    segment: Mapping[str, Coefficient]
    #: Correlations among the outputs for one item, averaged over the items. Empty without items.
    item: Mapping[str, Coefficient]
    #: Over whole systems. Empty if there are fewer than three.
    system: Mapping[str, Coefficient]
    #: How many rows had a score and a rating, and how many ratings and systems those rows have.
    rows: int
    ratings: int
    systems: int
    threshold: float
    resamples: int
    confidence: float
    seed: int
    #: For calibrated accuracy, scores at most this far apart count as a tie.
    tie_threshold: float | None
    #: The calibrated accuracy of a metric that gives every output the same score.
    constant_accuracy: float | None
    #: Whether lower scores are better, so that they were negated. Positive always means agreement.
    negated: bool
    warnings: tuple[RefscoreWarning, ...] = field(repr=False, compare=False)
    #: Each measure's value in every resample, by level and measure.
    _draws: Mapping[tuple[str, str], Floats] = field(repr=False, compare=False)

    @property
    def levels(self) -> dict[str, Mapping[str, Coefficient]]:
        """Those of "segment", "item" and "system" that were measured."""
        return {level: getattr(self, level) for level in LEVELS if getattr(self, level)}

    def to_dict(self) -> dict[str, Any]:
        """Return the numbers and the settings, ready for JSON: what is undefined is None."""
        report = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        for level in LEVELS:
            report[level] = {
                measure: {end: None if math.isnan(value) else value for end, value in asdict(each).items()}
                for measure, each in report[level].items()
            }
        return report

    def to_pandas(self) -> Any:
        """Return a frame with a row for each level and measure."""
        return data_frame(self.records())

    def notes(self, number: Callable[[float], str] = "{:.4f}".format) -> list[str]:
        """Return the sentences that go under a table of these correlations."""
        of_systems = f" of {self.systems} systems" if self.systems > 1 else ""
        notes = [f"{self.ratings:,} ratings of {self.rows:,} outputs{of_systems}."]
        if self.resamples:
            notes.append(describe_intervals(self.resamples, self.confidence, self.seed))
        if self.constant_accuracy is not None:
            notes.append(f"A constant has a calibrated accuracy of {number(self.constant_accuracy)}.")
        return notes

    def records(self) -> list[dict[str, Any]]:
        """Return a dictionary for each level and measure."""
        return [
            {"level": level, "measure": measure, **asdict(each)}
            for level, coefficients in self.levels.items()
            for measure, each in coefficients.items()
        ]

    def _repr_html_(self) -> str:
        return _html({"Agreement": self})


class Correlations(dict[str, Correlation]):
    """Several metrics' agreement with the same ratings, on the same rows and resamples."""

    #: The result that each metric's scores came from.
    results: dict[str, Result]

    def p_value(self, first: str, second: str, measure: str = "tau_b", level: str = "segment") -> float:
        """Test whether two metrics differ in a measure, by the paired bootstrap. NaN without resamples."""
        for name in (first, second):
            if name not in self:
                raise InputError(unknown_name("metric", name, self))
        ours, theirs = self[first].levels, self[second].levels
        if level not in ours:
            raise InputError(unknown_name("level", level, ours))
        if measure not in ours[level]:
            raise InputError(unknown_name(f"{level}-level measure", measure, ours[level]))
        observed = ours[level][measure].value - theirs[level][measure].value
        resampled = self[first]._draws[level, measure] - self[second]._draws[level, measure]
        resampled = resampled[~np.isnan(resampled)]
        if math.isnan(observed) or len(resampled) < 2:
            return math.nan
        return p_value("bootstrap", observed, resampled)

    def to_dict(self) -> dict[str, Any]:
        """Return each metric's numbers and settings, ready for JSON."""
        return {name: each.to_dict() for name, each in self.items()}

    def to_pandas(self) -> Any:
        """Return a frame with a row for each metric, level and measure."""
        return data_frame([{"metric": name, **row} for name, each in self.items() for row in each.records()])

    def _repr_html_(self) -> str:
        return _html(self)


def _html(found: Mapping[str, Correlation]) -> str:
    first = next(iter(found.values()))
    rows = [
        [
            f"{TITLES[measure]}, {level}s",
            *(with_interval(**asdict(each.levels[level][measure])) for each in found.values()),
        ]
        for level, coefficients in first.levels.items()
        for measure in coefficients
    ]
    headings = [name + " (scores negated)" * each.negated for name, each in found.items()]
    warnings = (warning for each in found.values() for warning in each.warnings)
    return html_table(["Measure", *headings], rows, warnings, first.notes())
