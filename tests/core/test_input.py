"""The input checker, through each module that needs no model."""

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import refscore
from refscore import RefscoreWarning

PREDICTIONS = ["a red kite flies over the beach", "two dogs chase one ball", "the old man reads his paper"]
REFERENCES = [
    ["a red kite flies over the sea", "a kite in the sky"],
    ["two dogs chase one yellow ball", "dogs at play"],
    ["an old man reads his paper", "a man on a bench"],
]
COLUMN_TYPES = {
    "tuple": tuple,
    "generator": lambda rows: (row for row in rows),
    "numpy": np.array,
    "numpy objects": lambda rows: np.array(rows, dtype=object),
    "list of numpy": lambda rows: list(np.array(rows)),
    "pandas": lambda rows: pd.Series(rows, index=[7, 3, 5]),
    "arrow": pa.array,
    "chunked arrow": lambda rows: pa.chunked_array([rows[:1], rows[1:]]),
    "datasets": lambda rows: datasets.Dataset.from_dict({"text": rows})["text"],
}


@pytest.fixture(params=["bleu", "rouge", "meteor", "cider_d"])
def score(request):
    module = refscore.load(request.param, "paper" if request.param == "cider_d" else None, details=True)
    return lambda predictions, references: module.compute(predictions=predictions, references=references)


@pytest.mark.parametrize("convert", COLUMN_TYPES.values(), ids=COLUMN_TYPES)
def test_every_kind_of_column_gives_the_same_score(score, convert):
    single = [group[0] for group in REFERENCES]
    assert score(convert(PREDICTIONS), convert(REFERENCES)) == score(PREDICTIONS, REFERENCES)
    assert score(convert(PREDICTIONS), convert(single)) == score(PREDICTIONS, single)


def test_strings_and_lists_of_references_mix(score):
    mixed = [REFERENCES[0][0], tuple(REFERENCES[1]), iter(REFERENCES[2][:1])]
    assert score(PREDICTIONS, mixed) == score(
        PREDICTIONS, [REFERENCES[0][:1], REFERENCES[1], REFERENCES[2][:1]]
    )


def test_an_empty_prediction_scores_zero(score):
    result = score(["", *PREDICTIONS[1:]], REFERENCES)
    assert {values[0] for key, values in result.items() if key.endswith("_scores")} == {0}


@pytest.mark.parametrize("name", ["bleu", "meteor", "cider_d"])
def test_padding_is_dropped_with_one_warning(name):
    module = refscore.load(name, "paper" if name == "meteor" else "coco")
    with pytest.warns(RefscoreWarning, match="Dropped 6 empty") as caught:
        padded = module.compute(
            predictions=PREDICTIONS, references=[["", *group, " "] for group in REFERENCES]
        )
    assert [item.filename for item in caught] == [__file__]
    assert padded == module.compute(predictions=PREDICTIONS, references=REFERENCES)


def test_a_row_with_only_an_empty_reference_is_warned_of(score):
    with pytest.warns(RefscoreWarning, match="only reference is empty .1 row,"):
        score(PREDICTIONS, [[""], *REFERENCES[1:]])


@pytest.mark.parametrize("line_break", [*"\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029", "\r\n"])
def test_a_line_break_is_white_space(score, line_break):
    broken = [text.replace(" ", line_break, 1) for text in PREDICTIONS]
    assert score(broken, REFERENCES) == score(PREDICTIONS, REFERENCES)


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        (["a", None], ["a", "b"], r"predictions\[1\] must be a string, not None"),
        (["a", "b"], ["a", float("nan")], r"references\[1\].*NaN"),
        (["a", "b"], pd.Series(["a", None]), r"references\[1\]"),
        (["a", 5], ["a", "b"], r"predictions\[1\].*int"),
        (["a", b"b"], ["a", "b"], r"predictions\[1\].*bytes"),
        ([["a"], ["b"]], ["a", "b"], r"predictions\[0\].*Join the tokens"),
        (["a", "b"], [["a"], ["b", float("nan")]], r"references\[1\]\[1\]"),
        (["a", "b"], [["a"], [None, None]], r"references\[1\] has no references"),
        (["a", "b"], [["a"], [["b"]]], r"references\[1\]\[0\]"),
        (["a", "b"], [["a"], {"caption": "b"}], r"references\[1\] must be a list"),
        (["a", "b"], [["a"], []], r"references\[1\] has no references"),
        (["a", "b"], None, "needs references"),
        (None, ["a", "b"], "predictions must be a list"),
        ("ab", ["a", "b"], "predictions must be a list.*bare string"),
        (["a", "b"], "ab", "references must be a list.*bare string"),
        ({"a", "b"}, ["a", "b"], "predictions must be a list"),
        (["a", "b"], pd.DataFrame({"x": ["a", "b"], "y": ["a", "b"]}), "references must be a list"),
        ([], [], "no rows"),
        (["a", "b"], ["a"], "2 rows and references has 1"),
        (["a"], ["a", "b"], "several references"),
        (["a", "b", "c"], [["a", "b", "c"]] * 2, "transposed"),
        (["a", "b" * 200_001], ["a", "b"], r"predictions\[1\].*limit is 200,000"),
        (["a", "b"], ["a", "b\ud800"], r"references\[1\].*surrogate U\+D800"),
    ],
)
def test_bad_input_is_refused_by_place(score, predictions, references, message):
    with pytest.raises((TypeError, ValueError), match=message):
        score(predictions, references)


@pytest.mark.filterwarnings("error")
def test_chinese_that_is_split_into_words_gets_no_warning():
    text = ["今天 早上 下 了 大雨"]
    assert refscore.BleuScorer().score(text, text).score == 1
