"""Finding the few texts of a corpus that may need a repair. All are looked at, so this must be quick."""

import re
from functools import cache

import numpy as np

from refscore.compiled import Bytes
from refscore.text.cleaning.chat import REASONING, SPECIAL_TOKENS
from refscore.text.cleaning.markdown import MARKDOWN
from refscore.text.cleaning.pipelines import MOSES, SENTENCE_MARKS
from refscore.text.cleaning.subwords import SUBWORDS
from refscore.text.normal_form import is_composed
from refscore.text.strings import locate

_PATTERNS = (*REASONING, *SPECIAL_TOKENS, *SUBWORDS, *SENTENCE_MARKS, *MOSES, *MARKDOWN)
_STARTS = {pattern.lstrip("\\")[0] for pattern in _PATTERNS}
_ASCII_STARTS = {start for start in _STARTS if start.isascii()}
_WIDE_STARTS = _STARTS - _ASCII_STARTS
# Few enough texts to stay in the processor's cache.
_PIECE = 64
_FEW_CHARACTERS = 1000


def suspects(texts: list[str]) -> set[str]:
    """Return the texts that have something like a mark, or are not in Unicode's composed form."""
    tests = _has_ascii_mark, _has_startseq, _is_unusual_beyond_ascii
    if strings := locate(texts):
        classes = strings.classes(_character_classes())
        groups = [
            map(texts.__getitem__, np.flatnonzero(classes & 1 << bit).tolist()) for bit in range(len(tests))
        ]
        return {text for test, group in zip(tests, groups, strict=True) for text in filter(test, group)}
    found: set[str] = set()
    for first in range(0, len(texts), _PIECE):
        piece = texts[first : first + _PIECE]
        joined = "\n".join(piece)
        found.update(text for test in tests if test(joined) for text in filter(test, piece))
    return found


@cache
def _character_classes() -> Bytes:
    """Give a bit, for each of the three tests, to the characters without which no text passes it."""
    table = np.full(0x10000, 4, np.uint8)
    table[:0x300] = table[0x2010:0x20D0] = 0  # Latin letters and punctuation are always in NFC.
    for bit, characters in enumerate((_ASCII_STARTS, "q", _WIDE_STARTS)):
        table[list(map(ord, characters))] = 1 << bit
    return table


def _has_ascii_mark(text: str) -> bool:
    # Looking for one character is many times faster than any pattern.
    return any(_has_mark(text, start) for start in _ASCII_STARTS if start in text)


def _has_startseq(text: str) -> bool:
    return "startseq " in text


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
