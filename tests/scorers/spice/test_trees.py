"""Lemmas, and trees of any shape."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscore import SpiceScorer
from refscore.scorers.spice.clearnlp import to_universal
from refscore.scorers.spice.lexicon import base_form, standardize_lemmas
from refscore.scorers.spice.rules import tree_tuples
from refscore.scorers.spice.tree import Token, build_tree
from tests.scorers.spice.trees import conllu, is_one_tree, tree


@pytest.mark.parametrize(
    ("is_verb", "words", "bases"),
    [
        (False, "leaves geese boxes puppies women specimen", "leaf goose box puppy woman specimen"),
        (True, "swinging hoping hopping lying stripes carries", "swing hope hop lie stripe carry"),
    ],
)
def test_base_forms(is_verb, words, bases):
    assert [base_form(word, is_verb) or word for word in words.split()] == bases.split()


def test_a_parsers_lemmas_become_the_official_ones():
    words = tree(
        "smaller/JJR/3/amod/small stuffed/VBN/3/amod/stuff people/NNS/4/nsubj/person skiing/VBG/0/root/skie"
    )
    assert [word.lemma for word in standardize_lemmas(words)] == ["smaller", "stuffed", "people", "ski"]


@pytest.mark.parametrize("variant", ["coco", "paper"])
def test_a_ready_made_tree_is_used_as_it_is(variant):
    odd = conllu("a/DT/3/det cat/NN/3/compound rolls/NNS/0/root/Rolle on/IN/5/case grass/NN/3/nmod")
    graph = SpiceScorer(variant, parser="conllu").scene_graph(odd)
    assert (graph.attributes, graph.relations) == ([["rolle", "cat"]], [["rolle", "on", "grass"]])


TEXTS = "a the dog dogs runs standing grazing is be on top of next to and red 's his while - . , lots by as"
TAGS = "DT NN NNS NNP JJ VB VBZ VBP VBG VBN IN TO CC CD RB RP POS PRP PRP$ EX WDT MD , ."
RELATIONS = (
    "det nsubj nsubj:pass obj obl nmod nmod:poss amod compound case fixed conj cc acl advcl cop aux aux:pass"
    " mark advmod nummod dep expl prep pobj pcomp attr acomp agent dobj"
)


@st.composite
def any_tokens(draw):
    """Any tree at all, since a parser that is given nonsense may return one."""
    order = draw(st.integers(1, 10).flatmap(lambda size: st.permutations(range(1, size + 1))))
    heads = {word: draw(st.sampled_from(order[:at])) if at else 0 for at, word in enumerate(order)}
    text, tag, relation = (st.sampled_from(choices.split()) for choices in (TEXTS, TAGS, RELATIONS))
    return [
        Token(word := draw(text), word, draw(tag), heads[number], draw(relation), draw(st.booleans()))
        for number in sorted(order)
    ]


@settings(max_examples=200)
@given(any_tokens(), st.booleans(), st.sampled_from(["official", "paper"]))
def test_any_tree_stays_a_tree_and_gives_tuples(rows, convert, rules):
    words = build_tree(rows)
    if convert:
        to_universal(words)
    found = tree_tuples(words, rules)
    assert is_one_tree(words)
    assert all(1 <= len(labels) <= 3 and all(labels) for labels in found)
