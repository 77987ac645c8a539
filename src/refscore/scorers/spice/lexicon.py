"""What WordNet knows about a word's parts of speech and its base form."""

import re
from functools import lru_cache
from typing import NamedTuple

from refscore.scorers.spice.tree import ADJECTIVES, PLURALS, VERBS, Tree
from refscore.scorers.spice.words import AUXILIARIES, PLURAL_ONLY_NOUNS
from refscore.text.lexicon.wordnet import OFFSET_LIMIT, load_wordnet

_NOUN, _VERB = 0, 1
_INFLECTED = PLURALS | {"VBD", "VBG", "VBN", "VBZ"}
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
    """How many senses a word has in each part of speech, which hints at its usual part of speech."""

    noun: int
    verb: int
    adjective: int
    adverb: int


def senses_of(word: str) -> Senses:
    """Count the senses of a word and of its base forms. All are 0 if WordNet lacks it."""
    return Senses(*map(len, _senses(word)))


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
    own = _senses(word)[part]
    shared = {base: len(own & _senses(base)[part]) for base in bases}
    best = max(shared, key=shared.__getitem__)
    return best if shared[best] and best != word else None


def standardize_lemmas(tree: Tree) -> Tree:
    """Give each word the lemma that the official scorer would, whatever the parser's conventions."""
    for word in tree:
        # A participle before a noun counts as an adjective: a "stuffed animal" is (animal, stuffed).
        is_adjective = word.tag in ADJECTIVES or (word.relation == "amod" and word.tag in ("VBD", "VBN"))
        if is_adjective or word.tag == "NN" or word.text in PLURAL_ONLY_NOUNS:
            word.lemma = word.text
        elif word.tag in _INFLECTED and word.lemma not in AUXILIARIES:
            word.lemma = base_form(word.text, word.tag in VERBS) or word.lemma
    return tree


@lru_cache(maxsize=1 << 10)
def _senses(word: str) -> list[set[int]]:
    by_part: list[set[int]] = [set() for _ in Senses._fields]
    for sense in load_wordnet().senses(word):
        by_part[sense // OFFSET_LIMIT].add(sense)
    return by_part
