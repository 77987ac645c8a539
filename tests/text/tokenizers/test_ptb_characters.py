"""The PTB tokenizer's character classes, derived again from the Java tokenizer."""

from itertools import groupby

import pytest

from refscore.text.tokenizers.ptb import characters
from refscore.text.tokenizers.ptb.tokenizer import PtbTokenizer
from tests.support import java_ptb

# Every character of the basic plane but line breaks and surrogates, and a sample of the other planes.
CODES = [*range(0xD800), *range(0xE000, 0x10000), *range(0x10000, 0x110000, 997)]
CHARACTERS = [chr(code) for code in CODES if len(f"a{chr(code)}b".splitlines()) == 1]

# What the jar does with a character in these places tells its class.
PROBE = "q{0}q 7{0}7 -{0}"


@pytest.fixture(scope="module")
def jar_lines():
    (lines,) = java_ptb([[PROBE.format(character) for character in CHARACTERS]])
    return dict(zip(CHARACTERS, lines, strict=True))


def as_ranges(codes):
    spans = [
        [code for _, code in run] for _, run in groupby(enumerate(codes), lambda pair: pair[1] - pair[0])
    ]
    return [f"{span[0]:x}" if len(span) == 1 else f"{span[0]:x}-{span[-1]:x}" for span in spans]


@pytest.mark.parametrize(
    ("table", "answer"),
    [
        ("LETTER_RANGES", "q{0}q 7{0}7 {0}"),
        ("MARK_RANGES", "q{0}q 7 {0}7 {0}"),
        ("DIGIT_RANGES", "q{0}q 7{0}7 -{0}"),
    ],
)
def test_ranges_are_those_of_the_jar(jar_lines, table, answer):
    codes = [ord(c) for c, line in jar_lines.items() if not c.isascii() and line == answer.format(c).lower()]
    assert as_ranges(codes) == getattr(characters, table).split()


def test_every_character_is_treated_as_the_jar_treats_it(jar_lines):
    split = PtbTokenizer().split
    assert [c for c, line in jar_lines.items() if " ".join(split(PROBE.format(c))) != line] == []
