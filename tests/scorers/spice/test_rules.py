"""Each rewrite and each tuple rule, on a correct tree."""

import pytest

from refscore.scorers.spice import graph, rules
from tests.scorers.spice.trees import parts, tree

WEARING = "woman/NN/3/nsubj is/VBZ/3/aux/be wearing/VBG/0/root/wear jacket/NN/3/obj"
SMILING = "woman/NN/3/nsubj is/VBZ/3/aux/be smiling/VBG/0/root/smile"
PARKED = "van/NN/0/root parked/VBN/1/acl/park on/IN/4/case ground/NN/2/obl"
RIDDEN = "horse/NN/3/nsubj:pass is/VBZ/3/aux:pass/be ridden/VBN/0/root/ride by/IN/5/case man/NN/3/obl"
ON_TOP = "giraffe/NN/4/nsubj is/VBZ/4/cop/be on/IN/4/case top/NN/0/root of/IN/6/case dirt/NN/4/nmod"
SIGNS = "street/NN/2/compound signs/NNS/0/root/sign"
PAIR = "a/DT/2/det pair/NN/0/root of/IN/4/case pants/NNS/2/nmod"
FIGURE = (
    "a/DT/3/det young/JJ/3/amod girl/NN/0/root standing/VBG/3/acl/stand on/IN/6/case top/NN/4/obl"
    " of/IN/10/case a/DT/10/det tennis/NN/10/compound court/NN/6/nmod"
)

RULES = [
    (rules.subject_verb_object, WEARING, "woman, wear, jacket"),
    (rules.subject_verb_object, ON_TOP, ""),
    (rules.subject_verb_object, "he/PRP/2/nsubj wears/VBZ/0/root/wear hat/NN/2/obj", ""),
    (
        rules.subject_verb_object,
        "pillar/NN/2/nsubj holds/VBZ/0/root/hold up/RP/2/compound:prt bridge/NN/2/obj",
        "pillar, hold up, bridge",
    ),
    (
        rules.subject_verb_object,
        "man/NN/2/nsubj runs/VBZ/0/root/run today/NN/2/obl:unmarked",
        "man, run tmod, today",
    ),
    (rules.participle_clause, PARKED, "van, park on, ground"),
    (rules.participle_clause, "man/NN/0/root smiling/VBG/1/acl/smile", ""),
    (rules.participle_clause, "tool/NN/0/root to/TO/3/mark cut/VB/1/acl wood/NN/3/obj", ""),
    (rules.participle_clause, "arm/NN/0/root that/WDT/3/nsubj holds/VBZ/1/acl:relcl cup/NN/3/obj", ""),
    (rules.intransitive_verb, SMILING, "woman, smile"),
    (rules.intransitive_verb, WEARING, ""),
    (rules.intransitive_verb, "there/EX/2/expl is/VBZ/0/root/be bike/NN/2/nsubj", ""),
    (rules.copula, ON_TOP, "giraffe, on top of, dirt"),
    (rules.copula, "shirt/NN/3/nsubj is/VBZ/3/cop/be white/JJ/0/root", "shirt, white"),
    (rules.adjective_modifier, "dirty/JJ/2/amod van/NN/0/root", "van, dirty"),
    (rules.adjective_predicate, "it/PRP/3/nsubj is/VBZ/3/cop/be red/JJ/0/root", "it, red"),
    (rules.prepositional_modifier, "boat/NN/0/root in/IN/3/case water/NN/1/nmod", "boat, in, water"),
    (rules.prepositional_modifier, PARKED, ""),
    (rules.possessive, "man/NN/3/nmod:poss 's/POS/1/case shirt/NN/0/root", "man, have, shirt"),
    (rules.passive_agent, RIDDEN, "man, ride, horse"),
    (rules.passive_agent, RIDDEN.replace("by/", "on/"), ""),
    (rules.plural_count, "five/CD/2/nummod kites/NNS/0/root/kite", "kite, five"),
    (rules.plural_count, "one/CD/2/nummod plane/NN/0/root", ""),
    (rules.plural_count, PAIR, "pants, a"),
    (
        rules.plural_count,
        "two/CD/2/nummod pairs/NNS/0/root/pair of/IN/4/case scissors/NNS/2/nmod",
        "scissors, two",
    ),
    (rules.compound_noun, SIGNS, "sign, street"),
    (rules.plain_noun, SIGNS, ""),
    (rules.plain_noun, ON_TOP, "giraffe; top; dirt"),
    (rules.noun_as_in_paper, ON_TOP, "giraffe; dirt"),
    (rules.verb_as_in_paper, PARKED, "van, parked; van, on, ground"),
    (rules.verb_as_in_paper, WEARING, "woman, wear, jacket"),
    (rules.verb_as_in_paper, SMILING, "woman, smiling"),
    (rules.verb_as_in_paper, RIDDEN, ""),
]


