"""What CometScorer and the module do around the model: inputs, results, sharing and the cache."""

import gc
import json
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import fmean

import evaluate
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import refscore
from refscore import CometScorer, RefscoreWarning, Statistics
from tests import tiny_comet
from tests.support import ROOT

SOURCES = ["Die Katze sitzt auf der Matte.", "Ein Mann reitet.", "Hallo Welt"]
PREDICTIONS = ["the cat sat on the mat", "A man is riding a horse.", "Hello world"]
REFERENCES = ["a cat is on the mat", "A man rides.", "Hi world"]
ROWS = {"predictions": PREDICTIONS, "references": REFERENCES, "sources": SOURCES}
MODULE = str(ROOT / "metrics" / "comet")

close = partial(pytest.approx, abs=1e-5)


def test_the_module_has_the_stock_arguments_and_keys(models, capsys):
    metric = evaluate.load(MODULE, str(models["regression"]))
    result = metric.compute(**ROWS, gpus=0)
    assert list(result) == ["comet", "mean_score", "scores"]
    assert result["comet"] == result["mean_score"] == pytest.approx(fmean(result["scores"]))
    assert "COMET" not in capsys.readouterr().err

    for prediction, reference, source in zip(PREDICTIONS, REFERENCES, SOURCES, strict=True):
        metric.add(prediction=prediction, reference=reference, sources=source)
    assert metric.compute(progress_bar=True)["scores"] == close(result["scores"])
    assert "COMET" in capsys.readouterr().err


def test_a_model_given_to_compute_spares_the_default_one(models, monkeypatch):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *args, **_: pytest.fail(f"fetched {args}"))
    metric = evaluate.load(MODULE)
    metric.add_batch(**ROWS)
    expected = CometScorer(model=models["ranking"]).score(**ROWS).scores
    assert metric.compute(model=models["ranking"])["scores"] == close(expected)
    with pytest.raises(ValueError, match="wmt22-comet-da needs sources"):
        metric.compute(predictions=PREDICTIONS, references=REFERENCES)


def test_it_combines_with_a_metric_that_has_no_use_for_sources(models):
    comet, bleu = refscore.load("comet", model=models["regression"]), refscore.load("bleu")
    expected = {**comet.compute(**ROWS), **bleu.compute(predictions=PREDICTIONS, references=REFERENCES)}
    assert evaluate.combine([comet, bleu]).compute(**ROWS) == expected


def test_a_mistyped_folder_is_not_created(tmp_path):
    refscore.load("comet", str(tmp_path / "typo"))
    assert not (tmp_path / "typo").exists()


def test_making_a_scorer_and_asking_its_status_import_no_torch():
    code = "import sys, refscore; refscore.CometScorer().readiness(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("kind", ["regression", "ranking", "xcomet"])
def test_several_references_give_the_mean(models, kind):
    scorer = CometScorer(model=models[kind])
    groups = [REFERENCES, REFERENCES[1], REFERENCES[:2]]
    alone = [scorer.score(PREDICTIONS, [reference] * 3, SOURCES).scores for reference in REFERENCES]
    expected = [fmean(scores[0] for scores in alone), alone[1][1], fmean(scores[2] for scores in alone[:2])]
    assert scorer.score(PREDICTIONS, groups, SOURCES).scores == close(expected)


@pytest.mark.parametrize("kind", ["referenceless", "kiwi"])
def test_references_that_a_model_does_not_read_change_nothing(models, kind):
    scorer = CometScorer(model=models[kind])
    without = scorer.score(PREDICTIONS, sources=SOURCES).to_dict(details=True)
    assert scorer.score(PREDICTIONS, [["", "a"], "b", ""], SOURCES).to_dict(details=True) == without


@pytest.mark.parametrize(
    ("kind", "columns", "message"),
    [
        ("regression", ["sources"], "needs references"),
        ("ranking", [], "needs sources and references"),
        ("referenceless", ["references"], "needs sources"),
        ("kiwi", ["references"], "needs sources"),
        ("xcomet", [], "needs sources, references or both"),
    ],
)
def test_a_missing_column_is_named(models, kind, columns, message):
    with pytest.raises(ValueError, match=message):
        CometScorer(model=models[kind]).score(PREDICTIONS, **{name: ROWS[name] for name in columns})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variant": "Unbabel/XCOMET-XL"}, "pass model="),
        ({"model": ""}, "model is empty"),
        ({"dtype": "int8"}, "Unknown dtype"),
        ({"batch_tokens": 0}, "at least 1"),
        ({"gpus": -1}, "negative"),
        ({"gpus": 0, "device": "cuda"}, "disagree"),
        ({"backend": "unbabel", "dtype": "float16"}, "do not apply"),
    ],
)
def test_wrong_options_fail_at_once(options, message):
    with pytest.raises(ValueError, match=message):
        CometScorer(**options)


