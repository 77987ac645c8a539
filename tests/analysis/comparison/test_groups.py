"""Groups and subsets, against scoring their rows alone; and what a notebook shows."""

import math
import pickle
import warnings
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from refscore import BleuScorer, CiderDScorer, RefscoreError, RefscoreWarning, RougeScorer, compare, correlate
from tests.analysis.support import corpus

pytestmark = pytest.mark.filterwarnings("ignore:.*overconfident")

# Rows have one reference and two in turn, so each of these groups has another range of them.
LABELS = ["one", "two", "mixed", "mixed"] * 6


def rows_of(label, *columns):
    return [[cell for cell, at in zip(column, LABELS, strict=True) if at == label] for column in columns]


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_each_group_has_the_result_of_scoring_it_alone(scorer):
    outputs, references = corpus()
    columns = outputs["b"], references, [group[-1].upper() for group in references]
    groups = pickle.loads(pickle.dumps(scorer.score(*columns).by(LABELS)))
    fixed = scorer.with_options(idf=references) if scorer.needs_corpus_pass else scorer
    assert list(groups) == ["mixed", "one", "two"]
    for label, part in groups.items():
        found, expected = (
            part.to_dict(details=True),
            fixed.score(*rows_of(label, *columns)).to_dict(details=True),
        )
        signature, alone = (each.pop(f"{scorer.name}_signature") for each in (found, expected))
        if scorer.needs_corpus_pass:
            assert signature.endswith(f"|corpus-rows:24{alone[alone.rindex('|nrefs') :]}")
        else:
            assert signature == alone
        assert found.keys() == expected.keys()
        for key, value in expected.items():
            is_numeric = np.asarray(value, object).flat[0].__class__ is float
            tolerance = 1e-5 if scorer.name in ("comet", "bertscore") else 1e-12
            assert found[key] == (pytest.approx(value, abs=tolerance, nan_ok=True) if is_numeric else value)


def test_a_comparisons_groups_are_those_of_comparing_them_alone():
    outputs, references = corpus()
    settings = {"metrics": ["bleu", "rouge"], "baseline": "b", "test": "randomization", "resamples": 50}
    whole = compare(outputs, references, ids=range(24), sources=outputs["a"], **settings)
    with pytest.warns(RefscoreWarning, match="3 groups, first 'mixed'") as caught:
        groups = whole.by(LABELS)
    assert len(caught) == 1
    for label, part in groups.items():
        *texts, right, ids = rows_of(label, *outputs.values(), references, range(24))
        alone = compare(dict(zip(outputs, texts, strict=True)), right, **settings)
        assert part.to_dict(details=True) == alone.to_dict(details=True)
        for batch, predictions in zip(part.batches.values(), texts, strict=True):
            assert (batch.predictions, batch.reference_groups()) == (predictions, right)
            assert (part.ids, batch.sources) == (ids, texts[0])
    assert whole.subset(slice(0, None, 4)).to_dict() == groups["one"].to_dict()


@pytest.mark.parametrize(
    "labels",
    [
        [2, None, 1, math.nan],
        np.array([2, math.nan, 1, math.nan]),
        pd.Series([2, None, 1, None], index=[3, 2, 1, 0], dtype="Int64"),
        pd.Series([2, pd.NaT, 1, pd.NA], dtype=object),
        pd.Categorical([2, None, 1, None]),
        pa.array([2, None, 1, None]),
    ],
)
def test_labels_are_sorted_and_missing_ones_are_one_group(labels):
    result = RougeScorer().score(["a", "a b", "a b c", "a b c d"], ["a"] * 4)
    first, second, third, fourth = result.scores
    found = {label: part.scores for label, part in result.by(labels).items()}
    assert list(found.items()) == [(1, [third]), (2, [first]), (None, [second, fourth])]


@pytest.mark.parametrize("rows", [[1, 3], np.array([1, -1]), pd.Series([False, True] * 2), slice(1, None, 2)])
def test_a_subset_is_chosen_by_position_mask_or_slice(rows):
    result = RougeScorer().score(["a", "a b", "a b c", "a b c d"], ["a"] * 4)
    assert result.subset(rows).scores == result.scores[1::2]


