"""Finding the words that each tuple came from, which turns tuples into targets for the network."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from refscore.scorers.spice.builtin.decoding import Chances, Flag, Link, long_preposition
from refscore.scorers.spice.builtin.vocabulary import forms_of
from refscore.scorers.spice.reader import SceneTuple
from refscore.scorers.spice.words import PRONOUNS

_POSSESSIVES = frozenset({"her", "his", "its", "my", "our", "their", "your"})
_PARTICLES = frozenset(
    [
        "about",
        "across",
        "along",
        "around",
        "away",
        "back",
        "by",
        "down",
        "in",
        "off",
        "on",
        "out",
        "over",
        "through",
        "up",
    ]
)
_PARTICLE_REACH = 4
# Parts of a verb's text that stand for no word.
_UNSPOKEN = ("tmod", "npmod")


class _Reading(NamedTuple):
    """One way to find a tuple in a sentence. The lowest cost goes to near words in their usual order."""

    cost: float
    links: tuple[tuple[Link, int, int], ...] = ()
    flags: tuple[tuple[Flag, int, bool], ...] = ()


class _Sentence:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self.forms = [forms_of(word) for word in words]

    def places(self, lemma: str) -> list[tuple[int, _Reading]]:
        """Return each word that has this lemma."""
        return [
            (at, _Reading(0, flags=((Flag.INFLECTED, at, forms.text != lemma),)))
            for at, forms in enumerate(self.forms)
            if lemma in forms
        ]

    def nouns(self, lemma: str) -> list[tuple[int, _Reading]]:
        """Return each word that can name this object, which a pronoun after it can too."""
        found = [
            (at, _Reading(0, ((Link.ANTECEDENT, at, at),), (*own.flags, (Flag.OBJECT, at, True))))
            for at, own in self.places(lemma)
        ]
        for first, own in found[:1]:
            found += [
                (at, _Reading(4, ((Link.ANTECEDENT, at, first),), own.flags))
                for at in range(first + 1, len(self.words))
                if self.words[at] in PRONOUNS
            ]
        return found

    def prepositions(self, text: str, noun: int) -> Iterator[tuple[int, _Reading]]:
        """Yield the start of each mention of a preposition before a noun."""
        if not text:
            yield noun, _Reading(0, ((Link.PREPOSITION, noun, noun),))
        for at in range(noun):
            if text in (self.words[at], long_preposition(self.words[: at + 1])):
                flags = ((Flag.JOINED, at, " " in text),)
                yield at - text.count(" "), _Reading(noun - at, ((Link.PREPOSITION, noun, at),), flags)

    def readings(self, parts: SceneTuple) -> Iterator[_Reading]:
        """Yield every way to find an attribute or a relation."""
        if len(parts) == 2:
            for (noun, first), (word, second) in product(self.nouns(parts[0]), self.places(parts[1])):
                if noun != word and self.words[noun] not in _POSSESSIVES - {"her"}:
                    yield _join(_gap(word, noun, 1), Link.ATTRIBUTE, noun, word, first, second)
            return
        label = [word for word in parts[1].removeprefix("be ").split() if word not in _UNSPOKEN]
        for (head, first), (noun, second) in product(self.nouns(parts[0]), self.nouns(parts[2])):
            if head == noun or not label or self.words[noun] in _POSSESSIVES - {"her"}:
                continue
            if label == ["have"] and (
                self.words[head] in _POSSESSIVES or self.words[head + 1 :][:1] == ["'s"]
            ):
                yield _join(_gap(head, noun, 20), Link.POSSESSION, head, noun, first, second)
            if self.words[head] in _POSSESSIVES - {"her"}:
                continue
            for start, third in self.prepositions(" ".join(label), noun):
                yield _join(_gap(head, start, 20) / 2, Link.MODIFIER, head, noun, first, second, third)
            for clause in self._clauses(head, label, noun):
                yield _join(0, *clause.links[0], clause, first, second)

    def _clauses(self, subject: int, label: list[str], noun: int) -> Iterator[_Reading]:
        for verb, own in self.places(label[0]):
            if verb in (subject, noun):
                continue
            clause = _join(_gap(subject, verb, 20) / 2, Link.SUBJECT, verb, subject, own)
            for start, marker in self.prepositions(" ".join(label[1:]), noun):
                yield _join(_gap(verb, start, 20) / 2, Link.COMPLEMENT, verb, noun, clause, marker)
            for particle in range(verb + 1, len(self.words))[:_PARTICLE_REACH]:
                if [self.words[particle]] == label[1:2] and label[1] in _PARTICLES:
                    phrasal = _join(particle - verb + 3, Link.PARTICLE, verb, particle, clause)
                    for start, marker in self.prepositions(" ".join(label[2:]), noun):
                        yield _join(_gap(verb, start, 20) / 2, Link.COMPLEMENT, verb, noun, phrasal, marker)


def _gap(first: int, second: int, if_reversed: int) -> int:
    return second - first if first < second else first - second + if_reversed


def _join(cost: float, link: Link, first: int, second: int, *parts: _Reading) -> _Reading:
    return _Reading(
        cost + sum(part.cost for part in parts),
        ((link, first, second), *(found for part in parts for found in part.links)),
        tuple(found for part in parts for found in part.flags),
    )


def align(words: Sequence[str], tuples: Sequence[SceneTuple]) -> tuple[Chances, Chances]:
    """Return a sentence's flags and links, as `decode` takes them."""
    sentence = _Sentence(words)
    flags = np.zeros((len(words), len(Flag)), np.float32)
    links = np.zeros((len(Link), len(words), len(words)), np.float32)
    for parts, count in Counter(parts for parts in tuples if len(parts) > 1).items():
        ranked = sorted(sentence.readings(parts))
        # A tuple is given twice if two phrases state it, and also if two rules find it in one phrase.
        for reading in [found for found in ranked[:count] if found.cost <= ranked[0].cost + 2]:
            for link in reading.links:
                links[link] = 1
            for flag, at, value in reading.flags:
                flags[at, flag] = value
    in_other_role = links[Link.ATTRIBUTE].any(axis=0) | links[Link.SUBJECT].any(axis=1)
    for parts, count in Counter(parts for parts in tuples if len(parts) == 1).items():
        places = [at for at, _ in sentence.places(parts[0])]
        places.sort(key=lambda at: (not flags[at, Flag.OBJECT], in_other_role[at]))
        for at in places[:count] + [at for at in places[count:] if not in_other_role[at] and count > 1]:
            flags[at, Flag.OBJECT], flags[at, Flag.INFLECTED] = 1, words[at] != parts[0]
    return flags, links
