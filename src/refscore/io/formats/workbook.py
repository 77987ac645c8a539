"""The cells of an xlsx workbook, as the text that was typed into them."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from refscore._runtime.errors import InputError, RefscoreError, unknown_name
from refscore._runtime.messages import Option
from refscore.io.formats.tables import HEAD_ROWS, Cells, Converted, find_header, table_records
from refscore.io.names import count_known
from refscore.io.source import InputFile, Record

_LAST_ROW = 1 << 20


def read(file: InputFile) -> Iterator[Record]:
    """Yield the rows of the named sheet, or else of the only one that has a known header."""
    sheets = _read_sheets(file)
    headers = {name: find_header(rows[:HEAD_ROWS], file)[1] for name, rows in sheets.items()}
    # One known name may be a word in a sheet of notes.
    known = {name: min(count_known(header, file.reading), 2) for name, header in headers.items()}
    likely = [name for name in sheets if sheets[name] and known[name] == max(known.values())] or [*sheets][:1]
    if len(likely) > 1:
        raise InputError(f"{file.name} has data in the sheets {likely}. Choose with ", Option("sheet"), ".")
    file.unit = f"sheet {likely[0]!r}, row"
    return table_records(file, sheets[likely[0]])


def _read_sheets(file: InputFile) -> dict[str, list[Cells]]:
    from openpyxl import load_workbook

    content, only = io.BytesIO(file.read_bytes()), file.reading.sheet
    try:
        # No member is ever unpacked beyond the size that it declares.
        file.check_size(sum(member.file_size for member in zipfile.ZipFile(content).infolist()), whole=True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, which do not affect the text.
            typed, computed = (load_workbook(content, read_only=True, data_only=on) for on in (False, True))
            names = [sheet.title for sheet in typed.worksheets]
            sheets = {name: _rows(typed[name], computed[name]) for name in names if only in (None, name)}
    except (RefscoreError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise InputError(f"{file.name} is not an xlsx workbook, or is damaged ({error}).") from None
    if not sheets:
        raise InputError(f"{file.name}: {unknown_name('sheet', only, names)}")
    return sheets


def _rows(typed: Any, computed: Any) -> list[Cells]:
    """Return the rows and columns that hold something, however far apart they are."""
    cells = _filled(typed)
    formulas = {at for at, cell in cells.items() if cell.data_type == "f"}
    # A formula with no result, or with unknown names, is a text that began with "=".
    results = _filled(computed) if formulas else {}
    cells |= {at: results[at] for at in formulas & results.keys() if results[at].value != "#NAME?"}
    rows, columns = (sorted({at[axis] for at in cells}) for axis in (0, 1))
    return [(row, [_text(cells[row, at]) if (row, at) in cells else "" for at in columns]) for row in rows]


def _filled(sheet: Any) -> dict[tuple[int, int], Any]:
    sheet.reset_dimensions()  # Some programs record the wrong size, which would hide rows.
    cells = (cell for row in islice(sheet.iter_rows(), _LAST_ROW) for cell in row)
    return {(at.row, at.column): at for at in cells if at.value is not None or at.data_type == "str"}


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value, shown_as = cell.value, cell.number_format or "General"
    if value is None or isinstance(value, str):
        return Converted(value) if cell.data_type == "e" else str(unescape(value or ""))
    text = str(value).upper() if isinstance(value, bool) else re.sub(r"( 00:00:00|\.0)$", "", str(value))
    if re.fullmatch("0+", shown_as):
        return text.zfill(len(shown_as))
    return text if shown_as in ("General", "@") else Converted(text)
