"""The graph that the tuple rules read, and the rewrites that make it from a tree.

The graph uses the collapsed labels of Universal Dependencies v1, as the official scorer does: a prepositional
phrase hangs on an edge such as "nmod:on top of", and a word may have several heads.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from refscore.scorers.spice.tree import ADJECTIVES, NOUNS, PLURALS, VERBS, Tree, Word
from refscore.scorers.spice.words import (
    PARTITIVE_QUANTIFIERS,
    PLURAL_QUANTIFIERS,
    QUANTIFIERS_AFTER_ARTICLE,
    SINGULAR_PRONOUNS,
    THREE_WORD_PREPOSITIONS,
    TIME_NOUNS,
    TWO_WORD_PREPOSITIONS,
)

#: For each of its words, a sentence gets at most this many edges, and this many tuples from each rule.
#: Real captions stay far below it, but a repetition loop could tie every word to every pair of others.
MAX_PER_WORD = 4

_PREDICATES = VERBS | ADJECTIVES
_PRONOUNS = ("PRP", "PRP$")
_DECADES = re.compile(r"[0-9]+s")
# No rule reads these relations, and half of a caption's words have one.
_FUNCTION_WORDS = frozenset({"aux", "aux:pass", "case", "cc", "cop", "det", "fixed", "mark", "punct"})
_V1_LABELS = {"obj": "dobj", "nsubj:pass": "nsubjpass", "nsubj:outer": "nsubj"}


@dataclass(eq=False, slots=True)
class Edge:
    """A labelled dependency. The edge to a root has no head."""

    head: Word | None
    label: str
    dependent: Word


@dataclass(slots=True)
class Graph:
    """A sentence's words, the edges between them, and the preposition of each word that has one."""

    words: Tree
    edges: list[Edge]
    prepositions: dict[Word, str]

    def pairs(self, label: str) -> list[tuple[Word, Word]]:
        """Return the head and the dependent of each edge that has the label."""
        return [(e.head, e.dependent) for e in self.edges if e.label == label and e.head is not None]

    def dependents(self, head: Word, *labels: str) -> list[Word]:
        """Return the words under `head` by any of the labels."""
        return [e.dependent for e in self.edges if e.head is head and e.label in labels]


def build_graph(tree: Tree) -> Graph:
    """Apply all the rewrites, in the official order. The tree is changed on the way."""
    join_three_word_prepositions(tree)
    join_two_word_prepositions(tree)
    graph = label_edges(tree)
    propagate_conjuncts(graph)
    lift_quantified_nouns(graph)
    resolve_pronouns(graph)
    return graph


def join_three_word_prepositions(tree: Tree) -> None:
    """In "on top of the hill", put the hill in the place of "top", with all three words as its marker."""
    for first, middle, last in zip(tree, tree[1:], tree[2:], strict=False):
        if (first.text, middle.text, last.text) not in THREE_WORD_PREPOSITIONS:
            continue
        noun = last.head
        if first.head is middle and noun is not None and noun.head is middle:
            noun.attach(middle.head, middle.relation)
            for child in list(middle.children):
                child.attach(noun)
            middle.attach(first, "fixed")
            last.attach(first, "fixed")


def join_two_word_prepositions(tree: Tree) -> None:
    """Make one marker of "next to" or "out of", whether or not the parser took both words for markers."""
    for first, last in pairwise(tree):
        noun = last.head
        if last.relation != "case" or (first.text, last.text) not in TWO_WORD_PREPOSITIONS or noun is None:
            continue
        if first.relation == "dep" or (first.tag in VERBS and first.relation != "case"):
            continue
        if noun.head is first:
            noun.attach(first.head, first.relation)
            if noun.relation in ("advmod", "amod", "xcomp", "compound:prt"):
                noun.relation = "obl"
            for child in list(first.children):
                child.attach(noun)
        elif first.children or first.head not in (noun, noun.head):
            continue
        first.attach(noun, "case")
        last.attach(first, "fixed")


def label_edges(tree: Tree, *, postpositions: bool = False) -> Graph:
    """Turn a tree into a graph, naming each prepositional edge after its preposition."""
    prepositions = {}
    for word in tree:
        # Of stacked prepositions, as in "from behind a tree", the last one stays.
        if word.relation == "case" and word.head and (postpositions or word.index < word.head.index):
            prepositions[word.head] = " ".join(part.text for part in (word, *word.children_by("fixed")))
    edges = [
        Edge(word.head, _label(word, prepositions.get(word)), word)
        for word in tree
        if word.relation not in _FUNCTION_WORDS
    ]
    return Graph(tree, edges, prepositions)


