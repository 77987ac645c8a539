"""Oversized files are refused before they are held in memory, and sparse ones are read."""

import gzip
import io
import tracemalloc
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from refscore import read_corpus
from refscore.io import source
from refscore.io.corpus import CorpusReader
from tests.cli.samples import CELLS, HEADER, PREDICTIONS, save, workbook

MB = 1 << 20


def packed(start, unit):
    """Members may be put end to end, so 256 MB take no time to make."""
    return gzip.compress(start) + gzip.compress(unit * (MB // len(unit))) * 256


def packed_workbook():
    output = io.BytesIO(workbook(data=[HEADER, *CELLS]))
    with zipfile.ZipFile(output, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", bytes(40 * MB))
    return output.getvalue()


def packed_parquet():
    output = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"prediction": ["a" * 40 * MB]}), output, compression="zstd")
    return output.getvalue()


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("line.txt.gz", lambda: packed(b"", b"a")),
        ("lines.txt.gz", lambda: packed(b"", b"a\n")),
        ("legacy.txt.gz", lambda: packed(b"\xe9\n", b"\xe9")),
        ("document.json.gz", lambda: packed(b'["', b"a")),
        ("book.xlsx.gz", lambda: packed(b"PK\x03\x04", b"a")),
        ("book.xlsx", packed_workbook),
        ("table.parquet", packed_parquet),
    ],
)
def test_packed_files(tmp_path, monkeypatch, name, make):
    monkeypatch.setattr(source, "_HARMLESS_IF_STREAMED", 32 * MB)
    path = save(tmp_path / name, make())
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"{name} .*which is the limit"):
            read_corpus(path)
        assert tracemalloc.get_traced_memory()[1] < 30 * MB
    finally:
        tracemalloc.stop()


def test_only_a_document_may_be_one_long_line(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "LONGEST_LINE", MB)
    with pytest.raises(ValueError, match="has a line of over 1 MB"):
        read_corpus(save(tmp_path / "a.txt", "a\n" + "a" * 3 * MB))
    assert len(read_corpus(save(tmp_path / "a.json", '["a",' + " " * 3 * MB + '"b"]'))) == 2


def test_a_callers_own_limit(tmp_path):
    path = save(tmp_path / "a.txt.gz", gzip.compress(b"a\n" * MB))
    with pytest.raises(ValueError, match=r"^a\.txt\.gz holds more than 1 MB"):
        CorpusReader([path], base_names=True, max_bytes=MB).read()


def test_a_styled_cell_in_a_workbooks_last_corner(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook(data=[HEADER, *CELLS])))
    book.active["XFD1048576"].font = openpyxl.styles.Font(bold=True)
    book.save(tmp_path / "a.xlsx")
    assert read_corpus(tmp_path / "a.xlsx").systems == {"a": PREDICTIONS}
