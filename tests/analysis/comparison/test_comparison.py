"""`compare`, against sacreBLEU's paired tests and against scoring each resample afresh."""

import json
import pickle
import subprocess
import sys
import tracemalloc
import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

import refscore
from refscore import BleuScorer, RefscoreWarning, compare
from refscore.analysis import resampling
from refscore.analysis.resampling import bootstrap_weights, weighted_sums
from tests.analysis.support import corpus
from tests.strategies import corpora, sentences
from tests.support import systems


@pytest.fixture(scope="module")
def close_systems():
    """The WMT23 systems whose BLEU is near enough to the first's for p-values to be of every size."""
    outputs, references = systems("wmt23_en-de")
    names = ["GPT4-5shot", "ONLINE-A", "ONLINE-Y", "ONLINE-G"]
    return {name: outputs[name] for name in names}, references


@pytest.mark.parametrize(("ours", "theirs"), [("sacrebleu-bootstrap", "bs"), ("randomization", "ar")])
def test_intervals_and_p_values_are_sacrebleus(close_systems, ours, theirs):
    from sacrebleu.metrics import BLEU
    from sacrebleu.significance import PairedTest

    outputs, references = close_systems
    metric = BLEU(references=list(zip(*references, strict=True)))
    _, expected = PairedTest(list(outputs.items()), {"BLEU": metric}, None, theirs, n_samples=1000)()
    found = compare(outputs, references, {"bleu": {"variant": "sacrebleu"}}, test=ours)

    assert sum(0.01 < result.p_value < 0.99 for result in expected["BLEU"][1:]) >= 1
    for name, result in zip(expected["System"], expected["BLEU"], strict=True):
        estimate = found.estimates[name]["bleu"]
        assert estimate.score * 100 == pytest.approx(result.score)
        assert estimate.p_value == pytest.approx(result.p_value, abs=0.0011)
        if theirs == "bs":
            assert (estimate.high - estimate.low) / 2 * 100 == pytest.approx(result.ci, abs=1e-4)


def test_the_bootstrap_and_randomization_agree(close_systems):
    first, second = (
        compare(*close_systems, "bleu", test=test, resamples=5000).estimates
        for test in ("bootstrap", "randomization")
    )
    for name in list(first)[1:]:
        assert first[name]["bleu"].p_value == pytest.approx(second[name]["bleu"].p_value, abs=0.03)


@pytest.mark.parametrize("test", ["bootstrap", "randomization"])
def test_one_test_in_twenty_is_significant_between_equal_systems(test):
    outputs, references = systems("wmt23_en-de")
    # The starts of the paragraphs are enough, and quick to score 400 times.
    starts = [[text[:100] for text in outputs[name][:100]] for name in ("ONLINE-A", "ONLINE-B")]
    references = [group[0][:100] for group in references[:100]]
    generator = np.random.default_rng(1)
    p_values = []
    for seed in range(400):
        first, second = generator.permuted(np.array(starts, object), axis=0)
        found = compare({"a": first, "b": second}, references, "bleu", test=test, resamples=199, seed=seed)
        p_values.append(found.estimates["b"]["bleu"].p_value)
    # Three standard errors either way.
    assert 0.017 < np.mean(np.array(p_values) <= 0.05) < 0.083
    assert 0.425 < np.mean(np.array(p_values) <= 0.5) < 0.575


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_each_metric_gives_its_own_results_and_the_interval_of_rescoring(scorer):
    outputs, references = corpus()
    sources = [group[-1].upper() for group in references]
    found = compare(outputs, references, scorer, sources=sources, resamples=10, confidence=0.8)

    for name, predictions in outputs.items():
        alone = scorer.score(predictions, references, sources)
        together = found.results[name][scorer.keys[0]]
        assert together.values == pytest.approx(alone.values, abs=1e-5, nan_ok=True)
        assert together.scores == pytest.approx(alone.scores, abs=1e-5)
        assert found.signatures == (alone.signature,)
        assert together.to_dict(details=True).get("spice_tuples") == alone.to_dict(True).get("spice_tuples")

    fixed = scorer.with_options(idf=references) if scorer.needs_corpus_pass else scorer
    draws = np.random.default_rng(found.seed).integers(24, size=(10, 24))
    rescored = [
        fixed.score(*([column[row] for row in rows] for column in (outputs["b"], references, sources)))
        for rows in draws
    ]
    for key in scorer.keys:
        values = sorted(result.values[key] for result in rescored)
        estimate = found.estimates["b"][key]
        assert (estimate.low, estimate.high) == pytest.approx((values[1], values[-2]), abs=1e-5)


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize("test", ["bootstrap", "randomization", "sacrebleu-bootstrap"])
@settings(max_examples=25)
@given(corpora(sentences(), min_size=2))
def test_a_system_does_not_differ_from_itself(test, data):
    predictions, references = data
    outputs = {"one": predictions, "same": predictions, "other": predictions[::-1]}
    metrics = {"bleu": None, "rouge": None, "cider_d": {"raw": True}}  # All rows may have one reference.
    found = compare(outputs, references, metrics, test=test, resamples=20)
    for key in found.keys:
        assert found.estimates["same"][key].p_value == 1
        assert 0 < found.estimates["other"][key].p_value <= 1
        assert found.estimates["other"][key].low <= found.estimates["other"][key].high


