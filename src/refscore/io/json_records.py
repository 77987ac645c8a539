"""Records from JSON Lines, from the usual shapes of a JSON document, and from COCO's files."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from refscore.errors import InputError
from refscore.io.columns import Columns
from refscore.io.files import InputFile, Record


def json_records(file: InputFile, columns: Columns) -> Iterator[Record]:
    """Yield the records of JSON Lines or of one document. Either is often saved under the other's name."""
    with file.open_text() as text:
        lines = ((number, line) for number, line in enumerate(text, 1) if not line.isspace())
        head = list(islice(lines, 2))
        if len(head) == 2 and _is_whole_value(head[0][1]):
            for number, line in chain(head, lines):
                yield number, _as_record(_parse(file, line, number))
            return
        text.seek(0)
        document = _parse(file, text.read(), None) if head else []
    if _is_one_row(document, columns) or (file.format == "jsonl" and _is_one_line_of_texts(document, head)):
        yield head[0][0], _as_record(document)
        return
    file.unit = "item"
    yield from enumerate(map(_as_record, _items(file, document, columns)), 1)


def looks_like_json(line: str) -> bool:
    """Whether a file that starts with this line holds JSON objects."""
    return "".join(line[:200].split()).startswith(('{"', '[{"')) or line.strip() in ("{", "[", "[{")


def _is_whole_value(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def _parse(file: InputFile, text: str, line: int | None) -> Any:
    """Parse one line, or with no `line` the whole file."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(value := dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise InputError(f"{file.name} has a duplicate key or id, {key!r:.80}, in one object.")
        return value

    try:
        # Files that were put end to end have a byte order mark at each seam.
        return (
            json.loads(text.lstrip("\ufeff")) if line else json.loads(text, object_pairs_hook=without_repeats)
        )
    except json.JSONDecodeError as error:
        column = error.pos + 1 if line else error.colno
        raise InputError(
            f"{file.name}, line {line or error.lineno} is not valid JSON: {error.msg.removesuffix(' at')} at"
            f" column {column}, near {text[max(error.pos - 15, 0) : error.pos + 15].strip()!r}."
        ) from None
    except RecursionError:
        raise InputError(f"{file.name}, line {line or 1} is nested too deeply to read.") from None


def _as_record(item: object) -> dict[str, Any]:
    return item if isinstance(item, dict) else {"text": item}


def _is_one_row(document: object, columns: Columns) -> bool:
    """Whether this is a single record, which holds texts and not whole columns."""
    if not isinstance(document, dict) or "annotations" in document:
        return False
    known = [value for key, value in document.items() if columns.holds_text(key)]
    has_list = any(isinstance(value, list) for value in known)
    has_systems = any(isinstance(value, dict) for value in known)
    return any(isinstance(value, str) for value in known) or (has_list and has_systems)


def _is_one_line_of_texts(document: object, head: list[tuple[int, str]]) -> bool:
    texts = document if isinstance(document, list) else [document]
    return len(head) == 1 and all(isinstance(text, str) for text in texts)


def _items(file: InputFile, document: object, columns: Columns) -> Iterable[object]:
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise InputError(f"{file.name} holds a single value, not rows.")
    if isinstance(document.get("annotations"), list):
        file.is_annotations, file.unit = True, "annotation"
        return list(document["annotations"])
    tables = _tables_in(document)
    if "images" in tables and all(map(_is_karpathy_image, document["images"])):
        file.is_annotations, file.unit = True, "caption"
        return _karpathy_captions(document["images"])
    if {"columns", "data"} <= document.keys() <= {"columns", "index", "data"}:
        return _rows_of_split_frame(file, document, columns)
    if len(tables) == 1 and tables[0].isidentifier():
        return list(document[tables[0]])
    if any(map(columns.holds_text, document)):
        return _rows_of_columns(file, document, columns)
    # What is left maps each id to a text, a list of texts or a record.
    return ({**_as_record(_unwrapped(value)), "id": key} for key, value in document.items())


def _tables_in(document: dict[str, Any]) -> list[str]:
    """Return the keys whose value is a list of records, as in {"data": [...]}."""
    return [key for key, value in document.items() if value and isinstance(value, list) and _is_table(value)]


def _is_table(items: list[Any]) -> bool:
    return all(isinstance(item, dict) for item in items)


def _unwrapped(value: object) -> object:
    """pycocoevalcap keeps an image's captions in a list, as strings or {"caption": ...}, even a lone one."""
    if not isinstance(value, list):
        return value
    texts = [item.get("caption", item) if isinstance(item, dict) else item for item in value]
    return texts[0] if len(texts) == 1 else texts


def _is_karpathy_image(image: dict[str, Any]) -> bool:
    return "imgid" in image and "sentences" in _tables_in(image)


def _karpathy_captions(images: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Read dataset_coco.json and its Flickr siblings, which have only their own numbering for an id."""
    for image in images:
        for sentence in image["sentences"]:
            yield {"image_id": image.get("cocoid", image["imgid"]), "caption": sentence.get("raw")}


def _rows_of_split_frame(
    file: InputFile, document: dict[str, Any], columns: Columns
) -> Iterator[dict[str, Any]]:
    """Read what pandas writes with orient="split"."""
    if not all(isinstance(part, list) for part in document.values()):
        raise InputError(f"{file.name} must have a list under each of {', '.join(map(repr, document))}.")
    names, data = list(map(str, document["columns"])), document["data"]
    if len(set(names)) < len(names):
        raise InputError(f"{file.name} has two columns named {Counter(names).most_common(1)[0][0]!r:.80}.")
    index = document.get("index", [])
    if index and len(index) != len(data):
        raise InputError(f"{file.name} has {len(index):,} items in 'index' and {len(data):,} in 'data'.")
    index_is_id = columns.index_is_id(index, names)
    for at, cells in enumerate(data):
        if not isinstance(cells, list) or len(cells) != len(names):
            raise InputError(f"{file.place(at + 1)} must be a list with a value for each of the columns.")
        yield dict(zip(names, cells, strict=True)) | ({"id": index[at]} if index_is_id else {})


def _rows_of_columns(file: InputFile, document: dict[str, Any], columns: Columns) -> Iterator[dict[str, Any]]:
    """Read {"predictions": [...], "references": [...]}, and pandas' {"prediction": {"0": ...}}."""
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if not lists:
        mappings = {key: value for key, value in document.items() if isinstance(value, dict)}
        index = list(dict.fromkeys(chain.from_iterable(mappings.values())))
        index_is_id = columns.index_is_id(index, mappings)
        for row in index:
            yield {key: value.get(row) for key, value in mappings.items()} | (
                {"id": row} if index_is_id else {}
            )
        return
    if len(set(map(len, lists.values()))) > 1:
        counts = ", ".join(f"{key!r} has {len(value):,}" for key, value in lists.items())
        raise InputError(f"The lists in {file.name} must each have one item per row, but {counts}.")
    for values in zip(*lists.values(), strict=True):
        yield dict(zip(lists, values, strict=True))
