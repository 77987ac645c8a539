"""Deciding which language a row is in, from `lang` or else from its references."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from statistics import median
from typing import NamedTuple

from refscore._runtime.errors import InputError
from refscore._runtime.messages import ROWS, CountedWarning, Option, Part
from refscore.scorers.spice.words import FOREIGN_FUNCTION_WORDS, FUNCTION_WORDS, ONLY_ENGLISH
from refscore.text.lexicon.wordnet import load_wordnet
from refscore.text.patterns import unicode_pattern

#: The letters of the languages that are told by their script.
LETTERS = {"ko": r"\p{Hangul}", "ja": r"[\p{Hiragana}\p{Katakana}\p{Han}]", "zh": r"\p{Han}"}
_KANA = r"[\p{Hiragana}\p{Katakana}]"
# A caption may quote a sign in any language.
_QUOTATION = re.compile(r""""[^"]*"|“[^“”]*”|(?<!\w)'[^']*'(?!\w)""")
_LATIN_WORD = r"\p{Latin}[\p{Latin}\p{M}]*"
# Some scripts have no spaces, so a few letters count as a word.
_OTHER_WORD = r"[\p{L}--\p{Latin}]{1,4}"
# In English captions, names, dishes and misspellings seldom outweigh the known words by this much.
_DECISIVE_LEAD = 4
_GRAMMAR = FUNCTION_WORDS | FOREIGN_FUNCTION_WORDS


class Captions(NamedTuple):
    #: Where the references are in the input. Without a place, the row is neither refused nor warned of.
    place: Part | None
    prediction: str
    references: Sequence[str]


def rows_by_language(
    rows: Sequence[Captions], lang: str | None
) -> tuple[dict[str, list[int]], Counter[CountedWarning]]:
    """Return the positions of each language's rows, and warnings about rows that may be in another."""
    groups: dict[str, list[int]] = {}
    warnings: Counter[CountedWarning] = Counter()
    for position, row in enumerate(rows):
        language = lang or language_of(row.references)
        groups.setdefault("en" if language in ("other", "unsure") else language, []).append(position)
        if row.place and (warning := _doubt(row, row.place, language, is_given=bool(lang))):
            warnings[warning] += 1
    return groups, warnings


def _doubt(row: Captions, place: Part, language: str, *, is_given: bool) -> CountedWarning | None:
    """Refuse a row whose language must be named, and return a warning if it may be misread."""
    if language == "other":
        cause = f" is not English, Korean, Japanese or Chinese: {row.references[0]!r:.80}. Name its language"
        advice = ". If it is English after all, pass "
        raise InputError(place, cause, ", as in ", Option("lang", "de"), advice, Option("lang", "en"), ".")
    if language == "unsure":
        cause = ", most words of the references are not in SPICE's English dictionary (first "
        advice = "). They are scored as English names. If they are another language, name it with "
        return CountedWarning("unknown-words", "In ", ROWS, cause, place, advice, Option("lang"), ".")
    if language == "zh" and not is_given and unicode_pattern(_KANA).search(row.prediction):
        cause = ", the prediction has kana, but the references have none and are read as Chinese (first "
        advice = "). If they are Japanese, pass "
        return CountedWarning("lang", "In ", ROWS, cause, place, advice, Option("lang", "ja"), ".")
    if language in LETTERS and not any(map(unicode_pattern(LETTERS[language]).search, row.references)):
        cause, advice = ", the references are not in the script of ", "). Such rows score 0."
        return CountedWarning("lang", "In ", ROWS, cause, Option("lang", language), " (first ", place, advice)
    return None


def language_of(captions: Iterable[str]) -> str:
    """Return "ko", "ja" or "zh" by the captions' script, or else "en", "other" or "unsure" by their words.

    Names and dishes are in no dictionary either, so a small lead of unknown words is only "unsure".
    """
    text = ", ".join(captions)
    if text.isascii() and not ONLY_ENGLISH.isdisjoint(text.split()):
        return "en"
    latin, other = unicode_pattern(_LATIN_WORD), unicode_pattern(_OTHER_WORD)
    unquoted = _QUOTATION.sub(" ", text)
    text = unquoted if any(map(str.isalpha, unquoted)) else text
    words = latin.findall(text)
    # Without English grammar, Latin words in a row are one name, as in "Apple Watch Ultra를 찬 남자".
    are_names = FUNCTION_WORDS.isdisjoint(map(str.lower, words))
    weight = len(unicode_pattern(rf"{_LATIN_WORD}(?: {_LATIN_WORD})*").findall(text) if are_names else words)
    if len(other.findall(text)) > weight:
        return _language_of_script(text)
    if not ONLY_ENGLISH.isdisjoint(map(str.lower, words)):
        return "en"
    phrases = list(filter(None, map(latin.findall, text.split(","))))
    if not phrases or median(_foreign_lead([phrase]) for phrase in phrases) <= 0:
        return "en"
    # Phrases of one or two words show no language. A final full stop shows that the text is not just a name.
    lead = _foreign_lead([phrase for phrase in phrases if len(phrase) > 2]) + text.rstrip().endswith(".")
    return "other" if lead >= _DECISIVE_LEAD else "unsure"


def _language_of_script(text: str) -> str:
    korean, japanese, letters = (
        len("".join(unicode_pattern(pattern + "+").findall(text)))
        for pattern in (LETTERS["ko"], LETTERS["ja"], r"[\p{L}--\p{Latin}]")
    )
    if 2 * (korean + japanese) <= letters:
        return "other"
    if 2 * korean >= japanese:  # Korean may write stems in Han characters.
        return "ko"
    if unicode_pattern(_KANA).search(text):
        return "ja"
    return "ja" if any(map(_is_only_japanese, text)) else "zh"


@lru_cache(maxsize=1 << 14)
def _is_only_japanese(letter: str) -> bool:
    """Tell whether a character is a kanji that Chinese lacks, such as 駅."""
    japanese, *chinese = (letter.encode(name, "ignore") for name in ("shift_jis", "gb2312", "big5"))
    return bool(japanese and not any(chinese) and unicode_pattern(LETTERS["zh"]).match(letter))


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
