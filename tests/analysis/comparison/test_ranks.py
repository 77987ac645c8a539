"""All pairs' tests, ranks, warnings and outside scores in a comparison."""

import json
import math
import pickle
import warnings
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refscore import RefscoreError, RefscoreWarning, compare
from refscore.analysis.comparison.significance import clusters
from tests.analysis.support import corpus
from tests.support import systems


@pytest.mark.parametrize("test", ["bootstrap", "randomization", "sacrebleu-bootstrap"])
def test_any_pair_has_the_p_value_of_comparing_the_two_alone(test):
    outputs, references = corpus(names="abcd")
    settings = {"test": test, "resamples": 200}
    found = compare(outputs, references, ["bleu", "cider_d"], **settings)
    for first, second in permutations(outputs, 2):
        pair = {name: outputs[name] for name in (first, second)}
        alone = compare(pair, references, ["bleu", "cider_d"], **settings).estimates[second]
        assert found.p_value(first, second) == alone["bleu"].p_value
        assert found.p_value(first, second, "cider_d") == alone["cider_d"].p_value


@given(st.sets(st.sampled_from(list(combinations("abcdef", 2)))))
def test_a_rank_ends_just_where_all_above_differ_from_all_below(alike):
    ranks = list(clusters("abcdef", lambda *pair: pair not in alike).values())
    cuts = [not any(a < name <= b for a, b in alike) for name in "bcdef"]
    assert ranks == np.cumsum([1, *cuts]).tolist()


def test_wmt_systems_are_sorted_and_clustered():
    found = compare(*systems("wmt23_en-de"), {"bleu": {"variant": "sacrebleu"}})
    ranks = found.ranks()
    scores = [found.estimates[name]["bleu"].score for name in ranks]
    assert scores == sorted(scores, reverse=True)
    assert 1 < max(ranks.values()) < len(ranks) == 12
    assert all(found.p_value(a, b) < 0.05 for a, b in combinations(ranks, 2) if ranks[a] != ranks[b])
    assert set(found.ranks(level=0.0005).values()) == {1}


def test_where_lower_is_better_the_lowest_is_first():
    outputs, references = corpus()
    errors = {"a": [5.0] * 24, "b": [1.0] * 24, "c": [3.0] * 24}
    found = compare(outputs, references, scores={"errors": errors, "gain": errors}, lower_is_better="errors")
    assert list(found.ranks("errors").items()) == [("b", 1), ("c", 2), ("a", 3)]
    assert list(found.ranks("gain")) == ["a", "c", "b"]


def test_ter_ranks_the_fewest_edits_first():
    outputs, references = corpus(names="a")
    found = compare({"noise": outputs["a"][::-1], "good": outputs["a"]}, references, ["ter", "chrf"])
    assert found.estimates["good"]["ter"].score < found.estimates["noise"]["ter"].score
    assert (
        list(found.ranks("ter").items()) == list(found.ranks("chrf").items()) == [("good", 1), ("noise", 2)]
    )


def test_details_add_to_the_report():
    found = compare(*corpus(), "bleu", ids=iter(range(100, 124)))
    report = json.loads(json.dumps(pickle.loads(pickle.dumps(found)).to_dict(details=True)))
    assert report.keys() - found.to_dict().keys() == {"ranks", "p_values", "warnings"}
    assert report["p_values"]["bleu"]["b"]["a"] == found.estimates["b"]["bleu"].p_value
    assert found.ids == list(range(100, 124))


def test_a_comparison_carries_the_warnings_of_its_run_and_says_whose_they_are():
    outputs, references = corpus(rows=7)
    outputs |= {"empty": [" "] * 7, "chat": [f"{text}</s>" for text in outputs["a"]], "terse": ["a dog"] * 7}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = compare(outputs, references, {"bleu": None, "rouge": {"lang": "de", "use_stemmer": True}})
    assert list(map(str, found.warnings)) == [str(each.message) for each in caught]
    assert "use_stemmer" in str(found.warnings[0])
    with pytest.warns(RefscoreWarning, match="This part has under 20 rows"):
        assert found.subset([0, 1]).warnings[0] is found.warnings[0]
    assert {each.kind: each.place and each.place.system for each in found.warnings[1:]} == {
        "empty-prediction": "empty",
        "special-tokens": "chat",
        "too-short": "terse",
        "few-rows": None,
    }


def test_outside_scores_get_the_figures_of_our_own():
    outputs, references = corpus()
    ours = compare(outputs, references, "meteor")
    scorer = ours.results["a"]["meteor"].scorer
    columns = pd.DataFrame({name: row["meteor"].scores for name, row in ours.results.items()})

    def judge(predictions, references, sources):
        assert sources == outputs["a"]
        return np.array(scorer.score(predictions, references).scores)

    scores = {"judge": judge, "column": columns}
    found = compare(outputs, references, "bleu", scores=scores, sources=outputs["a"])
    assert found.keys == ("bleu", "judge", "column")
    for name, row in found.estimates.items():
        assert row["judge"] == row["column"] == ours.estimates[name]["meteor"]
    assert pickle.loads(pickle.dumps(found)).ranks("judge") == ours.ranks()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"scores": {"j": {"a": [1, 2], "b": [1, math.nan]}}},
            r"scores\['j'\]\['b'\]\[1\] is missing or NaN",
        ),
        ({"scores": {"j": {"a": [1, 2], "b": [1]}}}, r"2 rows and scores\['j'\]\['b'\] has 1"),
        ({"scores": {"j": {"a": [1, "2"], "b": [1, 2]}}}, r"scores\['j'\]\['a'\]\[1\] must be a number"),
        ({"scores": {"j": {"a": [1, 2]}}}, "no column for the system 'b'"),
        ({"scores": {"j": [1, 2]}}, r"scores\['j'\] must map"),
        ({"scores": {"j": lambda texts, _: [None, 1]}}, r"systems\['a'\]\)\[0\] is missing"),
        ({"scores": {"j": lambda texts, _: 0.5}}, "must be a list, not float"),
        ({"scores": {"bleu": len}}, "Two scores are named 'bleu'"),
        ({"lower_is_better": ["bleu"]}, "columns of your own"),
        ({"metrics": None}, "No metric is named"),
        ({"ids": [1]}, "ids has 1"),
    ],
)
def test_bad_outside_scores_are_refused_by_place(change, message):
    arguments = {"systems": {"a": ["x", "y"], "b": ["y", "x"]}, "references": ["x", "y"], "metrics": "bleu"}
    with pytest.raises(RefscoreError, match=message):
        compare(**arguments | change)
