"""Scene graphs: tuples with their synonyms merged, and the matching of one graph against another."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import compress

from refscore.scorers.spice.word_classes import ENGLISH, WordClasses

CATEGORIES = ("object", "attribute", "relation", "color", "cardinality", "size")


@dataclass(eq=False, slots=True)
class Concept:
    """Words taken to mean one thing, and their senses. In English those are WordNet's synsets."""

    words: tuple[str, ...]
    senses: frozenset[Hashable]

    @property
    def label(self) -> str:
        return "/".join(self.words)

    def is_similar(self, other: Concept) -> bool:
        """Tell whether two concepts share a word or a sense."""
        if self.senses:  # A shared word would mean shared senses, so the words need no comparing.
            return not self.senses.isdisjoint(other.senses)
        return self.words == other.words

    def absorb(self, other: Concept) -> None:
        self.words += tuple(word for word in other.words if word not in self.words)
        self.senses |= other.senses


ConceptTuple = tuple[Concept, ...]


def merge_tuples(tuples: Iterable[tuple[str, ...]], classes: WordClasses = ENGLISH) -> list[ConceptTuple]:
    """Add tuples to one graph in order, merging synonyms. Return its objects, attributes and relations."""
    senses = classes.senses
    nodes = _Nodes(senses)
    attributes: dict[Concept, list[Concept]] = {}
    relations: dict[tuple[Concept, Concept], list[Concept]] = {}
    for parts in tuples:
        subject = nodes[parts[0]]
        if len(parts) == 2:
            _add_label(attributes.setdefault(subject, []), parts[1], senses(parts[1]))
        elif len(parts) == 3:
            label = parts[1].removeprefix("be ")
            _add_label(relations.setdefault((subject, nodes[parts[2]]), []), label, senses(label))
    return [
        *zip(nodes.concepts),
        *[(node, label) for node, labels in attributes.items() for label in labels],
        *[(source, label, target) for (source, target), labels in relations.items() for label in labels],
    ]


class _Nodes(dict[str, Concept]):
    """The object of each word. A word joins the node most like it, and nodes never merge with each other."""

    def __init__(self, senses_of: Callable[[str], frozenset[Hashable]]) -> None:
        self._senses_of = senses_of
        self.concepts: list[Concept] = []
        self._senses: set[Hashable] = set()

    def __missing__(self, word: str) -> Concept:
        senses = self._senses_of(word)
        node = new = Concept((word,), senses)
        if self._senses.isdisjoint(senses):
            self.concepts.append(new)
        else:
            similar = [node for node in self.concepts if not senses.isdisjoint(node.senses)]
            node = max(similar, key=lambda node: len(senses & node.senses) / len(senses | node.senses))
            node.absorb(new)
        self._senses |= senses
        self[word] = node
        return node


def _add_label(labels: list[Concept], word: str, senses: frozenset[Hashable]) -> None:
    new = Concept((word,), senses)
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


def count_matches(
    candidate: list[ConceptTuple], reference: list[ConceptTuple], classes: WordClasses
) -> list[int]:
    """Count the candidate's matched tuples, its tuples, and the reference's, each by category."""
    candidates, references = _by_category(candidate, classes), _by_category(reference, classes)
    matched = _by_category(compress(candidate, find_matches(candidate, reference)), classes)
    for category in range(CATEGORIES.index("color"), len(CATEGORIES)):
        # The match must lie inside the category too: "two" matches "2", which is no cardinality.
        if matched[category]:
            matched[category] = [own for own in matched[category] if _has_match(own, references[category])]
    return list(map(len, matched + candidates + references))


def _by_category(tuples: Iterable[ConceptTuple], classes: WordClasses) -> list[list[ConceptTuple]]:
    groups: list[list[ConceptTuple]] = [[] for _ in CATEGORIES]
    for found in tuples:
        groups[len(found) - 1].append(found)
    for found in groups[1]:
        if category := classes.category(found[1].words):
            groups[CATEGORIES.index(category)].append(found)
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
