"""The measures of WMT's metrics task, against their definitions worked out pair by pair.

mt-metrics-eval is not published as a package, so it is not run here.
"""

import math
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from refscore import BleuScorer, CiderDScorer, RefscoreError, RefscoreWarning, correlate
from refscore.analysis.correlation import levels, measures
from refscore.analysis.correlation.correlate import correlate_outputs
from tests.analysis.support import corpus
from tests.support import rows, systems

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

points = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 2), st.integers(0, 2)), min_size=4, max_size=14)


def by_item(data):
    groups = [[point[:2] for point in data if point[2] == item] for item in range(3)]
    return [group for group in groups if len(group) > 1]


def accuracy(groups, threshold):
    def is_right(a, b):
        return np.sign(a[0] - b[0]) * (abs(a[0] - b[0]) > threshold) == np.sign(a[1] - b[1])

    return np.mean([np.mean([is_right(a, b) for a, b in combinations(group, 2)]) for group in groups])


@given(points)
def test_calibrated_accuracy_is_the_best_over_all_thresholds(data):
    scores, human, items = zip(*data, strict=True)
    found = correlate(scores, human, items=items, resamples=0)
    each = [round(accuracy(by_item(data), threshold), 10) for threshold in range(7)]
    assert found.segment["calibrated_accuracy"].value == pytest.approx(max(each))
    assert found.tie_threshold == np.argmax(each)
    assert found.constant_accuracy == pytest.approx(each[-1])


@settings(max_examples=40)
@given(points)
def test_correlation_per_item_is_the_mean_of_scipys(data):
    scores, human, items = zip(*data, strict=True)
    found = correlate(np.array(scores) / 10, human, items=items, resamples=0).item
    varied = [np.array(group).T for group in by_item(data) if np.ptp(group, axis=0).all()]
    for name, measure in {
        "tau_b": stats.kendalltau,
        "pearson": stats.pearsonr,
        "spearman": stats.spearmanr,
    }.items():
        expected = np.mean([measure(*group).statistic for group in varied]) if varied else math.nan
        assert found[name].value == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("seed", range(3))
def test_soft_accuracy_is_that_of_trying_every_exchange(seed, monkeypatch):
    monkeypatch.setattr(measures, "_PAIRS_AT_ONCE", 4)
    generator = np.random.default_rng(seed)
    tables = generator.integers(0, 4, (2, 4, 9)) / 10
    tables[:, 1, :2] = math.nan

    def chance(table, first, second):
        gaps = table[first] - table[second]
        gaps = gaps[~np.isnan(gaps)]
        totals = (np.array(list(product((1, -1), repeat=len(gaps)))) @ gaps - gaps.sum()).round(9)
        return np.mean(totals > 0) + np.mean(totals == 0) / 2

    distances = [
        abs(chance(tables[0], *pair) - chance(tables[1], *pair)) for pair in combinations(range(4), 2)
    ]
    system, item = np.divmod(np.arange(36), 9)
    found = correlate(tables[0].ravel(), tables[1].ravel(), systems=system, items=item, resamples=0)
    assert found.system["soft_pairwise_accuracy"].value == pytest.approx(1 - np.mean(distances), abs=0.01)


def test_bleu_on_ted_has_mt_metrics_evals_figures():
    outputs, references = systems("ted_mqm_en-de")
    human = [row["human"][name] for name in outputs for row in rows("ted_mqm_en-de")]
    system, item = np.divmod(np.arange(len(human)), len(references))
    result = BleuScorer("sacrebleu").score(np.concatenate(list(outputs.values())), references * len(outputs))
    found = correlate(result, human, systems=system, items=item, resamples=0)
    assert round(found.segment["pairwise_accuracy"].value, 3) == 0.392
    assert round(found.segment["calibrated_accuracy"].value, 3) == round(found.constant_accuracy, 3) == 0.480
    assert found.system["soft_pairwise_accuracy"].value == pytest.approx(0.669, abs=0.003)


def rated(seed, items=30):
    generator = np.random.default_rng(seed)
    item, system = np.divmod(np.arange(items * 4), 4)
    human = generator.integers(0, 4, len(item)) + system // 2
    return (
        human,
        {"systems": system, "items": item},
        lambda spread: human + generator.normal(0, spread, len(item)),
    )


def test_the_test_between_metrics_finds_a_better_one():
    human, labels, noisy = rated(0)
    good = noisy(0.5)
    found = correlate({"good": good, "same": 2 * good, "poor": noisy(5)}, human, resamples=199, **labels)
    for level, coefficients in found["good"].levels.items():
        for measure in coefficients:
            assert found.p_value("good", "same", measure, level) == 1
            assert level == "system" or found.p_value("poor", "good", measure, level) == 0.005
    assert found["good"] == correlate(good, human, resamples=199, **labels)


