"""The Porter stemmer (Porter, 1980), with the departures that NLTK makes by default.

rouge-score and NLTK's METEOR both stem this way, so their scores depend on each of those departures.
"""

from collections.abc import Callable
from itertools import chain

from refscore.text.lexicon.snowball.word import Rules, suffix_rules

_IRREGULAR = {
    "skies": "sky",
    "dying": "die",
    "lying": "lie",
    "tying": "tie",
    "innings": "inning",
    "outings": "outing",
    "cannings": "canning",
}
_UNCHANGED = {"sky", "news", "inning", "outing", "canning", "howe", "proceed", "exceed", "succeed"}

# Each replacement, and the suffixes that it replaces.
_STEP_2 = {
    "ate": "ational ation ator",
    "tion": "tional",
    "ence": "enci",
    "ance": "anci",
    "ize": "izer ization",
    "ble": "bli biliti",
    "al": "alli alism aliti",
    "ent": "entli",
    "e": "eli",
    "ous": "ousli ousness",
    "ive": "iveness iviti",
}
_NLTK_STEP_2 = suffix_rules(_STEP_2 | {"ful": "fulness fulli"})
_CLASSIC_STEP_2 = suffix_rules(_STEP_2 | {"ful": "fulness", "log": "logi"})
_STEP_3 = suffix_rules({"ic": "icate iciti ical", "al": "alize", "": "ative ful ness"})
_STEP_4 = "al ance ence er ic able ible ant ement ou ism ate iti ous ive ize"
_NLTK_STEP_4 = suffix_rules({"": f"{_STEP_4} ment ent"})
_CLASSIC_STEP_4 = suffix_rules({"": _STEP_4}), suffix_rules({"": "ment"})

# Steps 2 to 4 leave a word alone unless it ends in one of these pairs of letters, which most words do not.
_DERIVATIONAL_ENDINGS = {"gi"} | {
    suffix[-2:] for rules in (_NLTK_STEP_2, _STEP_3, _NLTK_STEP_4) for suffix, _ in chain(*rules.values())
}

_VOWEL, _CONSONANT, _Y = b"vcy"
_LETTER_KINDS = bytes(_VOWEL if byte in b"aeiou" else _Y if byte == _Y else _CONSONANT for byte in range(256))


def stem(word: str) -> str:
    """Return the lower-cased stem of a word.

    >>> stem("Generalizations"), stem("riding"), stem("ponies")
    ('gener', 'ride', 'poni')
    """
    if len(word) <= 2:
        return word.lower()
    word = word.lower()
    if word in _IRREGULAR or word in _UNCHANGED:
        return _IRREGULAR.get(word, word)

    if word[-1] == "s":
        word = _strip_plural(word)
    if word.endswith(("ed", "ing")):
        word = _strip_participle(word)
    if word[-1] == "y" and len(word) > 2 and _shape(word)[-2] == _CONSONANT:
        word = word[:-1] + "i"
    if word[-2:] in _DERIVATIONAL_ENDINGS:
        word = _strip_derivations(word)
    if word[-1] == "e":
        word = _strip_final_e(word)
    if word[-2:] == "ll" and _measure(word) > 1:
        word = word[:-1]
    return word


def stem_all(words: list[str]) -> list[str]:
    """Return the stem of each word."""
    return list(map(stem, words))


def classic_stem(word: str) -> str:
    """Return the stem that ROUGE-1.5.5 gives a word in lower case, with none of NLTK's departures."""
    if word.endswith(("sses", "ies")):
        word = word[:-2]
    elif word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    if word.endswith("ied"):
        word = word[:-2]
    elif word.endswith(("ed", "ing")):
        word = _strip_participle(word, _is_three_letter_syllable)
    if word.endswith("y") and _VOWEL in _shape(word[:-1]):
        word = word[:-1] + "i"
    if word[-2:] in _DERIVATIONAL_ENDINGS:
        word = _replace_suffix(_replace_suffix(word, _CLASSIC_STEP_2, 1), _STEP_3, 1)
        # Porter's step 4 removes one suffix. This one goes on to try -ment, and then -ent or -ion.
        for rules in _CLASSIC_STEP_4:
            word = _replace_suffix(word, rules, 2)
    if word.endswith(("sion", "tion", "ent")) and _measure(word[:-3]) > 1:
        word = word[:-3]
    if word.endswith("e"):
        word = _strip_final_e(word, _is_three_letter_syllable)
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word


