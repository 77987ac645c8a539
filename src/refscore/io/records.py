"""A file's records, whatever its format."""

from collections.abc import Iterator, Sequence
from typing import Any

from refscore.errors import InputError
from refscore.io.columns import Columns, Layout
from refscore.io.delimited import best_header, delimited_cells
from refscore.io.files import InputFile, Record
from refscore.io.grids import grid_records
from refscore.io.json_records import json_records, looks_like_json

_PARQUET_ROWS = 4096


def read_records(
    file: InputFile, columns: Columns, roles: Sequence[str], sheet: str | None
) -> Iterator[Record]:
    """Yield each record. Only JSON documents and workbooks are held in memory whole."""
    if file.format == "unknown":
        file.format = _guess_format(file, columns)
    if file.format == "text":
        return _lines(file)
    if file.format in ("json", "jsonl"):
        return json_records(file, columns)
    if file.format == "parquet":
        return _parquet_records(file, columns, roles)
    if file.format == "xlsx":
        from refscore.io.workbook import workbook_cells

        return grid_records(file, workbook_cells(file, columns, sheet), columns, roles)
    return grid_records(file, delimited_cells(file, columns), columns, roles)


def _guess_format(file: InputFile, columns: Columns) -> str:
    """Choose for a pipe, or a name such as test.de. Even .txt may be a table, saved by Excel."""
    with file.open_text() as text:
        first = next((line for line in text if not line.isspace()), "")
    if looks_like_json(first) and file.suffix != ".txt":
        return "json"
    cells = first.split(best_header(file, columns).separator)
    is_header = columns.count_known(cells) >= max(2, len(cells) / 3) and max(map(len, cells)) < 40
    return "csv" if is_header else "text"


def _lines(file: InputFile) -> Iterator[Record]:
    with file.open_text() as text:
        for number, line in enumerate(text, 1):
            yield number, {"text": line.rstrip("\r\n")}


def _parquet_records(file: InputFile, columns: Columns, roles: Sequence[str]) -> Iterator[Record]:
    import pyarrow
    import pyarrow.parquet

    file.unit = "row"
    with file.open_bytes() as stream:
        try:
            table = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            layout = columns.layout(table.schema_arrow.names, roles, file, file.name)
            used = layout.used() - {field.name for field in table.schema_arrow if _is_media(field, layout)}
            names = [name for name in table.schema_arrow.names if name in used]
            batches = table.iter_batches(_PARQUET_ROWS, columns=names, use_threads=False)
            yield from enumerate((record for batch in batches for record in batch.to_pylist()), 1)
        except (pyarrow.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{file.name} is not a Parquet file, or is damaged ({error}).") from None


def _is_media(field: Any, layout: Layout) -> bool:
    """Whether a Parquet column with a name such as "image" holds the image itself, which is slow to read."""
    is_only_label = field.name not in layout._replace(labels={}).used()
    return is_only_label and (field.type.num_fields > 0 or "binary" in str(field.type))
