"""The saved form of an IDF table.

Version 1 is the line `refscore-idf 1`, the SHA-256 of the content as a line of hex digits, and the content
compressed by zlib. The content is one line of JSON (`tokenizer`, `documents`, `vocabulary`, and `sizes`:
the number of n-grams of each order), then each order's `starts`, `words` and `counts` (see `Level`) as
little-endian 32-bit integers.
"""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

from refscore._runtime.digests import digest
from refscore._runtime.errors import InputError
from refscore._runtime.storage import atomic_path
from refscore.scorers.cider_d.trie import Level, Trie

_MAGIC = b"refscore-idf"
_VERSION = b"1"
# Real tables compress about tenfold at most, so a file that unpacks to far more is refused.
_HIGHEST_RATIO, _HARMLESS_BYTES = 25, 1 << 24


def content_digest(tokenizer: str, documents: int, trie: Trie) -> str:
    """Return the SHA-256 of a table's content."""
    return digest(*_content(tokenizer, documents, trie))


def write_table(path: str | os.PathLike[str], tokenizer: str, documents: int, trie: Trie) -> None:
    """Write a table, whole or not at all."""
    compressor = zlib.compressobj(3)
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        file.write(b"%s %s\n%s\n" % (_MAGIC, _VERSION, content_digest(tokenizer, documents, trie).encode()))
        file.writelines(map(compressor.compress, _content(tokenizer, documents, trie)))
        file.write(compressor.flush())


def holds_other_data(path: Path) -> bool:
    """Whether a file is there that is neither empty nor an IDF table."""
    with suppress(FileNotFoundError), open(os.path.expanduser(path), "rb") as file:
        return file.read(len(_MAGIC)) not in (b"", _MAGIC)
    return False


def read_table(path: str | os.PathLike[str]) -> tuple[str, int, Trie]:
    """Return the tokenizer, the number of documents and the trie of a saved table."""
    if not Path(os.path.expanduser(path)).is_file():
        raise FileNotFoundError(
            f"There is no IDF file {os.fspath(path)!r:.200}. idf takes a saved table's path, a fitted"
            " table, or a list with the references of each image."
        )
    with Path(os.path.expanduser(path)).open("rb") as file:
        magic, _, version = file.readline(40).rstrip(b"\n").partition(b" ")
        if magic != _MAGIC or not version.isdigit():
            raise InputError(f"{path} is not an IDF table saved by refscore. Fit one with `refscore idf`.")
        if version != _VERSION:
            raise InputError(f"{path} is in IDF format {version.decode()}, which needs a newer refscore.")
        checksum, compressed = file.readline(80), file.read()
    try:
        decompressor = zlib.decompressobj()
        limit = max(_HIGHEST_RATIO * len(compressed), _HARMLESS_BYTES)
        content = decompressor.decompress(compressed, limit)
        _require(
            len(content) < limit, f"it unpacks to over {_HIGHEST_RATIO} times its size, which is the limit"
        )
        _require(decompressor.eof and not decompressor.unused_data, "it does not end where it should")
        _require(digest(content).encode() + b"\n" == checksum, "its checksum is wrong")
        return _parse(content)
    except (zlib.error, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(
            f"The IDF table {path} is damaged ({error}). Copy it again, or fit it again."
        ) from None


def _content(tokenizer: str, documents: int, trie: Trie) -> Iterator[bytes | memoryview]:
    sizes = [len(level.words) for level in trie.levels]
    header = {"tokenizer": tokenizer, "documents": documents, "vocabulary": trie.vocabulary, "sizes": sizes}
    yield json.dumps(header).encode() + b"\n"
    for level in trie.levels:
        for array in level:
            yield np.ascontiguousarray(array, "<i4").data


def _parse(content: bytes) -> tuple[str, int, Trie]:
    """Check all that the kernels rely on, since they do not check bounds."""
    end = content.index(b"\n")
    header = json.loads(content[:end])
    tokenizer, documents, vocabulary, sizes = (
        header[key] for key in ("tokenizer", "documents", "vocabulary", "sizes")
    )
    _require(
        isinstance(tokenizer, str)
        and isinstance(vocabulary, list)
        and all(isinstance(word, str) for word in vocabulary)
        and all(word < following for word, following in pairwise(vocabulary))
        and all(type(number) is int and 0 <= number < 2**31 for number in [documents, *sizes])
        and sizes[:1] == [len(vocabulary)],
        "its header is invalid",
    )
    numbers = np.frombuffer(content, "<i4", offset=end + 1).astype(np.int32)
    lengths = [length for before, size in pairwise([1, *sizes]) for length in (before + 1, size, size)]
    _require(sum(lengths) == len(numbers), "it has the wrong length")
    arrays = np.split(numbers, np.cumsum(lengths)[:-1])
    levels = [Level(*arrays[i : i + 3]) for i in range(0, len(arrays), 3)]
    for starts, words, counts in levels:
        _require(
            starts[0] == 0 and starts[-1] == len(words) and (starts[1:] >= starts[:-1]).all(), "bad offsets"
        )
        _require(((words >= 0) & (words < len(vocabulary))).all(), "bad word numbers")
        _require(np.isin(np.flatnonzero(words[1:] <= words[:-1]) + 1, starts).all(), "unsorted n-grams")
        _require(((counts >= 1) & (counts <= documents)).all(), "bad counts")
    return tokenizer, documents, Trie(vocabulary, levels)


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise InputError(otherwise)
