"""Finding the few texts of a corpus that need a closer look.

A kernel reads every pair of neighbouring bytes, and gives each text the hints that its pairs have. A hint may
be a false alarm, but a text without it is certain to be plain in that respect.
"""

import re
from functools import cache

import numpy as np

from refscore._runtime.kernels import Bytes, Offsets, Table, eight_bytes, kernel, quickest, run_in_blocks
from refscore.text.cleaning.chat import NLLB_TAG, REASONING, SPECIAL_TOKENS
from refscore.text.cleaning.markdown import MARKDOWN
from refscore.text.cleaning.pipelines import MOSES, SENTENCE_MARKS
from refscore.text.cleaning.subwords import SUBWORDS
from refscore.text.interning import Texts
from refscore.text.normal_form import is_composed

_MARKS = [*REASONING, *SPECIAL_TOKENS, *SUBWORDS, *SENTENCE_MARKS, *MOSES, *MARKDOWN]
_OPENING = re.compile(rf"\s*((assistant|system|user)\n|USER:|User:|startseq |\[|\(['\"]|array\(|{NLLB_TAG})")

_MAY_HAVE_TAG, _MAY_HAVE_MARK, _MAY_HAVE_OPENING, _MAY_NOT_BE_NFC, MAY_BE_UNSPACED = 1, 2, 4, 8, 16
# A text has these two unless one of its pairs rules them out.
MAY_BE_BLANK, MAY_BE_ONE_WORD = 32, 64


def _hints_of_pairs() -> Table[Bytes]:
    table = np.zeros((256, 256), np.uint8)
    # Nothing below U+0300 changes in NFC, nor do emoji or the punctuation from U+2002 to U+20BF.
    table[0xCC:] = table[0x80, 0x80:0x82] = _MAY_NOT_BE_NFC
    table[0xF0, 0x9F] = table[0xE2, 0x80:0x83] = 0
    for pairs in np.s_[0xE0, 0xB8:], np.s_[0xE1, :0xA0], np.s_[0xE3:0xEA], np.s_[0xEF], np.s_[0xF0, 0xA0:]:
        table[pairs] |= MAY_BE_UNSPACED
    # A tag starts with a bracket, any other mark with one of `marks`. An opening holds one of `openings`.
    marks = *"`▁◁Ġ￭", "**", "##", "# ", "@@", "@-", "@,", "@.", "&a", "&q", "&l", "&g", "&#"
    openings = "t\n", "m\n", "r\n", "R:", "r:", "eq", "[", "('", '("', "y(", "_"
    for hint, texts in (_MAY_HAVE_TAG, "<["), (_MAY_HAVE_MARK, marks), (_MAY_HAVE_OPENING, openings):
        for text in texts:
            table[tuple(text.encode()[:2])] |= hint
    table[33:128] |= MAY_BE_BLANK
    table[ord(" "), 32:] |= MAY_BE_ONE_WORD
    return table


_HINTS_OF_PAIRS = _hints_of_pairs().T.ravel()


def hints_in(texts: Texts) -> Bytes:
    """Return each text's hints, as bits."""
    (data, starts), hints = texts.joined, np.empty(len(texts), np.uint8)
    look_up = quickest(_look_up, len(data) // 4)

    def work(start: int, stop: int) -> None:
        look_up(data, starts[start:], _HINTS_OF_PAIRS, hints[start:stop])

    run_in_blocks(work, len(texts), len(data) // 32)
    return hints


@kernel
def _look_up(data: Bytes, starts: Offsets, table: Bytes, hints: Bytes) -> None:
    for text in range(len(hints)):
        seen = np.uint64(0)
        for at in range(starts[text], starts[text + 1], 7):
            # Zeros take the place of whatever lies beyond the text.
            beyond = np.uint64(8 * max(at + 8 - starts[text + 1], 0))
            eight = eight_bytes(data, at) << beyond >> beyond
            for pair in range(7):
                seen |= np.uint64(table[eight >> np.uint64(8 * pair) & np.uint64(0xFFFF)])
        hints[text] = seen ^ np.uint64(MAY_BE_BLANK | MAY_BE_ONE_WORD)


def suspects(texts: Texts, hints: Bytes) -> list[int]:
    """Return which texts may have a mark, open like a conversation or a list, or are not in NFC."""
    hinted = (hints & (_MAY_HAVE_TAG | _MAY_HAVE_MARK | _MAY_HAVE_OPENING | _MAY_NOT_BE_NFC)).nonzero()[0]
    return [
        at
        for at, hint in zip(hinted.tolist(), hints[hinted].tolist(), strict=True)
        if (hint & _MAY_HAVE_TAG and _has_mark(texts[at], "<["))
        or (hint & _MAY_HAVE_MARK and _has_mark(texts[at], "`*#@&▁◁Ġ￭"))
        or (hint & _MAY_HAVE_OPENING and _OPENING.match(texts[at]))
        or (hint & _MAY_NOT_BE_NFC and not is_composed(texts[at]))
    ]


def _has_mark(text: str, starts: str) -> bool:
    # A search is many times faster if all that it looks for starts with the same character.
    for start in starts:
        if (at := text.find(start)) >= 0 and _marks_starting_with(start).search(text, at):
            return True
    return False


@cache
def _marks_starting_with(start: str) -> re.Pattern[str]:
    return re.compile("|".join(mark for mark in _MARKS if mark.lstrip("\\")[0] == start))
