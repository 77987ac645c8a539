"""BLEU against sacreBLEU, pycocoevalcap, bleuscore and NLTK, and against published scores."""

from itertools import zip_longest

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.bleu_score import sentence_bleu
from pycocoevalcap.bleu.bleu import Bleu
from sacrebleu import BLEU

from refscore import BleuScorer, RefscoreWarning, load
from tests.strategies import awkward_texts, corpora, sentences
from tests.support import as_coco, close, coco_tokens, rows, samples, systems

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")


def assert_equals_sacrebleu(result, predictions, references, effective_order=None, **settings):
    corpus = BLEU(effective_order=bool(effective_order), force=True, **settings)
    expected = corpus.corpus_score(predictions, list(zip_longest(*references)))
    report = result.to_dict()
    assert report["bleu"] == close(expected.score / 100)
    assert report["precisions"] == close([precision / 100 for precision in expected.precisions])
    assert report["brevity_penalty"] == close(expected.bp)
    assert report["length_ratio"] == close(expected.ratio)
    assert (report["translation_length"], report["reference_length"]) == (expected.sys_len, expected.ref_len)
    sentence = BLEU(effective_order=effective_order is not False, **settings)
    assert result.scores == close(
        [sentence.sentence_score(*row).score / 100 for row in zip(predictions, references, strict=True)]
    )


def assert_equals_pycocoevalcap(result, predictions, references):
    corpus, segments = Bleu(4).compute_score(*as_coco(predictions, references), verbose=0)
    for n in range(4):
        assert result.values[f"bleu_{n + 1}"] == pytest.approx(corpus[n], rel=1e-9, abs=1e-300)
        assert result.segment_scores(f"bleu_{n + 1}") == pytest.approx(segments[n], rel=1e-9, abs=1e-300)


@pytest.mark.parametrize(
    ("name", "tokenizer"),
    [
        ("coco_demo_1000", "none"),
        ("coco_karpathy_test", "13a"),
        ("flickr8k_expert", "13a"),
        ("wmt23_en-de", "13a"),
        ("wmt23_en-de", "intl"),
        ("wmt23_en-zh", "zh"),
        ("wmt23_en-ja", "ja-mecab"),
        ("wmt23_en-ja", "char"),
        ("ted_mqm_en-de", "13a"),
        ("summeval_cnndm", "13a"),
        ("multi_summeval", "13a"),
    ],
)
def test_real_data_equals_sacrebleu(name, tokenizer):
    for predictions, references in samples(name, 600):
        result = BleuScorer("sacrebleu", tokenizer=tokenizer).score(predictions, references)
        assert_equals_sacrebleu(result, predictions, references, tokenize=tokenizer)


def test_korean_equals_sacrebleu():
    references = [row["references"] for row in rows("ntrex_en-ko")]
    predictions = [" ".join(group[0].split()[::-1][1:]) for group in references]
    result = BleuScorer("sacrebleu", lang="ko").score(predictions, references)
    assert_equals_sacrebleu(result, predictions, references, trg_lang="ko")


@pytest.mark.parametrize("name", ["coco_demo_1000", "coco_karpathy_test", "flickr8k_expert"])
def test_real_captions_equal_pycocoevalcap(name):
    for predictions, references in samples(name, 1500):
        result = BleuScorer("coco").score(predictions, references)
        assert_equals_pycocoevalcap(result, *coco_tokens(predictions, references))


# WMT23 published Japanese BLEU by character, not by sacreBLEU's default of MeCab.
@pytest.mark.parametrize(("lang", "tokenizer"), [("de", None), ("zh", None), ("ja", "char")])
def test_published_wmt23_scores(lang, tokenizer):
    outputs, references = systems(f"wmt23_en-{lang}")
    published = {
        row["system"]: row["score"]
        for row in rows("published_scores")
        if row["file"] == f"wmt23_en-{lang}.jsonl" and row["metric"] == "bleu-refA"
    }
    scorer = BleuScorer("sacrebleu", lang=lang, tokenizer=tokenizer)
    scores = {system: 100 * scorer.score(texts, references).score for system, texts in outputs.items()}
    assert scores == pytest.approx(published, abs=1e-12)


