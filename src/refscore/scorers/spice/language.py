"""Telling whether a row's references are in English, the language that SPICE parses."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from refscore.scorers.spice.words import FOREIGN_FUNCTION_WORDS, FUNCTION_WORDS, ONLY_ENGLISH
from refscore.text.patterns import unicode_pattern
from refscore.text.wordnet import load_wordnet

Language = Literal["en", "other", "unsure"]

# A caption may quote a sign in any language.
_QUOTATION = re.compile(r""""[^"]*"|“[^“”]*”|(?<!\w)'[^']*'(?!\w)""")
_LATIN_WORD = r"\p{Latin}[\p{Latin}\p{M}]*"
# Some scripts have no spaces, so a few letters count as a word.
_OTHER_WORD = r"[\p{L}--\p{Latin}]{1,4}"
# A list of dishes has fewer words than this that English lacks.
_UNKNOWN_WORDS = 6


def language_of(captions: Iterable[str]) -> Language:
    """Return the language of one row's captions.

    Names and dishes are in no dictionary either, so "other" needs another script, another language's grammar
    or a whole sentence of unknown words. "Bibimbap" and "Koira juoksee" are both "unsure".
    """
    text = " ".join(captions)
    if text.isascii() and not ONLY_ENGLISH.isdisjoint(text.split()):
        return "en"
    latin, other = unicode_pattern(_LATIN_WORD), unicode_pattern(_OTHER_WORD)
    unquoted = _QUOTATION.sub(" ", text)
    text = unquoted if any(map(str.isalpha, unquoted)) else text
    words = latin.findall(text)
    if len(other.findall(text)) > len(words):
        return "other"
    if not words or not ONLY_ENGLISH.isdisjoint(map(str.lower, words)):
        return "en"
    # Capitals may write a name, and short words belong to many languages.
    grammar = FOREIGN_FUNCTION_WORDS & {words[0].lower(), *words}
    plain = {word for word in words if word.islower() and len(word) > 2} - grammar
    known = sum(map(_is_english, plain))
    # Such a word counts double, unless English has it too, as it has "die".
    foreign = len(plain) - known + sum(2 - _is_english(word) for word in grammar)
    if foreign <= known:
        return "en"
    return "other" if foreign >= (3 if grammar else _UNKNOWN_WORDS) else "unsure"


def has_latin_letters(caption: str) -> bool:
    """Tell whether a caption could hold an English word."""
    return unicode_pattern(_LATIN_WORD).search(caption) is not None


@lru_cache(maxsize=1 << 16)
def _is_english(word: str) -> bool:
    return word in FUNCTION_WORDS or bool(load_wordnet().synsets(word))
