"""The rules that read tuples off a sentence's graph.

The order of the rules matters, because merging synonyms depends on which word came first.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from refscore.scorers.spice.graph import MAX_PER_WORD, Graph, build_graph
from refscore.scorers.spice.reader import SceneTuple
from refscore.scorers.spice.tree import ADJECTIVES, NOUNS, PLURALS, VERBS, Tree, Word

#: Part of the signature and of the cache's keys. Raise it with any change that can alter a sentence's tuples.
RULES_VERSION = 6
#: Tuples as the official program extracts them, or as the paper's figure draws them.
Rules = Literal["official", "paper"]

_WITHOUT_PREPOSITION = ("dobj", "iobj", "nmod:poss", "nmod:agent")
_ADVERBIAL = ("nmod:tmod", "nmod:npmod")


def subject_verb_object(graph: Graph) -> Iterator[SceneTuple]:
    """A woman is wearing a jacket: (woman, wear, jacket)."""
    for verb, subject in graph.pairs("nsubj"):
        if subject.tag in NOUNS and not verb.child("cop"):
            yield from _relations(graph, subject, verb)


def participle_clause(graph: Graph) -> Iterator[SceneTuple]:
    """A van parked on the ground: (van, park on, ground)."""
    for noun, verb in graph.pairs("acl"):
        if verb.tag in VERBS:
            yield from _relations(graph, noun, verb)


def intransitive_verb(graph: Graph) -> Iterator[SceneTuple]:
    """A woman is smiling: (woman, smile)."""
    for verb, subject in graph.pairs("nsubj"):
        if subject.tag in NOUNS and not verb.child("cop") and not _complements(graph, verb):
            yield from _predication(graph, subject, verb)


def copula(graph: Graph) -> Iterator[SceneTuple]:
    """The shirt is white: (shirt, white). A giraffe is on dirt: (giraffe, on, dirt)."""
    for predicate, subject in graph.pairs("nsubj"):
        if subject.tag in NOUNS and predicate.child("cop"):
            yield from _predication(graph, subject, predicate)


def adjective_modifier(graph: Graph) -> Iterator[SceneTuple]:
    """A dirty van: (van, dirty)."""
    for noun, adjective in graph.pairs("amod"):
        yield noun.lemma, adjective.lemma


def adjective_predicate(graph: Graph) -> Iterator[SceneTuple]:
    """It is red: (it, red)."""
    for adjective, subject in graph.pairs("nsubj"):
        if adjective.tag in ADJECTIVES:
            yield subject.lemma, adjective.lemma


def prepositional_modifier(graph: Graph) -> Iterator[SceneTuple]:
    """A boat in the water: (boat, in, water)."""
    for edge in graph.edges:
        if edge.head is not None and edge.head.tag in NOUNS and (preposition := _preposition(edge.label)):
            yield edge.head.lemma, preposition, edge.dependent.lemma


def possessive(graph: Graph) -> Iterator[SceneTuple]:
    """The man's shirt: (man, have, shirt)."""
    for noun, owner in graph.pairs("nmod:poss"):
        if noun.tag in NOUNS and owner.tag in NOUNS:
            yield owner.lemma, "have", noun.lemma


def passive_agent(graph: Graph) -> Iterator[SceneTuple]:
    """A horse is ridden by a man: (man, ride, horse)."""
    for verb, agent in graph.pairs("nmod:agent"):
        for subject in graph.dependents(verb, "nsubjpass"):
            if agent.tag in NOUNS and subject.tag in NOUNS:
                yield agent.lemma, _predicate_text(verb), subject.lemma


def plural_count(graph: Graph) -> Iterator[SceneTuple]:
    """Five kites: (kite, five). A pair of pants: (pants, a)."""
    for noun in graph.words:
        if noun.tag in PLURALS and not graph.dependents(noun, "quantified"):
            counts = graph.dependents(noun, "nummod") or graph.dependents(noun, "qmod")
            if counts and counts[0].index < noun.index:
                yield noun.lemma, counts[0].lemma


def compound_noun(graph: Graph) -> Iterator[SceneTuple]:
    """Street signs: (sign, street)."""
    for noun, modifier in _compounds(graph):
        yield noun.lemma, modifier.lemma


