"""CIDEr-D against pycocoevalcap, and plain CIDEr against the paper's equations."""

import math
from collections import Counter

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from nltk import PorterStemmer, ngrams
from pycocoevalcap.cider.cider import Cider

from refscore import CiderDScorer, RefscoreWarning
from tests.strategies import corpora, sentences
from tests.support import as_coco, close, coco_tokens, samples

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")


def assert_equals_pycocoevalcap(result, predictions, references, sigma=6.0):
    corpus, segments = Cider(sigma=sigma).compute_score(*as_coco(predictions, references))
    assert result.score == close(corpus)
    assert result.scores == close(segments.tolist())


@pytest.mark.parametrize("name", ["coco_demo_1000", "coco_karpathy_test", "flickr8k_expert"])
def test_real_captions_equal_pycocoevalcap(name):
    for predictions, references in samples(name, 1500):
        result = CiderDScorer().score(predictions, references)
        assert_equals_pycocoevalcap(result, *coco_tokens(predictions, references))


@given(corpora(sentences(), min_size=2), st.sampled_from([6.0, 1.5]))
def test_generated_text_equals_pycocoevalcap(corpus, sigma):
    assume(any(map(any, corpus[1])))  # pycocoevalcap fails if no reference has a word.
    assert_equals_pycocoevalcap(CiderDScorer(sigma=sigma, raw=True).score(*corpus), *corpus, sigma)


def test_a_fraction_is_two_words_as_in_pycocoevalcap():
    corpus = (
        ["a 1 1/2 inch nail", "two dogs run"],
        [["one 1/2 inch nail", "a 1 1/2 inch bolt"], ["two dogs sit"]],
    )
    assert_equals_pycocoevalcap(CiderDScorer().score(*corpus), *coco_tokens(*corpus))


def by_the_paper(predictions, references, n):
    """Equations 1 and 2 of Vedantam et al. No reference tool stems, so they are the oracle."""

    def counts(text):
        return Counter(ngrams(map(PorterStemmer().stem, text.split()), n))

    def vector(text):
        return {
            ngram: count / counts(text).total() * math.log(len(references) / max(images[ngram], 1))
            for ngram, count in counts(text).items()
        }

    def cosine(one, other):
        norms = math.hypot(*one.values()) * math.hypot(*other.values())
        return sum(value * other.get(ngram, 0) for ngram, value in one.items()) / norms if norms else 0

    images = Counter(ngram for group in references for ngram in set().union(*map(counts, group)))
    return [
        sum(cosine(vector(prediction), vector(text)) for text in group) / len(group)
        for prediction, group in zip(predictions, references, strict=True)
    ]


@given(corpora(sentences("a dog dogs runs running fast", 8).filter(bool), min_size=2))
def test_paper_follows_its_equations(corpus):
    weights = [0.5, 0.3, 0.2]
    by_order = zip(*(by_the_paper(*corpus, n) for n in (1, 2, 3)), strict=True)
    expected = [10 * sum(map(math.prod, zip(weights, row, strict=True))) for row in by_order]
    assert CiderDScorer("paper", weights=weights, raw=True).score(*corpus).scores == close(expected)


def test_more_rows_than_a_block_still_share_their_frequencies(monkeypatch):
    for module in ("core.scorer", "scorers.cider_d.scorer"):
        monkeypatch.setattr(f"refscore.{module}.BLOCK_ROWS", 2)
    corpus = ["a b c", "a b c", "c d", "e"], [["a b c"], ["a b", "c d"], ["c d", "c d"], ["e a"]]
    assert_equals_pycocoevalcap(CiderDScorer().score(*corpus), *corpus)


def test_the_length_penalty_is_noted_on_summaries_and_not_on_captions():
    for name, kinds in ("summeval_cnndm", ["length-penalty"]), ("flickr8k_expert", []):
        result = CiderDScorer().score(*next(samples(name, 100)))
        assert [warning.kind for warning in result.warnings] == kinds


def test_korean_by_morphemes():
    corpus = ["고양이가 창가에서 잔다.", "개가 공을 쫓는다"], ["고양이는 창가에서 잔다", "개가 공을 쫓는다"]
    assert CiderDScorer(lang="ko").score(*corpus).score > CiderDScorer().score(*corpus).score > 0


def test_samples_of_one_image_are_refused_unless_raw():
    with pytest.raises(ValueError, match=r"same references.*idf="):
        CiderDScorer().score(["a red kite", "a kite"], ["a red kite"] * 2)
    with pytest.warns(RefscoreWarning, match="same references.*idf="):
        assert CiderDScorer(raw=True).score(["a red kite", "a kite"], ["a red kite"] * 2).score == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [({"n": 0}, "n must be"), ({"sigma": 0}, "positive"), ({"n": 4, "weights": [1]}, "must agree")],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        CiderDScorer(**options)
