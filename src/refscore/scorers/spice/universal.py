"""Tuples in any language, from nothing but the labels and tags that all Universal Dependencies share.

A tree is first brought into the shapes that the rules know. No step looks at how a word is spelled.
"""

from refscore.scorers.spice.graph import label_edges, propagate_conjuncts
from refscore.scorers.spice.reader import SceneTuple
from refscore.scorers.spice.rules import Rules, graph_tuples
from refscore.scorers.spice.tree import NOUNS, VERBS, Tree, Word
from refscore.scorers.spice.word_classes import WordClasses

# Other subtypes, such as nummod:gov, belong to single languages.
_SUBTYPES = ("compound:prt", "nmod:poss", "nsubj:pass", "obl:agent")


def _lemma_alone(lemma: str) -> frozenset[str]:
    return frozenset((lemma,))


def _no_category(_: tuple[str, ...]) -> None:
    """A treebank does not say which adjectives are colours or sizes."""


#: Words match if their lemmas are equal.
LEMMAS = WordClasses(_lemma_alone, _no_category)


def universal_tuples(tree: Tree, rules: Rules) -> list[SceneTuple]:
    """Return the tuples of one sentence. The tree is changed on the way, so it cannot be used again."""
    for word in tree:
        word.text = word.lemma
        if word.relation not in _SUBTYPES:
            word.relation = word.relation.partition(":")[0]
    for word in tree:
        word.relation = _relation(word)
        # Many languages count in the singular, as Russian does in "две собаки".
        if word.tag in NOUNS and word.child("nummod"):
            word.tag = "NNS"
    graph = label_edges(tree, postpositions=True)
    for edge in graph.edges:
        if edge.head is None:
            continue
        if edge.dependent.relation == "obl:agent":
            edge.label = "nmod:agent"
        elif edge.label == "nsubj" and edge.head.child("obl:agent"):
            edge.label = "nsubjpass"
        elif edge.label == "dobj" and edge.dependent.tag == "FW" and edge.head.relation == "acl:marked":
            edge.dependent = edge.head.head or edge.dependent  # A relative pronoun stands for its noun.
    propagate_conjuncts(graph)
    return graph_tuples(graph, rules)


def _relation(word: Word) -> str:
    """Return the relation that the word would have in English."""
    if word.relation == "nsubj:pass":
        return "nsubj"
    # A noun without an adposition shows its role by its case.
    if word.relation == "obl" and not word.child("case"):
        return "obj"
    if word.relation == "nmod" and not word.child("case"):
        # A genitive without a determiner mostly names a kind: "ветка дерева" is a tree branch.
        return "compound" if word.tag in ("NN", "NNS") and not word.child("det") else "nmod:poss"
    if word.relation == "mark" and word.head and word.head.relation == "acl":  # "That", in some treebanks.
        return "dep"
    subject = word.child("nsubj", "nsubj:pass")
    # In "the horse that a man rides", the horse is not the subject.
    if word.relation == "acl" and subject and subject.tag in NOUNS:
        return "acl:marked"
    if word.relation == "acl" and word.tag in VERBS and not word.child("obj", "obl", "iobj"):
        return "amod"
    return word.relation
