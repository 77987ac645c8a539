"""What BERTScore does beyond bert-score's numbers, on tiny models."""

import gc
import pickle
from collections import defaultdict
from importlib import import_module

import numpy as np
import pytest

import refscore
from refscore import BertScorer, RefscoreError, RefscoreWarning
from refscore.core.statistics import Statistics
from refscore.report.explain.segment import Segment
from refscore.scorers.bertscore import model as models
from refscore.scorers.bertscore import scorer as scoring
from refscore.text.languages import target_language
from tests import tiny_bert
from tests.tiny_models import sentences

pytest.importorskip("transformers")

PREDICTIONS, REFERENCES = sentences(12, 1), sentences(12, 2)


def near(expected):
    return pytest.approx(expected, abs=1e-6)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_bert.options(tmp_path_factory.mktemp("bert"))


@pytest.fixture
def batches(monkeypatch):
    """Each batch that goes through a model, which starts with an empty cache."""
    found, run = [], models.TokenModel._run
    monkeypatch.setattr(models, "_LOADED", models.WeakValueDictionary())
    monkeypatch.setattr(
        models.TokenModel, "_run", lambda self, batch: found.append(batch) or run(self, batch)
    )
    return found


@pytest.mark.parametrize(
    ("options", "hub_id", "layer"),
    [
        ({"lang": "EN"}, "FacebookAI/roberta-large", 17),
        ({"lang": "ko-KR"}, "google-bert/bert-base-multilingual-cased", 9),
        ({"lang": "zh-CN"}, "google-bert/bert-base-chinese", 8),
        ({"lang": "en-sci"}, "allenai/scibert_scivocab_uncased", 8),
        ({"lang": "en", "model_type": "roberta-base"}, "FacebookAI/roberta-base", 10),
        ({"model_type": "FacebookAI/roberta-base"}, "FacebookAI/roberta-base", 10),
        ({"model_type": "someone/model", "num_layers": 0}, "someone/model", 0),
    ],
)
def test_default_models_and_layers(options, hub_id, layer):
    chosen = BertScorer(**options).options
    assert (chosen.hub_id, chosen.layer) == (hub_id, layer)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs the texts' language"),
        ({"model_type": "someone/model"}, "chosen no layer"),
        ({"lang": "ko", "rescale_with_baseline": True}, r"has a baseline \(cs, de"),
        ({"lang": "en", "rescale_with_baseline": True, "baseline_path": __file__}, "LAYER,P,R,F"),
        ({"lang": "en", "idf": "table.npz"}, "idf must be"),
        ({"lang": "en", "batch_size": 0}, "at least 1"),
    ],
)
def test_bad_options_are_refused_before_any_download(options, message):
    with pytest.raises(RefscoreError, match=message):
        BertScorer(**options).score(["a"], ["a"])


def test_the_module_takes_the_stock_arguments_and_gives_the_stock_keys(tiny, batches):
    module = refscore.load("bertscore")
    texts = {"predictions": PREDICTIONS, "references": REFERENCES}
    found = module.compute(**texts, **tiny, batch_size=2, nthreads=4, verbose=False, device="cpu")
    assert list(found) == ["bertscore", "precision", "recall", "f1"]
    assert found["bertscore"] == near(np.mean(found["f1"]))
    assert max(map(len, batches)) == 2
    assert "_L2_idf_version=refscore-" in module.compute(**texts, **tiny, idf=True, details=True)["hashcode"]


def test_a_row_does_not_depend_on_its_batch(tiny, monkeypatch):
    monkeypatch.setattr(models, "_LOADED", models.WeakValueDictionary())
    monkeypatch.setattr(models, "_CACHE_BYTES", 0)
    scorer = BertScorer(**tiny)
    alone = [
        scorer.score([ours], [theirs]).score for ours, theirs in zip(PREDICTIONS, REFERENCES, strict=True)
    ]
    assert scorer.score(PREDICTIONS, REFERENCES).scores == near(alone)


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_the_end_of_a_long_text_counts_unless_raw(tiny):
    reference = " ".join(sentences(150, 3))
    predictions = [reference, reference + " xyz" * 40]
    whole, cut = (BertScorer(**tiny, raw=raw).score(predictions, [reference] * 2).scores for raw in (0, 1))
    assert [whole[0], *cut] == near([1, 1, 1])
    assert whole[1] < 0.9999
    found = BertScorer(**tiny).compare_tokens(reference, "a")
    assert found.tokens[0] == ["[CLS]", *reference.split(), "[SEP]"]
    assert found.similarities.shape == (len(found.tokens[0]), 3)
    with pytest.raises(RefscoreError, match=r"references.*100,003 tokens"):
        BertScorer(**tiny).score(["a"], ["." * 100_001])


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_systems_share_references_even_without_a_cache(tiny, batches, monkeypatch):
    monkeypatch.setattr(models, "_CACHE_BYTES", 0)
    monkeypatch.setattr(scoring, "_GROUP_BYTES", 1000)
    systems = {str(seed): sentences(12, seed) for seed in (4, 5, 6)}
    refscore.compare(systems, REFERENCES, metrics=BertScorer(**tiny))
    texts = [text for batch in batches for text in batch]
    assert len(batches) > 5
    assert len(texts) == len(set(texts))


