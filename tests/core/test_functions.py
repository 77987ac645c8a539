"""A signature names a user's function. No cache may take two functions of one name for the same."""

import pytest

import refscore
from refscore.text.batch import Batch

ROWS = {"predictions": ["a red tram"], "references": ["a red bus"]}


def splitter(old, new):
    return lambda text: text.replace(old, new).split()


def replacer(old, new):
    return lambda text: text.replace(old, new)


def constant(value):
    return lambda first, second: value


@pytest.mark.parametrize(
    ("variant", "option", "matching", "other"),
    [
        ("paper", "tokenizer", splitter("tram", "bus"), splitter("tram", "car")),
        ("paper", "clean", replacer("tram", "bus"), replacer("tram", "car")),
        ("soft", "similarity", constant(1.0), constant(0.0)),
    ],
)
def test_two_functions_of_one_name_each_give_their_own_score(variant, option, matching, other):
    module = refscore.load("bleu", variant, max_order=1)
    functions = [matching, other, matching]
    assert [module.compute(**ROWS, **{option: each})["bleu"] for each in functions] == [1, 2 / 3, 1]

    # Scorers that are given one batch share its tokens and repairs.
    batch = Batch.check(**ROWS)
    scorers = [module.scorer.with_options(**{option: each}) for each in functions]
    results = [scorer.result(scorer.measure(batch)) for scorer in scorers]
    assert [result.score for result in results] == [1, 2 / 3, 1]
    assert f"custom({matching.__qualname__}" in results[0].signature
