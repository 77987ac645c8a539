"""The cells of an xlsx workbook, as the text that was typed into them."""

import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

from refscore.errors import InputError, RefscoreError, unknown_name
from refscore.io.files import InputFile, Record
from refscore.io.formats.grids import HEAD_ROWS, Cells, Converted, find_header, grid_records
from refscore.io.limits import check_size
from refscore.messages import Option

#: The filled cells of a sheet, by row and then by column.
Sheet = dict[int, dict[int, str]]

_LAST_ROW = 1 << 20


def fits(file: InputFile) -> bool:
    """Whether it starts as a zip file does."""
    return file.start.startswith(b"PK\x03\x04")


def read(file: InputFile) -> Iterator[Record]:
    """Yield the rows of the named sheet, or else of the only one that has a known header."""
    name, sheets = file.reading.sheet, _read_sheets(file)
    if name is None:
        known = {
            name: find_header(list(islice(_grid(sheet), HEAD_ROWS)), file)[0]
            for name, sheet in sheets.items()
        }
        # One known name may be a word in a sheet of notes.
        likely = [name for name, count in known.items() if count >= min(max(known.values()), 2)]
        if len(likely) > 1 and any(known.values()):
            raise InputError(
                f"{file.name} has data in the sheets {likely}. Choose one with ", Option("sheet"), "."
            )
        name = likely[0]
    file.unit = f"sheet {name!r}, row"
    return grid_records(file, _grid(sheets[name]))


def _grid(sheet: Sheet) -> Iterator[Cells]:
    """Yield the rows and columns that hold something, however far apart they are."""
    # One column more than is used, as a lone empty cell would count as an empty text.
    columns = [*sorted({column for row in sheet.values() for column in row}), 0]
    return ((number, [row.get(column, "") for column in columns]) for number, row in sheet.items())


def _read_sheets(file: InputFile) -> dict[str, Sheet]:
    import zipfile

    from openpyxl import load_workbook

    content, only = file.read_bytes(), file.reading.sheet
    try:
        # No member is ever unpacked beyond the size that it declares.
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        check_size(file, sum(member.file_size for member in members), whole=True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, which do not affect the text.
            typed, computed = (
                load_workbook(io.BytesIO(content), read_only=True, data_only=values)
                for values in (False, True)
            )
            names = [sheet.title for sheet in typed.worksheets]
            sheets = {
                name: _read_sheet(typed[name], computed[name]) for name in names if only in (None, name)
            }
    except (RefscoreError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise InputError(f"{file.name} is not an xlsx workbook, or is damaged ({error}).") from None
    if not sheets:
        raise InputError(f"{file.name}: {unknown_name('sheet', only, names)}")
    return sheets


def _read_sheet(typed: Any, computed: Any) -> Sheet:
    sheet: Sheet = {}
    formulas = {}
    for cell in _cells(typed):
        if cell.value is not None:
            sheet.setdefault(cell.row, {})[cell.column] = _text(cell)
        if cell.data_type == "f":
            formulas[cell.row, cell.column] = cell
    for cell in _cells(computed) if formulas else ():
        if formula := formulas.get((cell.row, cell.column)):
            sheet[cell.row][cell.column] = _text(_result(formula, cell))
    return sheet


def _cells(sheet: Any) -> Iterator[Any]:
    """Yield the cells that the file lists, without the filling that openpyxl puts between them."""
    from openpyxl.cell.read_only import EMPTY_CELL

    sheet.reset_dimensions()  # Some programs record the wrong size, which would hide rows.
    return (cell for row in islice(sheet.iter_rows(), _LAST_ROW) for cell in row if cell is not EMPTY_CELL)


def _result(cell: Any, computed: Any) -> Any:
    """A formula with no result, or with unknown names, is a text that began with "="."""
    is_unworked = computed.value is None and computed.data_type != "str"
    return cell if is_unworked or (computed.data_type == "e" and computed.value == "#NAME?") else computed


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return Converted(value) if cell.data_type == "e" else str(unescape(value))
    if isinstance(value, bool):
        return str(value).upper()
    shown_as = cell.number_format or "General"
    is_padded = re.fullmatch("0+", shown_as)
    if isinstance(value, int | float) and float(value).is_integer():
        text = str(int(value)).zfill(len(shown_as) if is_padded else 0)
    else:
        text = str(value).removesuffix(" 00:00:00")
    return text if is_padded or shown_as in ("General", "@") else Converted(text)