@given(
    corpora(sentences() | awkward_texts),
    st.sampled_from(
        [("none", None), ("exp", None), ("floor", None), ("floor", 0.3), ("add-k", None), ("add-k", 0.5)]
    ),
    st.integers(1, 6),
    st.sampled_from([None, False, True]),
    st.booleans(),
)
def test_generated_text_equals_sacrebleu(corpus, smoothing, order, effective_order, lowercase):
    shared = {
        "smooth_method": smoothing[0],
        "smooth_value": smoothing[1],
        "effective_order": effective_order,
        "lowercase": lowercase,
    }
    result = BleuScorer("sacrebleu", max_order=order, raw=True, **shared).score(*corpus)
    assert_equals_sacrebleu(result, *corpus, max_ngram_order=order, **shared)


@given(corpora(sentences()))
def test_generated_text_equals_pycocoevalcap(corpus):
    assert_equals_pycocoevalcap(BleuScorer("coco", raw=True).score(*corpus), *corpus)


@given(corpora(sentences().filter(bool)), st.booleans(), st.integers(1, 4))
def test_hf_equals_the_port_of_the_stock_module(corpus, smooth, order):
    bleuscore = pytest.importorskip("bleuscore")
    expected = bleuscore.compute(
        predictions=corpus[0], references=corpus[1], max_order=order, smooth=smooth, ref_len_method="shortest"
    )
    report = BleuScorer("hf", smooth=smooth, max_order=order).score(*corpus).to_dict()
    assert report == {key: close(value) for key, value in expected.items()}


@pytest.mark.filterwarnings("ignore:\\nThe hypothesis contains 0 counts")
@given(
    corpora(sentences("a b").filter(bool)),
    st.sampled_from([(1.0,), (0.5, 0.5, 0, 0), (0.7, 0.2, 0.1), (0.33,) * 3]),
)
def test_weights_equal_nltk(corpus, weights):
    expected = [
        sentence_bleu([text.split() for text in group], prediction.split(), weights)
        for prediction, group in zip(*corpus, strict=True)
    ]
    assert BleuScorer(weights=weights).score(*corpus).scores == close(expected)


def test_effective_order_shares_out_the_weight_of_missing_orders():
    result = BleuScorer(weights=[0.3, 0.1, 0.3, 0.3], effective_order=True).score(["b a"], ["a b"])
    assert result.score == 0
    scorer = BleuScorer(weights=[0.3, 0.1, 0.3, 0.3], effective_order=True, smooth_method="floor")
    assert scorer.score(["b a"], ["a b"]).score == close(0.1**0.25)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_order": 0}, "max_order must be from 1"),
        ({"max_order": 2.5}, "whole number"),
        ({"max_order": 3, "weights": [0.5, 0.5]}, "must agree"),
        ({"weights": [1, 1]}, "add up to 1"),
        ({"smooth": "false"}, "True or False"),
        ({"smooth_method": "expo"}, "Did you mean 'exp'"),
        ({"smooth": True, "smooth_method": "exp"}, "not both"),
        ({"smooth_value": 0.1}, "needs smooth_method"),
        ({"tokenizer": "13b"}, "Did you mean '13a'"),
        ({"variant": "sacreblue"}, "Did you mean 'sacrebleu'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        BleuScorer(**options)


def test_padding_counts_only_with_raw():
    corpus = ["a b"], [["a b c d e", ""]]
    assert BleuScorer("sacrebleu", raw=True).score(*corpus).to_dict()["reference_length"] == 0
    with pytest.warns(RefscoreWarning, match="Dropped 1 empty"):
        assert BleuScorer("sacrebleu").score(*corpus).to_dict()["reference_length"] == 5


def test_the_stock_sacrebleu_modules_arguments_and_padding():
    import sacrebleu

    predictions = ["Das Boot, das am Kai liegt", "wir essen Suppe"]
    references = [["das boot liegt am kai.", "ein Boot, das am Kai ist"], ["Wir essen eine Suppe", None]]
    options = {"tokenize": "intl", "lowercase": True, "use_effective_order": True, "force": True}
    expected = sacrebleu.corpus_bleu(predictions, list(zip(*references, strict=True)), **options)
    module = load("bleu", "sacrebleu", tokenizer="char")
    result = module.compute(predictions=predictions, references=references, details=True, **options)
    assert result["bleu"] == close(expected.score / 100)
    assert (result["counts"], result["totals"]) == (expected.counts, expected.totals)
