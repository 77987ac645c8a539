"""Soft BLEU: its bounds under any similarity, worked examples, and the published encoder."""

import pickle
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refscore import BleuScorer, Statistics, correlate
from refscore.neural.encoder import Encoder
from refscore.scorers.bleu import soft as soft_module
from refscore.scorers.bleu.soft import DEFAULT_MODEL
from tests.strategies import corpora, sentences
from tests.support import rows

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

OPTIONS = st.fixed_dictionaries(
    {
        "smooth_method": st.sampled_from(["none", "exp", "floor", "add-k", "add-one", "coco"]),
        "effective_order": st.booleans(),
        "max_order": st.integers(1, 5),
    }
)


def arbitrary(salt):
    """A similarity from -0.2 to 1 that is not symmetric and has many ties."""
    return lambda first, second: zlib.crc32(f"{salt}{first}{second}".encode()) % 7 / 5 - 0.2


def alike(**pairs):
    return lambda first, second: pairs.get(f"{first}_{second}", 0)


def precisions(prediction, references, **options):
    return BleuScorer("soft", **options).score([prediction], [references]).to_dict()["precisions"]


def all_scores(result):
    return [*result.values.values(), *result.scores]


@given(corpora(sentences()), OPTIONS, st.integers(0, 99), st.floats(0, 1))
def test_the_score_lies_between_plain_bleu_and_one(data, options, salt, threshold):
    plain = BleuScorer(**options).score(*data)
    soft = BleuScorer("soft", similarity=arbitrary(salt), threshold=threshold, **options).score(*data)
    for least, score in zip(all_scores(plain), all_scores(soft), strict=True):
        assert least <= score <= 1


@given(corpora(sentences()), OPTIONS)
def test_it_is_plain_bleu_when_only_equal_words_are_similar(data, options):
    soft = BleuScorer("soft", similarity=str.__eq__, **options).score(*data)
    assert all_scores(soft) == all_scores(BleuScorer(**options).score(*data))


@given(corpora(sentences()))
def test_by_default_only_the_segment_scores_are_smoothed(data):
    soft = BleuScorer("soft", similarity=str.__eq__).score(*data)
    assert soft.to_dict() == BleuScorer().score(*data).to_dict()
    assert soft.scores == BleuScorer(smooth=True).score(*data).scores
    assert "|smooth:none|segment-smooth:add-one|" in soft.signature


@given(corpora(sentences()), st.integers(0, 99))
def test_other_rows_and_the_order_of_references_do_not_matter(data, salt):
    scorer = BleuScorer("soft", similarity=arbitrary(salt))
    apart = [scorer.statistics([text], [group[::-1] + group]) for text, group in zip(*data, strict=True)]
    assert all_scores(scorer.result(Statistics.merge(apart))) == all_scores(scorer.score(*data))


def test_a_worked_example():
    # From a threshold of 0.4, a similarity of 0.7 is worth 1/2, and one of 0.85 is worth 3/4.
    found = precisions(
        "the big dog runs", ["the large hound runs"], similarity=alike(big_large=0.85, dog_hound=0.7)
    )
    both = 0.75 * 0.5
    assert found == pytest.approx([(2 + 0.75 + 0.5) / 4, (0.75 + both + 0.5) / 3, both, both])


@pytest.mark.parametrize(
    ("prediction", "references", "credit"),
    [
        ("dog dog", ["hound"], 0.5),
        ("dog dog", ["hound", "a hound"], 0.5),
        ("dog dog", ["hound hound"], 1),
        ("dog hound", ["hound"], 1),
        ("dog pup", ["hound"], 0.9),
        ("dog dog", ["dog", "hound"], 1.5),
    ],
)
def test_a_reference_word_is_used_once_and_by_its_best_match(prediction, references, credit):
    similarity = alike(dog_hound=0.5, pup_hound=0.9)
    assert precisions(prediction, references, similarity=similarity, threshold=0)[0] == credit / 2


def test_an_ngram_does_not_span_two_references():
    assert precisions("dog runs", ["hound", "runs"], similarity=alike(dog_hound=1))[:2] == [1, 0]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"variant": "paper", "threshold": 0.5}, ValueError, "option of variant='soft'"),
        ({"threshold": 40}, ValueError, "from 0 to 1"),
        ({"similarity": "cosine"}, TypeError, "similarity must be"),
        ({"similarity": str.__eq__, "model": "some/model"}, ValueError, "replaces the encoder"),
        ({"similarity": lambda first, second: 80}, ValueError, "gave 80 for 'a' and 'b'"),
        ({"similarity": lambda first, second: float("nan")}, ValueError, "gave nan"),
        ({"similarity": lambda first, second: None}, ValueError, "gave None"),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        BleuScorer(**{"variant": "soft", **options}).score(["a"], ["b"])


@pytest.mark.parametrize(
    ("prediction", "reference", "message"),
    [
        ("a", "b" * 10_001, r"references\[1\]\[0\] has 10,001 characters"),
        ("a " * 2000, "b " * 2000, r"predictions\[1\] and its references make 4,000,000 pairs"),
    ],
    ids=["characters", "pairs"],
)
def test_very_long_rows_are_refused_before_a_model_is_loaded(prediction, reference, message):
    with pytest.raises(ValueError, match=message):
        BleuScorer("soft", model="no/such-model").score(["a", prediction], ["b", reference])


def test_each_text_is_embedded_once_and_chunks_do_not_matter(tiny_encoder, monkeypatch):
    references = [[f"a dog {word}", "the cat"] for word in ("runs", "sits", "runs", "eats")] * 2
    predictions = ["the cat", "a cat sits", "", "the dog eats"] + ["a dog runs"] * 4
    scorer = pickle.loads(pickle.dumps(BleuScorer("soft", model=tiny_encoder)))
    whole = scorer.score(predictions, references)

    seen, embed_words = [], Encoder.embed_words
    monkeypatch.setattr(
        Encoder, "embed_words", lambda self, texts: seen.extend(texts) or embed_words(self, texts)
    )
    monkeypatch.setattr(soft_module, "_WORDS_AT_ONCE", 2)
    assert scorer.score(predictions, references).scores == pytest.approx(whole.scores, abs=1e-6)
    assert sorted(map(" ".join, seen)) == sorted(set(predictions).union(*references))
    assert whole.sums["credit_1"] > 0


def test_the_published_encoder_credits_a_synonym_in_korean(published):
    published(DEFAULT_MODEL)
    reference, synonym, unrelated = (
        f"나는 이 영화를 {word} 많이 좋아한다" for word in ("정말", "너무", "어제")
    )
    plain, soft = BleuScorer(smooth=True), BleuScorer("soft")
    assert plain.score([synonym], [reference]).score == plain.score([unrelated], [reference]).score
    better, worse = (soft.score([text], [reference]) for text in (synonym, unrelated))
    assert better.score > worse.score + 0.1
    assert better.scores[0] > worse.scores[0] + 0.1
    assert f"|similarity:{DEFAULT_MODEL}@" in better.signature


def test_the_published_encoder_agrees_with_experts_more_than_smoothed_bleu(published):
    published(DEFAULT_MODEL)
    data = rows("flickr8k_expert")[:250]
    predictions, references, human = (
        [row[key] for row in data] for key in ("prediction", "references", "human")
    )
    soft, *plain = (
        correlate(scorer.score(predictions, references), human, resamples=0).segment["tau_c"].value
        for scorer in (BleuScorer("soft"), BleuScorer(smooth=True), BleuScorer("sacrebleu"))
    )
    assert soft > max(plain)
