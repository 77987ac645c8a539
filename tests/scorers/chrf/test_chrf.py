"""chrF and chrF++ against live sacreBLEU."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import CHRF

import refscore
from refscore import ChrfScorer, RefscoreError
from tests.sacrebleu_oracle import assert_equal_to, with_more_references
from tests.strategies import awkward_texts, corpora, sentences
from tests.support import close, samples

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

OPTIONS = st.fixed_dictionaries(
    {
        "char_order": st.integers(0, 7),
        "word_order": st.integers(0, 3),
        "beta": st.sampled_from([0, 0.5, 1, 2, 3]),
        **dict.fromkeys(("lowercase", "whitespace", "eps_smoothing"), st.booleans()),
    }
).filter(lambda options: options["char_order"] + options["word_order"])


@settings(max_examples=250)
@given(corpora(awkward_texts) | corpora(sentences("a b ab (a b. (a) . A", 6)), OPTIONS)
def test_generated_texts_with_any_options(corpus, options):
    assert_equal_to(CHRF(**options), ChrfScorer(raw=True, **options), *corpus)


@pytest.mark.parametrize("data", ["wmt23_en-de", "wmt23_en-zh", "wmt23_en-ja"])
@pytest.mark.parametrize(
    "options", [{}, {"word_order": 2, "lowercase": True, "whitespace": True, "eps_smoothing": True}], ids=str
)
def test_wmt(data, options):
    for predictions, references in samples(data, 60):
        for groups in (references, with_more_references(data, references)):
            assert_equal_to(CHRF(**options), ChrfScorer(**options), predictions, groups)


def test_a_reference_shared_by_more_text_than_one_pool_holds():
    predictions = [f"{n} " + "der Hund lief " * (n % 50) for n in range(120)]
    assert_equal_to(CHRF(), ChrfScorer(), predictions, [["ein Hund lief 12 mal"]] * 120)


def test_the_stock_modules_keys_and_padding():
    predictions = ["The cat sat.", "a dog ran"]
    references = [["A cat sat.", None], ["the dog runs", "dogs ran"]]
    expected = CHRF(word_order=2).corpus_score(predictions, list(zip(*references, strict=True))).score
    result = refscore.load("chrf").compute(predictions=predictions, references=references, word_order=2)
    assert result == close(
        {"chrf": expected / 100, "score": expected, "char_order": 6, "word_order": 2, "beta": 2}
    )
    assert ChrfScorer("++", lang="de").score(predictions, references).score == result["chrf"]


def test_each_option_shows_in_the_signature():
    changes = {
        "char_order": 5,
        "word_order": 1,
        "beta": 3,
        "lowercase": 1,
        "whitespace": 1,
        "eps_smoothing": 1,
    }
    scorers = [ChrfScorer(), *(ChrfScorer(**{name: value}) for name, value in changes.items())]
    assert len({scorer.score(["a"], ["a"]).signature for scorer in scorers}) == len(scorers)


@pytest.mark.parametrize(
    "options", [{"char_order": 0}, {"word_order": -1}, {"char_order": 21}, {"beta": -1}, {"lang": "en-de"}]
)
def test_unusable_options_are_named(options):
    with pytest.raises(RefscoreError, match=next(iter(options))):
        ChrfScorer(**options)
