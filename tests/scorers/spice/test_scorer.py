"""SPICE as users call it."""

import json
import math
import pickle
from pathlib import Path

import pytest
from hypothesis import example, given, settings

import refscore
from refscore import SpiceScorer
from refscore.scorers.spice.english import sentences_of
from refscore.scorers.spider.scorer import SpiderScorer
from tests.strategies import awkward_texts

PREDICTIONS = ["Two brown dogs are chasing a ball.", "A cat is on a bed."]
REFERENCES = [["Two black dogs are chasing a ball.", "A big dog is on the grass."], ["A cat is on a couch."]]


@pytest.fixture(params=["builtin_scorer", "spacy_scorer", "tiny_scorer"])
def scorer(request):
    return request.getfixturevalue(request.param)


def test_the_figure_of_the_paper(spacy_scorer):
    graph = spacy_scorer.with_options(variant="paper").scene_graph(
        "A young girl standing on top of a tennis court"
    )
    assert graph.objects == ["court", "girl"]
    assert graph.attributes == [["court", "tennis"], ["girl", "standing"], ["girl", "young"]]
    assert graph.relations == [["girl", "on-top-of", "court"]]


@pytest.mark.parametrize("fixture", ["builtin_scorer", "spacy_scorer"])
def test_details(fixture, request):
    scorer = request.getfixturevalue(fixture)
    result = refscore.load("spice", **scorer.given).compute(
        predictions=PREDICTIONS, references=REFERENCES, details=True
    )
    # 4 of 5 and 8 tuples match in the first row, and 1 of 3 and 3 in the second.
    assert result["spice_scores"] == pytest.approx([8 / 13, 1 / 3])
    assert result["spice"] == pytest.approx((8 / 13 + 1 / 3) / 2)
    assert result["spice_precision"] == pytest.approx((4 / 5 + 1 / 3) / 2)
    assert result["spice_recall"] == pytest.approx((4 / 8 + 1 / 3) / 2)
    assert result["spice_object"] == pytest.approx((4 / 5 + 1 / 2) / 2)
    # Only the first row's references have these, so the second row is left out.
    assert (result["spice_cardinality"], result["spice_color"], result["spice_size"]) == (1, 0, 0)
    marks = json.loads(json.dumps(result["spice_tuples"]))[1]
    assert [(mark["tuple"], mark["status"]) for mark in marks["prediction"] + marks["references"]] == [
        (["cat"], "matched"),
        (["bed"], "extra"),
        (["cat", "on", "bed"], "extra"),
        (["cat"], "matched"),
        (["couch"], "missed"),
        (["cat", "on", "couch"], "missed"),
    ]
    assert result["spice_signature"].startswith(f"spice|variant:coco|parser:{scorer.options.parser}-")


def test_a_category_that_no_reference_has_is_nan(spacy_scorer):
    result = spacy_scorer.score(["a red bus"], ["a bus"])
    assert math.isnan(result.values["spice_color"])
    assert result.to_dict() == {"spice": pytest.approx(2 / 3)}


def test_statistics_travel_and_merge(spacy_scorer):
    halves = [spacy_scorer.statistics([p], [r]) for p, r in zip(PREDICTIONS, REFERENCES, strict=True)]
    merged = spacy_scorer.result(refscore.Statistics.merge(pickle.loads(pickle.dumps(halves))))
    assert repr(merged.to_dict(True)) == repr(spacy_scorer.score(PREDICTIONS, REFERENCES).to_dict(True))


@pytest.mark.parametrize("caption", ["A woman, sitting on a bench.", "The MAN'S dog is running!"])
def test_coco_ignores_case_and_punctuation(spacy_scorer, caption):
    tokenized = caption.lower().replace("'s", " 's").replace(",", "").strip(".!")
    assert spacy_scorer.scene_graph(caption) == spacy_scorer.scene_graph(tokenized)


@pytest.mark.parametrize("variant", ["coco", "paper"])
def test_swapping_roles_costs(spacy_scorer, variant):
    scorer = spacy_scorer.with_options(variant=variant)
    scores = scorer.score(["a dog chasing a cat", "a cat chasing a dog"], ["a dog chasing a cat"] * 2).scores
    assert scores == pytest.approx([1, 2 / 3])


@pytest.mark.parametrize("as_coco", [True, False])
@given(text=awkward_texts)
@example(text="gate ")
def test_a_space_before_the_last_full_stop_changes_nothing(as_coco, text):
    joined, apart = sentences_of([f"a {text}x.", f"a {text}x ."], as_coco=as_coco)
    assert joined == apart


