"""Finding the few texts of a corpus that may need a repair. All are looked at, so this must be quick."""

import re
from functools import cache

import numpy as np

from refscore.text.cleaning.chat import REASONING, SPECIAL_TOKENS
from refscore.text.cleaning.markdown import MARKDOWN
from refscore.text.cleaning.pipelines import MOSES, SENTENCE_MARKS
from refscore.text.cleaning.subwords import SUBWORDS
from refscore.text.normal_form import is_composed

_PATTERNS = (*REASONING, *SPECIAL_TOKENS, *SUBWORDS, *SENTENCE_MARKS, *MOSES, *MARKDOWN)
_STARTS = {pattern.lstrip("\\")[0] for pattern in _PATTERNS}
_ASCII_STARTS = {start for start in _STARTS if start.isascii()}
_WIDE_STARTS = _STARTS - _ASCII_STARTS
# Few enough texts to stay in the processor's cache.
_PIECE = 256
_FEW_CHARACTERS = 1000


def suspects(texts: list[str]) -> set[str]:
    """Return the texts that have something like a mark, or are not in Unicode's composed form."""
    found: set[str] = set()
    for first in range(0, len(texts), _PIECE):
        piece = texts[first : first + _PIECE]
        if _is_suspect("\n".join(piece)):
            found.update(filter(_is_suspect, piece))
    return found


def _is_suspect(text: str) -> bool:
    # Looking for one character is many times faster than any pattern.
    for start in _ASCII_STARTS:
        if start in text and _has_mark(text, start):
            return True
    if "startseq " in text:
        return True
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
