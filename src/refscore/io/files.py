"""An input that can be read more than once, whether it is a file, a pipe or compressed."""

import codecs
import gzip
import io
import os
import sys
import weakref
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

from refscore.errors import InputError, warn
from refscore.io.limits import check_size, checked_chunks
from refscore.locks import cached_property
from refscore.messages import Option, Part

if TYPE_CHECKING:
    from refscore.io.reading import Reading

#: A number for messages (see `InputFile.place`), and the values by column name.
Record = tuple[int, dict[str, Any]]
Location = str | os.PathLike[str]

_HEAD_CHARACTERS = 1 << 18
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx or CSV",
    b"\xfd7zXZ\0": "compressed with xz. Unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard. Unpack it, or use gzip",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`",
}


class InputFile:
    """A path, or "-" for standard input. It must have the first of `roles`, and is searched for the rest."""

    def __init__(
        self, path: Location, name: str, roles: Sequence[str], reading: "Reading", max_bytes: int | None
    ) -> None:
        self.path = Path(os.path.expanduser(path))
        self.name = "standard input" if path == "-" else name
        self.roles, self.reading, self.max_bytes = roles, reading, max_bytes
        #: The name's ending in lower case, before any .gz.
        self.suffix = Path(self.path.name.lower().removesuffix(".gz")).suffix
        #: Yields the rows that this file's must match, if it is not the first file.
        self.lead: Callable[[], Iterator[Any]] | None = None

        # What reading finds out.
        self.format = ""
        #: What the numbers of its records count.
        self.unit = "line"
        #: Whether it is a data set's whole annotation, of which predictions usually cover one split.
        self.is_annotations = False
        #: The ids whose references the data set's makers all rejected.
        self.rejected_ids: set[str | None] = set()
        #: The plain name of the column that holds its ids, and the name of that with its ratings.
        self.id_column: str | None = None
        self.human_column: str | None = None

        self._warned: set[str] = set()
        self._copy: IO[bytes] | None = None
        if path == "-":
            self._keep_copy(sys.stdin.buffer)
        elif not self.path.exists():
            raise FileNotFoundError(f"There is no file {self.name}.")
        elif self.path.is_dir():
            raise IsADirectoryError(f"{self.name} is a folder. Name a file in it.")
        elif not self.path.is_file():
            with self.path.open("rb") as pipe:
                self._keep_copy(pipe)
        #: Its size on the disk, and its first bytes once unpacked.
        self.size = os.stat(self._copy.fileno() if self._copy else self.path).st_size
        with self.open_bytes() as stream:
            self.start = stream.read(4096)
        if not self.start:
            hint = " Name a file of predictions first, or after ", Option("predictions"), "."
            raise InputError(f"{self.name} is empty.", *(hint if path == "-" else ()))
        for start, problem in _UNREADABLE.items():
            if self.start.startswith(start):
                raise InputError(f"{self.name} is {problem}.")

    def place(self, number: int) -> str:
        """Name a record, as in "hyp.txt, line 12"."""
        return f"{self.name}, {self.unit} {number}"

    def warn(self, kind: str, *parts: Part) -> None:
        """Warn of each kind of thing once, however often the file is read."""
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

    def read_bytes(self) -> bytes:
        """Return all the content, for a format that is held in memory whole."""
        with self.open_bytes() as stream:
            check_size(self, sum(map(len, checked_chunks(self, stream))), whole=True)
            stream.seek(0)
            return stream.read()

    def read_text(self) -> str:
        """Return all the content as text."""
        return self.read_bytes().decode(self._encoding)

    def lines(self) -> Iterator[str]:
        """Yield the lines with their ends. Only a file with no line feeds has its lines end otherwise."""
        newline = "\r" if "\r" in self.head and "\n" not in self.head.rstrip("\n") else "\n"
        with self.open_bytes() as stream, io.TextIOWrapper(stream, self._encoding, newline=newline) as text:
            yield from text

    @cached_property
    def head(self) -> str:
        """The start of the text, from which to tell its format."""
        encoding = self._encoding
        with self.open_bytes() as stream, io.TextIOWrapper(stream, encoding, newline="") as text:
            return text.read(_HEAD_CHARACTERS)

    @cached_property
    def _encoding(self) -> str:
        """The user's encoding is for files that are not Unicode, so that they can stand beside others."""
        given, fault = self.reading.encoding, self._faulty_line("utf-8")
        try:
            "".encode(given or "utf-8")
        except (LookupError, UnicodeError):
            raise InputError(f"Unknown encoding {given!r}. Examples: cp949, cp1252, gb18030.") from None
        # Without a byte order mark, UTF-16 can pass for UTF-8 that is full of NULs.
        if fault is None and b"\0" not in self.start:
            return "utf-8-sig"
        import chardet

        content = self.read_bytes()
        found = chardet.detect(content, max_bytes=len(content), encoding_era=chardet.EncodingEra.MODERN_WEB)
        encoding = (found["encoding"] or "").lower() if found["confidence"] > 0.025 else ""
        is_unicode = encoding.startswith("utf")
        if given and not (is_unicode and not given.lower().startswith("utf")):
            encoding = given
        elif fault is None and not is_unicode:
            return "utf-8-sig"
        elif not encoding or (not is_unicode and _is_mostly_utf8(content)):
            encoding = "utf-8"
        if line := self._faulty_line(encoding):
            fix = "Save it as UTF-8, or name its encoding with ", Option("encoding"), "."
            raise InputError(f"{self.name}, line {line} is not valid {encoding.upper()}. ", *fix)
        if not (given or is_unicode):
            problem = f"{self.name} is not UTF-8, and was read as {codecs.lookup(encoding).name}."
            self.warn("encoding", problem, " If that is wrong, pass ", Option("encoding"), ".")
        return encoding

    def _faulty_line(self, encoding: str) -> int | None:
        """Return the line of the first byte that is invalid in this encoding."""
        decoder, line = codecs.getincrementaldecoder(encoding)(), 1
        with self.open_bytes() as stream:
            for chunk in checked_chunks(self, stream):
                try:
                    decoder.decode(chunk, final=not chunk)
                except UnicodeError as error:
                    return line + chunk.count(b"\n", 0, getattr(error, "start", 0))
                line += chunk.count(b"\n")
        return None

    def _keep_copy(self, pipe: IO[bytes]) -> None:
        import shutil
        import tempfile

        # The copy has no name, so nothing is left behind however the process ends.
        self._copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._copy.close)
        shutil.copyfileobj(pipe, self._copy)
        self._copy.flush()


class _Cursor(io.RawIOBase):
    """A position of its own in a pipe's copy, which several readers may have open at once."""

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


def _is_mostly_utf8(content: bytes) -> bool:
    """A UTF-8 file with a few bad bytes is damaged, and any other encoding would garble all its letters."""
    valid = content.decode(errors="ignore").encode()
    return len(valid) - len(valid.decode("ascii", "ignore")) >= 2 * (len(content) - len(valid))
