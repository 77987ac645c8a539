"""The corrections of parsers' mistakes, the caption grammar, and the official parser's habits."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscore.scorers.spice import habits, retagging
from refscore.scorers.spice.clearnlp import to_universal
from refscore.scorers.spice.extraction import tree_tuples
from refscore.scorers.spice.grammar import rebuild
from refscore.scorers.spice.graph import build_graph
from refscore.scorers.spice.lexicon import base_form
from refscore.scorers.spice.repairs import is_sound, join_hyphenated_words, repair
from refscore.scorers.spice.rules import official_tuples
from refscore.scorers.spice.tree import Token, build_tree
from tests.spice.trees import is_one_tree, parts, tagged, tokens, tree


def statements(words):
    return {found for found in official_tuples(build_graph(words)) if len(found) > 1}


@pytest.mark.parametrize(
    ("correction", "sentence", "changes"),
    [
        (retagging.fit_tags_to_wordnet, "boy/UH on/IN wooden/NN table/NN", "boy/NN wooden/JJ"),
        (retagging.find_nouns_tagged_as_verbs, "a/DT red/JJ swing/VBP", "swing/NN"),
        (retagging.find_nouns_tagged_as_verbs, "a/DT boy/NN and/CC a/DT girl/NN swing/VBP", ""),
        (retagging.find_nouns_tagged_as_adjectives, "cat/NN on/IN the/DT top/JJ", "top/NN"),
        (retagging.find_colors_tagged_as_nouns, "brown/NNP and/CC white/JJ cat/NN", "brown/JJ"),
        (retagging.find_colors_tagged_as_nouns, "an/DT orange/NN on/IN a/DT plate/NN", ""),
        (retagging.find_participles_tagged_as_nouns, "man/NN riding/NN a/DT mule/NN", "riding/VBG"),
        (retagging.find_participle_of_subject, "a/DT jet/NN speeding/NN by/IN us/PRP", "speeding/VBG"),
        (retagging.find_participle_of_subject, "a/DT brick/NN building/NN in/IN town/NN", ""),
        (retagging.find_verb_by_agreement, "a/DT cat/NN rolls/NNS on/IN grass/NN", "rolls/VBZ"),
        (retagging.find_verb_by_agreement, "a/DT few/JJ bread/NN rolls/NNS on/IN plates/NNS", ""),
        (retagging.find_missing_verb, "two/CD girls/NNS dance/NN on/IN stage/NN", "dance/VBP"),
        (retagging.find_missing_verb, "man/NN in/IN red/JJ kicks/NNS a/DT ball/NN", "kicks/VBZ"),
        (retagging.find_missing_verb, "hill/NN with/IN green/JJ trees/NNS", ""),
    ],
)
def test_retagging(correction, sentence, changes):
    words = tagged(sentence)
    correction(words)
    assert [now for w in words if (now := f"{w.text}/{w.tag}") not in sentence.split()] == changes.split()


@pytest.mark.parametrize(
    ("is_verb", "words", "bases"),
    [
        (False, "leaves geese boxes puppies women specimen", "leaf goose box puppy woman specimen"),
        (True, "swinging hoping hopping lying stripes carries", "swing hope hop lie stripe carry"),
    ],
)
def test_base_forms(is_verb, words, bases):
    assert [base_form(word, is_verb) or word for word in words.split()] == bases.split()


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("a/DT red/JJ and/CC white/JJ kite/NN flies/VBZ", "kite, red; kite, white; kite, flies"),
        ("the/DT man/NN 's/POS hat/NN is/VBZ/be on/IN a/DT peg/NN", "man, have, hat; hat, on, peg"),
        ("man/NN in/IN red/JJ holding/VBG roses/NNS", "man, in, red; man, holding, roses"),
        ("there/EX is/VBZ/be a/DT cat/NN in/IN a/DT box/NN", "cat, in, box"),
        ("boy/NN is/VBZ/be pulled/VBN by/IN a/DT dog/NN", "dog, pulled, boy"),
        ("boy/NN sits/VBZ and/CC eats/VBZ rice/NN", "boy, sits; boy, eats, rice"),
        ("boy/NN sings/VBZ while/IN a/DT girl/NN plays/VBZ harp/NN", "boy, sings; girl, plays, harp"),
    ],
)
def test_the_caption_grammar(sentence, expected):
    words = tagged(sentence)
    rebuild(words)
    assert statements(words) == parts(expected)


def test_a_verb_taken_for_a_noun_is_repaired():
    words = tree("a/DT/3/det cat/NN/3/compound rolls/NNS/0/root/roll on/IN/5/case grass/NN/3/nmod")
    repair(words)
    assert statements(words) == parts("cat, roll on, grass")


def test_conjoined_verbs_must_have_one_form():
    words = tree("wearing/VBG/0/root suit/NN/1/obj and/CC/4/cc tie/VB/1/conj")
    retagging.find_conjoined_nouns_tagged_as_verbs(words)
    assert words[-1].tag == "NN"


def test_only_an_unsound_tree_is_rebuilt():
    sound = "man/NN/2/nsubj sees/VBZ/0/root/see cat/NN/2/obj in/IN/5/case box/NN/3/nmod"
    words = tree(sound)
    repair(words)
    assert statements(words) == parts("man, see, cat; cat, in, box")
    assert not is_sound(tree(sound.replace("obj", "dep")))


def test_hyphenated_words_are_rejoined():
    split = tokens("snow/NN/3/compound -/HYPH/3/punct covered/VBN/4/amod/cover hill/NN/0/root")
    words = build_tree([*(token._replace(space_after=False) for token in split[:2]), *split[2:]])
    join_hyphenated_words(words)
    assert is_one_tree(words)
    assert statements(words) == parts("hill, snow-covered")


@pytest.mark.parametrize(
    ("habit", "sentence", "expected"),
    [
        (
            habits.flatten_noun_phrases,
            "kitchen/NN/2/compound counter/NN/3/compound top/NN/0/root",
            "top, kitchen; top, counter",
        ),
        (habits.read_participles_as_adjectives, "stuffed/VBN/2/amod/stuff toy/NN/0/root", "toy, stuffed"),
        (habits.make_subject_head_of_fragment, "man/NN/2/nsubj smiling/VBG/0/root/smile", ""),
        (
            habits.attach_participles_to_nearest_noun,
            "pair/NN/2/nsubj cross/VBP/0/root road/NN/2/obj holding/VBG/2/advcl/hold hands/NNS/4/obj",
            "pair, cross, road; road, hold, hands",
        ),
        (
            habits.attach_prepositions_to_object,
            "man/NN/2/nsubj swings/VBZ/0/root/swing bat/NN/2/obj at/IN/5/case game/NN/2/obl",
            "man, swing, bat; bat, at, game",
        ),
        (
            habits.lift_of_after_bare_noun,
            "cat/NN/0/root on/IN/3/case top/NN/1/nmod of/IN/5/case book/NN/3/nmod",
            "cat, on, top; cat, of, book",
        ),
        (habits.detach_adjective_phrases, "cart/NN/0/root full/JJ/1/amod of/IN/4/case hay/NN/2/obl", ""),
        (
            habits.coordinate_noun_phrases,
            "small/JJ/5/amod brown/JJ/5/amod and/CC/4/cc white/JJ/2/conj dog/NN/0/root",
            "brown, small; dog, white",
        ),
        (
            habits.read_next_as_adverb,
            "van/NN/0/root parked/VBN/1/acl/park next/RB/2/advmod to/IN/5/case jet/NN/3/obl",
            "van, park to, jet",
        ),
        (
            habits.read_gerunds_as_nouns,
            "the/DT/2/det zebras/NNS/0/root grazing/VBG/2/acl/graze in/IN/6/case the/DT/6/det grass/NN/3/obl",
            "grazing, in, grass",
        ),
        (
            habits.lower_participle_of_fragment,
            "guy/NN/0/root in/IN/3/case shirt/NN/1/nmod sitting/VBG/1/acl/sit on/IN/6/case floor/NN/4/obl",
            "guy, in, shirt; shirt, sit on, floor",
        ),
        (
            habits.detach_participle_of_fragment,
            "woman/NN/0/root sitting/VBG/1/acl/sit on/IN/4/case bench/NN/2/obl",
            "",
        ),
    ],
)
def test_habit(habit, sentence, expected):
    words = tree(sentence)
    habit(words)
    assert statements(words) == parts(expected) != statements(tree(sentence))


def test_a_full_stop_keeps_the_relation_of_a_fragment():
    words = tree("woman/NN/0/root sitting/VBG/1/acl/sit on/IN/4/case bench/NN/2/obl ././1/punct")
    assert ("woman", "sit on", "bench") in tree_tuples(words, "official")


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


@settings(max_examples=400)
@given(any_tokens(), st.booleans(), st.sampled_from(["official", "paper"]))
def test_any_tree_stays_a_tree_and_gives_tuples(rows, convert, rules):
    words = build_tree(rows)
    if convert:
        to_universal(words)
    found = tree_tuples(words, rules)
    assert is_one_tree(words)
    assert all(1 <= len(labels) <= 3 and all(labels) for labels in found)
