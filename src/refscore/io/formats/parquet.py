"""Parquet files, a few rows at a time."""

import gzip
import io
import re
from collections.abc import Iterator

from refscore._runtime.errors import InputError
from refscore.io.source import InputFile, Record

# Few, because one long text that is stored once can stand in every row.
_ROWS = 256
_MEDIA = re.compile(r"(large_)?binary|(list<\w+: )?struct<bytes")


def read(file: InputFile) -> Iterator[Record]:
    """Yield each row, with None for the images and sounds."""
    import pyarrow
    import pyarrow.parquet

    file.unit = "row"
    with file.open_bytes() as stream:
        # Parquet is read from its end, which in a gzipped copy means unpacking all of it.
        content = io.BytesIO(file.read_bytes()) if isinstance(stream, gzip.GzipFile) else stream
        try:
            table = pyarrow.parquet.ParquetFile(content, buffer_size=1 << 20, pre_buffer=False)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            file.check_size(sum(group.total_byte_size for group in groups), whole=False)
            blank = dict.fromkeys(table.schema_arrow.names)
            fields = [each for each in table.schema_arrow if not _MEDIA.match(str(each.type))]
            maps = [field.name for field in fields if pyarrow.types.is_map(field.type)]
            batches = table.iter_batches(_ROWS, columns=[field.name for field in fields], use_threads=False)
            for number, record in enumerate((record for batch in batches for record in batch.to_pylist()), 1):
                yield number, blank | record | {name: dict(record[name] or ()) for name in maps}
        except (pyarrow.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{file.name} is not a Parquet file, or is damaged ({error}).") from None
