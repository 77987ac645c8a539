"""Snowball stems: as the `snowballstemmer` package gives them today, and as Meteor 1.5 has them.

The algorithms have changed since Meteor took them in. Where a change only concerns a few letters, those are
hidden from the package. The other seven languages' old algorithms are written out beside this file.
"""

import importlib
import re
from collections.abc import Callable
from functools import cache, lru_cache

from refscore.text.lexicon.snowball.english import stem_english
from refscore.text.lexicon.snowball.finnish import stem_finnish
from refscore.text.lexicon.snowball.french import stem_french
from refscore.text.lexicon.snowball.germanic import stem_danish, stem_german, stem_norwegian, stem_swedish
from refscore.text.lexicon.snowball.word import Word

#: The package's name for each language's algorithm.
SNOWBALL_LANGUAGES = {
    "da": "danish", "de": "german", "en": "english", "es": "spanish", "fi": "finnish", "fr": "french",
    "hu": "hungarian", "it": "italian", "nl": "dutch_porter", "no": "norwegian", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sv": "swedish", "tr": "turkish",
}  # fmt: skip
# The package takes quadratic time, and in Turkish recurses. No word is this long.
_LONGEST_WORD = 200

_WRITTEN_OUT: dict[str, Callable[[str], str]] = {
    "da": stem_danish, "de": stem_german, "en": stem_english, "fi": stem_finnish, "fr": stem_french,
    "no": stem_norwegian, "sv": stem_swedish,
}  # fmt: skip
# Meteor's stemmers have no rule for apostrophes, ё, Romanian's comma below, Spanish -acion without its accent
# or Portuguese -ução. These are moved to private code points while stemming, which count as consonants.
_UNKNOWN = {"es": "|(?<=[au])c(?=ion$)", "pt": "|(?<=u)ç(?=ão$|ões$)", "ro": "|[șț]", "ru": "|ё"}
_PRIVATE = 0xF0000
_HIDDEN = re.compile("[\U000f0000-\U000f20ff]")
# The letters that Meteor's have in place of today's: Latin-1's for Hungarian, and the cedilla for Romanian.
_HUNGARIAN = str.maketrans("õûőű", "őűõû")
_ROMANIAN = str.maketrans("șț", "şţ")
# Meteor's Portuguese has these Spanish suffixes in place of its own.
_SPANISH_IN_PORTUGUESE = {"logía": "log", "logías": "log", "ución": "u", "uciones": "u"}


def snowball_stem(language: str, word: str) -> str:
    """Return a word's stem by the installed release."""
    # Snowball joins Portuguese -ão and its plural only in long words: resolução, but not solução.
    return _stem(language, re.sub("ões$", "ão", word) if language == "pt" else word)


@cache
def snowball_release(language: str) -> str:
    """Name the stemmer of `snowball_stem`, for signatures."""
    from importlib.metadata import version

    return f"snowball-{version('snowballstemmer')}" + "+plural" * (language == "pt")


def meteor_stem(language: str, word: str) -> str:
    """Return a word's stem as Meteor 1.5 has it, whichever release is installed.

    >>> meteor_stem("pt", "resoluções"), snowball_stem("pt", "resoluções")
    ('resoluçõ', 'resolu')
    """
    if language in _WRITTEN_OUT:
        return _WRITTEN_OUT[language](word)
    if language == "hu":
        return _stem(language, word.translate(_HUNGARIAN)).translate(_HUNGARIAN)
    if language == "pt" and word.endswith(tuple(_SPANISH_IN_PORTUGUESE)):
        marked = Word(word.replace("ã", "a~").replace("õ", "o~"), "aeiouáéíóúâêô")
        if any(marked.cut(suffix, marked.r2, rest) for suffix, rest in _SPANISH_IN_PORTUGUESE.items()):
            return marked.text.replace("a~", "ã").replace("o~", "õ")
    hidden = re.sub("['’]" + _UNKNOWN.get(language, ""), lambda found: chr(ord(found[0]) + _PRIVATE), word)
    stem = _stem(language, hidden)
    stem = stem.translate(_ROMANIAN) if language == "ro" else stem
    return stem if hidden == word else _HIDDEN.sub(lambda found: chr(ord(found[0]) - _PRIVATE), stem)


@lru_cache(maxsize=1 << 17)
def _stem(language: str, word: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return word if len(word) > _LONGEST_WORD else str(_stemmer_class(language)().stemWord(word))


@cache
def _stemmer_class(language: str) -> type:
    """Import the class itself, since `snowballstemmer.stemmer` would use any PyStemmer that is installed."""
    name = SNOWBALL_LANGUAGES[language]
    module = importlib.import_module(f"snowballstemmer.{name}_stemmer")
    found: type = getattr(module, f"{name.title().replace('_', '')}Stemmer")
    return found
