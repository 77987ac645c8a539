import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscore.text.lexicon.english_words import ABBREVIATIONS, FUNCTION_WORDS, SENTENCE_OPENERS
from refscore.text.sentences import split_sentences
from tests.nltk_oracle import punctuated_texts, real_texts, require_nltk_data
from tests.support import rows


@pytest.fixture(scope="module")
def sent_tokenize():
    return require_nltk_data().sent_tokenize


@pytest.mark.parametrize("all_scripts", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n ",
        "  One.  Two!\nThree?  ",
        "no stop\nbetween lines",
        "lower case . still splits .",
        "Mr. Smith met Dr. Jones in St. Louis at 5 p.m. on Friday.",
        "He left the U.S. The trip was long.",
        "An ex-Sen. from Fla. spoke.",
        "John F. Kennedy and J. Smith chose plan B. We did not.",
        "It ended in 1999. Then came 2. and 3. places. It cost 3.50.",
        'She said "Go." He went (slowly.) Then he stopped.',
        "“Why?” she asked. “Because!”",
        "Wait... what? Well... The end.",
        "Really?!?! Yes.",
        "See example.com/a?b=1. Thanks.",
    ],
)
def test_equals_nltk_on_each_kind_of_ending(sent_tokenize, text, all_scripts):
    assert split_sentences(text, all_scripts=all_scripts) == sent_tokenize(text)


def test_nltk_treats_every_listed_word_in_the_same_way(sent_tokenize):
    texts = [f"We saw {word}. 12 times" for word in ABBREVIATIONS]
    texts += [f"We left the U.S. {word.title()} came" for word in SENTENCE_OPENERS | FUNCTION_WORDS]
    texts += [f"We chose plan B. {word.title()} came" for word in SENTENCE_OPENERS | FUNCTION_WORDS]
    assert [text for text in texts if split_sentences(text) != sent_tokenize(text)] == []


@settings(max_examples=500)
@given(text=punctuated_texts())
def test_equals_nltk_on_dense_punctuation(sent_tokenize, text):
    assert split_sentences(text, all_scripts=False) == sent_tokenize(text)


@pytest.mark.parametrize("name", ["summeval_cnndm", "multi_summeval", "wmt23_en-de", "ntrex_en-ko"])
def test_agrees_with_nltk_on_real_english(sent_tokenize, name):
    texts = real_texts(name)
    different = [text for text in texts if split_sentences(text) != sent_tokenize(text)]
    assert len(different) <= 0.005 * len(texts), different[:5]


@pytest.mark.parametrize(
    "sentences",
    [
        ["今天下雨。", "你去吗？", "不去！"],
        ["他说：“走吧。”", "我们走了。"],
        ["真的吗?!", "是的。"],
        ["他问:“为什么?”", "没人知道。"],
        ["「行こう。」と彼は言った。", "円周率は３．１４です．", "はい。"],
        ["यह एक वाक्य है। ", "यह दूसरा है॥"],
        ["كيف حالك؟ ", "أنا بخير."],
        ["비가 온다. ", "갈까요? ", "네. ", "3.5km를 걸었다."],
        ["비가 온다.", "우산을 챙겨라."],
        ['그는 "왜?"라고 물었다. ', '나는 "몰라." 라고 답했다.'],
    ],
)
def test_splits_other_scripts(sentences):
    assert split_sentences("".join(sentences)) == [sentence.strip() for sentence in sentences]


def test_other_scripts_can_be_left_as_nltk_leaves_them(sent_tokenize):
    text = "今天下雨。你去吗？ यह है। 네. 비가 온다. 끝."
    assert split_sentences(text, all_scripts=False) == sent_tokenize(text)


def test_finds_the_joins_between_real_korean_sentences():
    references = [row["references"][0].strip() for row in rows("ntrex_en-ko")]
    sentences = [text for text in references if text.endswith("다.") and not set(text[:-1]) & set(".?!")]
    assert len(sentences) > 1000
    assert split_sentences(" ".join(sentences)) == sentences


@given(st.text() | punctuated_texts() | st.text('다네が中。？!.」”" \n'), st.booleans())
def test_loses_only_white_space(text, all_scripts):
    sentences = split_sentences(text, all_scripts=all_scripts)
    assert all(sentence.strip() for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("unit", "count"), [("a", 1), (".", 1), ("\0", 1), ("。", 1), ("Mr. ", 1), ("Stop. ", 33_333)]
)
def test_splits_degenerate_text(unit, count):
    assert len(split_sentences(unit * (200_000 // len(unit)))) == count
