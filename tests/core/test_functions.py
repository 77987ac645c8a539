"""Users' functions are told apart in signatures, and the same function is known again."""

import re
import subprocess
import sys
from functools import partial

import pytest

import refscore


def without(words):
    return lambda text: [word for word in text.split() if word not in words]


class Cutter:
    def __init__(self, length):
        self.length = length
        self.cache = {}

    def __call__(self, text):
        return self.cache.setdefault(text, text.split()[: self.length])


def cut(text, length):
    return text.split()[:length]


PAIRS = [
    (lambda text: text.replace("tram", "bus").split(), lambda text: text.replace("tram", "car").split()),
    (without({"tram"}), without({"bus"})),
    (Cutter(100), Cutter(200)),
    (partial(cut, length=100), partial(cut, length=200)),
    (re.compile(r"\S+|q").findall, re.compile(r"\S+|z").findall),
]


def statistics(**options):
    return refscore.BleuScorer(**options).statistics(["a red tram"], ["a red bus"])


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_statistics_of_different_tokenizers_do_not_merge(first, second):
    assert len(refscore.Statistics.merge([statistics(tokenizer=first), statistics(tokenizer=first)])) == 2
    with pytest.raises(ValueError, match="Cannot merge"):
        refscore.Statistics.merge([statistics(tokenizer=first), statistics(tokenizer=second)])


def test_a_function_that_fills_a_cache_stays_the_same_function():
    cache = {}

    def remembered(text):
        return cache.setdefault(text, text.split())

    for function in remembered, Cutter(9):
        assert statistics(tokenizer=function).settings == statistics(tokenizer=function).settings


def test_cleaners_and_similarities_are_told_apart():
    assert (
        statistics(clean=lambda text: text[:50]).settings != statistics(clean=lambda text: text[:9]).settings
    )
    soft = partial(statistics, variant="soft")
    assert soft(similarity=lambda a, b: 0.5).settings != soft(similarity=lambda a, b: 0.9).settings


def test_a_function_has_one_signature_in_every_process():
    code = (
        "from refscore.core.fingerprint import fingerprint; stop = {'a', 'the', 'of', 'an'};"
        "print(fingerprint([lambda text: [w for w in text.split() if w not in stop | {'x', 'y'}]]))"
    )
    assert len({subprocess.check_output([sys.executable, "-c", code]) for _ in range(2)}) == 1
