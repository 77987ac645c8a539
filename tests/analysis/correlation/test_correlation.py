"""`correlate`, against published figures, SciPy and counting pairs one by one."""

import json
import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from refscore import BleuScorer, RefscoreWarning, correlate
from refscore.analysis.correlation.measures import correlations, weighted_correlations
from refscore.catalog import make_scorers
from tests.support import rows, systems

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

# So few values that ties of every kind occur.
small = st.integers(0, 4)
points = st.lists(st.tuples(small, small, small), min_size=2, max_size=14)


def values(level):
    return {name: coefficient.value for name, coefficient in level.items()}


@pytest.mark.parametrize(
    ("metric", "key", "published"),
    [
        ("bleu", "bleu_1", 32.324),
        ("bleu", "bleu_4", 30.776),
        ("meteor", None, 41.822),
        ("rouge", None, 32.314),
        ("cider_d", None, 43.891),
    ],
)
def test_published_tau_c_on_flickr8k(metric, key, published):
    outputs, references = systems("flickr8k_expert")
    (scorer,) = make_scorers({metric: {"variant": "coco"}})
    human = [row["human"] for row in rows("flickr8k_expert")]
    found = correlate(scorer.score(outputs["only"], references), human, key=key, resamples=0)
    assert round(found.segment["tau_c"].value * 100, 3) == published
    assert (found.rows, found.ratings) == (5664, 16992)


@given(points)
def test_weights_give_what_scipy_gives_for_repeated_points(data):
    scores, ratings, weights = np.array([*data, (2, 2, 1)]).T
    scores, ratings = scores / 7, ratings.astype(float)
    expected = correlations(scores.repeat(weights), ratings.repeat(weights))
    found = weighted_correlations(scores, ratings)(weights.astype(float))
    assert found == pytest.approx(expected, abs=1e-12, nan_ok=True)


@given(points, st.integers(0, 3), st.booleans())
def test_pairwise_measures_are_those_of_looking_at_every_pair(data, threshold, by_item):
    scores, human, items = zip(*data, strict=True)
    gaps = [(a[0] - b[0], a[1] - b[1]) for a, b in combinations(data, 2) if a[2] == b[2] or not by_item]
    ranked = [1 if ours * theirs > 0 else -1 for ours, theirs in gaps if abs(theirs) >= max(threshold, 1)]
    alike = [np.sign(ours) == np.sign(theirs) for ours, theirs in gaps]

    found = correlate(scores, human, items=items if by_item else None, threshold=threshold, resamples=0)
    for name, outcomes in (("relative_ranking", ranked), ("pairwise_accuracy", alike)):
        expected = np.mean(outcomes) if outcomes else math.nan
        assert found.segment[name].value == pytest.approx(expected, nan_ok=True)


def test_a_gap_of_exactly_the_threshold_counts():
    assert 0.3 - 0.1 < 0.2
    assert correlate([1, 2], [0.1, 0.3], threshold=0.2).segment["relative_ranking"].value == 1


def rated_systems():
    generator = np.random.default_rng(3)
    item, system = np.divmod(np.arange(30 * 5), 5)
    human = generator.integers(0, 5, len(item)) + system // 2
    return human + generator.normal(0, 3, len(item)), human, system, item


def test_intervals_are_those_of_correlating_each_resample_of_items():
    scores, human, system, item = rated_systems()
    found = correlate(scores, human, systems=system, items=item, resamples=20, confidence=0.8, seed=7)
    again = []
    for drawn in np.random.default_rng(7).integers(30, size=(20, 30)):
        at = (drawn[:, None] * 5 + np.arange(5)).ravel()
        again.append(correlate(scores[at], human[at], systems=system, items=item, resamples=0))
    assert sum(map(len, found.levels.values())) == 17
    for level, coefficients in found.levels.items():
        for name, coefficient in coefficients.items():
            ordered = sorted(each.levels[level][name].value for each in again)
            # Its resamples take the normal limit of the permutation test.
            tolerance = 0.01 if name == "soft_pairwise_accuracy" else 1e-9
            assert (coefficient.low, coefficient.high) == pytest.approx(
                (ordered[2], ordered[-3]), abs=tolerance
            )


