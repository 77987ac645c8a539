"""Blends and suites give what their metrics give one by one."""

import pickle

import numpy as np
import pytest

import refscore
from refscore.catalog import make_scorers
from refscore.core.driver import score_blocks
from refscore.distributed import score_across_ranks
from refscore.integrations.first_warnings import FirstWarnings
from refscore.integrations.training.scoring import scores_to_log
from refscore.text.batch import Batch
from tests.support import ROOT, close, read_jsonl

ROWS = read_jsonl(ROOT / "examples" / "captions.jsonl")
PREDICTIONS, REFERENCES = [row["prediction"] for row in ROWS], [row["references"] for row in ROWS]


def test_a_blended_reward_is_the_weighted_sum_of_its_parts():
    weights = {"cider": 0.5, "rougeL": 2, refscore.BleuScorer(max_order=2): -1}
    blend = pickle.loads(pickle.dumps(refscore.reward(weights, idf=REFERENCES, clean="llm")))
    parts = [
        refscore.reward("cider_d", idf=REFERENCES),
        refscore.reward("rouge", key="rougeL"),
        refscore.reward("bleu", max_order=2),
    ]
    expected = np.dot([0.5, 2, -1], [part(PREDICTIONS, REFERENCES) for part in parts])
    assert blend([text + "</s>" for text in PREDICTIONS], REFERENCES) == close(expected)
    assert blend.__name__ == "cider_d+rougeL+bleu"


def test_a_blend_scored_in_blocks_has_the_whole_corpus_frequencies():
    (blend,) = make_scorers({"cider_d": 0.5, "bleu": 0.5})
    batch = Batch.check(PREDICTIONS, REFERENCES)
    (streamed,) = score_blocks([blend], lambda: ({"only": block} for block in batch.blocks(5)))["only"]
    whole = blend.score(PREDICTIONS, REFERENCES)
    assert (streamed.score, streamed.signature) == (close(whole.score), whole.signature)


@pytest.mark.parametrize(
    ("weights", "options", "message"),
    [
        ({"cider_d": 1, "bleu": 1}, {}, "fixed document frequencies"),
        ({"bleu": 1, "rouge": None}, {}, "'rouge' needs a number"),
        ({"bleu": float("nan")}, {}, "needs a number"),
        ({"bleu": 1, "rouge": 1}, {"use_stemer": True}, "Did you mean 'use_stemmer'"),
        ({"chrf": 1, "ter": 1}, {}, "negative weight"),
        ({"rougel": 1}, {}, "Unknown metric or key 'rougel'"),
    ],
)
def test_a_wrong_blend_is_refused(weights, options, message):
    with pytest.raises(refscore.RefscoreError, match=message):
        refscore.reward(weights, **options)(PREDICTIONS, REFERENCES)


@pytest.mark.parametrize("metric", ["ter", {"ter": 2}, {"ter": -1}, {"chrf": 0.5, "ter": -0.5}])
def test_a_reward_is_higher_for_the_better_text_even_if_its_metric_counts_errors(metric):
    good, bad = refscore.reward(metric)(["a red kite flies", "a dog"], ["a red kite flies high"] * 2)
    assert good > bad


def test_a_suite_gives_its_metrics_scores_and_shares_out_its_options():
    row = refscore.suite("wmt", lowercase=True).score(PREDICTIONS, REFERENCES)
    scorers = (
        refscore.BleuScorer("sacrebleu", lowercase=True),
        refscore.ChrfScorer(lowercase=True),
        refscore.TerScorer(),
    )
    assert row == {scorer.name: scorer.score(PREDICTIONS, REFERENCES).score for scorer in scorers}


def test_a_variant_goes_to_the_terms_that_have_it():
    by_name = refscore.reward({"bleu": 0.5, "rougeL": 0.5}, variant="sacrebleu")
    by_scorer = refscore.reward({refscore.BleuScorer("sacrebleu"): 0.5, "rougeL": 0.5})
    assert by_name(PREDICTIONS, REFERENCES) == by_scorer(PREDICTIONS, REFERENCES)


def test_an_error_rate_picked_from_a_blend_counts_downwards_from_zero():
    ter = refscore.reward({"bleu": 1, "ter": -1}, key="ter")
    assert repr(ter(["a b", "a c"], ["a b", "a b"])) == "[0.0, -0.5]"


def test_a_blend_in_training_splits_sentences_for_rouge_lsum():
    batch = Batch.check(["It rained. We left."], ["We left. It rained."])
    assert scores_to_log(make_scorers({"rougeLsum": 2}), batch, False, FirstWarnings()) == {"rougeLsum": 2}


def test_spider_across_ranks_is_the_mean_of_its_parts():
    rows = [*range(len(ROWS)), 0]
    texts = [PREDICTIONS[row] for row in rows], [REFERENCES[row] for row in rows]
    found = score_across_ranks(["spider", "cider_d", "spice"], *texts, indices=rows, details=True)
    assert found["spider_scores"] == close(np.mean([found["cider_d_scores"], found["spice_scores"]], axis=0))
