"""Rows in memory as the columns that scorers take, with errors that point back into the files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from refscore.errors import InputError, RefscoreError, warn
from refscore.io.columns import Columns
from refscore.io.files import Location
from refscore.io.inputs import Inputs, Reading
from refscore.io.rows import Row
from refscore.locks import cached_property
from refscore.text.batch import Batch


class Corpus:
    """What `read_corpus` found. Its lists have one item per segment."""

    def __init__(self, rows: Sequence[Row], names: Sequence[str] | None = None) -> None:
        self._rows = rows
        self._names = list(names or dict.fromkeys(chain.from_iterable(row.predictions for row in rows)))

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"Corpus(rows={len(self)}, systems={self._names})"

    @cached_property
    def systems(self) -> dict[str, list[str]]:
        """Each system's predictions, by its name."""
        expected = set(self._names)
        for row in self._rows:
            if row.predictions.keys() != expected:
                name = min(expected - row.predictions.keys() or row.predictions.keys() - expected)
                having = "has no prediction" if name in expected else "has a prediction"
                raise InputError(f"{row.place} {having} for the system {name!r}, unlike other rows.")
        return {name: [row.predictions[name] for row in self._rows] for name in self._names}

    @cached_property
    def references(self) -> list[list[str]] | None:
        """A list of references per segment, or None if the files have none."""
        references = [row.references for row in self._rows]
        return references if any(references) else None

    @cached_property
    def sources(self) -> list[str] | None:
        """The source texts, or None unless every segment has one."""
        sources = [row.source for row in self._rows]
        return sources if all(isinstance(source, str) for source in sources) else None

    @property
    def ids(self) -> list[Any]:
        """The ids in the first file, with None where it has none."""
        return [row.id for row in self._rows]


def read_corpus(
    *predictions: Location,
    references: Location | Iterable[Location] = (),
    sources: Location | None = None,
    prediction_column: str | Sequence[str] = (),
    reference_column: str | Sequence[str] = (),
    source_column: str | None = None,
    id_column: str | None = None,
    system_column: str | None = None,
    input_format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    subset: bool = False,
) -> Corpus:
    """Read and check files as `refscore compare` does. Each argument is the flag of the same name."""
    columns = Columns(
        _several(prediction_column), _several(reference_column), source_column, id_column, None, system_column
    )
    reading = Reading(columns, input_format, encoding, sheet, subset)
    inputs = Inputs(predictions, _several(references), sources, reading)
    rows = list(noting_repeats(inputs.rows(split=True)))
    corpus = Corpus(rows)
    check_rows(rows, list(corpus.systems), with_sources=False)
    return corpus


def check_rows(rows: Sequence[Row], systems: Sequence[str], *, with_sources: bool) -> dict[str, Batch]:
    """Put the rows through the checker, and return a batch for each system."""
    corpus = Corpus(rows, systems)
    sources = [row.source for row in rows]
    has_sources = with_sources and any(source is not None for source in sources)
    batches = {}
    for name, predictions in corpus.systems.items():
        with naming_lines(rows, name):
            batches[name] = Batch.check(predictions, corpus.references, sources if has_sources else None)
    return batches


def noting_repeats(rows: Iterable[Row]) -> Iterator[Row]:
    """Pass the rows on, and warn of signs that they are more than one system's pass over the test set."""
    return _noting_pooling(_noting_duplicates(rows))


def _noting_pooling(rows: Iterable[Row]) -> Iterator[Row]:
    named: dict[str, str] = {}
    pooled = None
    for row in rows:
        for part in row.parts or (row,):
            if part.system is not None and len(part.predictions) == 1:
                name = str(part.system).strip()
                if named.setdefault(next(iter(part.predictions)), name) != name:
                    pooled = part.file
        yield row
    if pooled:
        warn(
            f"The rows of {pooled.name} name several systems, and were scored as one. To score each apart,"
            " pass --system-column."
        )


def _noting_duplicates(rows: Iterable[Row]) -> Iterator[Row]:
    """Where files are joined by id, a duplicate is an error instead."""
    seen: set[int] = set()
    first, count = None, 0
    for row in rows:
        if row.id is not None and row.id != "":
            key = hash((row.key, str(row.system)))  # Smaller than the ids, of which there may be millions.
            if key in seen:
                first, count = first or row, count + 1
            seen.add(key)
        yield row
    if first:
        warn(
            f"{first.place} has a duplicate id, {first.id!r}. It and {count - 1:,} other duplicate(s) were"
            " each taken as a row. If ids are meant to repeat, pass --id-column none."
        )


@contextmanager
def naming_lines(rows: Sequence[Row], system: str | None = None, first_row: int = 0) -> Iterator[None]:
    """Reword an error about a place in a list, so that it names the file and the line."""
    try:
        yield
    except RefscoreError as error:
        place = error.place
        if place is not None and place.row is not None and 0 <= place.row - first_row < len(rows):
            origin, what = _origin(
                rows[place.row - first_row], place.column, place.system or system, place.item
            )
            error.parts = (f"{origin.place}: ", *error.parts)
            error.move(lambda other: what if other is place else other)
        raise


def _origin(row: Row, column: str, system: str | None, index: int | None) -> tuple[Row, str]:
    """Return the row of the file that holds a text, and what to call the text there."""
    origins = row.origins()
    if column == "sources":
        return next((part for part in origins if part.source is not None), row), "the source"
    if column != "references":
        origin = next((part for part in origins if system in part.predictions), row)
        return origin, f"the prediction of {system!r}" if len(origin.predictions) > 1 else "the prediction"
    owners = [(part, at) for part in origins for at in range(len(part.references))]
    if index is None:
        return row, "the row"
    origin, at = owners[index]
    return origin, f"reference {at + 1}" if len(origin.references) > 1 else "the reference"


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