def test_a_later_call_embeds_only_new_texts(tiny, batches):
    scorer = BertScorer(**tiny)
    scorer.score(PREDICTIONS, REFERENCES)
    batches.clear()
    scorer.score(["red red park", *PREDICTIONS[1:]], REFERENCES)
    assert list(map(len, batches)) == [1]


def test_the_module_keeps_its_model_between_calls_with_a_list_as_idf(tiny, batches):
    module = refscore.load("bertscore")
    module.compute(predictions=PREDICTIONS, references=REFERENCES, **tiny, idf=REFERENCES)
    batches.clear()
    gc.collect()
    module.compute(predictions=PREDICTIONS, references=REFERENCES, **tiny, idf=REFERENCES)
    assert not batches
    del module
    gc.collect()
    assert not models._LOADED


def test_idf_from_the_rows_from_a_corpus_and_from_a_dictionary(tiny):
    own = BertScorer(**tiny, idf=True)
    expected = own.score(PREDICTIONS, REFERENCES).scores
    fixed = pickle.loads(pickle.dumps(BertScorer(**tiny, idf=REFERENCES)))
    assert fixed.score(PREDICTIONS[:3], REFERENCES[:3]).scores == near(expected[:3])
    weights = defaultdict(lambda: 1.0, {2: 0, 3: 0})
    plain = BertScorer(**tiny).score(PREDICTIONS, REFERENCES).scores
    assert BertScorer(**tiny, idf=weights).score(PREDICTIONS, REFERENCES).scores == near(plain)
    assert len(weights) == 2
    with pytest.raises(RefscoreError, match="depends on the other rows"):
        Statistics.merge([own.statistics(PREDICTIONS, REFERENCES)] * 2)
    with pytest.warns(RefscoreWarning, match="no token has any weight"):
        assert own.score(["a dog"], ["a cat"]).score == 0


def test_rewards_and_minimum_bayes_risk(tiny):
    scorer = BertScorer(**tiny)
    expected = scorer.score(PREDICTIONS, REFERENCES).scores
    assert refscore.reward(scorer)(completions=PREDICTIONS, references=REFERENCES) == near(expected)
    chosen = refscore.mbr([["red park", "the dog runs", "the dog runs", "the dog sits"]], scorer)
    assert chosen.best == ["the dog runs"]


def test_bfloat16_is_close_and_is_signed(tiny):
    exact, rough = (
        BertScorer(**tiny, dtype=dtype).score(PREDICTIONS, REFERENCES) for dtype in ("float32", "bfloat16")
    )
    assert 0 < np.abs(np.subtract(exact.scores, rough.scores)).max() < 0.01
    assert "|dtype:bfloat16|" in rough.signature


def test_weights_in_torchs_format_load_only_if_they_are_plain_tensors(tmp_path):
    import torch
    from safetensors.torch import load_file

    options = tiny_bert.options(tmp_path)
    expected = BertScorer(**options).score(PREDICTIONS, REFERENCES).scores
    weights = load_file(tmp_path / "model.safetensors")
    torch.save(weights, tmp_path / "pytorch_model.bin")
    (tmp_path / "model.safetensors").unlink()
    assert BertScorer(**options).score(PREDICTIONS, REFERENCES).scores == near(expected)
    torch.save({**weights, "object": np.random.default_rng(0)}, tmp_path / "pytorch_model.bin")
    with pytest.raises(pickle.UnpicklingError):
        BertScorer(**options).score(PREDICTIONS, REFERENCES)


def test_the_explanation_shows_each_tokens_match(tiny):
    view = import_module("refscore.metrics.bertscore.explain").VIEW
    html = view.explain(BertScorer(**tiny), Segment("the dog runs", ["red park", "the dog runs"]))
    assert html.count('<td>dog</td><td><span class="token hit-3">dog</span></td><td>1.000</td>') == 2
    assert "Reference 2 has the highest F1" in html


def test_scientific_english_is_no_language_pair():
    scorer = BertScorer().for_language(target_language("en-sci"))
    assert scorer.options.hub_id == "allenai/scibert_scivocab_uncased"
