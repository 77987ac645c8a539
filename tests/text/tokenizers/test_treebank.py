import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscore.text.tokenizers.treebank import TreebankTokenizer
from tests.nltk_oracle import punctuated_texts, real_texts, require_nltk_data

TOKENIZER = TreebankTokenizer()


@pytest.fixture(scope="module")
def word_tokenize():
    return require_nltk_data().word_tokenize


def encoded(texts):
    tokens = TOKENIZER.encode(texts)
    return [tokens.words(number) for number in range(len(tokens))]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "A man rides a horse.",
        "a man rides a horse .",
        "He can't, won't and CANNOT; they're gonna, I wanna.",
        "The dogs' bowls, Tom's cat and the '90s. 'Tis more'n enough, d'ye see?",
        "She said \"no\" and 'Tom's' and ''yes'' and ``maybe''.",
        'A sign says "Stop." "Go," says\n"another".',
        "“Curly” ‘quotes’ don’t «matter».",
        "It cost $1,000.50 (20% off) at 10:30, a,b & c@d.com #1.",
        "Well... a--b – c—d*e [f] <g>",
        "Mr. Li lives on Main St. in the U.S.",
        "A dog. ) A cat. ‘ A bird.\n' A fish",
        "고양이가 잔다. 今天下雨。你去吗？",
    ],
)
def test_equals_nltk_on_each_kind_of_token(word_tokenize, text):
    assert TOKENIZER.split(text) == encoded([text])[0] == word_tokenize(text)


@settings(max_examples=500)
@given(text=punctuated_texts())
def test_equals_nltk_on_dense_punctuation(word_tokenize, text):
    assert TOKENIZER.split(text) == word_tokenize(text)


@settings(max_examples=200)
@given(st.lists(punctuated_texts(spaces="\n\t\x1c\xa0\u3000") | st.text(), max_size=6))
def test_encode_equals_split(texts):
    assert encoded(texts) == [TOKENIZER.split(text) for text in texts]


@pytest.mark.parametrize(
    ("name", "step"),
    [("coco_karpathy_test", 5), ("summeval_cnndm", 2), ("multi_summeval", 1), ("wmt23_en-de", 1)],
)
def test_agrees_with_nltk_on_real_english(word_tokenize, name, step):
    texts = real_texts(name)[::step]
    tokens = [TOKENIZER.split(text) for text in texts]
    assert encoded(texts) == tokens
    different = [text for text, ours in zip(texts, tokens, strict=True) if ours != word_tokenize(text)]
    assert len(different) <= 0.005 * len(texts), different[:5]


@pytest.mark.parametrize("unit", ["a", ".", "'a", "\0", "dog. ", "?)"])
def test_keeps_every_character_of_degenerate_text(unit):
    text = unit * (200_000 // len(unit))
    assert "".join(encoded([text])[0]) == text.replace(" ", "")
