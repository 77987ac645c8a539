"""Snowball's Finnish stemmer."""

import re

from refscore.text.lexicon.snowball.word import Word

# Meteor's Finnish stemmer leaves numbers alone, where Snowball's of that time made "200" of "2000".
_NUMBER = re.compile(r"[\d.,-]+")
_FINNISH_VOWELS = "aeiouyäö"
_FINNISH_LONG_VOWELS = "aa ee ii oo uu ää öö"
# What must come before each of these possessive suffixes.
_FINNISH_POSSESSED = {
    "an": "ta ssa sta lla lta na",
    "än": "tä ssä stä llä ltä nä",
    "en": "lle ine",
}
# Snowball also lists -siin, -seen, -den and -tten, but their conditions never hold in Meteor's Java build.
_FINNISH_CASES = (
    "han hen hin hon hän hön n a ä tta ttä ta tä ssa ssä sta stä lla llä lta ltä lle na nä ksi ine"
)


def stem_finnish(text: str) -> str:
    """Return the stem of a Finnish word."""
    if _NUMBER.fullmatch(text):
        return text
    word = Word(text, _FINNISH_VOWELS)
    suffix = word.ending("kin kaan kään ko kö han hän pa pä sti", word.r1)
    if suffix == "sti":
        word.cut(suffix, word.r2)
    elif word.follows(suffix, _FINNISH_VOWELS + "nt"):
        word.cut(suffix)
    _strip_finnish_possessive(word)
    had_case = _strip_finnish_case(word)

    suffix = word.ending("mpi mpa mpä mmi mma mmä impi impa impä immi imma immä eja ejä", word.r2)
    if not (suffix.startswith("m") and word.text.endswith("po" + suffix)):
        word.cut(suffix)
    if had_case:
        word.remove("i j", word.r1)
    elif word.follows("t", _FINNISH_VOWELS, word.r1) and word.cut("t"):
        suffix = word.ending("mma imma", word.r2)
        if not word.text.endswith("pomma"):
            word.cut(suffix)
    if len(word.text) >= word.r1:
        _tidy_finnish(word)
    return word.text


def _strip_finnish_possessive(word: Word) -> None:
    suffix = word.ending("si ni nsa nsä mme nne an än en", word.r1)
    if suffix in _FINNISH_POSSESSED:
        if word.text[:-2].endswith(tuple(_FINNISH_POSSESSED[suffix].split())):
            word.cut(suffix)
    elif suffix != "si" or not word.follows(suffix, "k"):
        word.cut(suffix)
        if suffix == "ni":
            word.cut("kse", replacement="ksi")


def _strip_finnish_case(word: Word) -> bool:
    suffix = word.ending(_FINNISH_CASES, word.r1)
    if suffix.startswith("h"):
        return word.follows(suffix, suffix[1]) and word.cut(suffix)
    if suffix in ("tta", "ttä"):
        return word.follows(suffix, "e") and word.cut(suffix)
    if suffix in ("a", "ä"):
        after_syllable = word.follows(suffix, _FINNISH_VOWELS, 1) and word.text[-3] not in _FINNISH_VOWELS
        return after_syllable and word.cut(suffix)
    if not word.cut(suffix):
        return False
    if suffix == "n" and word.ending(_FINNISH_LONG_VOWELS + " ie"):
        word.text = word.text[:-1]
    return True


def _tidy_finnish(word: Word) -> None:
    if word.ending(_FINNISH_LONG_VOWELS, word.r1):
        word.text = word.text[:-1]
    if word.ending("a ä e i") and not word.follows(word.text[-1], _FINNISH_VOWELS):
        word.cut(word.text[-1], word.r1 + 1)
    if word.ending("oj uj", word.r1):
        word.cut("j")
    word.cut("jo", word.r1, "j")
    last = len(word.text.rstrip(_FINNISH_VOWELS)) - 1
    if last > 0 and word.text[last] == word.text[last - 1]:
        word.text = word.text[:last] + word.text[last + 1 :]
