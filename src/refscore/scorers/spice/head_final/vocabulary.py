"""The words that the grammar reads, and the closed classes of words that each language lists."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

from refscore._runtime.locks import cached_property

#: What a particle makes of its noun. An "oblique" one gives a place, a tool or a recipient.
Role = Literal["subject", "topic", "object", "of", "and", "oblique"]
Kind = Role | Literal["noun", "adjective", "verb", "count", "copula", "together", "stop"]


@dataclass(slots=True)
class Word:
    kind: Kind
    #: The dictionary form. A count is in digits.
    text: str = ""
    #: Whether a verb, an adjective or a Korean count can modify the noun that follows.
    is_attributive: bool = False
    is_negated: bool = False
    #: The counter after a count, as in 두 마리 and 二匹.
    counter: str = ""


@dataclass(frozen=True)
class Vocabulary:
    """A list has spaces between its entries, and "/" between synonyms."""

    colors: str
    #: The last character of any other colour's name, and the words that only look like such a name.
    color_suffix: str
    not_colors: tuple[str, ...]
    sizes: str
    #: Nouns such as "top" and "side", which follow another noun and do the work of a preposition.
    places: str
    #: Other synonyms. A word may stand in several entries.
    synonyms: str
    #: Nouns such as "scene", "fact" and "group", which name no object of their own.
    empty_nouns: tuple[str, ...]
    #: Verbs that only say that something is there.
    existentials: tuple[str, ...]
    #: The labels of relations that have no word of their own in the caption.
    at: str
    of: str
    along_with: str
    #: The counter for people, and the noun that it stands for when it is alone.
    people: tuple[str, str]
    #: Writes a negated predicate.
    negation: str
    #: The verb that makes one verb with its object: 요리를 하다 is 요리하다.
    do: str

    def senses(self, word: str) -> frozenset[Hashable]:
        return self._senses.get(word) or frozenset([word])

    def category(self, words: tuple[str, ...]) -> str | None:
        word = words[0]
        if word.isdecimal():
            return "cardinality"
        return "color" if self.is_color(word) else "size" if word in self._classes["size"] else None

    def is_color(self, word: str) -> bool:
        is_compound = len(word) > 1 and word[-1] == self.color_suffix and word not in self.not_colors
        return is_compound or word in self._classes["color"]

    def is_place(self, word: str) -> bool:
        return word in self._classes["place"]

    @cached_property
    def _classes(self) -> dict[str, set[str]]:
        lists = {"color": self.colors, "size": self.sizes, "place": self.places}
        return {name: set(re.split("[ /]", entries)) for name, entries in lists.items()}

    @cached_property
    def _senses(self) -> dict[str, frozenset[Hashable]]:
        senses: dict[str, frozenset[Hashable]] = {}
        for entry in f"{self.colors} {self.sizes} {self.places} {self.synonyms}".split():
            for word in entry.split("/"):
                senses[word] = senses.get(word, frozenset()) | {entry}
        return senses


def number_of(numerals: str, values: dict[str, int]) -> str:
    """Write numerals such as 스물세, 二十三 and 2万 in digits. Return "" for others, such as "several"."""
    parts = re.findall("|".join(["[0-9]{1,9}", *sorted(values, key=len, reverse=True)]), numerals)
    if "".join(parts) != numerals or not 0 < len(parts) < 10:
        return ""
    terms: list[int] = []
    for value in (values.get(part) or int(part) for part in parts):
        multiplier = 0
        while terms and terms[-1] < value:
            multiplier += terms.pop()
        terms.append(value * (multiplier or 1))
    return str(sum(terms))
