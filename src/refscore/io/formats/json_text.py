"""JSON and JSON Lines. The content tells which it is, because files often have the other's ending."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option
from refscore.io.names import MEDIUM, holds_text, is_id, plain_name
from refscore.io.source import InputFile, Record

Object = dict[str, Any]

_SPLIT = re.compile(r"(train(ing)?|(rest)?val(id|idate|idation)?|dev|eval|test)([_-]\w+|[A-Z1-9])?")


def read(file: InputFile) -> Iterator[Record]:
    """Yield each line's record, or the items of the one document."""
    lines = ((number, line) for number, line in enumerate(file.lines(), 1) if not line.isspace())
    head = list(islice(lines, 2))
    if head[1:] and _is_whole_value(head[0][1]):
        return ((number, _record(_parse(file, line, number))) for number, line in chain(head, lines))
    del head[1:], lines
    document = _parse(file, file.read_text(), None) if head else []
    if _is_one_row(file, document):
        return iter([(head[0][0], _record(document))])
    file.unit = "item"
    return enumerate(map(_record, _items(file, document) if isinstance(document, dict) else document), 1)


def _record(item: object) -> Object:
    return item if isinstance(item, dict) else {"text": item}


def _is_whole_value(line: str) -> bool:
    with suppress(ValueError, RecursionError):
        return json.loads(line) is not None
    return False


def _parse(file: InputFile, text: str, line: int | None) -> Any:
    """Parse one line, or with no `line` the whole file."""
    try:
        # Files that were put end to end have a byte order mark at each seam.
        return json.loads(text.lstrip("\ufeff")) if line else json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        near = text[max(error.pos - 15, 0) : error.pos + 15].strip()
        line, message = line or error.lineno, f"is not valid JSON: {error.msg} (near {near!r})"
    except RecursionError:
        message = "is nested too deeply to read"
    except ValueError as error:
        message = f"cannot be read: {error}"
    raise InputError(f"{file.name}{f', line {line}' * bool(line)} {message}.")


def _object(pairs: list[tuple[str, Any]]) -> Object:
    if len(value := dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"one object has a duplicate key or id, {key!r:.80}")
    return value


def _is_one_row(file: InputFile, document: object) -> bool:
    """Whether this is a single record, which holds texts and not whole columns."""
    if isinstance(document, list):
        return file.format == "jsonl" and set(map(type, document)) == {str} and "\n" not in file.head.strip()
    if not isinstance(document, dict) or "annotations" in document:
        return not isinstance(document, dict)
    kinds = {type(value) for key, value in document.items() if holds_text(key, file.reading)}
    return str in kinds or (dict in kinds and list in kinds) or bool(kinds and file.suffix == ".jsonl")


def _items(file: InputFile, document: Object) -> Iterable[object]:
    """Return the rows of a JSON object, trying each known shape in turn."""
    lists = {key: rows for key, rows in document.items() if isinstance(rows, list)}
    tables = {key: rows for key, rows in lists.items() if set(map(type, rows)) == {dict}}
    if (rows := _splits(file, tables) or _annotations(file, tables)) is not None:
        return rows
    if len(tables) == 1 and (name := min(tables)).isidentifier():
        with suppress(KeyError, TypeError):  # SQuAD
            return [each for row in tables[name] for part in row["paragraphs"] for each in part["qas"]]
        return tables[name]
    if {"columns", "data"} <= document.keys() <= {"columns", "index", "data"}:  # pandas, orient="split"
        try:
            cells = zip(map(str, document["columns"]), zip(*document["data"], strict=True), strict=True)
            index = document.get("index", range(len(document["data"])))
            document = _object([(name, dict(zip(index, each, strict=True))) for name, each in cells])
            if len(set(index)) < len(index):
                raise ValueError("its index repeats")
        except (TypeError, ValueError) as error:
            raise InputError(f"{file.name} is not a whole data frame: {error}.") from None
    elif not any(holds_text(key, file.reading) for key in document):
        return ({**_record(value), "id": key} for key, value in document.items())
    return _from_columns(file, document)


def _annotations(file: InputFile, tables: dict[str, list[Object]]) -> Iterable[Object] | None:
    """Read captions beside a list of what they describe (COCO, MSR-VTT), or inside it (Karpathy)."""
    images = tables.get("images", ())
    keys = [key for key, rows in tables.items() if any(holds_text(name, file.reading) for name in rows[0])]
    if images and all("imgid" in image and isinstance(image.get("sentences"), list) for image in images):
        file.is_annotations, file.unit = True, "caption"
        rows = ((image, {"image_id": image.get("cocoid", image["imgid"])}) for image in images)
        return (id | {"caption": each} | _facts(image) for image, id in rows for each in image["sentences"])
    if "annotations" not in tables and (len(tables) < 2 or len(keys) != 1):
        return None
    captions = tables.get("annotations") or tables[keys[0]]
    file.is_annotations = file.roles[0] != "prediction"
    id = next((name for name in captions[0] if MEDIUM.fullmatch(plain_name(name))), "id")
    described = images or chain.from_iterable(rows for rows in tables.values() if rows is not captions)
    media = {str(each.get(id, each.get("id"))): each for each in described}
    return (_facts(media.get(str(row.get(id)), {})) | row for row in captions)


def _facts(medium: Object) -> Object:
    return {name: medium[name] for name in ("split", "file_name", "filename") if name in medium}


def _splits(file: InputFile, tables: dict[str, list[Object]]) -> Iterable[Object] | None:
    """Read a list for each split, as IU X-ray and MIMIC-CXR have."""
    names = [name for name in tables if _SPLIT.fullmatch(name)]
    if len(names) < max(len(tables) / 2, 1 if file.reading.split else 2):
        return None
    file.is_annotations = True
    # Joining by id finds the right split, unless the splits use the same ids.
    ids = [{str(row.get("image_id", row.get("id"))) for row in tables[name]} for name in names]
    if not file.reading.split and (file.roles[0] == "prediction" or sum(map(len, ids)) > len({*chain(*ids)})):
        raise InputError(f"{file.name} has the splits {', '.join(names)}. Choose with ", Option("split"), ".")
    return (row | {"split": name} for name in names for row in tables[name])


def _from_columns(file: InputFile, document: Object) -> Iterator[Object]:
    """Read {"predictions": [...], "references": [...]}, and pandas' {"prediction": {"0": ...}}."""
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if len(set(map(len, lists.values()))) > 1:
        counts = ", ".join(f"{key!r} has {len(value):,}" for key, value in lists.items())
        raise InputError(f"The lists in {file.name} must each have one item per row, but {counts}.")
    if lists:
        return (dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True))
    columns = {key: value for key, value in document.items() if isinstance(value, dict)}
    index = list(dict.fromkeys(chain.from_iterable(columns.values())))
    # A data frame's index is its id, unless a column says better which segment a row is.
    has_id = any(is_id(plain_name(name)) for name in columns)
    label = "frame row" if has_id or list(map(str, index)) == list(map(str, range(len(index)))) else "id"
    rows = ({key: value.get(row) for key, value in columns.items()} for row in index)
    return rows if has_id else (row | {label: id} for row, id in zip(rows, index, strict=True))
