"""One file's records as rows: predictions, references and what goes with them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from refscore.errors import InputError
from refscore.io.columns import Columns, Layout, is_usual_id, plain_name
from refscore.io.files import InputFile
from refscore.io.misreads import SAMPLE_ROWS, note_doubts
from refscore.io.records import read_records

_WHOLE_NUMBER = re.compile(r"0*([0-9]+)(?:\.0+)?")
_PLAIN_TEXT = {
    "prediction": Layout({"": "text"}, [], None, None, None, None),
    "reference": Layout({}, ["text"], None, None, None, None),
    "source": Layout({}, [], "text", None, None, None),
}


class Row(NamedTuple):
    """One segment as it was read. Its values have not been through the checker yet."""

    file: InputFile
    number: int
    id: Any
    #: By system. A file that names no system has its prediction under "".
    predictions: dict[str, Any]
    references: list[Any]
    source: Any
    human: Any
    system: Any
    #: Other values that say which segment this is, such as a file name, by their columns' plain names.
    labels: Mapping[str, Any]
    #: The rows that this one was put together from, if any.
    parts: tuple["Row", ...] = ()

    @property
    def place(self) -> str:
        return self.file.place(self.number)

    @property
    def key(self) -> str | None:
        return key_of(self.id)

    def origins(self) -> list["Row"]:
        """Return the rows of the files that this one came from."""
        return [origin for part in self.parts for origin in part.origins()] or [self]


def key_of(id: object) -> str | None:
    """Return an id in a form that is equal for 12, 12.0, "12" and "0012"."""
    text = "" if id is None else str(id).strip()
    number = _WHOLE_NUMBER.fullmatch(text)
    return number[1] if number else text or None


def read_rows(file: InputFile, columns: Columns, roles: Sequence[str], sheet: str | None) -> Iterator[Row]:
    """Yield a file's rows. It must have the first of `roles`, and is searched for the others."""
    rows = _rows(file, columns, roles, sheet)
    head = list(islice(rows, SAMPLE_ROWS))
    for system in head[0].predictions:
        texts = [row.predictions.get(system) for row in head]
        note_doubts(file, f"predictions of {system!r}" if system else "predictions", texts, columns)
    note_doubts(file, "references", [text for row in head for text in row.references], columns)
    yield from head
    yield from rows


def _rows(file: InputFile, columns: Columns, roles: Sequence[str], sheet: str | None) -> Iterator[Row]:
    layouts: dict[tuple[str, ...], Layout] = {}
    for number, record in read_records(file, columns, roles, sheet):
        names = tuple(record)
        layout = layouts.get(names)
        if layout is None:
            place = file.place(number)
            layout = (
                _PLAIN_TEXT[roles[0]] if names == ("text",) else columns.layout(names, roles, file, place)
            )
            _check_same_columns(layout, next(iter(layouts.values()), layout), place)
            layouts[names] = layout
            if layout.id and not file.id_column:
                file.id_column = plain_name(layout.id)
                if not columns.id:
                    others = (name for name in layout.labels if name != file.id_column)
                    file.other_id_columns = list(filter(is_usual_id, others))
        yield Row(
            file,
            number,
            record[layout.id] if layout.id else None,
            _predictions(record, layout),
            _references(record, layout.references),
            record[layout.source] if layout.source else None,
            record[layout.human] if layout.human else None,
            record[layout.system] if layout.system else None,
            {label: record[name] for label, name in layout.labels.items()},
        )
    if not layouts:
        raise InputError(f"{file.name} has no rows of data.")


def _check_same_columns(layout: Layout, first: Layout, place: str) -> None:
    """Refuse a record that lacks the column used so far, even if it has another that could serve."""
    for name in first.predictions.values():
        if plain_name(name) not in map(plain_name, layout.predictions.values()):
            raise InputError(f"{place} has no {name!r}, unlike the rows before it.")
    kinds = [{plain_name(name)[:2] for name in each.references} for each in (first, layout)]
    if kinds[0] and kinds[0] != kinds[1]:
        raise InputError(f"{place} has no {first.references[0]!r}, unlike the rows before it.")


def _predictions(record: dict[str, Any], layout: Layout) -> dict[str, Any]:
    if "" not in layout.predictions:
        return {system: record[name] for system, name in layout.predictions.items()}
    value = record[layout.predictions[""]]
    if isinstance(value, list) and value and isinstance(value[0], tuple):  # Parquet's map type.
        value = dict(value)
    elif isinstance(value, list) and len(value) == 1:  # As `batch_decode` returns one text.
        value = value[0]
    return value if isinstance(value, dict) and value else {"": value}


def _references(record: dict[str, Any], names: list[str]) -> list[Any]:
    if len(names) == 1:
        value = record[names[0]]
        return value if isinstance(value, list) else [value]
    # A table has no other way than empty cells to give a row fewer references.
    cells = [record[name] for name in names]
    filled = [cell for cell in cells if cell is not None and not (isinstance(cell, str) and not cell.strip())]
    return [text for cell in filled or cells[:1] for text in (cell if isinstance(cell, list) else [cell])]