def _shape(word: str) -> bytes:
    """Spell a word as "v" for a vowel and "c" for any other character. A y after a consonant is a vowel."""
    shape = word.encode("ascii", "replace").translate(_LETTER_KINDS)
    if "y" not in word:
        return shape
    resolved = bytearray(shape)
    position = word.find("y")
    while position >= 0:
        after_consonant = position > 0 and resolved[position - 1] == _CONSONANT
        resolved[position] = _VOWEL if after_consonant else _CONSONANT
        position = word.find("y", position + 1)
    return bytes(resolved)


def _measure(word: str) -> int:
    """Return Porter's m: how often a consonant follows a vowel."""
    return _shape(word).count(b"vc")


def _is_three_letter_syllable(word: str, shape: bytes) -> bool:
    """Tell whether a word is like "hop", which needs its e to be read as "hope"."""
    return shape[-3:] == b"cvc" and word[-1] not in "wxy" and shape.count(b"vc") == 1


def _is_one_short_syllable(word: str, shape: bytes) -> bool:
    """NLTK adds words like "ow"."""
    return shape == b"vc" or _is_three_letter_syllable(word, shape)


def _strip_plural(word: str) -> str:
    """Step 1a, for a word that ends in s."""
    if word[-3:] == "ies":
        return word[:-1] if len(word) == 4 else word[:-2]
    if word[-2] == "s":
        return word
    return word[:-2] if word[-4:] == "sses" else word[:-1]


def _strip_participle(word: str, is_short: Callable[[str, bytes], bool] = _is_one_short_syllable) -> str:
    """Step 1b, for a word that ends in ed or ing."""
    ending = word[-3:]
    if ending == "ied":
        return word[:-1] if len(word) == 4 else word[:-2]
    if ending == "eed":
        return word[:-1] if _measure(word[:-3]) else word

    base = word[:-3] if ending == "ing" else word[:-2]
    shape = _shape(base)
    if _VOWEL not in shape:
        return word
    last_two = base[-2:]
    if last_two in ("at", "bl", "iz"):
        return base + "e"
    # NLTK also takes Porter's notation for a doubled consonant, "*d", for a literal suffix.
    if (last_two == base[-1] * 2 and shape[-1] == _CONSONANT) or last_two == "*d":
        return base if base[-1] in "lsz" else base[:-2] + base[-1]
    return base + "e" if is_short(base, shape) else base


def _strip_derivations(word: str) -> str:
    """Steps 2, 3 and 4."""
    # NLTK reduces -alli first, so that "additionally" goes on to lose -tional.
    if word[-4:] == "alli" and _measure(word[:-4]):
        word = word[:-2]
    if word[-4:] == "logi" and _measure(word[:-3]):
        word = word[:-1]
    word = _replace_suffix(_replace_suffix(word, _NLTK_STEP_2, 1), _STEP_3, 1)
    if word[-4:] in ("sion", "tion") and _measure(word[:-3]) > 1:
        return word[:-3]
    return _replace_suffix(word, _NLTK_STEP_4, 2)


def _replace_suffix(word: str, rules: Rules, least_measure: int) -> str:
    """Replace the longest listed suffix, unless too little of the word would be left."""
    for suffix, replacement in rules.get(word[-1], ()):
        if word.endswith(suffix):
            base = word[: -len(suffix)]
            return base + replacement if _measure(base) >= least_measure else word
    return word


def _strip_final_e(word: str, is_short: Callable[[str, bytes], bool] = _is_one_short_syllable) -> str:
    """Step 5a, for a word that ends in e."""
    base = word[:-1]
    shape = _shape(base)
    return base if b"vc" in shape and not is_short(base, shape) else word
