"""Meteor 1.5's normaliser, against the jar and against its own plain path."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscore.scorers.meteor.normalizer import Normalizer
from refscore.scorers.meteor.resources import jar_member
from refscore.scorers.meteor.settings import FULL_LANGUAGES
from refscore.text.tokens import Tokens
from tests.scorers.meteor.jar import jar_tokens, official_folder

PIECES = [
    *"aZsé1я ,,..''`‘’“”–-\"$(ΣİΩ中😀\t\xa0\u2003\u3000\u200b\0\x1f",
    *"    ",
    *[
        "Mr",
        "No",
        "U.S",
        "pp",
        "Art",
        "etc",
        "Dr",
        "XIV",
        "km",
        "dog",
        "The",
        "1,000",
        "...",
        "--",
        "5г",
        "Fil",
    ],
]
texts = st.lists(st.sampled_from([*PIECES, "\n", "\u2028"]), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("language", "flag"), [*((language, "-norm") for language in FULL_LANGUAGES), ("en", "-noPunct")]
)
def test_equals_the_jar_on_text_dense_in_punctuation(language, flag, tmp_path):
    prefixes = jar_member(f"nonbreaking/{FULL_LANGUAGES[language]}.prefixes", official_folder()).decode()
    normalizer = Normalizer(language, prefixes, drop_punctuation=flag == "-noPunct")
    generator = random.Random(0)
    lines = ["".join(generator.choices(PIECES, k=generator.randint(1, 16))) for _ in range(2000)]
    listed = [line.split()[0] for line in prefixes.split("\n") if line.strip()]
    lines += [f"{prefix}. Big {prefix}. 5 {prefix}. small" for prefix in listed]

    expected = jar_tokens(lines, tmp_path, "-l", language.replace("cs", "cz"), "-norm", flag)
    tokens = normalizer.encode(lines)
    for number, line in enumerate(lines):
        assert tokens.words(number) == normalizer.split(line) == expected[number], repr(line)


@settings(max_examples=300)
@given(st.lists(texts, min_size=1, max_size=4), st.sampled_from(["en", "fr", "de"]), st.booleans())
def test_normalising_each_chunk_once_equals_normalising_each_text(lines, language, drop_punctuation):
    normalizer = Normalizer(language, "Mr\nNo #NUMERIC_ONLY#\n", drop_punctuation=drop_punctuation)
    tokens = normalizer.encode(lines)
    assert [tokens.words(number) for number in range(len(lines))] == list(map(normalizer.split, lines))


@given(st.lists(st.lists(texts, max_size=4), min_size=1, max_size=3))
def test_another_tokenizers_tokens_are_normalised_as_if_joined(lists):
    normalizer = Normalizer("en", "Mr\nNo #NUMERIC_ONLY#\n")
    tokens = normalizer.encode_tokens(Tokens.from_lists(lists))
    for number, words in enumerate(lists):
        assert tokens.words(number) == normalizer.split(" ".join(words))
