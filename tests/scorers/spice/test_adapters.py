"""One tree gives the same tuples whichever way it arrives."""

import hashlib

import pytest

from refscore import SpiceScorer
from refscore.scorers.spice.conllu import read_conllu
from refscore.scorers.spice.rules import RULES_VERSION, tree_tuples
from refscore.scorers.spice.spacy_parser import SpacyParser, spacy_tokens
from refscore.scorers.spice.stanza_parser import StanzaParser, stanza_tokens
from refscore.scorers.spice.tree import build_tree
from tests.scorers.spice.trees import conllu, tokens, tree
from tests.support import shared_path

# The same analysis in spaCy's scheme and in Universal Dependencies.
PAIRS = [
    (
        "cat/NN/2/nsubj is/VBZ/0/ROOT/be on/IN/2/prep top/NN/3/pobj of/IN/4/prep car/NN/5/pobj",
        "cat/NN/4/nsubj is/VBZ/4/cop/be on/IN/4/case top/NN/0/root of/IN/6/case car/NN/4/nmod",
    ),
    (
        "bus/NN/2/nsubj is/VBZ/0/ROOT/be red/JJ/2/acomp and/CC/3/cc white/JJ/3/conj",
        "bus/NN/3/nsubj is/VBZ/3/cop/be red/JJ/0/root and/CC/5/cc white/JJ/3/conj",
    ),
    (
        "mule/NN/3/nsubjpass is/VBZ/3/auxpass/be led/VBN/0/ROOT/lead by/IN/3/agent man/NN/4/pobj",
        "mule/NN/3/nsubj:pass is/VBZ/3/aux:pass/be led/VBN/0/root/lead by/IN/5/case man/NN/3/obl:agent",
    ),
    (
        "there/EX/2/expl is/VBZ/0/ROOT/be cup/NN/2/attr on/IN/2/prep desk/NN/4/pobj",
        "there/EX/2/expl is/VBZ/0/root/be cup/NN/2/nsubj on/IN/5/case desk/NN/2/obl",
    ),
    (
        "train/NN/2/nsubj comes/VBZ/0/ROOT/come out/IN/2/prep of/IN/3/prep tunnel/NN/4/pobj",
        "train/NN/2/nsubj comes/VBZ/0/root/come out/IN/5/case of/IN/5/case tunnel/NN/2/obl",
    ),
    (
        "man/NN/3/poss 's/POS/1/case dog/NN/4/nsubj eats/VBZ/0/ROOT/eat ham/NN/4/dobj rice/NN/5/conj"
        " and/CC/6/cc corn/NN/6/conj",
        "man/NN/3/nmod:poss 's/POS/1/case dog/NN/4/nsubj eats/VBZ/0/root/eat ham/NN/4/obj rice/NN/5/conj"
        " and/CC/8/cc corn/NN/5/conj",
    ),
]


def spacy_document(rows):
    spacy = pytest.importorskip("spacy")
    return spacy.tokens.Doc(
        spacy.vocab.Vocab(),
        words=[row.text for row in rows],
        lemmas=[row.lemma for row in rows],
        tags=[row.tag for row in rows],
        heads=[row.head - 1 if row.head else at for at, row in enumerate(rows)],
        deps=[row.relation for row in rows],
    )


def stanza_sentences(text):
    return pytest.importorskip("stanza.utils.conll").CoNLL.conll2doc(input_str=text).sentences


@pytest.fixture(scope="module")
def gold_sentences():
    return shared_path("data/en_ewt-ud-dev.conllu").read_text("utf-8").strip().split("\n\n")


@pytest.mark.parametrize("rules", ["official", "paper"])
@pytest.mark.parametrize(("clearnlp", "universal"), PAIRS)
def test_one_analysis_through_every_adapter(clearnlp, universal, rules):
    expected = tree_tuples(tree(universal), rules)
    trees = [
        SpacyParser().to_tree(spacy_tokens(spacy_document(tokens(clearnlp)))),
        StanzaParser().to_tree(stanza_tokens(stanza_sentences(conllu(universal))[0])),
        read_conllu(conllu(universal))[0],
    ]
    assert any(len(found) > 1 for found in expected)
    assert [tree_tuples(words, rules) for words in trees] == [expected] * 3


def test_gold_trees_through_every_adapter(gold_sentences):
    text = "\n\n".join(gold_sentences)
    analyses = [stanza_tokens(sentence) for sentence in stanza_sentences(text)]
    expected = [tree_tuples(words, "official") for words in read_conllu(text)]
    assert sum(map(len, expected)) > 5000
    assert [tree_tuples(StanzaParser().to_tree(rows), "official") for rows in analyses] == expected
    through_spacy = (build_tree(spacy_tokens(spacy_document(rows))) for rows in analyses)
    assert [tree_tuples(words, "official") for words in through_spacy] == expected


def test_changed_rules_have_a_new_version(gold_sentences):
    """Users' caches outlive an upgrade. If the digest changes, raise RULES_VERSION and record both here."""
    text = "\n\n".join(gold_sentences)
    found = [tree_tuples(words, rules) for rules in ("official", "paper") for words in read_conllu(text)]
    assert (RULES_VERSION, hashlib.sha256(ascii(found).encode()).hexdigest()[:12]) == (6, "0fd77e189e2c")


@pytest.mark.parametrize("tags", ["___", "NSV"], ids=["none", "ParTUT"])
def test_trees_without_penn_treebank_tags(tags):
    text = (
        "# text = Two dogs run\n"
        "1\tTwo\ttwo\tNUM\t{}\t_\t2\tnummod\t_\t_\n"
        "2\tdogs\tdog\tNOUN\t{}\tNumber=Plur\t3\tnsubj\t_\t_\n"
        "3\trun\trun\tVERB\t{}\tNumber=Plur|VerbForm=Fin\t0\troot\t_\t_\n"
    ).format(*tags)
    graph = SpiceScorer(parser="conllu").scene_graph(text.replace("\n", "\r\n"))
    assert (graph.objects, graph.attributes) == (["dog"], [["dog", "run"], ["dog", "two"]])
    assert [token.tag for token in stanza_tokens(stanza_sentences(text)[0])] == ["CD", "NNS", "VBP"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a dog runs", "line 1 .* 10 tab-separated columns"),
        (conllu("dog/NN/7/root"), "beyond its last word"),
        (conllu("big/JJ/2/amod dog/NN/1/dep"), "cycle"),
        (conllu("dog/NN/0/root") * 2, "line 2 .* expected word number 2"),
        (conllu("dog/NN/0/root").replace("\t0\t", "\t_\t"), "head must be a word number"),
        (conllu("dog/NN/0/root" + " dog/NN/1/conj" * 1000), "limit of 1,000 words"),
    ],
    ids=lambda value: value[:20],
)
def test_malformed_conllu_is_refused_by_place(text, cause):
    good = conllu("dog/NN/0/root")
    with pytest.raises(ValueError, match=rf"references\[1\]\[0\], .*{cause}"):
        SpiceScorer(parser="conllu").score([good, good], [good, text])
