"""Finding the few texts of a corpus that may need a repair. All are looked at, so this must be quick."""

import re
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from refscore._runtime.kernels import Bytes
from refscore.text.cleaning.chat import NLLB_TAG, REASONING, SPECIAL_TOKENS
from refscore.text.cleaning.markdown import MARKDOWN
from refscore.text.cleaning.pipelines import MOSES, SENTENCE_MARKS
from refscore.text.cleaning.subwords import SUBWORDS
from refscore.text.normal_form import is_composed
from refscore.text.strings import locate

_PATTERNS = (*REASONING, *SPECIAL_TOKENS, *SUBWORDS, *SENTENCE_MARKS, *MOSES, *MARKDOWN)
_STARTS = {pattern.lstrip("\\")[0] for pattern in _PATTERNS}
_ASCII_STARTS = {start for start in _STARTS if start.isascii()}
_WIDE_STARTS = _STARTS - _ASCII_STARTS
_OPENING = re.compile(rf"\s*((assistant|system|user)\n|USER:|User:|startseq |\[|\(['\"]|array\(|{NLLB_TAG})")
# Each opening has one of these.
_IN_OPENINGS = "\n:q[(_"
_MARKED, _OPENED, BEYOND_LATIN = 1, 2, 4
# Few enough texts to stay in the processor's cache.
_PIECE = 64
_FEW_CHARACTERS = 1000


def classes_of(texts: list[str]) -> Bytes:
    """Return, for each text, the tests that it could pass. Few texts are quicker to test than to sort out."""
    strings = locate(texts)
    return strings.classes(_character_classes()) if strings else np.full(len(texts), 0xFF, np.uint8)


def suspects(texts: list[str], classes: Bytes) -> set[int]:
    """Return which texts may have a mark, open like a conversation or a list, or are not in NFC."""
    groups = [(classes & bit).nonzero()[0].tolist() for bit in (_MARKED, _OPENED, BEYOND_LATIN)]
    return {
        *_passing(_has_ascii_mark, texts, groups[0]),
        *(at for at in groups[1] if _OPENING.match(texts[at])),
        *_passing(_is_unusual_beyond_ascii, texts, groups[2]),
    }


@cache
def _character_classes() -> Bytes:
    """Give a bit, for each of the three tests, to the characters without which no text passes it."""
    table = np.full(0x10000, BEYOND_LATIN, np.uint8)
    table[:0x300] = table[0x2010:0x20D0] = 0  # Latin letters and punctuation are always in NFC.
    for bit, characters in (_MARKED, _ASCII_STARTS), (_OPENED, _IN_OPENINGS), (BEYOND_LATIN, _WIDE_STARTS):
        table[list(map(ord, characters))] |= bit
    return table


def _passing(test: Callable[[str], bool], texts: list[str], positions: list[int]) -> Iterator[int]:
    for first in range(0, len(positions), _PIECE):
        piece = positions[first : first + _PIECE]
        if test("\n".join([texts[at] for at in piece])):
            yield from (at for at in piece if test(texts[at]))


def _has_ascii_mark(text: str) -> bool:
    # Looking for one character is many times faster than any pattern.
    return any(_has_mark(text, start) for start in _ASCII_STARTS if start in text)


def _is_unusual_beyond_ascii(text: str) -> bool:
    if text.isascii():
        return False
    wide = text if len(text) < _FEW_CHARACTERS else _beyond_latin_1(text)
    return any(map(wide.__contains__, _WIDE_STARTS)) or not is_composed(wide)


def _has_mark(text: str, start: str) -> bool:
    match, at = _any_pattern(start).match, text.find(start)
    while at >= 0 and not match(text, at):
        at = text.find(start, at + 1)
    return at >= 0


@cache
def _any_pattern(start: str) -> re.Pattern[str]:
    return re.compile("|".join(pattern for pattern in _PATTERNS if pattern.lstrip("\\")[0] == start))


def _beyond_latin_1(text: str) -> str:
    """Return those characters, each with the one before it, with which it may compose."""
    codes = np.frombuffer(text.encode("utf-16-le"), "<u2")
    is_kept = codes > 0xFF
    is_kept[:-1] |= codes[1:] > 0xFF
    return codes[is_kept].tobytes().decode("utf-16-le")
