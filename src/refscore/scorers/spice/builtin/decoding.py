"""What the network says about a sentence's words and pairs of words, and the tuples that follow."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from refscore.scorers.spice.builtin.vocabulary import Forms
from refscore.scorers.spice.graph import MAX_PER_WORD
from refscore.scorers.spice.reader import SceneTuple
from refscore.scorers.spice.words import PRONOUNS, THREE_WORD_PREPOSITIONS, TWO_WORD_PREPOSITIONS

Chances = NDArray[np.float32]
Indices = NDArray[np.intp]


class Flag(IntEnum):
    """What can be true of a word."""

    OBJECT = 0
    INFLECTED = 1  # its base form goes into tuples
    JOINED = 2  # it ends a preposition of several words


class Link(IntEnum):
    """What one word can be to another, with examples from "a tall man holds up his hat on a hill"."""

    ATTRIBUTE = 0  # man, tall
    MODIFIER = 1  # hat, hill
    POSSESSION = 2  # his, hat
    SUBJECT = 3  # holds, man
    COMPLEMENT = 4  # holds, hat; learned only for a verb with a subject
    PARTICLE = 5  # holds, up
    # For these two, each word points to an earlier one, or to itself if it has none.
    PREPOSITION = 6  # hill, on
    ANTECEDENT = 7  # his, man


def decode(
    sentences: Sequence[Sequence[Forms]], flags: Chances, links: Chances, threshold: float
) -> list[list[SceneTuple]]:
    """Return the tuples of sentences of one length, in the order of the official rules.

    `flags` is indexed by sentence, word and `Flag`, and `links` by sentence, `Link` and two words.
    """
    not_later = np.tri(links.shape[2], dtype=bool)
    pointers = np.where(not_later, links[:, Link.PREPOSITION :], -np.inf).argmax(axis=3).tolist()
    spellers = list(map(_Speller, sentences, (flags > 0.5).transpose(0, 2, 1).tolist(), pointers))
    found: list[list[SceneTuple]] = [[] for _ in sentences]
    other_word = ~np.eye(links.shape[2], dtype=bool)

    def bounded(rows: Indices, *columns: Indices) -> list[Indices]:
        """Keep the first few items of each sentence. `rows` holds each item's sentence, in order."""
        kept = np.arange(len(rows)) - rows.searchsorted(rows) < MAX_PER_WORD * len(other_word)
        return [column[kept] for column in (rows, *columns)]

    def pairs(link: Link) -> Iterator[tuple[int, ...]]:
        return _rows(*bounded(*np.nonzero((links[:, link] > threshold) & other_word)))

    for row, verb, particle in pairs(Link.PARTICLE):
        spellers[row].particles[verb] = particle
    rows, verbs, subjects = bounded(*np.nonzero((links[:, Link.SUBJECT] > threshold) & other_word))
    both = links[rows, Link.SUBJECT, verbs, subjects, None] * links[rows, Link.COMPLEMENT, verbs]
    clauses, complements = np.nonzero((both > threshold) & other_word[verbs] & other_word[subjects])
    triples = bounded(rows[clauses], subjects[clauses], verbs[clauses], complements)
    for row, subject, verb, noun in _rows(*triples):
        spell = spellers[row]
        found[row].append((spell.noun(subject), spell.predicate(verb, noun), spell.noun(noun)))
    for row, noun, attribute in pairs(Link.ATTRIBUTE):
        spell = spellers[row]
        found[row].append((spell.noun(noun), spell.lemma(attribute)))
    for row, head, noun in pairs(Link.MODIFIER):
        spell = spellers[row]
        if preposition := spell.preposition(noun):
            found[row].append((spell.noun(head), preposition, spell.noun(noun)))
    for row, owner, noun in pairs(Link.POSSESSION):
        spell = spellers[row]
        found[row].append((spell.noun(owner), "have", spell.noun(noun)))
    for row, noun in _rows(*np.nonzero(flags[:, :, Flag.OBJECT] > threshold)):
        found[row].append((spellers[row].lemma(noun),))
    return found


def _rows(*columns: Indices) -> Iterator[tuple[int, ...]]:
    return zip(*(column.tolist() for column in columns), strict=True)


def long_preposition(words: Sequence[str]) -> str | None:
    """Return the preposition of three or two words that these end with, if there is one."""
    for phrase in (tuple(words[-3:]), tuple(words[-2:])):
        if phrase in THREE_WORD_PREPOSITIONS or phrase in TWO_WORD_PREPOSITIONS:
            return " ".join(phrase)
    return None


class _Speller:
    """Spells the parts of one sentence's tuples."""

    def __init__(self, words: Sequence[Forms], flags: list[list[bool]], pointers: list[list[int]]) -> None:
        self._words = words
        _, self._inflected, self._joined = flags
        self._prepositions, self._antecedents = pointers
        self.particles: dict[int, int] = {}

    def lemma(self, at: int) -> str:
        return self._words[at].noun if self._inflected[at] else self._words[at].text

    def noun(self, at: int) -> str:
        return self.lemma(self._antecedents[at] if self._words[at].text in PRONOUNS else at)

    def preposition(self, noun: int) -> str:
        at = self._prepositions[noun]
        if at == noun:
            return ""
        phrase = self._joined[at] and long_preposition([word.text for word in self._words[: at + 1]])
        return phrase or self._words[at].text

    def predicate(self, verb: int, noun: int) -> str:
        text = self._words[verb].verb if self._inflected[verb] else self._words[verb].text
        if self.particles.get(verb, self._prepositions[noun]) != self._prepositions[noun]:
            text += " " + self._words[self.particles[verb]].text
        return f"{text} {self.preposition(noun)}".rstrip()
