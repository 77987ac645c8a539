"""An input that can be read more than once, whether it is a file, a pipe or compressed."""

import gzip
import io
import os
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from refscore.errors import InputError, unknown_name
from refscore.io.encodings import detect_encoding
from refscore.locks import cached_property

#: A number for error messages (see `InputFile.place`), and the values by column name.
Record = tuple[int, dict[str, Any]]
Location = str | os.PathLike[str]

FORMATS = ("text", "jsonl", "json", "csv", "tsv", "parquet", "xlsx")
_BY_SUFFIX = {f".{name}": name for name in FORMATS} | {".txt": "unknown", ".ndjson": "jsonl", ".xlsm": "xlsx"}
_BY_START = {b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx"}
_GZIP = b"\x1f\x8b"
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx or CSV",
    b"\xfd7zXZ\0": "compressed with xz. Unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard. Unpack it, or use gzip",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`",
}


class InputFile:
    """A path, or "-" for standard input. `format` is the user's word, where the name does not tell."""

    def __init__(self, path: Location, format: str | None = None, encoding: str | None = None) -> None:
        if format is not None and format not in FORMATS:
            raise InputError(unknown_name("input format", format, FORMATS))
        self.path = Path(path).expanduser()
        self._is_stdin = path == "-"
        self.name = "standard input" if self._is_stdin else os.fspath(path)
        #: What the numbers of its records count. Readers set it where that is not lines.
        self.unit = "line"
        #: Whether it is a COCO annotation file. The JSON reader sets it.
        self.is_annotations = False
        #: The plain name of the column that holds its ids, once a row has been read.
        self.id_column: str | None = None
        #: The other id columns, on which rows that are joined by that one must agree.
        self.other_id_columns: list[str] = []
        self._fallback_encoding = encoding
        self._copy: IO[bytes] | None = None
        if self._is_stdin:
            self._keep_copy(sys.stdin.buffer)
        elif not self.path.exists():
            raise FileNotFoundError(f"There is no file {self.name}.")
        elif self.path.is_dir():
            raise IsADirectoryError(f"{self.name} is a folder. Name a file in it.")
        elif not self.path.is_file():
            with self.path.open("rb") as pipe:
                self._keep_copy(pipe)
        self.format = self._choose_format(format)

    @property
    def stem(self) -> str:
        """The name without its folder, and without the endings that only tell its format."""
        if self._is_stdin:
            return "stdin"
        return self._unzipped_path.stem if self.suffix in _BY_SUFFIX else self._unzipped_path.name

    def place(self, number: int) -> str:
        """Name a record, as in "hyp.txt, line 12"."""
        return f"{self.name}, {self.unit} {number}"

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        """Open the content from its start, unpacking gzip."""
        with open(self._copy.fileno() if self._copy else self.path, "rb", closefd=not self._copy) as stream:
            stream.seek(0)
            is_zipped = stream.read(2) == _GZIP
            stream.seek(0)
            try:
                yield cast("IO[bytes]", gzip.GzipFile(fileobj=stream)) if is_zipped else stream
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise InputError(f"{self.name} is a damaged or cut-off gzip file ({error}).") from None

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """Open the content as text. Lines keep their ends, and other line-break characters end no line."""
        encoding, newline = self._text_settings
        with self.open_bytes() as stream, io.TextIOWrapper(stream, encoding, newline=newline) as text:
            yield text

    @cached_property
    def _text_settings(self) -> tuple[str, str]:
        with self.open_bytes() as stream:
            encoding = detect_encoding(stream, self.name, self._fallback_encoding)
            stream.seek(0)
            head = stream.read(1 << 20).decode(encoding, "ignore")
        return encoding, "\r" if "\r" in head and "\n" not in head.rstrip("\n") else "\n"

    @property
    def _unzipped_path(self) -> Path:
        return self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path

    @property
    def suffix(self) -> str:
        """The name's ending in lower case, before any .gz."""
        return self._unzipped_path.suffix.lower()

    def _keep_copy(self, pipe: IO[bytes]) -> None:
        # The copy has no name, so nothing is left behind however the process ends.
        self._copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._copy.close)
        shutil.copyfileobj(pipe, self._copy)
        self._copy.flush()

    def _choose_format(self, given: str | None) -> str:
        with self.open_bytes() as stream:
            head = stream.read(32)
        if not head:
            hint = " Name a file of predictions first, or after --predictions." if self._is_stdin else ""
            raise InputError(f"{self.name} is empty.{hint}")
        for start, problem in _UNREADABLE.items():
            if head.startswith(start):
                raise InputError(f"{self.name} is {problem}.")
        binary = next((name for start, name in _BY_START.items() if head.startswith(start)), None)
        named = _BY_SUFFIX.get(self.suffix, "unknown")
        return binary or (given if given and named == "unknown" else named)
