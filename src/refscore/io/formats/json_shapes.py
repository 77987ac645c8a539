"""The shapes in which a JSON document holds rows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from refscore.errors import InputError
from refscore.io.files import InputFile
from refscore.io.formats.data_sets import coco, karpathy, splits, two_lists
from refscore.io.names import holds_text, is_usual_id, plain_name

Document = dict[str, Any]


def as_record(item: object) -> dict[str, Any]:
    """Return an object as it is, and anything else as a record of one text."""
    return item if isinstance(item, dict) else {"text": item}


def is_one_row(file: InputFile, document: object) -> bool:
    """Whether this is a single record, which holds texts and not whole columns."""
    if not isinstance(document, dict) or "annotations" in document:
        return False
    known = [value for key, value in document.items() if holds_text(key, file.reading)]
    has_list = any(isinstance(value, list) for value in known)
    has_systems = any(isinstance(value, dict) for value in known)
    return any(isinstance(value, str) for value in known) or (has_list and has_systems)


def items_of(file: InputFile, document: object) -> Iterable[object]:
    """Return the rows of a document, by the first shape that it has."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise InputError(f"{file.name} holds a single value, not rows.")
    tables = {
        key: value
        for key, value in document.items()
        if value and isinstance(value, list) and all(isinstance(item, dict) for item in value)
    }
    for data_set in (coco, karpathy, splits, two_lists):
        if (rows := data_set(file, tables)) is not None:
            return rows
    if {"columns", "data"} <= document.keys() <= {"columns", "index", "data"}:
        return _split_frame(file, document)
    if len(tables) == 1 and min(tables).isidentifier():
        return tables[min(tables)]
    if any(holds_text(key, file.reading) for key in document):
        return _columns(file, document)
    return ({**as_record(_unwrapped(value)), "id": key} for key, value in document.items())


def _unwrapped(value: object) -> object:
    """pycocoevalcap keeps an image's captions in a list, as strings or {"caption": ...}, even a lone one."""
    if not isinstance(value, list):
        return value
    texts = [item.get("caption", item) if isinstance(item, dict) else item for item in value]
    return texts[0] if len(texts) == 1 else texts


def _split_frame(file: InputFile, document: Document) -> Iterator[Document]:
    """Read what pandas writes with orient="split"."""
    if not all(isinstance(part, list) for part in document.values()):
        raise InputError(f"{file.name} must have a list under each of {', '.join(map(repr, document))}.")
    names, data = list(map(str, document["columns"])), document["data"]
    if len(set(names)) < len(names):
        raise InputError(f"{file.name} has two columns named {Counter(names).most_common(1)[0][0]!r:.80}.")
    index = document.get("index", [])
    if index and len(index) != len(data):
        raise InputError(f"{file.name} has {len(index):,} items in 'index' and {len(data):,} in 'data'.")
    label = _index_name(file, index, names)
    for at, cells in enumerate(data):
        if not isinstance(cells, list) or len(cells) != len(names):
            raise InputError(f"{file.place(at + 1)} must be a list with a value for each of the columns.")
        yield ({label: index[at]} if label else {}) | dict(zip(names, cells, strict=True))


def _columns(file: InputFile, document: Document) -> Iterator[Document]:
    """Read {"predictions": [...], "references": [...]}, and pandas' {"prediction": {"0": ...}}."""
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if len(set(map(len, lists.values()))) > 1:
        counts = ", ".join(f"{key!r} has {len(value):,}" for key, value in lists.items())
        raise InputError(f"The lists in {file.name} must each have one item per row, but {counts}.")
    if lists:
        return (dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True))
    mappings = {key: value for key, value in document.items() if isinstance(value, dict)}
    index = list(dict.fromkeys(chain.from_iterable(mappings.values())))
    label = _index_name(file, index, mappings)
    return (
        ({label: row} if label else {}) | {key: value.get(row) for key, value in mappings.items()}
        for row in index
    )


def _index_name(file: InputFile, index: list[Any], names: Iterable[str]) -> str | None:
    """A data frame's index is its id, unless a column may say better which segment a row is."""
    others = [plain_name(name) for name in names if not holds_text(name, file.reading)]
    if not index or any(
        is_usual_id(name) or name == plain_name(file.reading.id_column or "id") for name in others
    ):
        return None
    is_row_number = all(str(label) == str(row) for row, label in enumerate(index))
    return "frame index" if is_row_number and others else "id"
