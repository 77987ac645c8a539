"""From the files that people have to rows: bytes, then records, then rows, then rows joined across files."""
