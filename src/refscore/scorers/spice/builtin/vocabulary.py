"""What the network is told about a word, and the forms that a word can take in a tuple."""

import re
from functools import lru_cache
from typing import NamedTuple

from refscore.scorers.spice.lexicon import base_form, senses_of

_REGULAR_ENDING = re.compile(r"(?<=..[^s])s$|(?<=...)(?:ing|ed)$")


class Forms(NamedTuple):
    """A word as written, and its base when it is an inflected noun or verb."""

    text: str
    noun: str
    verb: str


@lru_cache(maxsize=1 << 16)
def forms_of(word: str) -> Forms:
    """Return a word's forms. One that WordNet lacks loses a regular ending, as in the official program."""
    prefix, hyphen, last = word.rpartition("-")
    noun, verb = base_form(last, is_verb=False), base_form(last, is_verb=True)
    guess = _REGULAR_ENDING.sub("", last)
    if guess != last and senses_of(last).verb:
        guess = last
    return Forms(word, prefix + hyphen + (noun or verb or guess), prefix + hyphen + (verb or noun or guess))


def features_of(word: str) -> list[str]:
    """Name a word's features. All but the first also describe a word that no training caption has."""
    last = word.rpartition("-")[2]
    senses = senses_of(last)
    shape = "digits" if word[0].isdigit() else "hyphen" if "-" in word else "plain"
    inflected = [base_form(last, is_verb) is not None for is_verb in (False, True)]
    return [
        f"word {word}",
        f"last3 {word[-3:]}",
        f"last2 {word[-2:]}",
        f"shape {shape}",
        f"inflected {inflected[0]:d}{inflected[1]:d}",
        # How the senses divide among noun, verb, adjective and adverb, coarsely and finely.
        "parts " + "".join(str(min(count, 1)) for count in senses),
        "shares " + "".join(str(-(-3 * count // max(sum(senses), 1))) for count in senses),
    ]
