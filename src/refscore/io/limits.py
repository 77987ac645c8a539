"""Limits on a file's size, which apply before its content is held in memory."""

from collections.abc import Iterator
from typing import IO, TYPE_CHECKING

from refscore.errors import InputError

if TYPE_CHECKING:
    from refscore.io.files import InputFile

_MB = 1 << 20
#: Far above the limit on a text, because a line may also hold many systems' texts, or an image.
LONGEST_LINE = 64 * _MB
_LARGEST_DOCUMENT = 512 * _MB
# Real text unpacks to at most some twenty times its size. What unpacks to little is harmless at any ratio.
_HIGHEST_RATIO, _HARMLESS, _HARMLESS_IF_STREAMED = 100, 32 * _MB, 256 * _MB


def check_size(file: "InputFile", size: int, *, whole: bool) -> None:
    """Refuse a file that unpacks to `size` bytes or more. `whole` is for one that cannot be streamed."""
    if file.max_bytes is not None and size > file.max_bytes:
        problem = f"holds more than {file.max_bytes / _MB:.3g} MB, which is the limit here."
    elif size > max(_HARMLESS if whole else _HARMLESS_IF_STREAMED, _HIGHEST_RATIO * file.size):
        problem = f"unpacks to over {_HIGHEST_RATIO} times its size, which is the limit. Is it sound?"
    elif whole and size > _LARGEST_DOCUMENT:
        problem = (
            f"holds more than {_LARGEST_DOCUMENT // _MB} MB, the limit for a file that is read whole."
            " JSON Lines, CSV and text in UTF-8 may have any length."
        )
    else:
        return
    raise InputError(f"{file.name} {problem}", kind="too-large")


def checked_chunks(file: "InputFile", stream: IO[bytes]) -> Iterator[bytes]:
    """Yield the content a piece at a time and then an empty piece, stopping at once where a limit is hit."""
    size = line_start = 0
    # A JSON or XML document is often one line.
    is_document = file.start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 ").startswith((b"{", b"[", b"<"))
    while chunk := stream.read(_MB):
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
        line_start = size + end + 1 if end >= 0 else line_start
        size += len(chunk)
        is_long = size - line_start > LONGEST_LINE
        if is_long and (line_start or not is_document):
            problem = f"has a line of over {LONGEST_LINE // _MB} MB, which is the limit."
            raise InputError(f"{file.name} {problem}", kind="too-large")
        check_size(file, size, whole=is_long)
        yield chunk
    yield b""
