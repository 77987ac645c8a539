"""Snowball's English stemmer, also called Porter2."""

import re

from refscore.text.lexicon.snowball.word import Word, find_suffix, mark_consonants, region_start, suffix_rules

_VOWELS = "aeiouy"
_HAS_VOWEL = re.compile("[aeiouy]")
_CONSONANT_Y = re.compile("^y|[aeiouy]y")
_SHORT_SYLLABLE = re.compile("[^aeiouy][aeiouy][^aeiouywxY]|[aeiouy][^aeiouy]")

_IRREGULAR = {
    "skis": "ski",
    "skies": "sky",
    "dying": "die",
    "lying": "lie",
    "tying": "tie",
    "idly": "idl",
    "gently": "gentl",
    "ugly": "ugli",
    "early": "earli",
    "only": "onli",
    "singly": "singl",
    **{word: word for word in ("sky", "news", "howe", "atlas", "cosmos", "bias", "andes")},
}
_NOT_PARTICIPLES = {"inning", "outing", "canning", "herring", "earring", "proceed", "exceed", "succeed"}
_STEP_2 = suffix_rules(
    {
        "tion": "tional",
        "ence": "enci",
        "ance": "anci",
        "able": "abli",
        "ent": "entli",
        "ize": "izer ization",
        "ate": "ational ation ator",
        "al": "alism aliti alli",
        "ful": "fulness fulli",
        "ous": "ousli ousness",
        "ive": "iveness iviti",
        "ble": "biliti bli",
        "less": "lessli",
        "og": "ogi",
        "": "li",
    }
)
_STEP_3 = suffix_rules(
    {"tion": "tional", "ate": "ational", "al": "alize", "ic": "icate iciti ical", "": "ful ness ative"}
)
_STEP_4 = "al ance ence er ic able ible ant ement ment ent ism ate iti ous ive ize ion"


def stem_english(text: str) -> str:
    """Return the stem of an English word.

    >>> stem_english("riding"), stem_english("evening")
    ('ride', 'even')
    """
    if len(text) < 3 or text in _IRREGULAR:
        return _IRREGULAR.get(text, text)
    plain = text.removeprefix("'")
    marked = mark_consonants(_CONSONANT_Y, plain) if "y" in plain else plain
    word = Word(marked, _VOWELS)
    if marked.startswith(("gener", "arsen", "commun")):
        word.r1 = 6 if marked[0] == "c" else 5
        word.r2 = region_start(marked, _VOWELS, word.r1)

    if marked.endswith(("s", "'", "ied")):
        _strip_plural(word)
    if word.text not in _NOT_PARTICIPLES:
        _strip_participle(word)
        if len(word.text) > 2 and word.text[-1] in "yY" and word.text[-2] not in _VOWELS:
            word.text = word.text[:-1] + "i"
        if len(word.text) > word.r1:
            _strip_derivations(word)
            _strip_final_letter(word)
    return word.text if marked == plain else word.text.replace("Y", "y")


def _ends_in_short_syllable(text: str) -> bool:
    return bool(_SHORT_SYLLABLE.fullmatch(text[-3:]))


def _strip_plural(word: Word) -> None:
    word.remove("' 's 's'")
    suffix = word.ending("sses ied ies s us ss")
    if suffix == "sses":
        word.cut("es")
    elif suffix in ("ied", "ies"):
        word.cut(suffix, replacement="i" if len(word.text) > 4 else "ie")
    elif suffix == "s" and _HAS_VOWEL.search(word.text[:-2]):
        word.cut(suffix)


def _strip_participle(word: Word) -> None:
    suffix = word.ending("eed eedly ed edly ing ingly")
    if suffix in ("eed", "eedly"):
        word.cut(suffix, word.r1, "ee")
    elif suffix and _HAS_VOWEL.search(word.text[: -len(suffix)]):
        word.cut(suffix)
        if word.ending("bb dd ff gg mm nn pp rr tt"):
            word.text = word.text[:-1]
        elif word.ending("at bl iz") or (len(word.text) == word.r1 and _ends_in_short_syllable(word.text)):
            word.text += "e"


def _strip_derivations(word: Word) -> None:
    suffix, replacement = find_suffix(word.text, _STEP_2)
    if suffix not in ("ogi", "li") or word.follows(suffix, "l" if suffix == "ogi" else "cdeghkmnrt"):
        word.cut(suffix, word.r1, replacement)
    suffix, replacement = find_suffix(word.text, _STEP_3)
    word.cut(suffix, word.r2 if suffix == "ative" else word.r1, replacement)
    suffix = word.ending(_STEP_4)
    if suffix != "ion" or word.follows(suffix, "st"):
        word.cut(suffix, word.r2)


def _strip_final_letter(word: Word) -> None:
    if word.text.endswith("e"):
        word.cut("e", word.r2 if _ends_in_short_syllable(word.text[:-1]) else word.r1)
    elif word.text.endswith("ll"):
        word.cut("l", word.r2)