def test_the_seed_alone_decides_the_resamples(monkeypatch):
    outputs, references = corpus()
    found = compare(outputs, references, ["rouge", "bleu"]).estimates["c"]["bleu"]
    assert compare(outputs, references, "bleu", seed=1).estimates["c"]["bleu"] != found

    monkeypatch.setattr(resampling, "_BLOCK_WEIGHTS", 100)
    monkeypatch.setattr("refscore.core.driver.BLOCK_ROWS", 10)
    fewer = {"c": outputs["c"], "a": outputs["a"]}
    assert compare(fewer, references, "bleu", baseline="a").estimates["c"]["bleu"] == found


@pytest.mark.parametrize("block", [1, 20, 100, 224])
def test_flips_in_blocks_are_those_of_sacrebleus_one_draw(monkeypatch, block):
    monkeypatch.setattr(resampling, "_BLOCK_WEIGHTS", block)
    flips = np.concatenate(list(resampling.coin_flips(7, 100, 1)))
    assert (flips == np.random.default_rng(1).integers(2, size=(100, 7), dtype=bool)).all()


def test_shared_references_are_tokenised_once():
    outputs, references = corpus()
    seen = []
    compare(outputs, references, BleuScorer(tokenizer=lambda text: seen.append(text) or text.split()))
    assert seen.count(references[1][1]) == 1


@pytest.mark.parametrize("draw", [bootstrap_weights, resampling.coin_flips])
def test_memory_does_not_grow_with_the_resamples(draw):
    rows = 1_000_000
    statistics = replace(BleuScorer().statistics(["a"], ["a"]), columns={"rows": np.ones(rows)})
    tracemalloc.start()
    (sums,) = weighted_sums([statistics], draw(rows, 30, 0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sums["rows"].tolist() == (
        [rows] * 30 if draw is bootstrap_weights else pytest.approx([rows / 2] * 30, rel=0.01)
    )
    assert peak < 100e6


def test_one_system_gets_intervals_only():
    outputs, references = corpus(names="a")
    found = compare(outputs, references, "bleu", test="randomization")
    estimate = found.estimates["a"]["bleu"]
    assert (found.baseline, estimate.p_value) == (None, None)
    assert estimate.low < estimate.score < estimate.high


def test_the_comparison_holds_the_texts_and_can_be_saved():
    outputs, references = corpus()
    streams = {name: iter(texts) for name, texts in outputs.items()}
    metrics = [refscore.BleuScorer(), "rouge"]
    found = compare(streams, iter(references), metrics, baseline="b", resamples=np.int64(50))
    for name, batch in found.batches.items():
        assert (batch.predictions, batch.reference_groups()) == (outputs[name], references)
    assert found.keys == ("bleu", "rouge1", "rouge2", "rougeL", "rougeLsum")
    report = json.loads(json.dumps(found.to_dict()))
    assert report["systems"]["b"]["bleu"]["p_value"] is None
    assert report["systems"]["a"]["rougeL"]["score"] == found.results["a"]["rougeL"].values["rougeL"]
    assert pickle.loads(pickle.dumps(found)).to_dict() == report


@pytest.mark.parametrize("metric", ["bleu", {"cider_d": {"variant": "paper"}}])
def test_a_warning_is_given_once_for_all_systems(metric):
    outputs, references = corpus()
    references[0].append("")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        compare(outputs, references, metric)
    (warning,) = caught
    assert "Dropped 1 empty" in str(warning.message)


def test_few_rows_are_warned_of():
    with pytest.warns(RefscoreWarning, match="only 5 row"):
        compare(*corpus(rows=5), "bleu")


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"systems": [["a"]]}, TypeError, "map each system's name"),
        ({"systems": {}}, ValueError, "no systems"),
        ({"systems": {1: ["a"]}}, TypeError, "name must be a string"),
        ({"systems": {"a": ["x"], "b": [None]}}, TypeError, r"systems\['b'\]\[0\] must be a string"),
        ({"systems": {"a": ["x"], "b": []}}, ValueError, r"systems\['b'\] has 0 rows"),
        ({"systems": {"a": [], "b": []}, "references": []}, ValueError, "no rows"),
        ({"references": None}, ValueError, "needs references"),
        ({"baseline": "aa"}, ValueError, "Did you mean 'a'"),
        ({"test": "randomisation"}, ValueError, "Did you mean 'randomization'"),
        ({"resamples": 1}, ValueError, "resamples must be at least"),
        ({"resamples": 10**20}, ValueError, "at most 1,000,000"),
        ({"resamples": 1e3}, TypeError, "whole number"),
        ({"confidence": 95}, ValueError, "such as 0.95"),
        ({"seed": None}, TypeError, "seed"),
    ],
)
def test_bad_input_is_named(change, error, message):
    with pytest.raises(error, match=message):
        compare(**{"systems": {"a": ["x"], "b": ["y"]}, "references": ["x"], "metrics": "bleu", **change})


def test_a_scorers_refusal_names_the_system_and_its_row():
    outputs, references = corpus()
    outputs["c"][7] = "long " * 30_000
    with pytest.raises(ValueError, match=r"systems\['c'\]\[7\] has 150,000 characters"):
        compare(outputs, references, BleuScorer("soft", similarity=lambda first, second: 0))


def test_comparing_imports_no_slow_library():
    code = (
        "import sys, refscore; texts = ['a b c d'] * 20;"
        "refscore.compare({'a': texts, 'b': texts}, texts, 'bleu');"
        "print({'scipy.stats', 'evaluate', 'datasets', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_loaded_module_alone_is_a_metric():
    outputs, references = corpus()
    module, numbers = refscore.load("bleu"), range(len(references))
    assert compare(outputs, references, module, resamples=2).keys == ("bleu",)
    found = refscore.correlate_outputs(
        outputs["a"], references, {"human": numbers}, module, scores={"own": numbers}, resamples=0
    )
    assert list(found["human"]) == ["bleu", "own"]
