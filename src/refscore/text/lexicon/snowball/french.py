"""Snowball's French stemmer."""

import re

from refscore.text.lexicon.snowball.word import Word, find_suffix, suffix_rules

_VOWELS = "aeiouyâàëéêèïîôûù"
_BEFORE_RV = re.compile(f"[{_VOWELS}]{{2}}.|par|col|tap|.[^{_VOWELS}]*[{_VOWELS}]", re.DOTALL)
_PLAIN = str.maketrans("IUY", "iuy")

_DERIVATIONS = suffix_rules(
    {
        "": "ance iqUe isme able iste eux ances iqUes ismes ables istes",
        "agent": "atrice ateur ation atrices ateurs ations",
        "log": "logie logies",
        "u": "usion ution usions utions",
        "ent": "ence ences",
        "ement": "ement ements",
        "quality": "ité ités",
        "ive": "if ive ifs ives",
        "plural": "eaux aux",
        "euse": "euse euses",
        "issement": "issement issements",
        "adverb": "amment emment ment ments",
    }
)
_VERBS_IN_I = (
    "îmes ît îtes i ie ies ir ira irai iraIent irais irait iras irent irez iriez irions irons iront is "
    "issaIent issais issait issant issante issantes issants isse issent isses issez issiez issions issons "
    "it"
)
_OTHER_VERBS = suffix_rules(
    {
        "ions": "ions",
        "e": "é ée ées és èrent er era erai eraIent erais erait eras erez eriez erions erons eront ez iez",
        "a": "âmes ât âtes a ai aIent ais ait ant ante antes ants as asse assent asses assiez assions",
    }
)


def stem_french(text: str) -> str:
    """Return the stem of a French word."""
    word = Word(_mark_consonants(text), _VOWELS)
    word.rv = found.end() if (found := _BEFORE_RV.match(word.text)) else len(word.text)
    if not (_strip_derivation(word) or _strip_verb_ending(word)):
        _strip_residue(word)
    elif not word.cut("Y", replacement="i"):
        word.cut("ç", replacement="c")

    if word.ending("enn onn ett ell eill"):
        word.text = word.text[:-1]
    last_vowel = max(map(word.text.rfind, _VOWELS))
    if 0 <= last_vowel < len(word.text) - 1 and word.text[last_vowel] in "éè":
        word.text = word.text[:last_vowel] + "e" + word.text[last_vowel + 1 :]
    return word.text.translate(_PLAIN)


def _mark_consonants(text: str) -> str:
    """Put in upper case u and i between vowels, y beside a vowel, and u after q."""
    letters = [*text, " ", " "]
    for position in range(len(text)):
        this, following, third = letters[position : position + 3]
        if this in _VOWELS and (following == "y" or (following in "ui" and third in _VOWELS)):
            letters[position + 1] = following.upper()
        elif this == "y" and following in _VOWELS:
            letters[position] = "Y"
        elif this == "q" and following == "u":
            letters[position + 1] = "U"
    return "".join(letters[:-2])


def _strip_derivation(word: Word) -> bool:
    suffix, group = find_suffix(word.text, _DERIVATIONS)
    if group == "plural":
        return word.cut("eaux", replacement="eau") or word.cut("aux", word.r1, "al")
    if group == "euse":
        return word.cut(suffix, word.r2) or word.cut(suffix, word.r1, "eux")
    if group == "issement":
        return not word.follows(suffix, _VOWELS) and word.cut(suffix, word.r1)
    if group == "adverb":
        if suffix in ("amment", "emment"):
            word.cut(suffix, word.rv, suffix[0] + "nt")
        elif word.follows(suffix, _VOWELS, word.rv):
            word.cut(suffix)
        # What an adverb leaves is often a participle, so verb endings are still looked for.
        return False

    region = word.rv if group == "ement" else word.r2
    if not word.cut(suffix, region, group if group in ("log", "u", "ent") else ""):
        return False
    if group == "ement":
        _strip_before_ement(word)
    elif group == "quality":
        if not (_cut_or_respell(word, "abil", "abl") or _cut_or_respell(word, "ic", "iqU")):
            word.cut("iv", word.r2)
    elif group == "agent" or (group == "ive" and word.cut("at", word.r2)):
        _cut_or_respell(word, "ic", "iqU")
    return True


def _cut_or_respell(word: Word, suffix: str, spelling: str) -> bool:
    return word.cut(suffix, word.r2) or word.cut(suffix, replacement=spelling)


def _strip_before_ement(word: Word) -> None:
    suffix = word.remove("iv eus abl iqU", word.r2)
    if suffix == "iv":
        word.cut("at", word.r2)
    elif not suffix and not word.cut("eus", word.r1, "eux"):
        word.remove("ièr Ièr", word.rv, "i")


def _strip_verb_ending(word: Word) -> bool:
    suffix = word.ending(_VERBS_IN_I, word.rv)
    if not word.follows(suffix, _VOWELS) and word.cut(suffix, word.rv + 1):
        return True
    suffix, group = find_suffix(word.text, _OTHER_VERBS, word.rv)
    if not word.cut(suffix, word.r2 if group == "ions" else word.rv):
        return False
    if group == "a":
        word.cut("e", word.rv)
    return True


def _strip_residue(word: Word) -> None:
    if not word.follows("s", "aiouès"):
        word.cut("s", region=1)
    suffix = word.ending("ion ier ière Ier Ière e ë", word.rv)
    if suffix == "ion":
        if word.follows(suffix, "st", word.rv):
            word.cut(suffix, word.r2)
    elif suffix == "ë":
        word.cut("guë", word.rv, "gu")
    else:
        word.cut(suffix, replacement="" if suffix == "e" else "i")
