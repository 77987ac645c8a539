"""JSON Lines and JSON documents. Either is often saved under the other's name."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from refscore.errors import InputError
from refscore.io.files import InputFile, Record
from refscore.io.formats.json_shapes import as_record, is_one_row, items_of


def fits(file: InputFile) -> bool:
    """Whether it starts with a JSON object."""
    start = file.head.lstrip()[:200]
    return "".join(start.split()).startswith(('{"', '[{"')) or start.partition("\n")[0].strip() in (
        "{",
        "[",
        "[{",
    )


def read(file: InputFile) -> Iterator[Record]:
    """Yield each line's record, or the items of the one document."""
    lines = ((number, line) for number, line in enumerate(file.lines(), 1) if not line.isspace())
    head = list(islice(lines, 2))
    if len(head) == 2 and _is_whole_value(head[0][1]):
        for number, line in chain(head, lines):
            yield number, as_record(_parse(file, line, number))
        return
    numbers = [number for number, _ in head]
    del head, lines
    document = _parse(file, file.read_text(), None) if numbers else []
    texts = document if isinstance(document, list) else [document]
    is_line_of_texts = (
        file.format == "jsonl" and len(numbers) == 1 and all(isinstance(text, str) for text in texts)
    )
    if is_line_of_texts or is_one_row(file, document):
        yield numbers[0], as_record(document)
        return
    file.unit = "item"
    yield from enumerate(map(as_record, items_of(file, document)), 1)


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
    except ValueError as error:  # Such as a number of thousands of digits.
        raise (
            error if isinstance(error, InputError) else InputError(f"{file.name} cannot be read: {error}")
        ) from None
