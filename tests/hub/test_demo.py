"""What the demos answer, without a browser."""

import html
import re
from dataclasses import replace

import pytest

from refscore.catalog import METRICS
from refscore.demo.answer import answer
from refscore.demo.app import find_demo
from refscore.demo.form import Form, read_segments
from refscore.report.explain.view import View
from tests.hub.support import model_options

BY_NAME = {name: find_demo(name) for name in METRICS}


@pytest.fixture
def demo(request, tmp_path, monkeypatch):
    for option, value in model_options(request.param, tmp_path).items():
        monkeypatch.setenv(f"REFSCORE_DEMO_{request.param}_{option}".upper(), value)
    return BY_NAME[request.param]


def shown_scores(found):
    return dict(re.findall(r"<span>(\w+)</span><output>(.*?)</output>", found.scores))


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize("demo", BY_NAME, indirect=True)
def test_the_code_reproduces_the_score_of_every_example(demo):
    pytest.importorskip("mecab_ko")
    awkward = Form(
        "it's \"a\" dog \\ ''' {x}", "a dog\u2028runs \\n", "ein Hund" if demo.name == "comet" else ""
    )
    for label, form in {**demo.examples, "awkward": awkward}.items():
        found = answer(demo, form)
        assert shown_scores(found), found.scores
        assert ("alert" in found.scores) == ("not supported" in label), found.scores
        names = {}
        exec(found.code, names)
        assert shown_scores(found) == {key: f"{names['result'][key]:.4f}" for key in shown_scores(found)}


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        (Form("a\n", "x\n\ny ||| z\n"), [("a", ["x", "y", "z"])]),
        (Form("a\r\n\r\nc", "x\ny|||z\nw"), [("a", ["x"]), ("", ["y", "z"]), ("c", ["w"])]),
        (Form("\na\u2028b", "x\ny"), [("", ["x"]), ("a\u2028b", ["y"])]),
        (Form("a\nb\n\n", "x\ny\nz\n"), [("a", ["x"]), ("b", ["y"]), ("", ["z"])]),
        (Form("a\nb\n\n", "x\ny\n"), [("a", ["x"]), ("b", ["y"])]),
        (Form("a\n", "x\ny"), [("a", ["x", "y"])]),
    ],
)
def test_lines_become_rows_and_never_shift(form, expected):
    assert [segment[:2] for segment in read_segments(form, 10)] == expected


@pytest.mark.parametrize(
    ("name", "form", "message"),
    [
        ("bleu", Form(" \n", "a"), "Enter at least one prediction"),
        ("bleu", Form("a", ""), "Enter at least one reference"),
        ("bleu", Form("a", "|||"), "Enter at least one reference"),
        ("bleu", Form("a\nb", "a\nb\nc"), "2 line(s) of predictions and 3 of references"),
        ("bleu", Form("a\nb\n", "a\nb\nc"), "2 line(s) of predictions and 3 of references"),
        ("bleu", Form("a\n\n", "b\na\n"), "Remove the blank lines"),
        ("bleu", Form("a\nb" + "\n" * 200, "a\n" * 201), "limit is 200"),
        ("bleu", Form("a\n" * 201, "a\n" * 201), "limit is 200"),
        ("bleu", Form("a", "a\n" * 11), "Prediction 1 has 11 references"),
        ("bleu", Form("a\nb", "a\n" + "b" * 1001), "References, line 2: a text of 1,001 characters"),
        ("bleu", Form("a", "a " * 100_001), "limit is 200,000"),
        ("bleu", Form("a", "a", variant="<b>"), "Unknown variant '<b>'"),
        ("bleu", Form("a", "a", lang="xx"), "Unknown lang"),
        ("spice", Form("a\n" * 21, "a\n" * 21), "limit is 20"),
        ("comet", Form("a", "a", "a", variant="someone/model"), "Unknown variant"),
        ("comet", Form("a", "a"), "needs sources"),
        ("cider_d", Form("a", "a", idf="references"), "at least two images"),
        ("cider_d", Form("a", "a", corpus="a\n" * 2001), "limit is 2,000"),
        ("cider_d", Form("猫", "猫", lang="zh"), "English and Korean only"),
    ],
)
def test_a_mistake_is_a_message_in_the_page(name, form, message):
    found = answer(BY_NAME[name], form)
    assert html.escape(message) in found.scores
    assert (found.why, found.code) == ("", "")


def test_a_corpus_is_text_even_if_it_names_a_table_on_the_server(tmp_path):
    demo = BY_NAME["cider_d"]
    demo.scorer_class().fit_idf(["a dog", "a cat"]).save(tmp_path / "own.idf")
    form = Form("a dog", "a dog", corpus=str(tmp_path / "own.idf"))
    assert "at least two images" in answer(demo, form).scores


@pytest.mark.parametrize(
    ("form", "origin"),
    [
        (Form("a dog", "a dog"), "50 English captions"),
        (Form("큰 개", "큰 개"), "50 Korean captions"),
        (Form("a dog\na cat", "a dog\na cat", idf="references"), "the references of these 2 images"),
        (Form("a dog", "a dog", corpus="a cat ||| a kitten\n\na cow\na hen"), "the 3 images that you gave"),
    ],
)
def test_cider_states_its_corpus(form, origin):
    assert f"IDF corpus: {origin}" in answer(BY_NAME["cider_d"], form).scores


def test_visitors_corpora_do_not_push_out_the_scorers_that_hold_models():
    used = []
    demo = replace(BY_NAME["bleu"], view=View(lambda scorer, _: used.append(scorer) or ""))
    answer(demo, Form("a", "a"))
    for number in range(40):
        assert shown_scores(answer(BY_NAME["cider_d"], Form("a", "a", corpus=f"a\n{number}")))
    answer(demo, Form("a", "a"))
    assert used[0] is used[1]


def test_the_hosts_encoder_goes_only_to_the_soft_variant(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    monkeypatch.setenv("REFSCORE_DEMO_BLEU_MODEL", str(tmp_path / "my-encoder"))
    assert shown_scores(answer(BY_NAME["bleu"], Form("a b c d", "a b c d"))) == {"bleu": "1.0000"}
    assert "my-encoder" in answer(BY_NAME["bleu"], Form("a b c d", "a b c e", variant="soft")).scores


def test_a_model_that_cannot_be_had_is_a_message_too(tmp_path, monkeypatch):
    monkeypatch.setenv("REFSCORE_DEMO_COMET_MODEL", str(tmp_path / "missing"))
    assert "alert error" in answer(BY_NAME["comet"], Form("a", "b", "c")).scores
