"""Picking some rows of a corpus: by position, by mask or by label."""

import numbers
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError, RefscoreError, RefscoreWarning
from refscore._runtime.kernels import Offsets
from refscore._runtime.messages import Place
from refscore.core.display import data_frame, html_table
from refscore.text.batch import Batch
from refscore.text.checks import as_list

#: Positions counted from 0, one boolean per row, or a slice.
Rows: TypeAlias = Iterable[int] | Iterable[bool] | slice


class Part(Protocol):
    """What `Groups` needs of a result or a comparison."""

    @property
    def warnings(self) -> Iterable[RefscoreWarning]: ...
    def _records(self) -> list[dict[str, Any]]: ...
    def _notes(self) -> list[str]: ...


_Part = TypeVar("_Part", bound=Part)


class Groups(dict[Any, _Part]):
    """Each group's result or comparison, by its label. Rows without a label are under None."""

    def to_pandas(self) -> Any:
        """Return one frame of all groups, with the label in the column "group"."""
        return data_frame(self._records())

    def _records(self) -> list[dict[str, Any]]:
        return [{"group": label, **record} for label, part in self.items() for record in part._records()]

    def _repr_html_(self) -> str:
        records = self._records()
        return html_table(
            list(records[0]),
            [[label, *("" if x is None else x for x in rest)] for label, *rest in map(dict.values, records)],
            (warning for part in self.values() for warning in part.warnings),
            (note for part in self.values() for note in part._notes()),
        )


def is_missing(value: object) -> bool:
    """Whether a cell is None, NaN, or pandas' NA or NaT."""
    is_nan = isinstance(value, float | np.floating) and value != value
    # They are told by name, so that pandas need not be imported.
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def one_per_row(column: object, name: str | Place, rows: int, other: str = "the corpus") -> list[Any]:
    """Return the items of a column that must be as long as another."""
    items = as_list(column, name)
    if len(items) != rows:
        raise InputError(
            f"{other} has {rows} rows and ", name, f" has {len(items)}; they must be equally long."
        )
    return items


def rows_by_label(labels: object, rows: int) -> dict[Any, Offsets]:
    """Return each label's rows. The labels are sorted where they can be, and a missing one is last."""
    found: dict[Any, list[int]] = {}
    for row, label in enumerate(one_per_row(labels, "labels", rows)):
        if not isinstance(label, Hashable):
            raise InputTypeError(Place("labels", row), f" must be a name or a number, not {label!r:.80}.")
        found.setdefault(None if is_missing(label) else label, []).append(row)
    order = [label for label in found if label is not None]
    with suppress(TypeError):
        order = sorted(order)
    return {label: np.array(found[label], np.int64) for label in [*order, None] if label in found}


def positions_of(chosen: Rows, rows: int) -> Offsets:
    """Check a choice of rows, and return their positions."""
    items = list(range(rows)[chosen]) if isinstance(chosen, slice) else as_list(chosen, "rows")
    is_mask = any(isinstance(item, bool | np.bool_) for item in items)
    for at, item in enumerate(items):
        if not isinstance(item, bool | np.bool_ if is_mask else numbers.Integral):
            wanted = "True or False, like the others" if is_mask else "a position, or True or False"
            raise InputTypeError(Place("rows", at), f" must be {wanted}, not {item!r:.80}.")
        if not is_mask and not -rows <= int(item) < rows:
            raise InputError(Place("rows", at), f" is {item}, and there are only {rows:,} rows.")
    positions = (
        np.flatnonzero(one_per_row(items, "rows", rows)) if is_mask else np.array(items, np.int64) % rows
    )
    if not len(positions):
        raise InputError("No row is chosen.")
    # A mask of 0 and 1 would otherwise pass as many copies of the first two rows.
    if (counts := np.bincount(positions)).max() > 1:
        raise InputError(f"Row {counts.argmax()} is chosen more than once. A mask must hold True and False.")
    return positions.astype(np.int64)


def split_batch(batch: Batch, choices: Iterable[Offsets]) -> Iterator[Batch]:
    """Yield a batch of each choice of rows."""
    columns = batch.predictions, batch.reference_groups() if batch.references else None, batch.sources
    for rows in choices:
        predictions, references, sources = (column and [column[row] for row in rows] for column in columns)
        yield Batch.check(predictions, references, sources)


@contextmanager
def errors_moved(move: Callable[[Place], Place]) -> Iterator[None]:
    """Make an error about some picked or rearranged rows name their place in the user's input."""
    try:
        yield
    except RefscoreError as error:
        error.move(move)
        raise
