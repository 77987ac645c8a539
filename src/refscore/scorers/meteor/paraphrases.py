"""A paraphrase table as a trie over words, built once and then read from a memory-mapped file.

The file holds a header and then the arrays of `Trie`, as little-endian int32, and the words, one a line.
"""

import gzip
import struct
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Ids
from refscore._runtime.storage import atomic_path

INDEX_VERSION = 1
_MAGIC = b"refscore-paraphrases-%03d" % INDEX_VERSION
# _MAGIC, the CRC-32 of all that follows, the trie's depth, and its numbers of nodes and of entries.
_HEADER = struct.Struct("<24sIIQQ")
_CHECKED_FROM = len(_MAGIC) + 4
_BLOCK_BYTES = 1 << 22
_Value = TypeVar("_Value")


class Trie(NamedTuple):
    """Each phrase, and each beginning of one, is a node. The first nodes are the single words."""

    #: The node of the word with which each node ends.
    last_words: Ids
    #: Node i's children are the nodes from `child_offsets[i]` up to the next offset, by last word.
    child_offsets: Ids
    #: The nodes that paraphrase each node, in the order of the table.
    paraphrase_offsets: Ids
    paraphrases: Ids
    #: The number of words in the longest phrase.
    depth: int


class ParaphraseTable(NamedTuple):
    trie: Trie
    word_nodes: dict[str, int]

    def nodes_of(self, words: Sequence[str]) -> Ids:
        """Return the node of each word, or -1 for one that is in no phrase."""
        return np.fromiter(map(self.word_nodes.get, words, repeat(-1)), np.int32, len(words))


_NOTHING = np.zeros(1, np.int32)
NO_PARAPHRASES = ParaphraseTable(Trie(_NOTHING, _NOTHING, _NOTHING, _NOTHING, 0), {})


def cached_by_file(read: Callable[[Path], _Value]) -> Callable[[Path], _Value]:
    """Remember what `read` gives for a file, until that file is replaced or changed."""
    cached = lru_cache(maxsize=8)(lambda path, *_: read(path))
    return lambda path: cached(path.absolute(), (now := path.stat()).st_ino, now.st_size, now.st_mtime_ns)


def open_index(path: Path) -> ParaphraseTable | None:
    """Return the table in an index file, or None if the file is missing, damaged or of another version."""
    return _open_index(path) if path.is_file() else None


@cached_by_file
def _open_index(path: Path) -> ParaphraseTable | None:
    with path.open("rb") as file:
        header = file.read(_HEADER.size).ljust(_HEADER.size)
        magic, expected, depth, nodes, entries = _HEADER.unpack(header)
        checksum = zlib.crc32(header[_CHECKED_FROM:])
        while block := file.read(_BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
        if magic != _MAGIC or checksum != expected:
            return None
        edges = np.cumsum([nodes, nodes + 1, nodes + 1, entries])
        numbers = np.asarray(np.memmap(file, "<i4", "r", _HEADER.size, (int(edges[-1]),)))
        file.seek(_HEADER.size + numbers.nbytes)
        words = file.read().decode().split("\n")
    last_words, child_offsets, paraphrase_offsets, paraphrases = np.split(numbers, edges[:-1])
    trie = Trie(last_words, child_offsets, paraphrase_offsets, paraphrases, depth)
    return ParaphraseTable(trie, dict(zip(words, range(len(words)), strict=True)))


def build_index(table: Path, index: Path) -> None:
    """Index a table in Meteor's format: gzipped triples of lines, with a probability and two phrases."""
    trie, words = _build_trie(*_read_table(table))
    sizes = (trie.depth, len(trie.last_words), len(trie.paraphrases))
    body = [*(array.astype("<i4").tobytes() for array in trie[:4]), "\n".join(words).encode()]
    checksum = zlib.crc32(_HEADER.pack(_MAGIC, 0, *sizes)[_CHECKED_FROM:])
    for part in body:
        checksum = zlib.crc32(part, checksum)
    with atomic_path(index) as temporary, temporary.open("wb") as file:
        file.writelines([_HEADER.pack(_MAGIC, checksum, *sizes), *body])


def _read_triples(table: Path) -> Iterator[list[bytes]]:
    """Yield the table's lines, in lists of whole triples."""
    with table.open("rb") as packed, gzip.open(packed) as file:
        rest = b""
        while block := file.read(_BLOCK_BYTES):
            lines = (rest + block).split(b"\n")
            whole = (len(lines) - 1) // 3 * 3
            rest = b"\n".join(lines[whole:])
            # The official tables unpack to under five times their size.
            if len(rest) > _BLOCK_BYTES or file.tell() > 50 * packed.tell() + 8 * _BLOCK_BYTES:
                raise InputError("it unpacks to far more than any table does")
            yield lines[:whole]
        yield rest.rstrip().splitlines()


def _read_table(table: Path) -> tuple[Any, Ids, Ids]:
    """Return the distinct phrases, as an Arrow array, and which two of them make each entry."""
    import pyarrow as pa

    chunks = []
    try:
        for lines in _read_triples(table):
            if len(lines) % 3:
                raise InputError("its last entry is incomplete")
            if lines:
                float(lines[0]), float(lines[-3])  # Each entry must start with a number.
                del lines[::3]
                chunks.append(pa.array(lines, pa.string()))
        if not chunks:
            raise InputError("it is empty")
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(
            f"{table} is not a Meteor paraphrase table (gzipped UTF-8, three lines an entry: a probability,"
            f" a phrase and its paraphrase): {error}"
        ) from None
    encoded = pa.chunked_array(chunks).dictionary_encode().combine_chunks()
    both = encoded.indices.to_numpy()
    return encoded.dictionary, both[::2], both[1::2]


def _build_trie(phrases: Any, sources: Ids, targets: Ids) -> tuple[Trie, list[str]]:
    import pyarrow.compute as pc

    split = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(phrases))
    encoded = split.flatten().dictionary_encode()
    words, offsets = encoded.indices.to_numpy(), split.offsets.to_numpy()
    starts, lengths, word_count = offsets[:-1], np.diff(offsets), len(encoded.dictionary)

    # Nodes are numbered level by level, in order of parent and last word, so children lie side by side.
    nodes = words[starts].astype(np.int64)
    levels = [np.arange(word_count) - word_count]
    for position in range(1, int(lengths.max())):
        longer = np.flatnonzero(lengths > position)
        keys = nodes[longer] * word_count + words[starts[longer] + position]
        level, numbers = np.unique(keys, return_inverse=True)
        nodes[longer] = sum(map(len, levels)) + numbers
        levels.append(level)
    parents, last_words = np.divmod(np.concatenate(levels), word_count)

    every_node = np.arange(len(parents) + 1)
    source_nodes = nodes[sources]
    order = np.argsort(source_nodes, kind="stable")
    trie = Trie(
        last_words.astype(np.int32),
        np.searchsorted(parents, every_node).astype(np.int32),
        np.searchsorted(source_nodes[order], every_node).astype(np.int32),
        nodes[targets[order]].astype(np.int32),
        len(levels),
    )
    return trie, encoded.dictionary.to_pylist()
