"""Parquet files, a few rows at a time."""

import gzip
import io
from collections.abc import Iterator
from typing import Any

from refscore.errors import InputError
from refscore.io.columns import layout_of
from refscore.io.files import InputFile, Record
from refscore.io.limits import check_size
from refscore.io.names import plain_name

# Few, because one long text that is stored once can stand in every row.
_ROWS = 256


def fits(file: InputFile) -> bool:
    """Whether it starts as Parquet does."""
    return file.start.startswith(b"PAR1\x15")


def read(file: InputFile) -> Iterator[Record]:
    """Yield each row, without the images and other nested columns that nothing asks for."""
    import pyarrow
    import pyarrow.parquet

    file.unit = "row"
    with file.open_bytes() as stream:
        # Parquet is read from its end, which in a gzipped copy means unpacking all of it.
        content = io.BytesIO(file.read_bytes()) if isinstance(stream, gzip.GzipFile) else stream
        try:
            table = pyarrow.parquet.ParquetFile(content, buffer_size=1 << 20, pre_buffer=False)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            check_size(file, sum(group.total_byte_size for group in groups), whole=False)
            layout = layout_of(table.schema_arrow.names, file, file.name)
            used = (
                *layout.predictions.values(),
                *layout.references,
                *layout[2:6],
                *file.reading.extra_columns,
            )
            wanted = {plain_name(name) for name in used if isinstance(name, str)}
            fields = [
                each
                for each in table.schema_arrow
                if plain_name(each.name) in wanted or _is_simple(each.type)
            ]
            maps = [field.name for field in fields if pyarrow.types.is_map(field.type)]
            batches = table.iter_batches(_ROWS, columns=[field.name for field in fields], use_threads=False)
            for number, record in enumerate((record for batch in batches for record in batch.to_pylist()), 1):
                yield number, record | {name: dict(record[name] or ()) for name in maps}
        except (pyarrow.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{file.name} is not a Parquet file, or is damaged ({error}).") from None


def _is_simple(kind: Any) -> bool:
    return not kind.num_fields and any(
        word in str(kind) for word in ("string", "int", "float", "double", "bool")
    )
