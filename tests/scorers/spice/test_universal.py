"""SPICE in the languages that are read off Universal Dependencies. The trees are model-labelled."""

import json
from collections import Counter

import pytest

from refscore import SpiceScorer
from refscore._runtime.errors import InputError
from refscore.scorers.spice.stanza_parser import StanzaParser
from tests.support import shared_path


def conllu(sentence):
    """Write out words given as lemma/tag/head/relation. Their own tag is one that would mislead."""
    words = (word.split("/") for word in sentence.split())
    return "\n".join(
        f"{number}\t{lemma}s\t{lemma}\t{tag}\tJJ\t_\t{head}\t{relation}\t_\t_"
        for number, (lemma, tag, head, relation) in enumerate(words, 1)
    )


@pytest.mark.parametrize(
    ("lang", "sentence", "expected"),
    [
        ("de", "braun/ADJ/2/amod Hund/NOUN/3/nsubj jagen/VERB/0/root Ball/NOUN/3/obj",
         "hund-braun, hund-jagen-ball"),
        ("de", "Hut/NOUN/0/root der/DET/3/det Mann/NOUN/1/nmod", "mann-have-hut"),
        ("de", "Frau/NOUN/0/root der/PRON/4/nsubj Buch/NOUN/4/obj lesen/VERB/1/acl:relcl",
         "frau-lesen-buch"),
        ("de", "Kind/NOUN/0/root der/PRON/3/nsubj lachen/VERB/1/acl:relcl", "kind-lachen"),
        ("de", "Pferd/NOUN/0/root der/PRON/4/obj Mann/NOUN/4/nsubj reiten/VERB/1/acl:relcl",
         "mann-reiten-pferd"),
        ("de", "Maus/NOUN/4/nsubj:pass von/ADP/3/case Katze/NOUN/4/obl:agent jagen/VERB/0/root",
         "katze-jagen-maus"),
        ("de", "Mann/NOUN/4/nsubj und/CCONJ/3/cc Frau/NOUN/1/conj tanzen/VERB/0/root",
         "frau-tanzen, mann-tanzen"),
        ("ru", "два/NUM/2/nummod:gov собака/NOUN/0/root", "собака-два"),
        ("ru", "кошка/NOUN/3/nsubj на/ADP/3/case стол/NOUN/0/root", "кошка-на-стол"),
        ("ru", "дом/NOUN/2/nsubj белый/ADJ/0/root", "дом-белый"),
        ("hi", "कुत्ता/NOUN/4/nsubj घास/NOUN/4/obl पर/ADP/2/case दौड़ना/VERB/0/root",
         "कुत्ता-दौड़ना पर-घास"),
        ("fi", "koira/NOUN/2/nsubj juosta/VERB/0/root puisto/NOUN/2/obl", "koira-juosta-puisto"),
    ],
)  # fmt: skip
def test_rules_need_only_the_universal_labels(lang, sentence, expected):
    graph = SpiceScorer(parser="conllu", lang=lang).scene_graph(conllu(sentence))
    assert ", ".join(map("-".join, graph.attributes + graph.relations)) == expected


def test_english_synonyms_do_not_apply():
    rows = [[conllu(f"{word}/NOUN/0/root").replace("JJ", "NN")] for word in ("gift", "talent")]
    assert [SpiceScorer(parser="conllu", lang=lang).score(*rows).score for lang in ("en", "de")] == [1, 0]


def test_translations_give_about_as_many_tuples_of_each_kind():
    counts = {}
    for lang in ("en", "de", "ru"):
        scorer, counts[lang] = SpiceScorer(parser="conllu", lang=lang), Counter()
        for sentence in shared_path(f"data/{lang}_pud-200.conllu").read_text("utf-8").strip().split("\n\n"):
            counts[lang].update({kind: len(own) for kind, own in vars(scorer.scene_graph(sentence)).items()})
    assert counts["de"] == pytest.approx(counts["en"], rel=0.3)
    assert counts["ru"] == pytest.approx(counts["en"], rel=0.3)


def test_stanza_runs_the_pipeline_of_the_language(tiny_folder, tmp_path):
    # The tiny English models stand in for Norwegian, which Stanza lists under another code.
    (tmp_path / "nb").symlink_to(tiny_folder / "en")
    entry = json.loads((tiny_folder / "resources.json").read_text())["en"]
    (tmp_path / "resources.json").write_text(json.dumps({"no": {"alias": "nb"}, "nb": entry}))
    scorer = SpiceScorer(lang="no", model_dir=tmp_path, device="cpu")
    caption = "The man has a dog. The woman doesn't have a car."
    result = scorer.score([caption, "", "..."], [caption] * 3)
    assert result.scores == [1, 0, 0]
    assert "lang:no" in result.signature
    assert "mwt" in scorer._reader.parser._pipeline.processors


def test_a_language_needs_only_the_files_that_stanza_lists_for_it(tmp_path):
    models = {"tokenize": "vtb", "pos": "vtb", "lemma": "identity", "depparse": "vtb"}
    (tmp_path / "resources.json").write_text(json.dumps({"vi": {"packages": {"default": models}}}))
    pytest.importorskip("stanza")
    with pytest.raises(
        FileNotFoundError, match=r"and vi/tokenize/vtb.pt, vi/pos/vtb.pt, vi/depparse/vtb.pt\."
    ):
        StanzaParser(model_dir=str(tmp_path), lang="vi").tuples(["con chó"], "official")


@pytest.mark.parametrize("parser", ["builtin", "spacy"])
def test_english_parsers_refuse_another_language(parser):
    with pytest.raises(InputError, match="cannot read the language 'de'"):
        SpiceScorer(lang="de", parser=parser)
