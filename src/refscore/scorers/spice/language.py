"""Deciding which language a row is in, from `lang` or else from its references. Only English is read."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from statistics import median
from typing import Literal

from refscore._runtime.errors import InputError
from refscore._runtime.messages import ROWS, CountedWarning, Option, Part
from refscore.scorers.spice.words import FOREIGN_FUNCTION_WORDS, FUNCTION_WORDS, ONLY_ENGLISH
from refscore.text.languages import language_code
from refscore.text.lexicon.wordnet import load_wordnet
from refscore.text.patterns import unicode_pattern

_ADVICE = " SPICE parses only English. For other languages use cider_d."
# A caption may quote a sign in any language.
_QUOTATION = re.compile(r""""[^"]*"|“[^“”]*”|(?<!\w)'[^']*'(?!\w)""")
_LATIN_WORD = r"\p{Latin}[\p{Latin}\p{M}]*"
# Some scripts have no spaces, so a few letters count as a word.
_OTHER_WORD = r"[\p{L}--\p{Latin}]{1,4}"
# In English captions, names, dishes and misspellings seldom outweigh the known words by this much.
_DECISIVE_LEAD = 4
_GRAMMAR = FUNCTION_WORDS | FOREIGN_FUNCTION_WORDS


def check_language(lang: str | None, rows: Iterable[tuple[Part, Sequence[str]]]) -> dict[CountedWarning, int]:
    """Refuse a language other than English, and warn of rows whose language cannot be told.

    `rows` holds each row's place and references. They are looked at only if there is no `lang`.
    """
    if lang is not None and language_code(lang) != "en":
        raise InputError(Option("lang", lang), " cannot be scored.", _ADVICE)
    unsure = []
    for place, captions in () if lang else rows:
        language = language_of(captions)
        if language == "other":
            cause = f" is not English: {captions[0]!r:.80}.{_ADVICE} If it is English after all, pass "
            raise InputError(place, cause, Option("lang", "en"), ".")
        if language == "unsure":
            unsure.append(place)
    cause = ", most words of the references are not in SPICE's English dictionary (first "
    advice = "). They are scored as English names. If they are another language, use cider_d."
    return {CountedWarning("unknown-words", "In ", ROWS, cause, *unsure[:1], advice): len(unsure)}


def language_of(captions: Iterable[str]) -> Literal["en", "other", "unsure"]:
    """Return the language of one row's captions, by weighing each word for or against English.

    Names and dishes are in no dictionary either, so a small lead of unknown words is only "unsure".
    """
    text = ", ".join(captions)
    if text.isascii() and not ONLY_ENGLISH.isdisjoint(text.split()):
        return "en"
    latin, other = unicode_pattern(_LATIN_WORD), unicode_pattern(_OTHER_WORD)
    unquoted = _QUOTATION.sub(" ", text)
    text = unquoted if any(map(str.isalpha, unquoted)) else text
    words = latin.findall(text)
    if len(other.findall(text)) > len(words):
        return "other"
    if not ONLY_ENGLISH.isdisjoint(map(str.lower, words)):
        return "en"
    phrases = list(filter(None, map(latin.findall, text.split(","))))
    if not phrases or median(_foreign_lead([phrase]) for phrase in phrases) <= 0:
        return "en"
    # Phrases of one or two words show no language. A final full stop shows that the text is not just a name.
    lead = _foreign_lead([phrase for phrase in phrases if len(phrase) > 2]) + text.rstrip().endswith(".")
    return "other" if lead >= _DECISIVE_LEAD else "unsure"


def _foreign_lead(phrases: list[list[str]]) -> int:
    """Return by how much foreign words outweigh English ones. Words that may be names are skipped."""
    words = {word for word in chain(*phrases) if word.islower() or word.lower() in _GRAMMAR}
    words |= {first for first, *rest in phrases if rest and rest[0].islower()}
    return sum(map(_weight, set(map(str.lower, words))))


def has_latin_letters(caption: str) -> bool:
    """Tell whether a caption could hold an English word."""
    return unicode_pattern(_LATIN_WORD).search(caption) is not None


@lru_cache(maxsize=1 << 16)
def _weight(word: str) -> int:
    """Return the word's evidence against English. Grammar words count most, as they are seldom borrowed."""
    is_english = word in FUNCTION_WORDS or bool(load_wordnet().synsets(word))
    if word in FOREIGN_FUNCTION_WORDS:
        return 2 if is_english else 3
    if len(word) <= 2 and word not in FUNCTION_WORDS:  # WordNet has most of these, as abbreviations.
        return 0
    return -1 if is_english else 1
