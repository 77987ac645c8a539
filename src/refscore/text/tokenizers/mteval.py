"""The tokenizers that descend from NIST's mteval scripts, as sacreBLEU has them: 13a, intl and zh."""

import re
from collections.abc import Sequence

import numpy as np

from refscore._runtime.kernels import Bytes, kernel, quickest
from refscore.text.interning import Interned, intern_in_parts, intern_joined
from refscore.text.patterns import unicode_pattern
from refscore.text.tokenizers.base import ChunkTokenizer, Tokenizer
from refscore.text.tokenizers.plain import SpacedTokenizer
from refscore.text.tokens import Tokens

_OTHER, _DIGIT, _STOP, _DASH, _SYMBOL = range(5)
_KINDS = np.full(256, _OTHER, np.uint8)
_KINDS[list(b"0123456789")] = _DIGIT
_KINDS[list(b".,")] = _STOP
_KINDS[list(b"-")] = _DASH
_KINDS[list(b'!"#$%&()*+/:;<=>?@[\\]^_`{|}~')] = _SYMBOL
_LINE_BREAK, _HYPHEN, _END_OF_TAG = b"\n->"
_ENTITIES = {b"&quot;": b'"', b"&amp;": b"&", b"&lt;": b"<", b"&gt;": b">"}

# U+2001-2A6D stands where CJK Extension B was meant, because sacreBLEU's escapes for it are one digit too
# long. So curly quotes and dashes are split off, and that extension's characters are not.
_CHINESE = (
    "([\u2001-\u2a6d\u2e80-\u2fdf\u2ff0-\u303f\u3100-\u312f\u31a0-\u31ef\u3200-\u4db5\u4e00-\u9fbb"
    "\uf900-\ufa2d\ufa30-\ufa6a\ufa70-\ufad9\ufe10-\ufe1f\ufe30-\ufe4f\uff00-\uffef])"
)


def _space_out_punctuation(text: bytes) -> Bytes:
    spaced = np.empty(3 * len(text), np.uint8)
    space_out = quickest(_space_out_bytes, len(text) // 4)
    return spaced[: space_out(np.frombuffer(text, np.uint8), _KINDS, spaced)]


@kernel
def _space_out_bytes(data: Bytes, kinds: Bytes, spaced: Bytes) -> int:
    """Put spaces around symbols, a dash after a digit, and a full stop or comma that a non-digit touches."""
    written = 0
    before, taken = -1, False
    for at in range(len(data)):
        kind = kinds[data[at]]
        # mteval's first pattern uses up each stop that it splits off, so in a run it takes every second
        # one. Its next pattern takes the others, unless a digit follows: "a.,5" is a . ,5
        taken = kind == _STOP and before >= 0 and before != _DIGIT and not taken
        before_non_digit = kind == _STOP and at + 1 < len(data) and kinds[data[at + 1]] != _DIGIT
        if taken or before_non_digit or kind == _SYMBOL or (kind == _DASH and before == _DIGIT):
            spaced[written], spaced[written + 1], spaced[written + 2] = 32, data[at], 32
            written += 3
        else:
            spaced[written] = data[at]
            written += 1
        before = kind
    return written


def _space_out_13a(text: bytes) -> Bytes:
    """The text must have white space at both ends."""
    # Looking for one byte is many times faster than looking for several.
    if b"<" in text:
        text = text.replace(b"<skipped>", b"")
    if b"\n" in text:  # A hyphen at the end of a line joins the two halves of a word.
        text = text.replace(b"-\n", b"")
    if b"&" in text:
        for entity, character in _ENTITIES.items():
            text = text.replace(entity, character)
    return _space_out_punctuation(text)


@kernel
def _may_join_lines(data: Bytes) -> bool:
    """Whether a line break follows a hyphen, or the end of a "<skipped>" that may hide one."""
    found, following = False, data[1:]
    for at in range(len(following)):
        found |= (following[at] == _LINE_BREAK) & ((data[at] == _HYPHEN) | (data[at] == _END_OF_TAG))
    return found


class Tokenizer13a(Tokenizer):
    """mteval-v13a, the standard for WMT: splits off ASCII punctuation, except within numbers."""

    name = "13a"

    def split(self, text: str) -> list[str]:
        return _space_out_13a(f" {text.rstrip()} ".encode()).tobytes().decode().split()

    def encode(self, texts: Sequence[str]) -> Tokens:
        doubts = []

        def intern(data: Bytes, count: int) -> Interned:
            doubts.append(quickest(_may_join_lines, len(data) // 4)(data))
            return intern_joined(data, count, _space_out_13a)

        interned = intern_in_parts(texts, intern)
        tokens = Tokens(interned.ids, interned.offsets, interned)
        if not any(doubts):
            return tokens
        joined = [
            i for i, text in enumerate(texts) if "\n" in text and "-\n" in text.replace("<skipped>", "")
        ]
        return tokens.replace(joined, [self.split(texts[i]) for i in joined]) if joined else tokens


def _space_out_international(text: str) -> str:
    text = unicode_pattern(r"(\P{N})(\p{P})").sub(r"\1 \2 ", text)
    text = unicode_pattern(r"(\p{P})(\P{N})").sub(r" \1 \2", text)
    return " ".join(unicode_pattern(r"(\p{S})").split(text))


class InternationalTokenizer(ChunkTokenizer):
    """mteval-v14's international mode: splits off punctuation and symbols of every script."""

    name = "intl"

    def split(self, text: str) -> list[str]:
        return _space_out_international(text.rstrip()).split()

    def split_chunks(self, chunks: list[str]) -> Sequence[str | None]:
        return [chunk if chunk.isalnum() else self._split_chunk(chunk) for chunk in chunks]

    @staticmethod
    def _split_chunk(chunk: str) -> str | None:
        # "1990." stays whole at the end of a text, and is split before a space.
        settings = (chunk, f" {chunk}", f"{chunk} ", f" {chunk} ")
        results = {" ".join(_space_out_international(text).split()) for text in settings}
        return results.pop() if len(results) == 1 else None


class ChineseTokenizer(SpacedTokenizer):
    """Makes a token of each Chinese character, and splits the rest as 13a does."""

    name = "zh"
    splits_unspaced_text = True

    def space_out(self, text: str) -> str:
        return _space_out_punctuation(" ".join(re.split(_CHINESE, text.strip())).encode()).tobytes().decode()
