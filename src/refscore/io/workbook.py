"""The cells of an xlsx workbook, as the text that was typed into them."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from refscore.errors import InputError, unknown_name
from refscore.io.columns import Columns
from refscore.io.files import InputFile
from refscore.io.grids import HEAD_ROWS, Cells, Converted, find_header


def workbook_cells(file: InputFile, columns: Columns, sheet: str | None) -> Iterator[Cells]:
    """Yield the rows of the named sheet, or else of the only one that has a known header."""
    sheets = _read_sheets(file, sheet)
    if sheet is None:
        known = {name: find_header(rows[:HEAD_ROWS], columns)[0] for name, rows in sheets.items()}
        # One known name may be a word in a sheet of notes.
        likely = [name for name, count in known.items() if count >= min(max(known.values()), 2)]
        if len(likely) > 1 and any(known.values()):
            raise InputError(f"{file.name} has data in the sheets {likely}. Choose one with --sheet.")
        sheet = likely[0]
    file.unit = f"sheet {sheet!r}, row"
    return iter(sheets[sheet])


def _read_sheets(file: InputFile, only: str | None) -> dict[str, list[Cells]]:
    with file.open_bytes() as stream:
        content = stream.read()
    try:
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
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise InputError(f"{file.name} is not an xlsx workbook, or is damaged ({error}).") from None
    if not sheets:
        raise InputError(f"{file.name}: {unknown_name('sheet', only, names)}")
    return sheets


def _read_sheet(typed: Any, computed: Any) -> list[Cells]:
    # Some programs record the wrong size, which would hide rows.
    typed.reset_dimensions()
    computed.reset_dimensions()
    rows = [list(row) for row in typed.iter_rows()]
    if any(cell.data_type == "f" for row in rows for cell in row):
        rows = [
            list(map(_result, row, results)) for row, results in zip(rows, computed.iter_rows(), strict=True)
        ]
    # One column more than is used, as a lone empty cell would count as an empty text.
    width = max(map(len, rows), default=0) + 1
    return [(number, [*map(_text, row), *[""] * (width - len(row))]) for number, row in enumerate(rows, 1)]


def _result(cell: Any, computed: Any) -> Any:
    """A formula with no result, or with unknown names, is a text that began with "="."""
    is_unworked = computed.value is None and computed.data_type != "str"
    return cell if is_unworked or (computed.data_type == "e" and computed.value == "#NAME?") else computed


def _text(cell: Any) -> str:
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
