"""Per-segment statistics, from whose sums every score follows."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refscore._runtime.errors import InputError, refuse_other_release
from refscore._runtime.kernels import Floats, Offsets
from refscore._runtime.locks import cached_property
from refscore._runtime.messages import CountedWarning

#: A value for each named statistic. The arrays have one shape: no axis for a corpus, else one item per
#: segment or per resample.
Sums = Mapping[str, Floats]
#: Builds one list per `details=True` key, with an item for each row. It runs only if those are asked for.
#: Use `functools.partial` on a module's function, so that it can be sent to another process.
RowDetails = Callable[[], Mapping[str, list[Any]]]
#: The start of a warning that a subset inherits, since it is not known which rows the warning is about.
OF_THE_WHOLE = "In the whole corpus, of which these rows are a part: "


@dataclass(frozen=True)
class Measurement:
    """What a scorer finds in a batch."""

    #: One number per row for each statistic. They must be meaningful when summed over rows.
    columns: Mapping[str, NDArray[Any]]
    #: Warnings for the user, and how often each applies. Those that apply 0 times are dropped.
    warnings: Mapping[CountedWarning, int] = field(default_factory=dict)
    details: RowDetails | None = None


@dataclass(frozen=True, eq=False)
class Statistics:
    """The statistics of some rows under one scorer. They can be pickled, to travel between workers."""

    #: One array per statistic. The one named "rows" counts the rows, and "nrefs" their references.
    columns: Mapping[str, Floats]
    #: The scorer's part of the signature.
    settings: str
    #: The scorer's options. `Scorer.result` refuses statistics that were measured with others.
    options: Mapping[str, object]
    #: The least and the most references that a row had.
    reference_range: tuple[int, int]
    warnings: Mapping[CountedWarning, int]
    details: tuple[RowDetails, ...]
    #: Why these rows cannot be joined to others, if they cannot.
    unmergeable: str | None = None
    #: If the rows were taken from a larger corpus, how many that had.
    corpus_rows: int | None = None

    @classmethod
    def merge(cls, parts: Iterable["Statistics"]) -> "Statistics":
        """Join statistics in order. The result is that of scoring all their rows in one call."""
        parts = list(parts)
        if not parts:
            raise InputError("There are no statistics to merge.")
        for part in parts:
            refuse_other_release(part)
        first = parts[0]
        if len(parts) == 1:
            return first
        warnings: Counter[CountedWarning] = Counter()
        for part in parts:
            if part.unmergeable:
                raise InputError(part.unmergeable)
            if part.settings != first.settings:
                raise InputError(
                    f"Cannot merge statistics of {first.settings} with those of {part.settings}."
                )
            warnings.update(part.warnings)
        return cls(
            {name: np.concatenate([part.columns[name] for part in parts]) for name in first.columns},
            first.settings,
            first.options,
            (min(part.reference_range[0] for part in parts), max(part.reference_range[1] for part in parts)),
            dict(warnings),
            tuple(details for part in parts for details in part.details),
            corpus_rows=first.corpus_rows,
        )

    def __len__(self) -> int:
        return len(self.columns["rows"])

    def sums(self) -> Sums:
        """Return each statistic summed over the rows."""
        return {name: np.add.reduce(column) for name, column in self.columns.items()}

    def parts(self, choices: Iterable[Offsets]) -> list["Statistics"]:
        """Return the statistics of each choice of rows."""
        details = SharedDetails(self.details)
        warnings = {
            each if each.parts[0] == OF_THE_WHOLE else each.reworded(OF_THE_WHOLE, *each.worded(n)): n
            for each, n in self.warnings.items()
        }

        def part(rows: Offsets) -> Statistics:
            columns = {name: column[rows] for name, column in self.columns.items()}
            if len(rows) == len(self):
                return replace(self, columns=columns, details=(partial(details.at, rows),))
            return replace(
                self,
                columns=columns,
                reference_range=(int(columns["nrefs"].min()), int(columns["nrefs"].max())),
                warnings=warnings,
                details=(partial(details.at, rows),),
                corpus_rows=self.corpus_rows or len(self),
            )

        return list(map(part, choices))

    def summed(self) -> "Statistics":
        """Collapse the rows into one, which gives the same corpus score and no segment scores."""
        columns = {name: np.array([total]) for name, total in self.sums().items()}
        return replace(self, columns=columns, details=())


class SharedDetails:
    """The details of some rows, which are built once however many subsets ask for theirs."""

    def __init__(self, blocks: Iterable[RowDetails]) -> None:
        self._blocks = tuple(blocks)

    def at(self, rows: Iterable[int]) -> dict[str, list[Any]]:
        return {key: [column[row] for row in rows] for key, column in self._columns.items()}

    @cached_property
    def _columns(self) -> dict[str, list[Any]]:
        return join_details(self._blocks)


def join_details(blocks: Iterable[RowDetails]) -> dict[str, list[Any]]:
    """Build the blocks' details, and put them end to end."""
    joined: dict[str, list[Any]] = {}
    for block in blocks:
        for key, rows in block().items():
            joined.setdefault(key, []).extend(rows)
    return joined


def divide(numerator: Any, denominator: Any) -> Floats:
    """Divide item by item, giving 0 where the denominator is 0."""
    zero = denominator == 0
    quotient: Floats = numerator / (denominator + zero) * np.logical_not(zero)
    return quotient
