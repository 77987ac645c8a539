"""Minimum Bayes risk with the metrics that need no model."""

import unicodedata
from collections import Counter
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscore import BleuScorer, ChrfScorer, CiderDScorer, RefscoreError, RefscoreWarning
from refscore.analysis import mbr as module
from refscore.analysis.mbr import mbr
from refscore.catalog import make_scorers
from refscore.core.scorer import BLOCK_ROWS
from tests.strategies import sentences
from tests.support import close, rows

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

POOLS = st.lists(st.lists(sentences("a b ab c", 5), min_size=1, max_size=5), min_size=1, max_size=3)
KITES = ["a red kite flies", "the red kite flies high", "the kite flies high", "a dog"]


def mean_score(scorer, text, references):
    return fmean(scorer.score([text] * len(references), references).scores)


@pytest.mark.parametrize(
    "metric",
    [
        "chrf",
        ChrfScorer("++", eps_smoothing=True),
        "ter",
        BleuScorer("sacrebleu"),
        "meteor",
        {"rougeL": 1, "ter": -1},
    ],
    ids=str,
)
@settings(max_examples=20)
@given(POOLS)
def test_a_utility_is_the_mean_score_against_the_others_or_the_references(metric, groups):
    (scorer,) = make_scorers(metric)
    among, against = mbr(groups, metric), mbr(groups, metric, references=groups[::-1])
    for row, group in enumerate(groups):
        others = [group[:at] + group[at + 1 :] or group for at in range(len(group))]
        given = groups[-1 - row]
        given = [text for text in given if text.strip()] or given[:1]
        for chosen, theirs in ((among, others), (against, [given] * len(group))):
            expected = [mean_score(scorer, *pair) for pair in zip(group, theirs, strict=True)]
            assert chosen.utilities[row] == close(expected)
            assert expected[chosen.indices[row]] == close((min if metric == "ter" else max)(expected))
            assert chosen.best[row] == group[chosen.indices[row]]


def test_chrf_chooses_as_fastchrf_does():
    pairwise_chrf = pytest.importorskip("fastchrf").pairwise_chrf
    groups = [list(row["predictions"].values()) for row in rows("ted_mqm_en-de")[::10]]
    expected = np.mean(pairwise_chrf(groups, groups), axis=2)
    assert 100 * np.array(mbr(groups, references=groups).utilities) == pytest.approx(expected, abs=1e-4)
    assert mbr(groups).best == [group[at] for group, at in zip(groups, expected.argmax(axis=1), strict=True)]


@pytest.mark.parametrize("metric", ["chrf", "ter"])
def test_a_large_input_is_scored_in_parts(metric, monkeypatch):
    groups = [KITES + KITES[:2], KITES[1:]]
    whole = mbr(groups, metric)
    monkeypatch.setattr(module, "_PAIRS_AT_ONCE", 9)
    assert mbr(groups, metric) == whole


def test_each_text_is_tokenised_once():
    texts, calls = [f"a kite {n}" for n in range(150)], Counter()
    mbr([texts], "bleu", tokenizer=lambda text: calls.update([text]) or text.split())
    assert len(texts) ** 2 > BLOCK_ROWS
    assert {calls[text] for text in texts} == {1}


def test_cider_counts_each_input_as_a_document():
    groups = [KITES, ["a dog runs", "the dog runs fast", "a cat"], ["one boat", "a boat"]]
    scorer = CiderDScorer(idf=groups)
    assert mbr(groups, "cider_d").utilities[0][1] == close(
        mean_score(scorer, KITES[1], KITES[:1] + KITES[2:])
    )


@pytest.mark.parametrize("metric", ["chrf", {"chrf": 1, "rouge1": 1}], ids=str)
def test_cleaning_reaches_both_sides_and_the_choice_is_returned_as_given(metric):
    marked = [[f"<think>hm</think>{text}</s>" for text in KITES]]
    plain, cleaned = mbr([KITES], metric), mbr(marked, metric, clean="llm")
    assert (cleaned.utilities, cleaned.best) == (plain.utilities, [marked[0][plain.indices[0]]])
    assert "clean:" in cleaned.signature


