"""What chrF makes its n-grams of: characters, and words."""

import string
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from refscore._runtime.kernels import Bytes, Ids, Offsets, kernel
from refscore.text.tokenizers.base import ChunkTokenizer
from refscore.text.tokens import offsets_of

# No character past the ideographic space is white space.
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)], np.uint8)


class Units(NamedTuple):
    """Text i is `ids[offsets[i]:offsets[i + 1]]`."""

    ids: Ids
    offsets: Offsets


def characters(texts: Sequence[str], *, keep_spaces: bool) -> Units:
    """Return each text's code points."""
    offsets = offsets_of(map(len, texts))
    ids = np.empty(offsets[-1], np.int32)
    # In pieces, which stay in the processor's cache.
    for start in range(0, len(texts), 64):
        piece = np.frombuffer("".join(texts[start : start + 64]).encode("utf-32-le"), "<i4")
        ids[offsets[start] : offsets[start] + len(piece)] = piece
    if not keep_spaces:
        _drop_spaces(ids, offsets, _IS_SPACE)
    return Units(ids[: offsets[-1]], offsets)


@kernel
def _drop_spaces(ids: Ids, offsets: Offsets, is_space: Bytes) -> None:
    begin = written = 0
    for text in range(1, len(offsets)):
        for code in ids[begin : offsets[text]]:
            ids[written] = code
            written += 1 - is_space[min(code, len(is_space) - 1)]
        begin, offsets[text] = offsets[text], written


class WordTokenizer(ChunkTokenizer):
    """chrF++'s words: one ASCII punctuation mark is split off a word's end, or else off its start."""

    name = "chrf-words"

    def split(self, text: str) -> list[str]:
        return " ".join(self.split_chunks(text.split())).split()

    def split_chunks(self, chunks: list[str]) -> list[str]:
        return list(map(_split_mark, chunks))


def _split_mark(word: str) -> str:
    if word[-1] in string.punctuation:
        return f"{word[:-1]} {word[-1]}"
    return f"{word[0]} {word[1:]}" if word[0] in string.punctuation else word
