"""One file's records as rows: predictions, references and what goes with them."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

from refscore.errors import InputError
from refscore.io.columns import Layout, layout_of
from refscore.io.files import InputFile, Record
from refscore.io.misreads import check_texts
from refscore.io.names import plain_name
from refscore.io.reading import read_records
from refscore.io.saved_lists import LIST_START, saved_list
from refscore.messages import Option
from refscore.text.checks import MAX_CHARACTERS

#: How many rows show what a file's columns hold.
SAMPLE_ROWS = 100

_WHOLE_NUMBER = re.compile(r"0*([0-9]+)(?:\.0+)?")
_LONGEST_CELL = 1000
_MAY_BE_LIST = (" ", "[", "(", "array(")
# VizWiz marks spam, and the stock caption for a poor photo. Its own tools leave both out.
_REJECTED = frozenset({"is_rejected", "is_precanned"})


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
    #: The other columns, by their plain names.
    cells: Mapping[str, Any]
    #: The rows of the files that this one was put together from, if any.
    parts: tuple["Row", ...] = ()

    @property
    def place(self) -> str:
        return self.file.place(self.number)

    @property
    def origins(self) -> tuple["Row", ...]:
        return self.parts or (self,)

    def key(self, column: str | None = None) -> str | None:
        """Return the id, or another column, in a form that is equal for 12, 12.0, "12" and "0012"."""
        return key_of(self.id if column is None else self.cells.get(column))


def key_of(value: object) -> str | None:
    """See `Row.key`."""
    if type(value) is int:
        return str(value)
    text = "" if value is None else str(value).strip()
    number = _WHOLE_NUMBER.fullmatch(text)
    return number[1] if number else text or None


def peek(rows: Iterator[Row], count: int = SAMPLE_ROWS) -> tuple[list[Row], Iterator[Row]]:
    """Return the first rows, and all the rows."""
    head = list(islice(rows, count))
    return head, chain(head, rows)


def read_rows(file: InputFile) -> Iterator[Row]:
    """Yield a file's rows, of which there is at least one."""
    head, rows = peek(_rows(file))
    if not head:
        raise InputError(f"{file.name} has no rows of data.")
    for system in head[0].predictions:
        texts = [row.predictions.get(system) for row in head]
        check_texts(file, "prediction", texts, system)
        # A model may well write one list. A whole column of them was saved that way.
        if file.format != "text" and all(len(_as_list(text) or ()) == 1 for text in texts):
            rows = _without_brackets(rows, system)
    check_texts(file, "reference", [row.references[0] for row in head if row.references])
    yield from rows


def _rows(file: InputFile) -> Iterator[Row]:
    layouts: dict[tuple[str, ...], Layout] = {}
    kept = set(map(plain_name, file.reading.extra_columns))
    records = read_records(file)
    for number, record in _in_split(records, file) if file.reading.split else records:
        layout = layouts.get(names := tuple(record))
        if layout is None:
            layout = layouts[names] = layout_of(names, file, file.place(number))
            _check_same_columns(layout, next(iter(layouts.values())), file.place(number))
            file.id_column = file.id_column or (layout.id and plain_name(layout.id))
            file.human_column = file.human_column or layout.human
        predicted, referenced, source, id, human, system, others = layout
        predictions = _predictions(record, predicted) if predicted else {}
        references = _references(record, referenced, file, number) if referenced else []
        # The checker would refuse it too, but only once a whole block of such rows is in memory.
        for text in (*predictions.values(), *references):
            if type(text) is str and len(text) > MAX_CHARACTERS:
                size = f"{len(text):,} characters; the limit is {MAX_CHARACTERS:,}"
                role = "reference" if text in references else "prediction"
                raise InputError(f"{file.place(number)}: the {role} has {size}.")
        cells = {}
        for name, plain in others:
            cells[plain] = record[name] if plain in kept else _brief(record[name])
        if not (predicted or _REJECTED.isdisjoint(cells)) and _is_rejected(cells):
            file.rejected_ids.add(key_of(id and record[id]))
            continue
        yield Row(
            file,
            number,
            id and record[id],
            predictions,
            references,
            source and record[source],
            human and record[human],
            system and record[system],
            cells,
        )


def _in_split(records: Iterator[Record], file: InputFile) -> Iterator[Record]:
    """Keep the records of the user's splits. A file that has no splits is kept whole."""
    wanted, seen = set((file.reading.split or "").replace(",", " ").split()), set()
    for number, record in records:
        name = next((name for name in record if plain_name(name) == "split"), None)
        if name:
            seen.add(split := str(record[name]).strip())
        if not name or split in wanted:
            yield number, record
    if seen and (unknown := wanted - seen):
        problem = f"{file.name} has no split {min(unknown)!r}. "
        raise InputError(problem, Option("split"), f" takes any of: {', '.join(sorted(seen)[:20])}.")


def _check_same_columns(layout: Layout, first: Layout, place: str) -> None:
    """Refuse a record that lacks the column used so far, even if it has another that could serve."""
    for name in first.predictions.values():
        if plain_name(name) not in map(plain_name, layout.predictions.values()):
            raise InputError(f"{place} has no {name!r}, unlike the rows before it.")
    kinds = [{plain_name(name)[:2] for name in each.references} for each in (first, layout)]
    if kinds[0] and kinds[0] != kinds[1]:
        raise InputError(f"{place} has no {first.references[0]!r}, unlike the rows before it.")


def _predictions(record: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
    if "" not in columns:
        return {system: record[name] for system, name in columns.items()}
    value = record[columns[""]]
    while isinstance(value, list) and len(value) == 1:  # As `batch_decode` and lm-eval give one text.
        value = value[0]
    return value if isinstance(value, dict) and value else {"": value}


def _as_list(text: object) -> list[str] | None:
    return saved_list(text) if isinstance(text, str) else None


def _without_brackets(rows: Iterator[Row], system: str) -> Iterator[Row]:
    for row in rows:
        if (texts := _as_list(row.predictions.get(system))) and len(texts) == 1:
            row.predictions[system] = texts[0]
        yield row


def _references(record: dict[str, Any], names: list[str], file: InputFile, number: int) -> list[Any]:
    if len(names) == 1 and type(value := record[names[0]]) is str and not value.startswith(_MAY_BE_LIST):
        return [value]
    # A table has no other way than empty cells to give a row fewer references.
    filled = names[1:] and [name for name in names if record[name] is not None and str(record[name]).strip()]
    references = []
    for name in filled or names[:1]:
        value = record[name]
        if isinstance(value, str) and file.format != "text":
            texts = saved_list(value)
            if not texts and LIST_START.match(value) and plain_name(name).endswith(("s", "list")):
                if texts is None:
                    raise InputError(
                        f"{file.place(number)}: the list of references {value!r:.80} cannot be read."
                    )
                continue
            value = texts or value
        references += [text for text in value if text is not None] if isinstance(value, list) else [value]
    return references


def _is_rejected(cells: dict[str, Any]) -> bool:
    return any(str(cells.get(name)).strip().lower() in ("true", "1") for name in _REJECTED)


def _brief(value: object) -> object:
    """Keep enough of a cell to join and group by, and let go of documents and images."""
    if isinstance(value, str):
        return value if len(value) <= _LONGEST_CELL else f"{value[:60]}... ({hash(value):x})"
    return None if type(value) in (list, dict, bytes) else value
