"""Snowball's stemmers for German, Danish, Norwegian and Swedish."""

import re

from refscore.text.lexicon.snowball.word import Word, mark_consonants

_GERMAN_CONSONANTS = re.compile("[aeiouyäöü][uy](?=[aeiouyäöü])")
_GERMAN_PLAIN = str.maketrans("UYäöü", "uyaou")

_NORDIC_VOWELS = "aeiouyæåø"


def _word(text: str, vowels: str) -> Word:
    """In these languages at least three letters come before R1."""
    word = Word(text, vowels)
    word.r1 = max(word.r1, 3)
    return word


def stem_german(text: str) -> str:
    """Return the stem of a German word. Later Snowball releases also reduce -nisse to -nis."""
    word = _word(mark_consonants(_GERMAN_CONSONANTS, text.replace("ß", "ss")), "aeiouyäöü")
    suffix = word.ending("e em en ern er es s")
    if suffix != "s" or word.follows(suffix, "bdfghklmnrt"):
        word.cut(suffix, word.r1)
    suffix = word.ending("en er est st")
    if suffix != "st" or word.follows(suffix, "bdfghklmnt", region=3):
        word.cut(suffix, word.r1)

    suffix = word.ending("end ung ig ik isch lich heit keit")
    if suffix in ("ig", "ik", "isch"):
        _cut_unless_after_e(word, suffix)
    elif word.cut(suffix, word.r2):
        if suffix in ("end", "ung"):
            _cut_unless_after_e(word, "ig")
        elif suffix == "keit":
            word.remove("lich ig", word.r2)
        else:
            word.remove("er en", word.r1)
    return word.text.translate(_GERMAN_PLAIN)


def _cut_unless_after_e(word: Word, suffix: str) -> bool:
    return not word.follows(suffix, "e") and word.cut(suffix, word.r2)


def _drop_last_letter(word: Word, endings: str, within: int = 0) -> None:
    if word.ending(endings, within):
        word.text = word.text[:-1]


def stem_danish(text: str) -> str:
    """Return the stem of a Danish word."""
    word = _word(text, _NORDIC_VOWELS)
    suffix = word.ending(
        "hed ethed ered e erede ende erende ene erne ere en heden eren er heder erer heds es endes erendes "
        "enes ernes eres ens hedens erens ers ets erets et eret s",
        word.r1,
    )
    if suffix != "s" or word.follows(suffix, "abcdfghjklmnoprtvyzå"):
        word.cut(suffix)
    _drop_last_letter(word, "gd dt gt kt", word.r1)
    word.cut("igst", replacement="ig")
    if word.remove_within("ig lig elig els", word.r1):
        _drop_last_letter(word, "gd dt gt kt", word.r1)
    else:
        _drop_last_letter(word, "løst", word.r1)
    last = word.text[-1:]
    if last not in _NORDIC_VOWELS and word.follows(last, last):
        word.cut(last, word.r1)
    return word.text


def stem_norwegian(text: str) -> str:
    """Return the stem of a Norwegian (Bokmål) word."""
    word = _word(text, _NORDIC_VOWELS)
    suffix = word.ending(
        "a e ede ande ende ane ene hetene en heten ar er heter as es edes endes enes hetenes ens hetens ers "
        "ets et het ast s erte ert",
        word.r1,
    )
    after_k = word.follows("s", "k") and not word.follows("ks", _NORDIC_VOWELS)
    if suffix != "s" or after_k or word.follows(suffix, "bcdfghjlmnoprtvyz"):
        word.cut(suffix, replacement="er" if suffix in ("erte", "ert") else "")
    _drop_last_letter(word, "dt vt", word.r1)
    word.remove_within("leg eleg ig eig lig elig els lov elov slov hetslov", word.r1)
    return word.text


def stem_swedish(text: str) -> str:
    """Return the stem of a Swedish word."""
    word = _word(text, "aeiouyäåö")
    suffix = word.ending(
        "a arna erna heterna orna ad e ade ande arne are aste en anden aren heten ern ar er heter or as "
        "arnas ernas ornas es ades andes ens arens hetens erns at andet het ast s",
        word.r1,
    )
    if suffix != "s" or word.follows(suffix, "bcdfghjklmnoprtvy"):
        word.cut(suffix)
    _drop_last_letter(word, "dd gd nn dt gt kt tt", word.r1)
    if not word.remove_within("lig ig els", word.r1):
        _drop_last_letter(word, "löst fullt", word.r1)
    return word.text
