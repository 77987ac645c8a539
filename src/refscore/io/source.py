"""From bytes to text: a file, a pipe or a gzip file that can be read more than once, within limits."""

import codecs
import gzip
import io
import os
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, cast

from refscore._runtime.errors import InputError, warn
from refscore._runtime.locks import cached_property
from refscore._runtime.messages import Option, Part
from refscore.io.reading import Reading

#: A record's line or row number, which messages use, and its values by column name.
Record = tuple[int, dict[str, Any]]
Location = str | os.PathLike[str]

_MB = 1 << 20
#: Far above the limit on a text, because a line may also hold many systems' texts, or an image.
LONGEST_LINE = 64 * _MB
_LARGEST_DOCUMENT = 512 * _MB
# Real text unpacks to at most about twenty times its size. A small result is harmless at any ratio.
_HIGHEST_RATIO, _HARMLESS, _HARMLESS_IF_STREAMED = 100, 32 * _MB, 256 * _MB
_HEAD_CHARACTERS = 1 << 18
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx or CSV",
    b"\xfd7zXZ\0": "compressed with xz. Unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard. Unpack it, or use gzip",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`",
}


class InputFile:
    """A file to read, or standard input if the path is "-".

    A role is what a column is for, such as "prediction" or "id". The file must have a column for the first
    of `roles`, and may have columns for the others.
    """

    def __init__(
        self, path: Location, name: str, roles: Sequence[str], reading: Reading, max_bytes: int | None
    ) -> None:
        self.path = Path(os.path.expanduser(path))
        self.name = "standard input" if path == "-" else name
        self.roles, self.reading, self.max_bytes = roles, reading, max_bytes
        #: The name's ending in lower case, before any .gz.
        self.suffix = Path(self.path.name.lower().removesuffix(".gz")).suffix
        #: Its format, what the numbers of its records count, and how it was joined to the files before it.
        self.format, self.unit, self.joined = "", "line", ""
        #: Whether it holds all of a data set's references. Predictions usually cover only one split.
        self.is_annotations = False
        #: The ids whose references the data set's makers all rejected.
        self.rejected_ids: set[str | None] = set()
        #: The columns that were taken for each role.
        self.columns: dict[str, list[str]] = {}
        #: The name of its id column as `plain_name` gives it, or "" if it has none.
        self.id_column = ""
        self._warned: set[str] = set()
        self._copy: IO[bytes] | None = None
        if path != "-" and not self.path.exists():
            raise FileNotFoundError(f"There is no file {self.name}.")
        if self.path.is_dir():
            raise IsADirectoryError(f"{self.name} is a folder. Name a file in it.")
        if path == "-" or not self.path.is_file():
            # The copy has no name, so nothing is left behind however the process ends.
            self._copy = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._copy.close)
            with nullcontext(sys.stdin.buffer) if path == "-" else self.path.open("rb") as pipe:
                self._copy.writelines(iter(lambda: pipe.read(_MB), b""))
            self._copy.flush()
        #: Its size on the disk, and its first bytes once unpacked.
        self.size = os.stat(self._copy.fileno() if self._copy else self.path).st_size
        with self.open_bytes() as stream:
            self.start = stream.read(4096)
        if not self.start:
            raise InputError(f"{self.name} is empty.", " Put the input files first." * (path == "-"))
        for start, message in _UNREADABLE.items():
            if self.start.startswith(start):
                raise InputError(f"{self.name} is {message}.")

    def place(self, number: int) -> str:
        """Name a record, as in "hyp.txt, line 12"."""
        return f"{self.name}, {self.unit} {number}"

    def warn(self, kind: str, *parts: Part) -> None:
        """Issue each kind of warning only once, however often the file is read."""
        if kind not in self._warned:
            self._warned.add(kind)
            warn(*parts, kind=kind)

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        """Open the content from its start, unpacking gzip."""
        with io.BufferedReader(_Cursor(self._copy)) if self._copy else self.path.open("rb") as stream:
            is_zipped = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            try:
                yield cast("IO[bytes]", gzip.GzipFile(fileobj=stream)) if is_zipped else stream
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise InputError(f"{self.name} is a damaged or cut-off gzip file ({error}).") from None

    def check_size(self, size: int, *, whole: bool) -> None:
        """Raise an error if `size` unpacked bytes are too many. `whole` says that all are held in memory."""
        if self.max_bytes is not None and size > self.max_bytes:
            message = f"holds more than {self.max_bytes / _MB:.3g} MB, which is the limit here."
        elif size > max(_HARMLESS if whole else _HARMLESS_IF_STREAMED, _HIGHEST_RATIO * self.size):
            message = f"unpacks to over {_HIGHEST_RATIO} times its size, which is the limit. Is it damaged?"
        elif whole and size > _LARGEST_DOCUMENT:
            message = (
                f"holds more than {_LARGEST_DOCUMENT // _MB} MB, the limit for a file that is read whole."
            )
        else:
            return
        raise InputError(f"{self.name} {message}", kind="too-large")

    def read_bytes(self) -> bytes:
        """Return all the content, for a format that is held in memory whole."""
        with self.open_bytes() as stream:
            self.check_size(sum(map(len, self._chunks(stream))), whole=True)
            stream.seek(0)
            return stream.read()

    def read_text(self) -> str:
        """Return all the content as text."""
        return self.read_bytes().decode(self._encoding)

    def lines(self) -> Iterator[str]:
        """Yield the lines with their ends. A carriage return ends one only in a file without line feeds."""
        newline = "\r" if "\r" in self.head and "\n" not in self.head.rstrip("\n") else "\n"
        with self.open_bytes() as stream, io.TextIOWrapper(stream, self._encoding, newline=newline) as text:
            yield from text

    @cached_property
    def head(self) -> str:
        """The start of the text, from which to tell its format."""
        with self.open_bytes() as stream, io.TextIOWrapper(stream, self._encoding, newline="") as text:
            return text.read(_HEAD_CHARACTERS)

    @cached_property
    def _encoding(self) -> str:
        """The file's encoding. One that the user gives does not apply to a file that is valid Unicode."""
        given = self.reading.encoding or ""
        try:
            "".encode(given or "utf-8")
        except (LookupError, UnicodeError):
            raise InputError(f"Unknown encoding {given!r}. Examples: cp949, cp1252, gb18030.") from None
        # Without a byte order mark, UTF-16 can pass for UTF-8 that is full of NULs.
        if self._faulty_line("utf-8") is None and b"\0" not in self.start:
            return "utf-8-sig"
        import chardet

        content = self.read_bytes()
        found = chardet.detect(content, max_bytes=len(content), encoding_era=chardet.EncodingEra.MODERN_WEB)
        encoding = codecs.lookup(found["encoding"] or "utf-8").name
        if given and (given.lower().startswith("utf") or not encoding.startswith(("utf-16", "utf-32"))):
            encoding = given
        if line := self._faulty_line(encoding):
            fix = "Save it as UTF-8, or name its encoding with ", Option("encoding"), "."
            raise InputError(f"{self.name}, line {line} is not valid {encoding.upper()}. ", *fix)
        if not (given or encoding.startswith("utf")):
            message = f"{self.name} is not UTF-8, and was read as {encoding}."
            self.warn("encoding", message, " If that is wrong, pass ", Option("encoding"), ".")
        return encoding

    def _chunks(self, stream: IO[bytes]) -> Iterator[bytes]:
        """Yield the content a piece at a time and then an empty piece, stopping where a limit is hit."""
        size = line_start = 0
        # A JSON or XML document is often one line.
        is_document = self.start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 ").startswith((b"{", b"[", b"<"))
        while chunk := stream.read(_MB):
            end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
            line_start = size + end + 1 if end >= 0 else line_start
            size += len(chunk)
            is_long = size - line_start > LONGEST_LINE
            if is_long and (line_start or not is_document):
                message = f"has a line of over {LONGEST_LINE // _MB} MB, which is the limit."
                raise InputError(f"{self.name} {message}", kind="too-large")
            self.check_size(size, whole=is_long)
            yield chunk
        yield b""

    def _faulty_line(self, encoding: str) -> int | None:
        """Return the line of the first byte that is invalid in this encoding."""
        decoder, line = codecs.getincrementaldecoder(encoding)(), 1
        with self.open_bytes() as stream:
            for chunk in self._chunks(stream):
                try:
                    decoder.decode(chunk, final=not chunk)
                except UnicodeError as error:
                    return line + chunk.count(b"\n", 0, getattr(error, "start", 0))
                line += chunk.count(b"\n")
        return None


class _Cursor(io.RawIOBase):
    """Reads the temporary copy of a pipe, keeping its own position so that readers can share the copy."""

    def __init__(self, copy: IO[bytes]) -> None:
        self._copy, self._at = copy, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = 0) -> int:
        self._copy.seek(self._at)
        self._at = self._copy.seek(offset, whence)
        return self._at

    def readinto(self, buffer: Any) -> int:
        self._copy.seek(self._at)
        size = cast("io.BufferedRandom", self._copy).readinto(buffer)
        self._at += size
        return size