@pytest.mark.parametrize(
    ("at_load", "at_compute", "expected"),
    [
        ({"device": "cuda:1"}, {"gpus": 1}, ("cuda:1", 1)),
        ({"device": "cuda:1"}, {"gpus": 0}, ("auto", 0)),
        ({"device": "cpu"}, {"gpus": 0}, ("cpu", 0)),
        ({"device": "cpu"}, {"gpus": 1}, ("auto", 1)),
        ({"gpus": 0}, {"device": "cuda"}, ("cuda", None)),
    ],
)
def test_of_gpus_and_device_the_later_wins(at_load, at_compute, expected):
    options = CometScorer(**at_load).with_options(**at_compute).options
    assert (options.device, options.gpus) == expected


def test_the_stock_modules_call_works_whatever_the_device_at_load(models):
    metric = refscore.load("comet", str(models["regression"]), device="cuda")
    assert (
        metric.compute(**ROWS, gpus=0)["scores"]
        == CometScorer(model=models["regression"], gpus=0).score(**ROWS).scores
    )


def test_several_gpus_are_warned_of(models):
    with pytest.warns(RefscoreWarning, match="one process uses one device"):
        CometScorer(model=models["regression"], gpus=2).score(**ROWS)


def test_error_spans_are_plain_data_that_point_into_the_translation(models):
    scorer = CometScorer(model=models["xcomet"])
    spans = scorer.score(**ROWS).to_dict(details=True)["comet_error_spans"]
    assert json.loads(json.dumps(spans)) == spans
    assert any(spans)
    for prediction, row in zip(PREDICTIONS, spans, strict=True):
        for span in row:
            assert list(span) == ["text", "start", "end", "severity", "confidence"]
            assert prediction[span["start"] : span["end"]].strip() == span["text"].strip()


@pytest.mark.parametrize(("kind", "fits"), [("regression", 508), ("kiwi", 507)])
def test_truncated_rows_are_counted_and_warned_of(models, kind, fits):
    """Each "a" is one token. A text adds 2, and the limit is 510 alone and 512 when joined."""
    predictions = ["a " * fits, "a " * (fits + 1), "a"]
    with pytest.warns(RefscoreWarning, match=r"^2 rows were cut") as caught:
        result = CometScorer(model=models[kind]).score(predictions, ["a"] * 3, ["a", "a", "a " * 600])
    assert len(caught) == 1
    assert result.to_dict(details=True)["comet_truncated_rows"] == 2


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize("kind", ["regression", "xcomet"])
def test_degenerate_text_is_scored(models, kind):
    texts = ["a " * 100_000, "x" * 200_000, "!?." * 1000, "\0", "<pad>" * 600, " "]
    scores = CometScorer(model=models[kind]).score(texts, texts[::-1], texts).scores
    assert all(0 < score < 1 for score in scores)


def test_the_signature_tells_checkpoints_precisions_and_inputs_apart(models, tmp_path):
    namesake = tiny_comet.build(tmp_path / "xcomet", "kiwi")
    scorer = CometScorer(model=models["xcomet"])
    results = [
        scorer.score(**ROWS),
        scorer.score(PREDICTIONS, REFERENCES),
        scorer.score(PREDICTIONS, sources=SOURCES),
        scorer.with_options(model=namesake).score(PREDICTIONS, sources=SOURCES),
        scorer.with_options(dtype="bfloat16").score(**ROWS),
    ]
    assert len({result.signature for result in results}) == len(results)
    assert scorer.with_options(batch_tokens=7).score(**ROWS).signature == results[0].signature


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision_is_near_float32(models, dtype):
    exact = CometScorer(model=models["regression"]).score(**ROWS).scores
    half = CometScorer(model=models["regression"], dtype=dtype).score(**ROWS).scores
    assert half != exact
    assert half == pytest.approx(exact, abs=0.02)


def test_statistics_travel_and_merge(models):
    scorer = CometScorer(model=models["xcomet"])
    whole = scorer.score(**ROWS)
    worker = pickle.loads(pickle.dumps(scorer))
    parts = [worker.statistics([p], [r], [s]) for p, r, s in zip(*ROWS.values(), strict=True)]
    merged = Statistics.merge(pickle.loads(pickle.dumps(parts)))
    at_home = [scorer.statistics([p], [r], [s]) for p, r, s in zip(*ROWS.values(), strict=True)]
    result = scorer.result(merged)
    assert result.to_dict(details=True) == scorer.result(Statistics.merge(at_home)).to_dict(details=True)
    # On some processors, the size of the head's batch moves float32's last bit.
    assert result.scores == pytest.approx(whole.scores, abs=1e-7, rel=0)
    assert result.signature == whole.signature
    assert scorer.result(merged.summed()).to_dict() == close(
        {"comet": result.score, "mean_score": result.score}
    )