def plain_noun(graph: Graph) -> Iterator[SceneTuple]:
    """Each noun outside a compound is an object, even the "front" of "in front of"."""
    return ((word.lemma,) for word in _lone_nouns(graph))


def verb_as_in_paper(graph: Graph) -> Iterator[SceneTuple]:
    """A girl standing on a court: (girl, standing), (girl, on, court). With an object: (girl, hold, ball)."""
    for edge in graph.edges:
        if edge.head is None or edge.label not in ("nsubj", "nsubjpass", "acl"):
            continue
        subject, verb = (edge.head, edge.dependent) if edge.label == "acl" else (edge.dependent, edge.head)
        if subject.tag not in NOUNS or verb.tag not in VERBS or verb.child("cop"):
            continue
        complements = [found for found in _complements(graph, verb) if found[0] not in _ADVERBIAL]
        if verb.lemma != "be" and not any(label in _WITHOUT_PREPOSITION for label, _ in complements):
            yield subject.lemma, verb.text
        for label, noun in complements:
            if label != "nmod:agent":
                yield subject.lemma, _preposition(label) or _predicate_text(verb), noun.lemma


def noun_as_in_paper(graph: Graph) -> Iterator[SceneTuple]:
    """Each noun outside a compound is an object, unless it is part of a preposition."""
    return ((word.lemma,) for word in _lone_nouns(graph) if word.relation != "fixed")


_NOUN_PHRASE_RULES = (
    adjective_modifier,
    adjective_predicate,
    prepositional_modifier,
    possessive,
    passive_agent,
    plural_count,
    compound_noun,
)
OFFICIAL_RULES = (
    subject_verb_object,
    participle_clause,
    intransitive_verb,
    copula,
    *_NOUN_PHRASE_RULES,
    plain_noun,
)
PAPER_RULES = (verb_as_in_paper, copula, *_NOUN_PHRASE_RULES, noun_as_in_paper)


def tree_tuples(tree: Tree, rules: Rules) -> list[SceneTuple]:
    """Return the tuples of one sentence. The tree is changed on the way, so it cannot be used again."""
    return graph_tuples(build_graph(tree), rules)


def graph_tuples(graph: Graph, rules: Rules) -> list[SceneTuple]:
    """Return the tuples of one sentence's graph."""
    chosen = PAPER_RULES if rules == "paper" else OFFICIAL_RULES
    tuples = [found for rule in chosen for found in islice(rule(graph), MAX_PER_WORD * len(graph.words))]
    if rules == "paper":  # It writes "on-top-of".
        return [tuple(part.replace(" ", "-") for part in found) for found in tuples]
    return tuples


def _preposition(label: str) -> str:
    """Return the preposition in an edge's label, or "" if there is none."""
    return label[5:] if label.startswith("nmod:") and label not in _WITHOUT_PREPOSITION else ""


def _complements(graph: Graph, verb: Word) -> list[tuple[str, Word]]:
    return [
        (edge.label, edge.dependent)
        for edge in graph.edges
        if edge.head is verb
        and edge.dependent.tag in NOUNS
        and edge.label.startswith(("dobj", "iobj", "nmod:"))
    ]


def _predicate_text(verb: Word) -> str:
    particle = verb.child("compound:prt")
    return f"{verb.lemma} {particle.lemma}" if particle else verb.lemma


def _relations(graph: Graph, subject: Word, verb: Word) -> Iterator[SceneTuple]:
    for label, noun in _complements(graph, verb):
        yield subject.lemma, f"{_predicate_text(verb)} {_preposition(label)}".rstrip(), noun.lemma


def _predication(graph: Graph, subject: Word, predicate: Word) -> Iterator[SceneTuple]:
    if predicate in graph.prepositions:
        yield subject.lemma, graph.prepositions[predicate], predicate.lemma
    elif predicate.lemma != "be":
        yield subject.lemma, predicate.lemma


def _lone_nouns(graph: Graph) -> list[Word]:
    in_compound = {word for pair in _compounds(graph) for word in pair}
    return [word for word in graph.words if word.tag in NOUNS and word not in in_compound]


def _compounds(graph: Graph) -> list[tuple[Word, Word]]:
    return [
        (noun, other) for noun, other in graph.pairs("compound") if noun.tag in NOUNS and other.tag in NOUNS
    ]
