import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from refscore.text.lexicon.porter import stem, stem_all
from tests.support import rows

nltk_stem = pytest.importorskip("nltk.stem").PorterStemmer().stem

# Every ending in Porter's paper, and the ones that NLTK adds.
ENDINGS = """
    s ss sses ies ied eed ed ing y e ll at bl iz ational tional enci anci izer abli bli alli ally entli eli
    ousli fulli logi logy ization ation ator alism iveness fulness ousness aliti iviti biliti icate ative
    alize iciti ical ful ness al ance ence er ic able ible ant ement ment ent ion sion tion ou ism ate iti ous
    ive ize
"""
ROOTS = [
    "",
    "a",
    "b",
    "y",
    "ab",
    "by",
    "yy",
    "ayy",
    "hop",
    "hopp",
    "fall",
    "fizz",
    "box",
    "tr",
    "gener",
    "a*d",
]


def differences(words):
    return {word: stem(word) for word in words if stem(word) != nltk_stem(word)}


def test_equals_nltk_on_every_pair_of_endings():
    endings = ENDINGS.split()
    inflections = ["", "s", "ed", "ing", "e", "ly", "ally", "ness"]
    assert not differences(
        root + first + second for root in ROOTS for first in endings for second in inflections
    )
    assert not differences("relat" + first + second for first in endings for second in endings)


def test_equals_nltk_on_its_irregular_forms():
    words = "Sky skies dying lying tying NEWS inning innings outings canning howe proceed exceed succeeds"
    assert not differences(words.split())


def test_equals_nltk_on_the_words_of_real_summaries():
    text = " ".join(reference for row in rows("summeval_cnndm") for reference in row["references"])
    words = {*text.split(), *re.findall(r"\w+", text)}
    assert len(words) > 5000
    assert not differences(words)


@settings(max_examples=300)
@given(
    st.text(max_size=4) | st.text("aeyYbdlstw", max_size=8),
    st.lists(st.sampled_from(ENDINGS.split()), max_size=2),
)
@example("İs", [])  # two characters, but three in lower case
@example("a\ud800", ["ing"])
def test_equals_nltk_on_any_string(root, endings):
    word = root + "".join(endings)
    assert stem(word) == nltk_stem(word)


@pytest.mark.parametrize("unit", ["y", "ab", "alli"])
def test_stems_a_huge_word(unit):
    word = unit * (200_000 // len(unit)) + "izations"
    assert stem(word) == nltk_stem(word)


def test_stem_all_keeps_order_and_repeats():
    assert stem_all(["Dogs", "running", "", "Dogs"]) == ["dog", "run", "", "dog"]