@pytest.fixture(scope="module", params=["regression", "ranking", "kiwi"])
def unshared_model(request, models, tmp_path_factory):
    """A model that no scorer of another test keeps loaded."""
    return tiny_comet.build(tmp_path_factory.mktemp("unshared"), request.param)


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@settings(max_examples=15)
@given(rows=st.lists(st.tuples(*[st.text("ab the 고.<>", max_size=40)] * 3), min_size=1, max_size=6))
def test_a_rows_score_does_not_depend_on_its_batch(unshared_model, rows):
    # Neither scorer outlives its statement, so the second starts with an empty cache.
    together = CometScorer(model=unshared_model).score(*zip(*rows, strict=True)).scores
    alone = CometScorer(model=unshared_model, batch_tokens=1).score(*zip(*rows[::-1], strict=True)).scores
    assert together == close(alone[::-1])


def test_each_text_is_encoded_once_across_calls_and_options(tmp_path, encoded):
    metric = refscore.load("comet", model=tiny_comet.build(tmp_path))
    metric.compute(predictions=PREDICTIONS * 2, references=REFERENCES * 2, sources=SOURCES * 2)
    assert len(encoded) == 9
    metric.compute(
        predictions=["new", "new", REFERENCES[0]], references=REFERENCES, sources=SOURCES, gpus=None
    )
    metric.compute(**ROWS, progress_bar=True, batch_tokens=64, device="auto")
    assert len(encoded) == 10


def test_a_full_cache_keeps_sources_and_references(tmp_path, encoded, monkeypatch):
    six_entries = 6 * (1024 + 4 * tiny_comet.WIDTH)
    monkeypatch.setattr("refscore.scorers.comet.native._CACHE_BYTES", six_entries)
    scorer = CometScorer(model=tiny_comet.build(tmp_path))
    first = scorer.score(**ROWS).scores
    encoded.clear()
    assert scorer.score(**ROWS).scores == close(first)
    assert len(encoded) == len(PREDICTIONS)


def test_threads_share_one_model_and_get_their_own_scores(tmp_path, encoded):
    folder = tiny_comet.build(tmp_path)
    systems = [[f"{text} {number}" for text in PREDICTIONS] for number in range(8)]
    scorers = [CometScorer(model=folder) for _ in systems]
    with ThreadPoolExecutor(8) as pool:
        found = list(
            pool.map(lambda s, system: s.score(system, REFERENCES, SOURCES).scores, scorers, systems)
        )
    assert len(encoded) == len(set(encoded)) == 3 * (len(systems) + 2)
    del scorers
    for system, scores in zip(systems, found, strict=True):
        assert CometScorer(model=folder).score(system, REFERENCES, SOURCES).scores == close(scores)


def test_a_model_is_freed_with_its_last_scorer(models, tmp_path):
    scorer = CometScorer(model=tiny_comet.build(tmp_path))
    scorer.score(**ROWS)
    model = weakref.ref(scorer._model())
    del scorer
    gc.collect()
    assert model() is None


def test_a_checkpoint_that_is_written_again_is_loaded_again(models, tmp_path):
    scorer = CometScorer(model=tiny_comet.build(tmp_path, "regression"))
    scorer.score(**ROWS)
    tiny_comet.build(tmp_path, "ranking")
    assert scorer.score(**ROWS).scores == close(CometScorer(model=models["ranking"]).score(**ROWS).scores)


def test_a_checkpoint_that_is_written_during_a_call_is_an_error(models, tmp_path, monkeypatch):
    from refscore.scorers.comet.encoder import Encoder

    scorer, encode = CometScorer(model=tiny_comet.build(tmp_path / "model")), Encoder.encode

    def encode_and_write(self, batch):
        newer = tiny_comet.build(tmp_path / "newer", "ranking")
        (newer / "checkpoints" / "model.ckpt").replace(tmp_path / "model" / "checkpoints" / "model.ckpt")
        return encode(self, batch)

    monkeypatch.setattr(Encoder, "encode", encode_and_write)
    with pytest.raises(OSError, match="changed while it was scoring"):
        scorer.score(**ROWS)


def test_scoring_leaves_torchs_random_state_alone(models, tmp_path):
    import torch

    folder = tiny_comet.build(tmp_path)
    state = torch.get_rng_state()
    CometScorer(model=folder).score(**ROWS)
    assert torch.equal(torch.get_rng_state(), state)