def test_the_interval_of_rows_is_close_to_fishers():
    scores, human, _, _ = rated_systems()
    found = correlate(scores, human).segment["pearson"]
    assert (found.low, found.high) == pytest.approx(
        stats.pearsonr(scores, human).confidence_interval(), abs=0.03
    )


def test_systems_get_the_mean_of_plain_scores():
    scores, human, system, _ = rated_systems()
    means = [column.reshape(30, 5).mean(axis=0) for column in (scores, human)]
    found = values(correlate(scores, human, systems=system, resamples=0).system)
    assert found["pearson"] == pytest.approx(stats.pearsonr(*means).statistic)
    assert found["tau_b"] == pytest.approx(stats.kendalltau(*means).statistic)
    assert found["spearman"] == pytest.approx(stats.spearmanr(*means).statistic)


def test_systems_get_their_corpus_score_from_a_result():
    outputs, references = systems("ted_mqm_en-de")
    human = {name: [row["human"][name] for row in rows("ted_mqm_en-de")] for name in outputs}
    scorer = BleuScorer()
    result = scorer.score([text for texts in outputs.values() for text in texts], references * len(outputs))
    names = np.repeat(list(outputs), len(references))
    found = correlate(result, np.concatenate(list(human.values())), systems=names, resamples=0)

    corpus_scores = [scorer.score(texts, references).score for texts in outputs.values()]
    expected = stats.pearsonr(corpus_scores, [np.mean(ratings) for ratings in human.values()])
    assert found.system["pearson"].value == pytest.approx(expected.statistic)
    assert found.systems == 13


def test_missing_values_are_left_out_with_a_warning():
    import pandas as pd

    scores = [0.1, 0.5, None, 0.3, 0.9, 0.7, 0.2, 0.6]
    human = [[1, None], [2, 3], 4, math.nan, np.array([4.0, math.nan]), [], pd.NA, 1]
    with pytest.warns(RefscoreWarning, match="Left out 4 row"):
        found = correlate(scores, human, items=list("aabbaccd"))
    assert found.segment == correlate([0.1, 0.5, 0.9, 0.6], [1, [2, 3], 4, 1], items=list("aaad")).segment
    assert (found.rows, found.ratings) == (4, 5)


@pytest.mark.parametrize(
    ("arguments", "undefined", "message"),
    [
        ({"scores": [1, 1, 1]}, "tau_b", "are equal"),
        ({"items": [1, 2, 3]}, "pairwise_accuracy", "No item has two"),
        ({"threshold": 25}, "relative_ranking", "far enough apart"),
    ],
)
def test_what_is_undefined_is_explained_and_is_null_in_json(arguments, undefined, message):
    with pytest.warns(RefscoreWarning, match=message):
        found = correlate(**{"scores": [1, 2, 3], "human": [1, 3, 2], **arguments})
    report = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert report["segment"][undefined] == {"value": None, "low": None, "high": None}


def test_two_systems_are_too_few():
    with pytest.warns(RefscoreWarning, match="needs 3 systems"):
        assert correlate([1, 2, 3, 4], [1, 2, 4, 3], systems=list("abab")).system == {}


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"scores": [1, "2", 3]}, TypeError, r"scores\[1\] must be a number"),
        ({"scores": [1, 2, math.inf]}, ValueError, r"scores\[2\] is infinite"),
        ({"human": [1, [2, "good"], 3]}, TypeError, r"human\[1\]\[1\]"),
        ({"human": [1, {"focus": 2}, 3]}, TypeError, r"human\[1\]"),
        ({"human": [1, 2]}, ValueError, "scores has 3 rows and human has 2"),
        ({"human": [1, None, None]}, ValueError, "needs two rows"),
        ({"systems": ["a", None, "c"]}, TypeError, r"systems\[1\]"),
        ({"items": [1, 2]}, ValueError, "items has 2"),
        ({"key": "bleu"}, ValueError, "plain numbers"),
        ({"threshold": -1}, ValueError, "threshold"),
        ({"confidence": 1}, ValueError, "confidence"),
    ],
)
def test_bad_input_is_named(change, error, message):
    with pytest.raises(error, match=message):
        correlate(**{"scores": [1, 2, 3], "human": [1, 3, 2], **change})
