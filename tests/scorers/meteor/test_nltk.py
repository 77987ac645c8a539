"""The default variant, against NLTK run live as the stock `evaluate` module runs it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscore import MeteorScorer
from tests.nltk_oracle import require_nltk_data
from tests.support import systems

WORDS = "a A the dog Dogs hound frank run runs ran go big large car auto cars is be God god geese goose ."
sentences = st.lists(st.sampled_from(WORDS.split()), max_size=12)


@pytest.fixture(scope="module")
def nltk():
    return require_nltk_data()


def nltk_scores(nltk, predictions, references, tokenize, **parameters):
    return [
        nltk.translate.meteor_score.meteor_score(list(map(tokenize, group)), tokenize(text), **parameters)
        for text, group in zip(predictions, references, strict=True)
    ]


@settings(max_examples=300)
@given(
    sentences,
    st.lists(sentences.filter(bool), min_size=1, max_size=3),
    st.floats(0, 1),
    st.floats(0, 5),
    st.floats(0, 1),
)
def test_equals_nltk_on_any_tokens(nltk, prediction, references, alpha, beta, gamma):
    row = [" ".join(prediction)], [list(map(" ".join, references))]
    parameters = {"alpha": alpha, "beta": beta, "gamma": gamma}
    ours = MeteorScorer(tokenizer="none", **parameters).score(*row).scores
    assert ours == pytest.approx(nltk_scores(nltk, *row, str.split, **parameters), abs=1e-12)


def real_rows(name):
    predictions, references = systems(name)
    count = 600 if name == "coco_karpathy_test" else 100
    by_turns = list(predictions.values())
    return [by_turns[row % len(by_turns)][row] for row in range(count)], [
        group[:4] for group in references[:count]
    ]


@pytest.mark.parametrize("name", ["coco_karpathy_test", "summeval_cnndm"])
def test_equals_nltk_on_real_text(nltk, name):
    predictions, references = real_rows(name)
    expected = nltk_scores(nltk, predictions, references, nltk.word_tokenize)

    same_tokens = MeteorScorer(tokenizer=nltk.word_tokenize).score(predictions, references)
    assert same_tokens.scores == pytest.approx(expected, abs=1e-12)
    assert same_tokens.score == pytest.approx(sum(expected) / len(expected), abs=1e-12)

    from_raw_text = MeteorScorer().score(predictions, references).scores
    equal = sum(abs(ours - theirs) < 1e-12 for ours, theirs in zip(from_raw_text, expected, strict=True))
    assert equal >= 0.995 * len(expected)
