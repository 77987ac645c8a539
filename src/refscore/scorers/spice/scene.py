"""Scene graphs: tuples with their synonyms merged, and the matching of one graph against another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

from refscore.scorers.spice.words import COLORS, NUMBERS, SIZES
from refscore.text.lexicon.wordnet import load_wordnet

CATEGORIES = ("object", "attribute", "relation", "color", "cardinality", "size")
_ATTRIBUTE_KINDS = {
    CATEGORIES.index("color"): COLORS,
    CATEGORIES.index("cardinality"): NUMBERS,
    CATEGORIES.index("size"): SIZES,
}
_ATTRIBUTE_CATEGORIES: dict[tuple[str, ...], int] = {
    (word,): kind for kind, words in _ATTRIBUTE_KINDS.items() for word in words
}


@dataclass(eq=False, slots=True)
class Concept:
    """Words taken to mean one thing, and their WordNet synsets."""

    words: tuple[str, ...]
    synsets: frozenset[int]

    @property
    def label(self) -> str:
        return "/".join(self.words)

    def is_similar(self, other: Concept) -> bool:
        """Tell whether two concepts share a word or a synset."""
        if self.synsets:  # A shared word would mean shared synsets, so the words need no comparing.
            return not self.synsets.isdisjoint(other.synsets)
        return self.words == other.words

    def absorb(self, other: Concept) -> None:
        self.words += tuple(word for word in other.words if word not in self.words)
        self.synsets |= other.synsets


ConceptTuple = tuple[Concept, ...]


@lru_cache(maxsize=1 << 16)
def _synsets(word: str) -> frozenset[int]:
    return load_wordnet().synsets(word.strip().lower().replace(" ", "_"))


def merge_tuples(tuples: Iterable[tuple[str, ...]]) -> list[ConceptTuple]:
    """Add tuples to one graph in order, merging synonyms. Return its objects, attributes and relations."""
    nodes = _Nodes()
    attributes: dict[Concept, list[Concept]] = {}
    relations: dict[tuple[Concept, Concept], list[Concept]] = {}
    for parts in tuples:
        subject = nodes[parts[0]]
        if len(parts) == 2:
            _add_label(attributes.setdefault(subject, []), parts[1])
        elif len(parts) == 3:
            _add_label(relations.setdefault((subject, nodes[parts[2]]), []), parts[1].removeprefix("be "))
    return [
        *zip(nodes.concepts),
        *[(node, label) for node, labels in attributes.items() for label in labels],
        *[(source, label, target) for (source, target), labels in relations.items() for label in labels],
    ]


class _Nodes(dict[str, Concept]):
    """The object of each word. A word joins the node most like it, and nodes never merge with each other."""

    def __init__(self) -> None:
        self.concepts: list[Concept] = []
        self._synsets: set[int] = set()

    def __missing__(self, word: str) -> Concept:
        synsets = _synsets(word)
        node = new = Concept((word,), synsets)
        if self._synsets.isdisjoint(synsets):
            self.concepts.append(new)
        else:
            similar = [node for node in self.concepts if not synsets.isdisjoint(node.synsets)]
            node = max(similar, key=lambda node: len(synsets & node.synsets) / len(synsets | node.synsets))
            node.absorb(new)
        self._synsets |= synsets
        self[word] = node
        return node


def _add_label(labels: list[Concept], word: str) -> None:
    new = Concept((word,), _synsets(word))
    for label in labels:
        if label.words == new.words:
            return
    for label in labels:
        if label.is_similar(new):
            label.absorb(new)
            return
    labels.append(new)


def find_matches(tuples: list[ConceptTuple], others: list[ConceptTuple]) -> list[bool]:
    """Tell, for each tuple, whether one of `others` has its length and is similar at every position."""
    by_subject: dict[Concept, list[ConceptTuple]] = {}
    for other in others:
        by_subject.setdefault(other[0], []).append(other)
    rivals: dict[Concept, list[ConceptTuple]] = {}
    matches = []
    for own in tuples:
        node = own[0]
        if node not in rivals:
            rivals[node] = [
                other for subject in filter(node.is_similar, by_subject) for other in by_subject[subject]
            ]
        matches.append(_has_match(own, rivals[node]))
    return matches


def _has_match(own: ConceptTuple, others: list[ConceptTuple]) -> bool:
    length = len(own)
    for other in others:  # noqa: SIM110 (a generator would double the time)
        if len(other) == length and all(map(Concept.is_similar, own, other)):
            return True
    return False


def count_matches(candidate: list[ConceptTuple], reference: list[ConceptTuple]) -> list[int]:
    """Count the candidate's matched tuples, its tuples, and the reference's, each by category."""
    candidates, references = _by_category(candidate), _by_category(reference)
    matched = _by_category(compress(candidate, find_matches(candidate, reference)))
    for category in _ATTRIBUTE_KINDS:
        # The match must lie inside the category too: "two" matches "2", which is no cardinality.
        if matched[category]:
            matched[category] = [own for own in matched[category] if _has_match(own, references[category])]
    return list(map(len, matched + candidates + references))


def _by_category(tuples: Iterable[ConceptTuple]) -> list[list[ConceptTuple]]:
    groups: list[list[ConceptTuple]] = [[] for _ in CATEGORIES]
    for found in tuples:
        groups[len(found) - 1].append(found)
    for found in groups[1]:
        # The official scorer looks up the whole label, so a merged "big/large" is not a size.
        if category := _ATTRIBUTE_CATEGORIES.get(found[1].words):
            groups[category].append(found)
    return groups


@dataclass(frozen=True)
class SceneGraph:
    """What a caption says, in sorted lists. Merged synonyms are joined by "/", as in "pitcher/mound"."""

    objects: list[str]
    attributes: list[list[str]]
    relations: list[list[str]]

    @classmethod
    def from_tuples(cls, tuples: list[ConceptTuple]) -> SceneGraph:
        def labelled(length: int) -> Iterator[list[str]]:
            return ([concept.label for concept in found] for found in tuples if len(found) == length)

        return cls(sorted(name for (name,) in labelled(1)), sorted(labelled(2)), sorted(labelled(3)))