@pytest.mark.parametrize(("rule", "sentence", "expected"), RULES)
def test_rule(rule, sentence, expected):
    assert set(rule(graph.build_graph(tree(sentence)))) == parts(expected)


def test_every_rule_is_tested():
    assert {*rules.OFFICIAL_RULES, *rules.PAPER_RULES} == {rule for rule, _, _ in RULES}


def test_the_figure_of_the_paper():
    found = set(rules.tree_tuples(tree(FIGURE), "paper"))
    assert found == parts("girl; girl, young; girl, standing; court, tennis; girl, on-top-of, court")


def edges(built):
    return {(edge.head.text, edge.label, edge.dependent.text) for edge in built.edges if edge.head}


def test_three_word_prepositions_are_joined():
    words = tree(FIGURE)
    graph.join_three_word_prepositions(words)
    assert ("standing", "nmod:on top of", "court") in edges(graph.label_edges(words))


@pytest.mark.parametrize(
    "sentence",
    [
        "tree/NN/0/root next/JJ/1/amod to/IN/4/case truck/NN/2/obl",
        "tree/NN/0/root next/IN/4/case to/IN/4/case truck/NN/1/nmod",
        "tree/NN/0/root next/RB/4/case to/IN/2/fixed truck/NN/1/nmod",
    ],
)
def test_two_word_prepositions_are_joined_in_any_analysis(sentence):
    words = tree(sentence)
    graph.join_two_word_prepositions(words)
    assert edges(graph.label_edges(words)) == parts("tree, nmod:next to, truck")


def test_other_phrases_are_not_joined():
    words = tree("car/NN/0/root on/IN/3/case side/NN/1/nmod of/IN/5/case road/NN/3/nmod")
    assert edges(graph.build_graph(words)) == parts("car, nmod:on, side; side, nmod:of, road")


@pytest.mark.parametrize(
    ("rewrite", "sentence", "added"),
    [
        (graph.propagate_conjuncts, WEARING + " and/CC/6/cc tie/NN/4/conj", "wearing, dobj, tie"),
        (graph.propagate_conjuncts, WEARING + " and/CC/6/cc smiling/VBG/3/conj", "smiling, nsubj, woman"),
        (
            graph.propagate_conjuncts,
            "blue/JJ/4/amod and/CC/3/cc white/JJ/1/conj boat/NN/0/root",
            "boat, amod, white",
        ),
        (
            graph.lift_quantified_nouns,
            "lots/NNS/4/nsubj of/IN/3/case birds/NNS/1/nmod fly/VBP/0/root",
            "fly, nsubj, birds; birds, qmod, lots; lots, quantified, birds",
        ),
        (
            graph.lift_quantified_nouns,
            "one/CD/5/nsubj of/IN/4/case the/DT/4/det men/NNS/1/nmod runs/VBZ/0/root",
            "runs, nsubj, men; men, qmod, one; one, quantified, men",
        ),
        (graph.lift_quantified_nouns, PAIR.replace("pair", "herd"), ""),
        (graph.lift_quantified_nouns, PAIR.replace("a/DT", "the/DT"), ""),
        (
            graph.resolve_pronouns,
            "woman/NN/2/nsubj touches/VBZ/0/root her/PRP$/4/nmod:poss ear/NN/2/obj",
            "ear, nmod:poss, woman",
        ),
        # The only singular noun comes after the pronoun.
        (graph.resolve_pronouns, "men/NNS/2/nsubj touch/VBP/0/root her/PRP$/4/nmod:poss ear/NN/2/obj", ""),
    ],
)
def test_rewrite(rewrite, sentence, added):
    built = graph.label_edges(tree(sentence))
    before = edges(built)
    rewrite(built)
    assert edges(built) - before == parts(added)
