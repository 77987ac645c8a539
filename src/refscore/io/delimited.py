"""The cells of CSV and TSV files."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from refscore.errors import InputError, warn
from refscore.io.columns import Columns
from refscore.io.files import InputFile
from refscore.io.grids import HEAD_ROWS, Cells, find_header

_SEPARATORS = ",;\t|"
# Above the limit on a text, so that the checker is the one to refuse it. A cell may also hold a list.
_LONGEST_CELL = 1 << 26


class Header(NamedTuple):
    """A file's header, when its lines are cut at one separator."""

    separator: str
    known_names: int
    cells: list[str]


def delimited_cells(file: InputFile, columns: Columns) -> Iterator[Cells]:
    """Yield each row with the number of the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    separator, _, header = best_header(file, columns)
    is_bare = separator == "\t" and not _uses_quotes(file, len(header))
    is_spaced = any(name.startswith(" ") for name in header[1:])
    with file.open_text() as text:
        if is_bare:
            for number, line in enumerate(text, 1):
                yield number, line.rstrip("\r\n").split("\t") if line.strip("\r\n") else []
            return
        reader = csv.reader(text, delimiter=separator, skipinitialspace=is_spaced, strict=True)
        number = 1
        try:
            for cells in reader:
                yield number, cells
                number = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{file.place(number)} is not valid CSV ({error}). A cell that starts with a double quote"
                ' must end with one, and the quotes inside it must be doubled, as in "a ""b"" c".'
            ) from None


def best_header(file: InputFile, columns: Columns) -> Header:
    """Find the separator under which the header has the most known names."""
    with file.open_text() as text:
        lines = list(islice(text, HEAD_ROWS))
    usual = "\t" if file.format == "tsv" else ","
    headers = []
    for separator in dict.fromkeys(usual + _SEPARATORS):
        head = [(0, _cells_of(line, separator)) for line in lines]
        known, start = find_header(head, columns)
        headers.append(Header(separator, known, head[start][1] if start < len(head) else []))
    return max(headers, key=lambda header: (header.known_names, len(header.cells)))


def _cells_of(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator), [])
    return []


def _uses_quotes(file: InputFile, width: int) -> bool:
    """Tell a spreadsheet's TSV, which quotes cells, from a corpus's, where a quote is just a character."""
    lines: list[str] = []

    def remembered(text: Iterable[str]) -> Iterator[str]:
        for line in text:
            lines.append(line)
            yield line

    with file.open_text() as text, suppress(csv.Error):
        reader = csv.reader(remembered(text), delimiter="\t", strict=True)
        for cells in reader:
            if '"' in "".join(cells) and '""' not in "".join(lines):
                return False
            if len(lines) > 1 and width > 1 and all(line.count("\t") == width - 1 for line in lines):
                warn(
                    f"{file.place(reader.line_num - len(lines) + 1)} opens a quote that a later line closes."
                    " Each line is a full row, so quotes were read as text. If that is wrong, save it as CSV."
                )
                return False
            lines.clear()
        return True
    return False
