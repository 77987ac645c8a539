"""What matching needs to know about a language's words."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple

from refscore.scorers.spice.words import COLORS, NUMBERS, SIZES
from refscore.text.lexicon.wordnet import load_wordnet


class WordClasses(NamedTuple):
    """Both are functions of a module, so that they can be sent to another process."""

    #: Two words match if they are equal or share a sense.
    senses: Callable[[str], frozenset[Hashable]]
    #: "color", "cardinality", "size" or None for an attribute, given the synonyms that were merged into it.
    category: Callable[[tuple[str, ...]], str | None]


_ENGLISH_CATEGORIES: dict[tuple[str, ...], str] = {
    (word,): category
    for category, words in {"color": COLORS, "cardinality": NUMBERS, "size": SIZES}.items()
    for word in words
}


@lru_cache(maxsize=1 << 16)
def _synsets(word: str) -> frozenset[int]:
    return load_wordnet().synsets(word.strip().lower().replace(" ", "_"))


# The official scorer looks up the whole label, so a merged "big/large" is not a size.
ENGLISH = WordClasses(_synsets, _ENGLISH_CATEGORIES.get)