def test_one_test_in_twenty_is_significant_between_equal_metrics():
    p_values = []
    for seed in range(150):
        human, _, noisy = rated(seed)
        found = correlate({"a": noisy(2), "b": noisy(2)}, human, resamples=39, seed=seed)
        p_values.append(found.p_value("a", "b"))
    # Three standard errors.
    assert np.mean(np.array(p_values) <= 0.05) < 0.104
    assert 0.37 < np.mean(np.array(p_values) <= 0.5) < 0.63


def test_several_metrics_are_measured_on_the_rows_that_all_have():
    with pytest.warns(RefscoreWarning, match="Left out 1 row"):
        found = correlate(pd.DataFrame({"a": [1, 2, 3, 0], "b": [3, 2, 1, None]}), [1, 2, 3, 4], resamples=0)
    assert [each.segment["tau_b"].value for each in found.values()] == [1, -1]
    assert "Left out 1 row" in str(found["a"].warnings[0])
    assert math.isnan(found.p_value("a", "b"))


def test_ter_agrees_with_people_who_prefer_fewer_edits():
    texts = ["a b c d", "a b c x", "a x y z"]
    found = correlate_outputs(texts, [texts[0]] * 3, {"": [5, 4, 1]}, "ter", systems=list("abc"))[""]["ter"]
    assert (found.segment["tau_b"].value, found.system["tau_b"].value, found.negated) == (1, 1, True)


def test_columns_that_count_errors_are_negated():
    human, labels, noisy = rated(1)
    scores, options = noisy(2), {"resamples": 20, **labels}
    expected = correlate(scores, human, **options)
    assert correlate(scores, -human, lower_is_better=["human"], **options) == expected
    errors = correlate({"errors": -scores}, human, lower_is_better=["errors"], **options)
    for found in (errors["errors"], correlate(errors.results["errors"], human, **options)):
        assert (found.levels, found.negated) == (expected.levels, True)


@pytest.mark.parametrize(
    ("ratings", "lower", "warns"),
    [
        ([0, 0, 1, 5, 25], [], True),
        ([0, 0, 1, 5, 25], ["MQM"], False),
        ([0, 0, -1, -5, -25], [], False),
        ([100, 100, 99, 95, 0], [], False),
    ],
)
def test_mqm_that_counts_errors_upwards_is_warned_of(ratings, lower, warns):
    found = correlate([5, 4, 3, 2, 1], pd.Series(ratings, name="MQM"), lower_is_better=lower, resamples=0)
    assert [each.kind for each in found.warnings] == ["upward-mqm"] * warns
    assert (found.segment["tau_b"].value < 0) == warns


def test_past_the_limit_only_the_measures_that_hold_every_pair_are_left_out(monkeypatch):
    monkeypatch.setattr(levels, "MOST_PAIRS", 100)
    human, labels, noisy = rated(0)
    found = correlate(noisy(1), human, resamples=0, **labels)
    assert [each.kind for each in found.warnings] == ["too-many-pairs"] * 2
    assert [len(each) for each in found.levels.values()] == [6, 3, 6]


def test_rated_outputs_are_scored_and_cider_takes_each_system_apart():
    outputs, references = corpus()
    # In the order of the items, which mixes the systems.
    texts = [text for row in zip(*outputs.values(), strict=True) for text in row]
    right = [group for group in references for _ in outputs]
    labels = {"systems": list(outputs) * 24, "items": np.arange(72) // 3, "resamples": 20}
    human, own = np.random.default_rng(0).integers(5, size=(2, 72))
    found = correlate_outputs(
        texts,
        right,
        {"fluency": human},
        ["bleu", "cider_d"],
        scores={"judge": own},
        keys=["bleu_2", "cider_d"],
        **labels,
    )["fluency"]
    assert list(found) == ["bleu_2", "cider_d", "judge"]
    assert found["bleu_2"] == correlate(BleuScorer().score(texts, right), human, key="bleu_2", **labels)
    assert found["cider_d"] == correlate(CiderDScorer(idf=references).score(texts, right), human, **labels)
    assert found["judge"] == correlate(own, human, **labels)

    texts[40] += "</s>"
    (warning,) = correlate_outputs(texts, right, {"": human}, "cider_d", **labels)[""]["cider_d"].warnings
    assert (warning.kind, warning.row) == ("special-tokens", 40)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: correlate({"a": [1, 2], "b": [1]}, [1, 2]), r"2 rows and scores\['b'\] has 1"),
        (lambda: correlate({"a": [1, "x"]}, [1, 2]), r"scores\['a'\]\[1\]"),
        (lambda: correlate({}, [1, 2]), "no scores"),
        (lambda: correlate([1, 2], [1, 2], lower_is_better=True), r"takes names, such as \['scores'\]"),
        (lambda: correlate({"a": [1, 2]}, [1, 2]).p_value("a", "a", "pearson", "system"), "Unknown level"),
        (lambda: correlate_outputs(["a", "b"], ["a", "b"], {"mqm": [1, "x"]}, "bleu"), r"mqm\[1\]"),
        (lambda: correlate_outputs(["a", "b"], ["a", "b"], [1, 2], "bleu"), "ratings must map names"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(RefscoreError, match=message):
        call()