MARKED = [
    "<think>a dog</think>a red kite flies",
    "the red kite flies high</s><pad>",
    "the ki@@ te flies high",
    "a dog<|im_end|>",
]


@pytest.mark.parametrize(
    "metric", ["chrf", BleuScorer("sacrebleu"), "cider_d", {"chrf": 1, "rouge1": 1}], ids=str
)
def test_marks_are_repaired_unless_raw_and_the_choice_is_returned_as_given(metric):
    other = ["one boat", "a boat"]
    plain, marked = mbr([KITES, other], metric), mbr([MARKED, other], metric)
    assert (marked.utilities, marked.best[0]) == (plain.utilities, MARKED[plain.indices[0]])
    assert "repaired:reasoning+special-tokens+subwords" in marked.signature
    against = [mbr([KITES, other], metric, references=[each, other]) for each in (KITES, MARKED)]
    assert against[0].utilities == against[1].utilities
    raw = mbr([MARKED, other], metric, raw=True)
    assert raw.utilities != mbr([KITES, other], metric, raw=True).utilities
    assert "repaired" not in raw.signature


@pytest.mark.parametrize("metric", ["chrf", "bleu"])
def test_normal_forms_and_escapes_do_not_tell_candidates_apart(metric):
    groups = [["개가 달린다", unicodedata.normalize("NFD", "개가 달린다")], ["it &apos;s", "it's"]]
    assert np.ravel(mbr(groups, metric).utilities).tolist() == close([1] * 4)
    assert np.max(mbr(groups, metric, raw=True).utilities) < 0.5


@pytest.mark.parametrize("metric", ["bleu", "ter", "meteor"])
def test_unspaced_text_is_segmented_unless_raw(metric):
    groups = [["两个女人坐在桌旁", "一只狗在草地上跑", "一只小狗在草地上跑步", "一只狗在跑"]]
    chosen = mbr(groups, metric)
    assert chosen.indices != [0]
    assert "segmented" in chosen.signature
    assert mbr(groups, metric, raw=True).utilities != chosen.utilities


def test_only_given_references_are_refused_for_their_shape():
    texts = ["['a red kite', 'a dog']", "a red kite", "a kite"]
    assert mbr([texts], "bleu").best[0] in texts
    with pytest.raises(RefscoreError, match=r"references\[0\] is a list saved as a string"):
        mbr([texts[1:]], references=texts[:1])


def test_warnings_name_the_candidate():
    with pytest.warns(RefscoreWarning, match=r"special tokens.*candidates\[1\]\[2\]"):
        mbr([KITES, ["a", "b", "a b</s>"]])
    with pytest.warns(RefscoreWarning, match=r"every candidate's BLEU is 0.*candidates\[0\]"):
        mbr([KITES], "bleu", smooth=False)


@pytest.mark.parametrize("metric", ["bleu", BleuScorer(), {"bleu": 1}], ids=str)
def test_bleu_is_smoothed_unless_told_otherwise(metric):
    assert mbr([KITES], metric).utilities[0] == close(mbr([KITES], BleuScorer("sacrebleu")).utilities[0])
    for options in ({"smooth": False}, {"smooth_method": "none"}, {"raw": True}):
        assert mbr([KITES], metric, **options).utilities == [[0] * 4]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"candidates": KITES}, r"candidates\[0\] is a string"),
        ({"candidates": []}, "nothing to choose from"),
        ({"candidates": [KITES, []]}, r"candidates\[1\] is empty"),
        ({"candidates": [KITES, ["a", None]]}, r"candidates\[1\]\[1\] must be a string"),
        ({"candidates": [KITES], "references": [["a"], ["b"]]}, "references has 2"),
        ({"candidates": [KITES], "metric": ["chrf", "ter"]}, "one metric"),
        ({"candidates": [KITES], "word_ordr": 2}, "word_order"),
        ({"candidates": [KITES, ["a", "b " * 5001]], "metric": "ter"}, r"candidates\[1\]\[1\] has 5,001"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(RefscoreError, match=message):
        mbr(**arguments)


def test_empty_references_are_padding():
    padded = mbr([["a b c", "a x"]], "rouge", references=[["a b c", ""]])
    assert padded.utilities == mbr([["a b c", "a x"]], "rouge", references=["a b c"]).utilities
