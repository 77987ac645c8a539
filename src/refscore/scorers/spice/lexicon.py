"""What WordNet knows about a word's parts of speech and its base form."""

import re
from functools import lru_cache
from typing import NamedTuple

from refscore.text.wordnet import OFFSET_LIMIT, load_wordnet

_NOUN, _VERB = 0, 1
_RARE_VERB_SENSES = 5
# Patterns for regular inflections, each with what turns it into a possible base.
_PLURAL_ENDINGS = (("(.+)s", ""), ("(.+)ies", "y"), ("(.+(?:[sxzo]|[cs]h))es", ""))
_PATTERNS = {
    _NOUN: (("(.+)ves", "f"), ("(.+)ves", "fe"), ("(.*)men", "man"), *_PLURAL_ENDINGS),
    _VERB: (
        *_PLURAL_ENDINGS,
        ("(.+)ied", "y"),
        ("(.+)ying", "ie"),
        ("(.+)(?:ing|ed)", "e"),
        # "Hop" would have doubled its last letter, so "hoping" can only come from "hope".
        ("(?![^aeiou]*[aeiou][^aeiouwxy](?:ing|ed)$)(.+)(?:ing|ed)", ""),
        (r"(.+(.))\2(?:ing|ed)", ""),
    ),
}
_ENDINGS = {part: [(re.compile(form), rest) for form, rest in rules] for part, rules in _PATTERNS.items()}


class Senses(NamedTuple):
    """How many senses a word has in each part of speech, which is a fair guide to its usual one."""

    noun: int
    verb: int
    adjective: int
    adverb: int


@lru_cache(maxsize=1 << 16)
def senses_of(word: str) -> Senses:
    """Count the senses of a word and of its base forms. All are 0 if WordNet lacks it."""
    parts = [sense // OFFSET_LIMIT for sense in load_wordnet().senses(word)]
    return Senses(*map(parts.count, range(4)))


def is_noun_like_gerund(word: str) -> bool:
    """Tell whether an -ing word is a noun too, of a verb so rare that the noun is better known: "grazing"."""
    senses = senses_of(word)
    return senses.noun > 0 and senses.verb <= _RARE_VERB_SENSES


@lru_cache(maxsize=1 << 16)
def base_form(word: str, is_verb: bool) -> str | None:
    """Return the base of an inflected noun or verb, or None if WordNet knows of none.

    Of several bases the one with the most senses wins: "swinging" comes from "swing", not "swinge".
    """
    part = _VERB if is_verb else _NOUN
    bases = load_wordnet().irregular_bases(word, part)
    if not bases and word.endswith(("s", "men", "ed", "ing")) and not word.endswith("ss"):
        bases = [found[1] + rest for ending, rest in _ENDINGS[part] if (found := ending.fullmatch(word))]
    if not bases:
        return None
    own = _senses(word, part)
    shared = {base: len(own & _senses(base, part)) for base in bases}
    best = max(shared, key=shared.__getitem__)
    return best if shared[best] and best != word else None


def _senses(word: str, part: int) -> set[int]:
    return {sense for sense in load_wordnet().senses(word) if sense // OFFSET_LIMIT == part}
