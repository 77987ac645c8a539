"""The one tree type that every parser produces and every rule reads.

Relations are those of Universal Dependencies v2, and tags those of the Penn Treebank.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

NOUNS = frozenset({"NN", "NNS", "NNP", "NNPS"})
PLURALS = frozenset({"NNS", "NNPS"})
ADJECTIVES = frozenset({"JJ", "JJR", "JJS"})
VERBS = frozenset({"VB", "VBD", "VBG", "VBN", "VBP", "VBZ"})

position = attrgetter("index")


class Token(NamedTuple):
    """A word as a parser reports it. `head` counts from 1 within the sentence, and is 0 for the root."""

    text: str
    lemma: str
    tag: str
    head: int
    relation: str
    space_after: bool = True


@dataclass(eq=False, slots=True)
class Word:
    """A node of a tree. Text and lemma are in lower case, and the children are kept in sentence order."""

    index: int
    text: str
    lemma: str
    tag: str
    relation: str
    space_after: bool = True
    head: Word | None = field(default=None, repr=False)
    children: list[Word] = field(default_factory=list, repr=False)

    def child(self, *relations: str) -> Word | None:
        """Return the first child that has one of the relations."""
        for child in self.children:
            if child.relation in relations:
                return child
        return None

    def children_by(self, *relations: str) -> list[Word]:
        """Return every child that has one of the relations."""
        return [child for child in self.children if child.relation in relations]

    def is_under(self, other: Word) -> bool:
        """Tell whether this word is `other` or one of its descendants."""
        word: Word | None = self
        while word is not None and word is not other:
            word = word.head
        return word is other

    def leftmost(self) -> Word:
        """Return the first word of the phrase that this word heads."""
        word = self
        while word.children and word.children[0].index < word.index:
            word = word.children[0]
        return word

    def attach(self, head: Word | None, relation: str | None = None) -> None:
        """Move this word, with its phrase, under another head.

        A head inside the phrase is first lifted into this word's place, so the result is always a tree.
        """
        if head is self:
            return
        if head is not None and head.is_under(self):
            head.attach(self.head, self.relation)
        if self.head is not None:
            self.head.children.remove(self)
        self.head = head
        self.relation = relation or self.relation
        if head is not None:
            head.children.append(self)
            head.children.sort(key=position)

    def replace(self, other: Word, relation: str) -> None:
        """Take the place of `other`, which becomes this word's dependent by `relation`."""
        self.attach(other.head, other.relation)
        other.attach(self, relation)


# The words of one sentence, in order: tree[i].index == i.
Tree = list[Word]


def build_tree(tokens: Iterable[Token]) -> Tree:
    """Link a sentence's tokens into a tree."""
    rows = list(tokens)
    tree = [
        Word(index, text.lower(), lemma.strip().lower(), tag, relation, space_after)
        for index, (text, lemma, tag, _, relation, space_after) in enumerate(rows)
    ]
    for word, row in zip(tree, rows, strict=True):
        if row.head:
            word.head = tree[row.head - 1]
            word.head.children.append(word)
    return tree


def sentence_text(tree: Tree) -> str:
    """Return the words of a tree as running text."""
    return "".join(word.text + " " * word.space_after for word in tree).strip()


def drop_last_word(tree: Tree) -> None:
    """Take the last word out of a tree. Its dependents move up to its head."""
    word = tree.pop()
    if word.head is None and word.children:
        word.children[0].replace(word, "dep")
    for child in list(word.children):
        child.attach(word.head)
    word.attach(None)