@pytest.mark.parametrize(
    ("method", "argument", "message"),
    [
        ("by", ["a", "b"], "3 rows and labels has 2"),
        ("by", "domain", "bare string"),
        ("by", ["a", ["b"], "c"], r"labels\[1\]"),
        ("subset", [True, False], "3 rows and rows has 2"),
        ("subset", [True, None, False], r"rows\[1\] must be True or False"),
        ("subset", [1, 0, 1], "A mask must hold True and False"),
        ("subset", [0, 3], r"rows\[1\] is 3"),
        ("subset", [0.5], r"rows\[0\] must be a position"),
        ("subset", [False] * 3, "No row is chosen"),
    ],
)
def test_a_bad_choice_of_rows_is_named(method, argument, message):
    with pytest.raises(RefscoreError, match=message):
        getattr(RougeScorer().score(["a"] * 3, ["a"] * 3), method)(argument)


def test_summed_statistics_have_no_parts():
    scorer = RougeScorer()
    with pytest.raises(RefscoreError, match="were summed"):
        scorer.result(scorer.statistics(["a", "b"], ["a", "b"]).summed()).subset([0])


def test_a_part_says_that_its_warnings_and_frequencies_are_the_whole_corpuss():
    outputs, references = corpus()
    outputs["a"][5] += "</s>"
    with pytest.warns(RefscoreWarning, match="special tokens"):
        result = CiderDScorer().score(outputs["a"], references)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        part = result.subset(slice(10, 20)).subset([0, 2])
    (warning,) = part.warnings
    assert str(warning) == f"In the whole corpus, of which these rows are a part: {result.warnings[0]}"
    assert "|corpus-rows:24|nrefs:1|" in part.signature
    assert result.subset(slice(None)).signature == result.signature


def test_a_group_gets_the_warning_of_its_own_score():
    result = BleuScorer().score(["a b c d e", "a b"], ["a b c d f", "a b"])
    with pytest.warns(RefscoreWarning, match="In the group 'short': No prediction has 4 tokens"):
        groups = result.by(["long", "short"])
    assert [len(part.warnings) for part in groups.values()] == [0, 1]


def test_frames_hold_the_figures():
    outputs, references = corpus()
    found = compare(outputs, references, ["bleu", "rouge"], resamples=50)
    result = found.results["a"]["rougeL"]
    assert result.to_pandas().to_dict("list") == {
        key: result.segment_scores(key) for key in result.scorer.keys
    }
    assert "rouge1_recall" in result.to_pandas(details=True)
    one = result.by(LABELS).to_pandas().set_index("group").loc["one"]
    assert (one["rows"], one["rougeL"]) == (6, result.subset(slice(0, None, 4)).values["rougeL"])

    bleu = found.to_pandas().query("metric == 'bleu'").set_index("system")
    assert list(bleu["rank"].items()) == list(found.ranks().items())
    assert bleu.loc["c", "p_value"] == found.estimates["c"]["bleu"].p_value
    assert len(found.by(LABELS).to_pandas()) == 3 * 3 * 5

    agreement = correlate({"rougeL": result, "row": range(24)}, result.scores, resamples=0)
    frame = agreement.to_pandas().set_index(["metric", "level", "measure"])
    assert frame.loc[("row", "segment", "pearson"), "value"] == agreement["row"].segment["pearson"].value
    assert list(agreement["row"].to_pandas()) == ["level", "measure", "value", "low", "high"]


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_names_stay_text_in_a_notebook():
    name = '<img src="x">&amp;'
    outputs, references = corpus()
    found = compare(
        {name: [""] * 24, "b": outputs["b"]}, references, "bleu", scores={name: lambda *_: range(24)}
    )
    result = found.results["b"][name]
    labels = [name, None] * 12
    for shown in (found, found.by(labels), result, result.by(labels), correlate({name: result}, range(24))):
        page = Page(shown)
        assert name in page.text
        assert page.tags <= {"div", "table", "thead", "tbody", "tr", "th", "td", "p", "b", "small"}
    assert str(found.warnings[0]) in Page(found).text
    assert f"{found.estimates['b']['bleu'].score:.4f}" in Page(found).text
