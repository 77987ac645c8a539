"""Telling text that is written without spaces from text that has them, or that was cut into words."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import repeat

import numpy as np

from refscore._runtime.kernels import Bytes, Offsets
from refscore.text.patterns import unicode_pattern


class Script(IntEnum):
    """A row takes the highest value among its references, so kana in one makes the whole row Japanese."""

    SPACED = 0
    CHINESE = 1
    TIBETAN = 2
    JAPANESE = 3
    #: Thai, Lao, Khmer and Burmese.
    SOUTH_EAST_ASIAN = 4


# The blocks of those scripts. Most text has none of them, and so is spared the patterns below.
_BLOCKS = "[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
# The characters of each, and about how many of them make a word.
_CHARACTERS = {
    Script.CHINESE: (r"\p{Han}", 2),
    Script.TIBETAN: (r"\p{Tibetan}--[།-༒]", 5),
    Script.JAPANESE: (r"\p{Hiragana}\p{Katakana}", 3),
    Script.SOUTH_EAST_ASIAN: (r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}", 5),
}
_ANY = "[" + "".join(f"[{characters}]" for characters, _ in _CHARACTERS.values()) + "]"
# Writers put spaces around numbers and Latin words. Only a word segmenter puts one before a comma.
_CUT = rf"[{_ANY}ー] +[{_ANY},.!?，。、！？]"
# Korean may write a word's stem in Han characters, or add them in brackets.
_KOREAN_WORD = rf"(?<!\S)(?=\S*\p{{Hangul}})(?:[\S--{_ANY}]*+{_ANY}){{1,6}}+[\S--{_ANY}]*+(?!\S)"
# A word that stands between spaces. A name such as Taylor Swift counts once, as it may be in any language.
_SPACED_WORD = rf"(?<!\S)(?=\p{{L}})[\S--{_ANY}]*+(?!\S)"
_REST_OF_NAME = rf"((?<!\S)\p{{Lu}}[\S--{_ANY}]*+)(?: \p{{Lu}}[\S--{_ANY}]*+(?!\S))+"


def script_of(text: str) -> Script:
    """Return the script of a text that has most of its words in clauses without spaces.

    >>> [script_of(text).name for text in ("我喜欢 Taylor Swift", "我 喜欢 猫", "The word 你好 means hello")]
    ['CHINESE', 'SPACED', 'SPACED']
    """
    if not re.search(_BLOCKS, text):
        return Script.SPACED
    if unicode_pattern(r"\p{Hangul}").search(text):
        text = unicode_pattern(_KOREAN_WORD).sub("word", text)
    words = words_by_script(text)
    total, chunks = sum(words.values()), text.split()
    if not total or (len(chunks) > 1 and _has_spaced_words(text, chunks, total)):
        return Script.SPACED
    if words[Script.JAPANESE]:
        words[Script.JAPANESE] += words.pop(Script.CHINESE)
    return max(words, key=words.__getitem__)


def words_by_script(text: str) -> dict[Script, float]:
    """Estimate how many words the text has in each script that is written without spaces."""
    return {
        script: len("".join(unicode_pattern(f"[{characters}]+").findall(text))) / per_word
        for script, (characters, per_word) in _CHARACTERS.items()
    }


def scripts_of_rows(references: Sequence[str], offsets: Offsets, suspects: Iterable[str]) -> Bytes | None:
    """Return each row's script, or None if all have spaces. Only the `suspects` may lack them."""
    found = {text: script for text in suspects if (script := script_of(text))}
    if not found:
        return None
    scripts: Bytes = np.fromiter(map(found.get, references, repeat(0)), np.uint8, len(references))
    return np.maximum.reduceat(scripts, offsets[:-1])


def _has_spaced_words(text: str, chunks: list[str], unspaced_words: float) -> bool:
    """Whether the text was cut into words, or is in another language and only quotes the script."""
    pieces = sum(map(bool, map(unicode_pattern(_ANY).search, chunks)))
    if unspaced_words < 1.5 * pieces and unicode_pattern(_CUT).search(text):
        return True
    others = unicode_pattern(_SPACED_WORD).findall(unicode_pattern(_REST_OF_NAME).sub(r"\1", text))
    # Names alone do not win a tie.
    are_names = all(word[0].isupper() for word in others)
    return len(others) > unspaced_words if are_names else len(others) >= unspaced_words
