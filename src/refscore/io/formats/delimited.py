"""CSV and TSV files."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from refscore.errors import InputError
from refscore.io.files import InputFile, Record
from refscore.io.formats.grids import HEAD_ROWS, Cells, find_header, grid_records
from refscore.io.limits import LONGEST_LINE
from refscore.io.names import LABEL, MEDIA_FILE, count_known, holds_text, plain_name
from refscore.messages import Option

QUOTED = re.compile(r'"([^"]*(?:""[^"]*)*)"')


def fits(file: InputFile) -> bool:
    """Whether the first line is a header. Even a .txt file may be a table, saved by Excel."""
    first, second, *_ = *re.split("[\r\n]+", file.head.lstrip("\r\n "), maxsplit=2), ""
    separator = _header(file)[0]
    cells = first.split(separator)
    # Prose has spaces, so bare words such as "photo,caption" need less to be a header.
    are_words = len(cells) > 1 and all(re.fullmatch(r"[A-Za-z]\w{,38}", cell) for cell in cells)
    has_sign = any(holds_text(cell, file.reading) for cell in cells[1:]) or re.match(MEDIA_FILE, second)
    if are_words and has_sign and separator in second:
        return True
    return count_known(cells, file.reading) >= max(2, len(cells) / 3) and max(map(len, cells)) < 40


def read(file: InputFile) -> Iterator[Record]:
    """Yield each row with the number of the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    separator, header = _header(file)
    rows = (_loose_rows if separator in "\t|" else _strict_rows)(file, separator, header)
    return grid_records(file, rows)


def _header(file: InputFile) -> tuple[str, list[str]]:
    """Return the separator under which the header has the most known names, and the header."""
    lines = list(islice(io.StringIO(file.head, newline=None), HEAD_ROWS))
    headers = []
    for separator in dict.fromkeys("\t" * file.format.endswith("tsv") + ",;\t|"):
        head = [(0, _cells_of(line, separator)) for line in lines]
        known, start = find_header(head, file)
        headers.append((known, separator, head[start][1] if start < len(head) else []))
    return max(headers, key=lambda header: (header[0], len(header[2])))[1:]


def _cells_of(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator), [])
    return []


def _strict_rows(file: InputFile, separator: str, header: list[str]) -> Iterator[Cells]:
    is_spaced = any(name.startswith(" ") for name in header[1:])
    is_keyed = len(header) == 2 and LABEL.fullmatch(plain_name(header[0]))
    reader = csv.reader(file.lines(), delimiter=separator, skipinitialspace=is_spaced, strict=True)
    number = 1
    try:
        for cells in reader:
            # Scripts write an id and a caption without quotes, and a comma in prose has a space after it.
            if is_keyed and len(cells) > 2 and all(cell.startswith(" ") for cell in cells[2:]):
                cells[1:] = [separator.join(cells[1:])]
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{file.place(number)} is not valid CSV ({error}). A cell that starts with a double quote"
            ' must end with one, and the quotes inside it must be doubled, as in "a ""b"" c".'
        ) from None


def _loose_rows(file: InputFile, separator: str, header: list[str]) -> Iterator[Cells]:
    """Read each row by itself: spreadsheets quote cells, and in a corpus a quote is just a character."""
    is_spaced = any(name.startswith(" ") for name in header[1:])
    lines, ahead = file.lines(), deque[str]()
    number, has_bare_quote, stripped = 1, False, list[int]()
    while line := ahead.popleft() if ahead else next(lines, ""):
        taken, cells = [line], line.rstrip("\r\n").split(separator) if line.strip("\r\n") else []
        cells = [cell.lstrip(" ") for cell in cells] if is_spaced else cells
        if '"' in line and file.format != "unquoted-tsv":
            quoted = _quoted_row(taken, ahead, lines, separator, is_spaced)
            widths = {each.count(separator) + 1 for each in taken if each.strip()}
            if quoted and len(taken) > 1 and len(header) > 1 and widths == {len(header)}:
                problem = f"{file.place(number)} opens a quote that a later line closes."
                file.warn("stray-quote", problem, " Each line is a full row, so quotes were read as text.")
                quoted = None
            if any(re.fullmatch('"[^"]+"', cell) for cell in cells):
                stripped.append(number)
            has_bare_quote |= quoted is None or ('"' in "".join(quoted) and '""' not in "".join(taken))
            if quoted is None:
                ahead.extendleft(reversed(taken[1:]))
                del taken[1:]
            cells = quoted or [unquoted(cell) for cell in cells]
        yield number, cells
        number += len(taken)
    if has_bare_quote and stripped:
        file.warn(
            "mixed-quotes",
            f"In {len(stripped):,} row(s), first {file.place(stripped[0])}, the quotes around a whole cell"
            " were taken off, though other cells have quotes as text. To keep them all, pass ",
            Option("input_format", "unquoted-tsv"),
            ".",
        )


def _quoted_row(
    taken: list[str], ahead: deque[str], lines: Iterator[str], separator: str, is_spaced: bool
) -> list[str] | None:
    """Read a row as a CSV writer would have left it, adding to `taken` any further lines that it spans."""

    def spanned() -> Iterator[str]:
        yield taken[0]
        while line := ahead.popleft() if ahead else next(lines, ""):
            taken.append(line)
            yield line

    with suppress(csv.Error):
        return next(csv.reader(spanned(), delimiter=separator, skipinitialspace=is_spaced, strict=True))
    return None


def unquoted(cell: str) -> str:
    """Take off the quotes of a cell that has them as a CSV writer puts them."""
    found = QUOTED.fullmatch(cell)
    return found[1].replace('""', '"') if found else cell
