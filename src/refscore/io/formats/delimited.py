"""CSV and TSV files."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from refscore._runtime.errors import InputError
from refscore.io.formats.tables import HEAD_ROWS, Cells, find_header, table_records
from refscore.io.names import MEDIA_FILE, count_known, holds_text, is_id, plain_name
from refscore.io.source import LONGEST_LINE, InputFile, Record

QUOTED = re.compile(r'"([^"]*(?:""[^"]*)*)"')


def fits(file: InputFile) -> bool:
    """Whether the first line is a header. Even a .txt file may be a table, saved by Excel."""
    first, second, *_ = *re.split("[\r\n]+", file.head.lstrip("\r\n "), maxsplit=2), ""
    cells = first.split(separator := _header(file)[0])
    # Prose has spaces, so a line such as "photo,caption" is a header even with only one known name.
    if cells[1:] and all(re.fullmatch(r"[A-Za-z]\w{,38}", cell) for cell in cells) and separator in second:
        return any(holds_text(cell, file.reading) for cell in cells) or bool(re.match(MEDIA_FILE, second))
    return count_known(cells, file.reading) >= max(2, len(cells) / 3) and max(map(len, cells)) < 40


def read(file: InputFile) -> Iterator[Record]:
    """Yield each row with the number of the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    return table_records(file, _rows(file, *_header(file)))


def _header(file: InputFile) -> tuple[str, list[str]]:
    """Return the separator under which the header has the most known names, and the header."""
    lines = list(islice(io.StringIO(file.head, newline=None), HEAD_ROWS))
    options = []
    for separator in dict.fromkeys("\t" * file.format.endswith("tsv") + ",;\t|"):
        head = [(0, _parsed(iter([line]), separator) or line.rstrip("\n").split(separator)) for line in lines]
        header = find_header(head, file)[1]
        # Without known names, a separator is one that most lines have.
        is_usual = sum(len(cells) > 1 for _, cells in head) > len(head) / 2
        options.append(((count_known(header, file.reading), is_usual * len(header)), separator, header))
    return max(options, key=lambda option: option[0])[1:]


def _rows(file: InputFile, separator: str, header: list[str]) -> Iterator[Cells]:
    """Yield each row's cells. With tabs or bars as separators, a quote that is not valid CSV is text."""
    is_spaced = any(name.startswith(" ") for name in header[1:])
    is_keyed = len(header) == 2 and separator == "," and is_id(plain_name(header[0]))
    lines, ahead, taken, number = file.lines(), deque[str](), list[str](), 1

    def spanned() -> Iterator[str]:
        yield taken[0]
        while line := ahead.popleft() if ahead else next(lines, ""):
            taken.append(line)
            yield line

    while line := ahead.popleft() if ahead else next(lines, ""):
        taken[:] = [line]
        has_quotes = '"' in line and file.format != "unquoted-tsv"
        cells = _parsed(spanned(), separator, is_spaced) if has_quotes else None
        if has_quotes and cells is None and separator in ",;":
            rule = 'A cell that starts with a quote must end with one, and double those inside: "a ""b"" c".'
            raise InputError(f"{file.place(number)} is not valid CSV. {rule}")
        # If every line of a quoted cell is a full row, the quotes were text and the lines are rows.
        widths = taken[1:] and {each.count(separator) + 1 for each in taken if each.strip()}
        if cells is None or (widths == {len(header)} and header[1:] and separator in "\t|"):
            ahead.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = line.rstrip("\r\n").split(separator) if line.strip("\r\n") else []
            cells = [cell.lstrip(" ") for cell in cells] if is_spaced else cells
            cells = list(map(unquoted, cells)) if has_quotes else cells
        # Scripts write an id and a caption without quotes, and a comma in prose has a space after it.
        if is_keyed and len(cells) > 2 and all(cell.startswith(" ") for cell in cells[2:]):
            cells[1:] = [separator.join(cells[1:])]
        yield number, cells
        number += len(taken)


def _parsed(lines: Iterator[str], separator: str, is_spaced: bool = False) -> list[str] | None:
    with suppress(csv.Error):
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=is_spaced, strict=True))
    return None


def unquoted(cell: str) -> str:
    """Take off the quotes of a cell that has them as a CSV writer puts them."""
    return found[1].replace('""', '"') if (found := QUOTED.fullmatch(cell)) else cell
