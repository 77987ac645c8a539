"""ROUGE against rouge-score and pycocoevalcap."""

import random
from statistics import fmean
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.rouge.rouge import Rouge
from rouge_score import rouge_scorer

from refscore import RefscoreWarning, RougeScorer
from tests.nltk_oracle import require_nltk_data
from tests.strategies import awkward_texts, corpora, sentences
from tests.support import as_coco, close, coco_tokens, samples

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

TYPES = ["rouge1", "rouge2", "rouge4", "rougeL", "rougeLsum"]


def assert_equals_rouge_score(variant, predictions, references, tokenizer=None, raw=False, **options):
    result = RougeScorer(variant, rouge_types=TYPES, tokenizer=tokenizer, raw=raw, **options).score(
        predictions, references
    )
    oracle = rouge_scorer.RougeScorer(
        TYPES, tokenizer=tokenizer and SimpleNamespace(tokenize=tokenizer), **options
    )
    expected = [oracle.score_multi(*row) for row in zip(references, predictions, strict=True)]
    for kind in TYPES:
        for suffix, part in {"": "fmeasure", "_precision": "precision", "_recall": "recall"}.items():
            values = [getattr(row[kind], part) for row in expected]
            assert result.segment_scores(kind + suffix) == close(values)
            assert result.values[kind + suffix] == close(fmean(values))


def assert_equals_pycocoevalcap(result, predictions, references):
    corpus, segments = Rouge().compute_score(*as_coco(predictions, references))
    assert result.to_dict() == {"rougeL": close(corpus)}
    assert result.scores == close(segments.tolist())


@pytest.mark.parametrize(
    "name",
    [
        "coco_demo_1000",
        "coco_karpathy_test",
        "flickr8k_expert",
        "wmt23_en-de",
        "ted_mqm_en-de",
        "multi_summeval",
    ],
)
def test_real_data_equals_rouge_score(name):
    for predictions, references in samples(name, 200):
        assert_equals_rouge_score("google", predictions, references)


def test_real_summaries_equal_rouge_score_with_stemming():
    for predictions, references in samples("summeval_cnndm", 50):
        predictions = [text.replace(". ", ".\n") for text in predictions]
        references = [[text.replace(". ", ".\n") for text in group] for group in references]
        assert_equals_rouge_score("google", predictions, references, use_stemmer=True)


@pytest.mark.parametrize("name", ["coco_demo_1000", "coco_karpathy_test", "flickr8k_expert"])
def test_real_captions_equal_pycocoevalcap(name):
    for predictions, references in samples(name, 1500):
        result = RougeScorer("coco").score(predictions, references)
        assert_equals_pycocoevalcap(result, *coco_tokens(predictions, references))


@given(corpora(sentences("a b c running runs \n", 20) | awkward_texts), st.booleans())
def test_google_equals_rouge_score(corpus, use_stemmer):
    assert_equals_rouge_score("google", *corpus, raw=True, use_stemmer=use_stemmer)


@given(corpora(sentences("a b C, it's running runs 3.5 \n \r\n", 20)), st.booleans())
def test_unicode_equals_rouge_score_on_ascii(corpus, use_stemmer):
    assert_equals_rouge_score("unicode", *corpus, use_stemmer=use_stemmer)


@given(corpora(sentences("a b 가 나 \n", 20)))
def test_a_tokenizer_function_equals_rouge_score(corpus):
    assert_equals_rouge_score("google", *corpus, raw=True, tokenizer=lambda text: text.split(" "))


@pytest.mark.parametrize("seed", range(12))
def test_sentences_longer_than_a_machine_word(seed):
    generator = random.Random(seed)
    words = [str(i) for i in range(generator.choice([2, 5, 40, 300]))]

    def text():
        lengths = generator.choices([1, 20, 63, 64, 65, 128, 129, 200], k=generator.randint(1, 3))
        return "\n".join(" ".join(generator.choices(words, k=length)) for length in lengths)

    assert_equals_rouge_score("unicode", [text(), text()], [[text()], [text()]])


@given(corpora(sentences()))
def test_coco_equals_pycocoevalcap(corpus):
    assert_equals_pycocoevalcap(RougeScorer("coco", raw=True).score(*corpus), *corpus)


@pytest.mark.parametrize("variant", ["google", "unicode"])
def test_split_summaries_equals_rouge_score(variant):
    require_nltk_data()
    predictions = ["Dr. Lee left at 3.30 today. Prices\nrose sharply! Did workers go home?"]
    references = [["Did workers go home? Prices rose. Dr. Lee left today."]]
    assert_equals_rouge_score(variant, predictions, references, split_summaries=True)


def test_split_summaries_in_chinese():
    scorer = RougeScorer(split_summaries=True, rouge_types=["rougeLsum", "rougeL"])
    assert scorer.score(["价格上涨。工人回家。"], ["工人回家。价格上涨。"]).to_dict() == {
        "rougeLsum": 1,
        "rougeL": 0.5,
    }


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r", "\x85", "\u2028"])
def test_every_line_break_ends_a_sentence(line_break):
    assert RougeScorer().score([f"a b{line_break}c d"], ["c d\na b"]).values["rougeLsum"] == 1


@pytest.mark.parametrize("options", [{"lang": "ko"}, {"tokenizer": "ko-kiwi"}])
def test_korean_by_morphemes_ignores_particles_and_punctuation(options):
    corpus = ["고양이가!"], ["고양이를."]
    assert RougeScorer().score(*corpus).score == 0
    assert RougeScorer(**options).score(*corpus).score == 0.5


def test_without_the_aggregator_each_key_is_a_list():
    scorer = RougeScorer(rouge_types=["rouge1"], use_aggregator=False)
    assert scorer.score(["a", "b"], ["a", "c"]).to_dict() == {"rouge1": [1.0, 0.0]}


def test_stemming_that_cannot_apply_is_warned_of():
    with pytest.warns(RefscoreWarning, match="no effect"):
        RougeScorer(use_stemmer=True, tokenizer=str.split)
    with pytest.warns(RefscoreWarning, match="English"):
        RougeScorer(use_stemmer=True, lang="de")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rouge_types": ["rougel"]}, "rougeL"),
        ({"rouge_types": "rougeL"}, "a list"),
        ({"rouge_types": []}, "empty"),
        ({"beta": 0}, "above 0"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        RougeScorer(**options)


def test_too_many_sentences_in_a_reference_are_refused():
    with pytest.raises(ValueError, match=r"references\[1\]\[0\] has 2,001 sentences.*2,000"):
        RougeScorer().score(["a", "a"], ["a", "a\n" * 2001])


@pytest.mark.parametrize("stems", [False, True])
def test_rouge_scores_tokenizer_objects_are_accepted(stems):
    from rouge_score import rouge_scorer, tokenizers

    tokenizer, texts = (
        tokenizers.DefaultTokenizer(stems),
        ("The dogs were running.", "A dog runs, the cat too"),
    )
    expected = rouge_scorer.RougeScorer(["rouge1"], tokenizer=tokenizer).score(*texts)["rouge1"].fmeasure
    result = RougeScorer().with_options(tokenizer=tokenizer).score(texts[1:], texts[:1])
    assert result.score == close(expected)
