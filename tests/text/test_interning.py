"""The paths that only many texts take, against Python's own strings: finding repeats, and threads."""

import random
import re
import sys
import unicodedata

import numpy as np
import pytest

from refscore._runtime.errors import InputError
from refscore.core.overlap import count_matches
from refscore.text import interning, suspects, unspaced
from refscore.text.batch import Batch
from refscore.text.interning import Texts, intern_words, numbered_texts
from refscore.text.normal_form import is_composed
from refscore.text.tokenizers.mteval import Tokenizer13a
from refscore.text.tokenizers.plain import WhiteSpaceTokenizer

SPACES = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]
PIECES = [
    *SPACES,
    *" " * 20,
    *"ab.,-5&\0\1\x7f\x80\xe9\xff\u0100\u07ff\u0800\u2030\u3001\ud7ff\ue000\uffff\U00010000\U0010ffff",
    *("-\n", "<skipped>", "&amp;", "seven77", "eight888", "fifteen-letters"),
]


def texts_of(seed, count=300):
    """Each text has few different pieces, so that all of Python's four ways of storing one are common."""
    chance = random.Random(seed)
    return [
        "".join(chance.choices([*chance.sample(PIECES, 3), "a", " "], k=chance.choice([0, 1, 3, 9, 30])))
        for _ in range(count)
    ]


@pytest.fixture(autouse=True)
def few_texts_count_as_many(monkeypatch):
    monkeypatch.setattr(interning, "_MANY_TEXTS", 100)
    monkeypatch.setattr("refscore.text.batch._ROWS_TO_JOIN_AT_ONCE", range(100, 1000))


@pytest.fixture(params=[1, 3])
def threads(request, monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", str(request.param))
    monkeypatch.setattr(interning, "_LEAST_BYTES_OF_A_PART", 1)
    monkeypatch.setattr("refscore._runtime.kernels._LEAST_PARALLEL_COST", 1)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("end_mark", ["", "\x1e"])
def test_repeats_are_found_as_python_finds_them(seed, end_mark):
    texts = [text.replace("\x1e", end_mark) for text in (*texts_of(seed), "a b", "a\x1eb", "a b ")]
    distinct, index = numbered_texts(texts)
    assert distinct == list(dict.fromkeys(texts))
    assert [distinct[at] for at in index] == texts
    assert all(map(np.array_equal, distinct.joined, Texts(distinct).joined))


def test_the_hints_miss_no_character(threads):
    characters = [chr(code) for code in range(0x32400) if not 0xD800 <= code < 0xE000]
    hints = dict(zip(characters, suspects.hints_in(Texts(characters)).tolist(), strict=True))
    for hint, has_it in (
        (suspects.MAY_BE_BLANK, str.isspace),
        (suspects.MAY_BE_UNSPACED, re.compile(unspaced._BLOCKS).match),
        (suspects._MAY_NOT_BE_NFC, lambda text: unicodedata.combining(text) or not is_composed(text)),
    ):
        assert all(hints[text] & hint for text in filter(has_it, characters))


@pytest.mark.parametrize("seed", range(5))
def test_words_are_numbered_by_first_use_on_any_number_of_threads(seed, threads):
    texts = texts_of(seed, 400)
    for plain in (False, True):
        ids, offsets, vocabulary = intern_words(texts, plain_space_only=plain)
        split = [text.replace("\x1e", " ").split(" " if plain else None) for text in texts]
        words = [[word for word in text if word] for text in split]
        assert [[vocabulary[i] for i in text] for text in np.split(ids, offsets[1:-1])] == words
        assert vocabulary == list(dict.fromkeys(word for text in words for word in text))
    tokenizer = Tokenizer13a()
    tokens = tokenizer.encode(texts)
    assert list(map(tokens.words, range(len(texts)))) == list(map(tokenizer.split, texts))


def test_a_vocabulary_may_outgrow_the_first_table():
    words = [f"{number:x}" for number in range(40_000)]
    assert intern_words([" ".join(words * 2)])[2] == words


def test_subclasses_of_str_give_the_same_batch():
    texts = texts_of(0)
    mixed = [*texts[:-1], np.str_("a b")]
    plain, other = (Batch.check(column, texts).distinct for column in ([*texts[:-1], "a b"], mixed))
    assert plain.texts == other.texts
    assert plain.references.tolist() == other.references.tolist()


@pytest.mark.parametrize("bad", ["a\ud800", "\U0001f600\udfff", "a" * 200_001, None, b"a", 1.5], ids=range(6))
def test_one_bad_text_among_many_is_found(bad):
    with pytest.raises((InputError, TypeError), match=r"predictions\[300\]"):
        Batch.check([*texts_of(0), bad, "a"], ["a"] * 302)


@pytest.mark.parametrize("pooled", [False, True])
def test_both_ways_of_matching_agree_at_every_window_edge(pooled):
    chance = random.Random(0)

    def text(length):
        return " ".join(chance.choices("ab" if length % 2 else "abcde", k=length))

    lengths = [*range(8), *range(60, 68), *range(122, 130), 186, 187, 499, 500, 501]
    batch = Batch.check(list(map(text, lengths)), [[text(n), text(3), text(2 * n + 1)] for n in lengths])
    tokens = batch.tokens(WhiteSpaceTokenizer())
    by_index = count_matches(batch, tokens, 5, pooled=pooled)
    for orders in (1, 3, 4):
        assert count_matches(batch, tokens, orders, pooled=pooled).tolist() == by_index[:, :orders].tolist()