def _label(word: Word, preposition: str | None) -> str:
    relation = word.relation
    if relation == "acl" and word.child("mark"):
        return "acl:marked"
    if not relation.startswith(("nmod", "obl")) or relation == "nmod:poss":
        return _V1_LABELS.get(relation, relation)
    if preposition is None:
        return "nmod:tmod" if word.lemma in TIME_NOUNS else "nmod:npmod"
    # "A field surrounded by trees" has no auxiliary, so the official scorer sees no agent in it.
    if preposition == "by" and word.head is not None and word.head.child("aux:pass"):
        return "nmod:agent"
    return f"nmod:{preposition}"


def propagate_conjuncts(graph: Graph) -> None:
    """Give each later conjunct the heads of the first, and the first's subject if it needs one."""
    for first, later in graph.pairs("conj"):
        if len(graph.edges) > MAX_PER_WORD * len(graph.words):
            break
        for edge in [edge for edge in graph.edges if edge.dependent is first and edge.head is not None]:
            label = edge.label
            if label.startswith("nmod:") and later in graph.prepositions:
                label = f"nmod:{graph.prepositions[later]}"
            if label != "conj":
                graph.edges.append(Edge(edge.head, label, later))
        if later.tag in _PREDICATES and not graph.dependents(later, "nsubj", "nsubjpass"):
            label = "nsubjpass" if _is_passive(later, first) else "nsubj"
            subjects = graph.dependents(first, "nsubj", "nsubjpass")
            graph.edges += [Edge(later, label, subject) for subject in subjects]


def _is_passive(conjunct: Word, first: Word) -> bool:
    return conjunct.tag == "VBN" and bool(conjunct.child("aux:pass") or first.child("aux:pass"))


def lift_quantified_nouns(graph: Graph) -> None:
    """In "a pair of pants", put the pants in the place of the pair, with "a" as their quantity marker."""
    for quantifier, noun in graph.pairs("nmod:of"):
        following = graph.words[quantifier.index + 1 : quantifier.index + 2]
        if not following or following[0].text != "of" or not _quantifies(quantifier, noun):
            continue
        for edge in graph.edges:
            if edge.dependent is quantifier:
                edge.dependent = noun
            elif edge.head is quantifier and edge.dependent is noun:
                edge.label = "quantified"
        opening = [child for child in quantifier.children if child.relation != "case"]
        marker = opening[0].leftmost() if opening and opening[0].index < quantifier.index else quantifier
        graph.edges.append(Edge(noun, "qmod", marker))


def _quantifies(quantifier: Word, noun: Word) -> bool:
    text = quantifier.text
    if noun.tag not in NOUNS and noun.tag != "PRP":
        return False
    if text in QUANTIFIERS_AFTER_ARTICLE:
        return any(determiner.text in ("a", "an") for determiner in quantifier.children_by("det"))
    if text in PARTITIVE_QUANTIFIERS or text.isdecimal():
        return noun.tag == "PRP" or noun.child("det") is not None
    return text in PLURAL_QUANTIFIERS or _DECADES.fullmatch(text) is not None


def resolve_pronouns(graph: Graph) -> None:
    """Hand each pronoun's edges to the noun nearest the root, if that noun comes before it."""
    for pronoun in graph.words[1:]:
        if pronoun.tag not in _PRONOUNS or pronoun.head is None:
            continue
        noun = _highest_noun(graph, singular=pronoun.text in SINGULAR_PRONOUNS)
        if noun is None or noun.index > pronoun.index:
            continue
        for edge in graph.edges:
            if edge.dependent is pronoun:
                edge.dependent = noun
            if edge.head is pronoun:
                edge.head = noun


def _highest_noun(graph: Graph, singular: bool) -> Word | None:
    """Search breadth first from the root, children from left to right."""
    below: dict[Word | None, list[Word]] = {}
    for edge in sorted(graph.edges, key=lambda edge: edge.dependent.index):
        below.setdefault(edge.head, []).append(edge.dependent)
    queue = below.pop(None, [])
    for word in queue:
        if word.tag in NOUNS and not (singular and word.tag in PLURALS):
            return word
        queue += below.pop(word, [])
    return None
