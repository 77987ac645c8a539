"""The explanations must agree with the scores that they explain."""

import math
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscore import BleuScorer, CiderDScorer, CometScorer, MeteorScorer, RougeScorer, SpiceScorer
from refscore.catalog import METRICS, make_scorers, scorer_class
from refscore.core.result import Result
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import view_of
from tests.chromium import MARKUP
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


def check_equations(tree):
    """Work out the numbers of each formula, hold them to its result, and return the results."""
    results = []
    for equation in having(tree, "equation"):
        *_, numbers, result = equation
        for power in numbers.iter("sup"):
            power.text = f"**({power.text})"
        arithmetic = text_of(numbers)[2:].translate({ord("×"): "*", ord("−"): "-", ord(","): None})
        results.append(text_of(result)[2:])
        assert eval(arithmetic, {"exp": math.exp}) == pytest.approx(float(results[-1]), abs=2e-3)
    return results


FORMULAS = [
    *(BleuScorer(variant) for variant in ("paper", "sacrebleu", "coco")),
    BleuScorer(weights=[0.7, 0.3]),
    BleuScorer(effective_order=True),
    *(RougeScorer(variant) for variant in ("unicode", "coco", "perl")),
    *(MeteorScorer(variant) for variant in ("nltk", "paper")),
    *(CiderDScorer(variant, idf=["a dog", "b a", "a dogs b"]) for variant in ("coco", "paper")),
]


@pytest.mark.parametrize("scorer", FORMULAS, ids=lambda scorer: f"{scorer.name}-{scorer.variant}")
@settings(max_examples=25)
@given(st.lists(segments, min_size=2, max_size=2))
def test_a_formulas_numbers_make_the_score_and_a_zero_has_its_reason(scorer, rows):
    tree = view(scorer, rows[0])
    results, values = check_equations(tree), rows[0].result(scorer).values
    for key in scorer.keys:
        assert f"{values[key]:.4f}" in results if values[key] else having(tree, "reason")
    whole = Result(scorer, scorer.statistics(*list(zip(*rows, strict=True))[:2]))
    tree = ElementTree.fromstring(f"<div>{view_of(scorer).corpus(whole)}</div>")
    assert f"{whole.score:.4f}" in check_equations(tree) or not whole.score


@pytest.mark.parametrize("prediction", ["the dogs ran to a park", "a dog runs in the park"])
def test_meteor_1_5_has_its_own_formula(prediction):
    pytest.importorskip("pycocoevalcap")
    scorer = MeteorScorer("1.5", stages=["exact", "stem"])
    segment = Segment(prediction, ["a dog runs in the park"])
    assert check_equations(view(scorer, segment))[0] == f"{segment.result(scorer).score:.4f}"


@pytest.mark.parametrize("prediction", ["A brown dog catches a frisbee in the park.", "A dog jumps"])
def test_bleu_says_what_smoothing_would_give(prediction):
    sacrebleu = pytest.importorskip("sacrebleu")
    references = ["A dog jumps to catch a frisbee."]
    (reason,) = having(view(BleuScorer(), Segment(prediction, references)), "reason")
    smoothed = sacrebleu.sentence_bleu(prediction, references).score / 100
    assert re.findall(r"\d\.\d{4}", reason.text) == [f"{smoothed:.4f}"]


def test_a_view_shows_the_prediction_as_cleaned():
    tree = view(BleuScorer(clean="llm"), Segment("<think>hm</think>a b c d</s>", ["a b c d"]))
    assert text_of(tree.find(".//dd")) == "a b c d"
    assert check_equations(tree) == ["1.0000"]


def test_a_scorer_without_a_view_shows_its_texts_and_numbers():
    (blend,) = make_scorers({"rouge1": 0.5, "meteor": 0.5})
    segment = Segment("a <b> dog", ["a dog"])
    shown = text_of(view(blend, segment))
    assert all(f"{key} = {value:.4f}" in shown for key, value in segment.result(blend).values.items())
    assert "a <b> dog" in shown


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
    shares = [
        len(having(line, "hit-3")) / len(having(line, "token")) for line in view(scorer, segment).iter("dd")
    ]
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
    assert check_equations(view(scorer, segment)) == [f"{segment.result(scorer).score:.4f}"]
    for drawing, side in zip(view(scorer, segment).iter("svg"), ("prediction", "references"), strict=True):
        for status, class_ in {"matched": "hit-3", "extra": "extra", "missed": "missed"}.items():
            labels = {each["tuple"][:2][-1] for each in tuples[side] if each["status"] == status}
            assert {text_of(box) for box in having(drawing, class_) if box.tag == "g"} == labels
        assert len(having(drawing, "arrow")) == sum(len(each["tuple"]) == 3 for each in tuples[side]) > 0


@pytest.mark.optional
def test_soft_spice_lists_the_similarities_that_it_credits():
    scorer = SpiceScorer("soft", parser="builtin")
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
    if "tokenizer" in scorer_class(name).option_types():
        options["tokenizer"] = "none"
    scorer = scorer_class(name)(**options)
    for prediction, reference in [(MARKUP, MARKUP), ("", "a"), ("a", ""), ("", ""), ("\0 ...", "\x1b ...")]:
        tree = view(scorer, Segment(prediction, [reference], "source"))
        assert not {"script", "img"} & {element.tag for element in tree.iter()}
        assert ("<script>" in text_of(tree)) == (prediction == MARKUP)