@pytest.mark.parametrize(
    ("options", "parser"),
    [
        ({}, "builtin"),
        ({"model": None, "device": "cpu"}, "builtin"),
        ({"model": "default"}, "stanza"),
        ({"model_dir": "models"}, "stanza"),
        ({"parser": "spacy"}, "spacy"),
        ({"variant": "paper"}, "stanza"),
        ({"variant": "soft"}, "builtin"),
        ({"variant": "soft", "parser": "stanza"}, "stanza"),
    ],
)
def test_which_parser_is_meant(options, parser):
    assert SpiceScorer(**options).options.parser == parser
    assert SpiceScorer().with_options(**options).options.parser == parser


def test_spider_and_the_coco_suite_equal_their_parts():
    spice = SpiceScorer().score(PREDICTIONS, REFERENCES)
    cider = refscore.CiderDScorer().score(PREDICTIONS, REFERENCES)
    spider = SpiderScorer().score(PREDICTIONS, REFERENCES)
    assert min(spice.scores + cider.scores) > 0
    assert spider.scores == pytest.approx(
        [(a + b) / 2 for a, b in zip(spice.scores, cider.scores, strict=True)]
    )
    assert spider.score == pytest.approx((spice.score + cider.score) / 2)
    suite = refscore.suite("coco")
    suite[:] = [scorer for scorer in suite if scorer.name != "meteor"]  # It would download its tables.
    row = suite.score(PREDICTIONS, REFERENCES)
    assert (row["spice"], row["cider_d"]) == (spice.score, cider.score)


def test_empty_captions_score_zero(scorer):
    assert scorer.score(["", " \n", "..."], ["a dog"] * 3).scores == [0, 0, 0]


def test_a_paragraph_is_read_sentence_by_sentence(builtin_scorer):
    paragraph = (
        "The image shows a kitchen.\n\nA red kettle is on the stove. " * 60 + "A cat is under a chair."
    )
    assert builtin_scorer.scene_graph(paragraph).relations == [
        ["cat", "under", "chair"],
        ["image", "show", "kitchen"],
        ["kettle", "on", "stove"],
    ]


def test_markdown_is_not_read_as_words(spacy_scorer):
    graph = spacy_scorer.scene_graph("## Scene\n- The **kettle** is red\n- A cat (asleep) is on a chair")
    assert graph.objects == ["cat", "chair", "kettle", "scene"]
    assert ["kettle", "red"] in graph.attributes


@pytest.mark.parametrize("text", ["1. A dog\n2. A cat", "1) A dog\n  2) A cat", "**A dog**\r\n\r\nA cat"])
def test_numbered_items_and_paragraphs_are_sentences(text):
    assert sentences_of([text], as_coco=True) == [["a dog", "a cat"]]


def test_a_path_is_never_taken_for_an_installed_pipeline(spacy_scorer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError, match="nor the folder of one"):
        spacy_scorer.with_options(model=Path("en_core_web_sm")).scene_graph("a dog")


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize(
    "text", ["dog " * 2500, "x" * 10_000, "!?" * 5000, "\0", "a-" * 5000], ids=lambda text: ascii(text[:4])
)
def test_degenerate_captions_are_scored(scorer, text):
    assert scorer.score([text], ["a red bus"]).score == 0


def test_an_overlong_caption_is_refused():
    with pytest.raises(ValueError, match=r"references\[0\]\[1\] has 10,004 characters.*10,000"):
        SpiceScorer().score(["a dog"], [["a dog", "dog " * 2501]])


def test_add_refuses_an_overlong_caption_at_once_and_needs_no_parser(tmp_path):
    pytest.importorskip("stanza")
    module = refscore.load("spice", model_dir=tmp_path)
    module.add(prediction="a dog", reference="a dog")
    with pytest.raises(ValueError, match=r"predictions\[0\] has 10,004 characters.*10,000"):
        module.add(prediction="dog " * 2501, reference="a dog")


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@settings(max_examples=60)
@given(text=awkward_texts)
def test_any_text_matches_itself_or_has_no_tuples(builtin_scorer, spacy_scorer, text):
    for scorer in (builtin_scorer, spacy_scorer.with_options(cache=False)):
        assert scorer.with_options(raw=True).score([text], [text]).score in (0, 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"parser": "spcy"}, "Did you mean 'spacy'"),
        ({"parser": "spacy", "model_dir": "models"}, "model_dir= is for"),
        ({"parser": "conllu", "model": "tiny"}, "takes no model"),
        ({"encoder": "some/encoder"}, 'for the variant "soft"'),
        ({"parser": "spacy", "device": "gpu"}, "device= must be"),
        ({"parser": "builtin", "model": "tiny"}, "takes no model"),
        ({"variant": "paper", "parser": "builtin"}, "makes none.*parser='stanza'"),
    ],
)
def test_options_that_cannot_work_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        SpiceScorer(**options)
