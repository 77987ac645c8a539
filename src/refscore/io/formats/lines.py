"""Plain text: a segment on each line, or as E2E has it, a segment's references between blank lines."""

import re
from collections.abc import Iterator
from itertools import groupby

from refscore.io.files import InputFile, Record


def read(file: InputFile) -> Iterator[Record]:
    """Yield each line. An empty one is an empty segment."""
    for number, line in enumerate(file.lines(), 1):
        yield number, {"text": line.rstrip("\r\n")}


def has_groups(file: InputFile) -> bool:
    """Whether these are references that have a group, and not a line, for each prediction."""
    has_gap = re.search(r"(\n[ \t\r]*\n|\r\r)\s*\S", file.head.strip())
    if file.roles[0] != "reference" or file.lead is None or not has_gap:
        return False
    sizes = [len(record["text"]) for _, record in read_groups(file)]
    filled = [any(row.predictions.values()) for row in file.lead()]
    count = len(filled)
    while filled and not filled[-1]:
        filled.pop()
    return len(filled) <= len(sizes) <= count < sum(1 for _ in file.lines()) and max(sizes) > 1


def read_groups(file: InputFile) -> Iterator[Record]:
    """Yield each run of lines. Predictions and sources beside such references have a line each."""
    if file.roles[0] != "reference":
        file.format = "text"
        yield from read(file)
        return
    for is_blank, run in groupby(read(file), lambda record: not record[1]["text"].strip()):
        if not is_blank:
            records = list(run)
            yield records[0][0], {"text": [record["text"] for _, record in records]}
