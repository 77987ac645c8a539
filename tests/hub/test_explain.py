"""The explanations must agree with the scores that they explain."""

import math
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscore import BleuScorer, CiderDScorer, CometScorer, MeteorScorer, RougeScorer, SpiceScorer
from refscore.catalog import METRICS, scorer_class
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import view_of
from tests.hub.chromium import MARKUP
from tests.hub.support import model_options

texts = st.lists(st.sampled_from(["a", "b", "dog", "dogs", "개"]), min_size=1, max_size=9).map(" ".join)
segments = st.builds(Segment, texts, st.lists(texts, min_size=1, max_size=3))


def view(scorer, segment):
    """Return a view as a tree. Parsing it as XML also shows that all of its text was escaped."""
    return ElementTree.fromstring(f"<div>{view_of(scorer).explain(scorer, segment)}</div>")


def having(element, class_):
    return [found for found in element.iter() if class_ in found.get("class", "").split()]


def text_of(element):
    return "".join(element.itertext())


def table_rows(element):
    return [[text_of(cell).strip() for cell in row] for row in element.findall(".//tbody/tr")]


@settings(max_examples=50)
@given(segments)
def test_bleu_counts_what_the_scorer_counts(segment):
    sums = segment.result(BleuScorer()).sums
    counts = [f"{sums[f'matches_{n}']:.0f} of {sums[f'total_{n}']:.0f}" for n in range(1, 5)]
    assert [row[1] for row in table_rows(view(BleuScorer(), segment))] == counts


@settings(max_examples=50)
@given(segments, st.sampled_from(["rouge1", "rougeL"]), st.sampled_from(["best", "separate"]))
def test_rouge_marks_give_its_precision_and_recall(segment, kind, multi_reference):
    scorer = RougeScorer(rouge_types=[kind], multi_reference=multi_reference)
    values = segment.result(scorer).values
    shares = [len(having(line, "hit-3")) / len(line) for line in view(scorer, segment).iter("dd")]
    assert max(shares[::2]) == pytest.approx(values[f"{kind}_precision"])
    assert max(shares[1::2]) == pytest.approx(values[f"{kind}_recall"])


def test_meteor_links_each_match_in_the_colour_of_its_stage():
    tree = view(MeteorScorer(), Segment("quick dogs bark loudly", ["cats purr", "fast dog bark"]))
    assert [link.get("class") for link in having(tree, "link")] == ["link purple", "link blue", "link hit-3"]
    assert [text_of(box) for box in having(tree.find(".//svg"), "missed")] == ["loudly"]
    assert "Reference 2 scores highest" in text_of(tree)


@pytest.mark.parametrize("variant", ["nltk", "paper", "1.5"])
@pytest.mark.parametrize("padding", ["", " "])
def test_meteor_shows_the_reference_that_counts_after_an_empty_one(variant, padding):
    if variant == "1.5":
        pytest.importorskip("pycocoevalcap")
    scorer = MeteorScorer(variant, stages=["exact"])
    tree = view(scorer, Segment("a dog runs", [padding, "cats purr", "a dog runs fast"]))
    assert [text_of(part) for part in tree.find("dl")][2:] == ["Reference 3", "a dog runs fast"]


def test_cider_weights_are_tf_idf():
    scorer = CiderDScorer(idf=["a dog", "a cat", "a dog runs", "a hen"], n=1)
    assert table_rows(view(scorer, Segment("a dog dog flies", ["a dog", "a cat"]))) == [
        ["dog", f"{2 * math.log(4 / 2):.2f}", "1/2"],
        ["a", "0.00", "2/2"],
        ["flies", f"{math.log(4):.2f}", "0/2"],
    ]


def test_spice_draws_every_tuple(tmp_path):
    scorer = SpiceScorer(**model_options("spice", tmp_path))
    segment = Segment("A black dog chases a white cat.", ["A black cat chases a dog.", "A dog is on a bed."])
    (tuples,) = segment.result(scorer).to_dict(details=True)["spice_tuples"]
    for drawing, side in zip(view(scorer, segment).iter("svg"), ("prediction", "references"), strict=True):
        for status, class_ in {"matched": "hit-3", "extra": "extra", "missed": "missed"}.items():
            labels = {each["tuple"][:2][-1] for each in tuples[side] if each["status"] == status}
            assert {text_of(box) for box in having(drawing, class_) if box.tag == "g"} == labels
        assert len(having(drawing, "arrow")) == sum(len(each["tuple"]) == 3 for each in tuples[side]) > 0


@pytest.mark.optional
def test_soft_spice_lists_the_similarities_that_it_credits(tmp_path):
    scorer = SpiceScorer("soft", **model_options("spice", tmp_path))
    segment = Segment("A brown puppy.", ["A brown dog."])
    pytest.importorskip("transformers")
    try:
        precision = segment.result(scorer).values["spice_precision"]
    except OSError:
        pytest.skip("needs the published sentence encoder")
    listed = [float(row[1]) for row in table_rows(view(scorer, segment).find(".//table"))]
    assert sum(listed) / len(listed) == pytest.approx(precision, abs=0.005)


def test_comet_marks_its_spans_and_keeps_the_text_whole(tmp_path):
    scorer = CometScorer(**model_options("comet", tmp_path))
    segment = Segment("the <b>cat</b> sat on 고양이 mat", ["the cat sat"], "die Katze")
    (spans,) = segment.result(scorer).to_dict(details=True)["comet_error_spans"]
    line = view(scorer, segment).findall(".//dd")[1]
    assert text_of(line) == segment.prediction
    expected = [(segment.prediction[span["start"] : span["end"]], span["severity"]) for span in spans]
    assert [(mark.text, mark.get("class")) for mark in line] == expected != []


@pytest.mark.parametrize("name", METRICS)
def test_awkward_text_stays_text(name, tmp_path):
    options = {"idf": ["a", "b"]} if name == "cider_d" else model_options(name, tmp_path)
    if name not in ("spice", "comet"):
        options["tokenizer"] = "none"
    scorer = scorer_class(name)(**options)
    for prediction, reference in [(MARKUP, MARKUP), ("", "a"), ("a", ""), ("", ""), ("\0 ...", "\x1b ...")]:
        tree = view(scorer, Segment(prediction, [reference], "source"))
        assert not {"script", "img"} & {element.tag for element in tree.iter()}
        assert ("<script>" in text_of(tree)) == (prediction == MARKUP)
