"""Finding and reading checkpoints on this machine, and the errors when that fails."""

import gc
import json
import shutil
import sys
import types
from fractions import Fraction
from importlib import metadata

import pytest

from refscore import CometScorer
from tests import tiny_comet
from tests.scorers.comet.support import ROWS, edited, scores
from tests.support import ROOT

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")


@pytest.mark.parametrize(
    "name",
    [
        "estimator.ff.6.bias",
        "hidden2tag.weight",
        "layerwise_attention.gamma",
        "layerwise_attention.scalar_parameters.3",
        "encoder.model.encoder.layer.1.output.dense.weight",
    ],
)
def test_a_missing_weight_is_an_error(tmp_path, name):
    folder = edited(tmp_path, lambda checkpoint: checkpoint["state_dict"].pop(name), "xcomet")
    with pytest.raises(ValueError, match=f"{name} is missing.*backend='unbabel'"):
        scores(folder)


@pytest.mark.parametrize(
    "name",
    [
        "estimator.ff.9.bias",
        "layerwise_attention.scalar_parameters.4",
        "encoder.model.encoder.layer.3.output.dense.bias",
    ],
)
def test_a_weight_of_a_larger_model_is_an_error(tmp_path, name):
    folder = edited(tmp_path, lambda checkpoint: checkpoint["state_dict"].update({name: torch.ones(1)}))
    with pytest.raises(ValueError, match=f"{name} has no place"):
        scores(folder)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"pool": "attention"}, "pool 'attention'"),
        ({"encoder_model": "RemBERT"}, "encoder_model 'RemBERT'"),
        ({"activations": "Softmax"}, "activation 'Softmax'"),
        ({"layer": 4}, "layer 4"),
        ({"hidden_sizes": [16, 4]}, "has the shape"),
    ],
)
def test_a_setting_that_is_not_implemented_is_an_error(tmp_path, setting, message):
    folder = edited(tmp_path, lambda checkpoint: checkpoint["hyper_parameters"].update(setting))
    with pytest.raises(ValueError, match=f"{message}.*backend='unbabel'"):
        scores(folder)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class_identifier: new_metric", "'new_metric' is not impl"),
        ("a: b", "no class_id"),
        ("[", "not valid YAML"),
    ],
)
def test_a_wrong_hparams_file_is_an_error(tmp_path, text, message):
    (tiny_comet.build(tmp_path) / "hparams.yaml").write_text(text)
    with pytest.raises(ValueError, match=message):
        scores(tmp_path)


def test_weights_that_give_nan_are_an_error(tmp_path):
    folder = edited(tmp_path, lambda saved: saved["state_dict"]["estimator.ff.0.bias"].fill_(torch.nan))
    with pytest.raises(FloatingPointError, match=r"predictions\[0\] as nan"):
        scores(folder)


@pytest.mark.parametrize("is_zip", [True, False])
def test_a_checkpoint_that_holds_python_objects_is_refused_and_not_called_damaged(tmp_path, is_zip):
    folder = edited(
        tmp_path, lambda saved: saved.update(note=Fraction(1, 2)), _use_new_zipfile_serialization=is_zip
    )
    with pytest.raises(ValueError, match="could run code") as caught:
        scores(folder)
    assert "be damaged" not in str(caught.value)


@pytest.mark.parametrize("is_zip", [True, False])
@pytest.mark.parametrize("size", [0, 2000, -1])
def test_a_cut_off_checkpoint_is_reported(tmp_path, size, is_zip):
    path = edited(tmp_path, len, _use_new_zipfile_serialization=is_zip) / "checkpoints" / "model.ckpt"
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(ValueError, match="damaged"):
        scores(tmp_path)


def test_a_checkpoint_with_a_damaged_directory_is_reported(tmp_path):
    path = tiny_comet.build(tmp_path) / "checkpoints" / "model.ckpt"
    path.write_bytes(path.read_bytes().replace(b"PK\x01\x02", b"PK\x00\x00"))
    with pytest.raises(ValueError, match=r"model\.ckpt cannot be read"):
        scores(tmp_path)


def test_an_old_checkpoint_loads(models, tmp_path, monkeypatch):
    """It is not a zip file, names classes of Lightning and has weights that nothing uses."""
    module = types.ModuleType("pytorch_lightning.utilities.parsing")
    module.AttributeDict = type("AttributeDict", (dict,), {"__module__": module.__name__})
    stopping = "pytorch_lightning.callbacks.early_stopping"
    module.EarlyStopping = type("EarlyStopping", (), {"__module__": stopping})

    def make_old(checkpoint):
        checkpoint["callbacks"] = {module.EarlyStopping: {"best_score": torch.tensor(0.5)}}
        checkpoint["hyper_parameters"] = module.AttributeDict(
            checkpoint["hyper_parameters"], word_weights=[1]
        )
        for name in ("embeddings.position_ids", "pooler.dense.bias"):
            checkpoint["state_dict"][f"encoder.model.{name}"] = torch.zeros(3)

    with monkeypatch.context() as patch:
        for name in ("pytorch_lightning", module.__name__, stopping):
            patch.setitem(sys.modules, name, module)
        edited(tmp_path, make_old, _use_new_zipfile_serialization=False)
    with (tmp_path / "hparams.yaml").open("a") as hparams:
        hparams.write("hidden_sizes: !!python/tuple [16, 8]\n")
    assert scores(tmp_path) == pytest.approx(scores(models["regression"]))


@pytest.mark.parametrize("key", ["hparams", "module_arguments"])
def test_settings_under_lightnings_old_keys_count(models, tmp_path, key):
    def move(checkpoint):
        checkpoint[key] = {"final_activation": checkpoint["hyper_parameters"].pop("final_activation")}

    assert scores(edited(tmp_path, move)) == pytest.approx(scores(models["regression"]))


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json"])
def test_a_damaged_encoder_file_is_named(tmp_path, name):
    (tiny_comet.build(tmp_path) / "encoder" / name).write_text("{")
    with pytest.raises(ValueError, match=f"{name} cannot be read"):
        scores(tmp_path)


def test_a_checkpoint_may_have_any_name(models, tmp_path):
    first = tiny_comet.build(tmp_path) / "checkpoints" / "epoch=1.ckpt"
    first.with_name("model.ckpt").rename(first)
    expected = pytest.approx(scores(models["regression"]))
    assert scores(tmp_path) == expected

    shutil.copy(first, first.with_name("epoch=2.ckpt"))
    with pytest.raises(ValueError, match=r"several checkpoints \(epoch=1.ckpt, epoch=2.ckpt\)"):
        scores(tmp_path)
    assert scores(first) == expected


def test_the_encoders_files_may_lie_in_the_models_folder(models, tmp_path):
    edited(tmp_path, lambda checkpoint: checkpoint["hyper_parameters"].update(pretrained_model="encoder"))
    assert scores(tmp_path) == pytest.approx(scores(models["regression"]))


def test_the_working_directory_gives_the_encoder_only_to_a_model_without_its_own(
    models, tmp_path, monkeypatch
):
    folder = edited(
        tmp_path / "a", lambda saved: saved["hyper_parameters"].update(pretrained_model="encoder")
    )
    path = shutil.copytree(folder / "encoder", tmp_path / "encoder") / "config.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "num_attention_heads": 4}))
    monkeypatch.chdir(tmp_path)
    expected = pytest.approx(scores(models["regression"]))
    assert scores(folder) == expected
    shutil.rmtree(folder / "encoder")
    assert scores(shutil.copytree(folder, tmp_path / "b")) != expected


@pytest.mark.parametrize(
    ("removed", "message"),
    [
        (".", "no COMET model folder"),
        ("checkpoints", "no checkpoints"),
        ("hparams.yaml", "needs its settings"),
        ("encoder", "tokenizer and encoder config"),
        ("encoder/config.json", "no file config.json"),
        ("encoder/tokenizer.json", "tokenizer.json"),
    ],
)
def test_a_missing_local_file_is_named(tmp_path, removed, message):
    path = tiny_comet.build(tmp_path / "model") / removed
    path.rename(tmp_path / "elsewhere")
    with pytest.raises(FileNotFoundError, match=message):
        scores(tmp_path / "model")


def test_a_local_model_has_no_revision(models):
    with pytest.raises(ValueError, match="is local"):
        scores(models["regression"], revision="main")


def test_a_missing_library_gives_the_command_that_installs_it(models, monkeypatch):
    def not_installed(name):
        raise metadata.PackageNotFoundError(name)

    monkeypatch.setattr(metadata, "distribution", not_installed)
    with pytest.raises(ModuleNotFoundError, match="pip install unbabel-comet"):
        scores(models["regression"], backend="unbabel")
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ModuleNotFoundError, match="pip install torch"):
        scores(models["regression"])


def install_fake_unbabel_comet(folder, monkeypatch, version="2.2.7"):
    """This package only shows that it was called."""
    info = folder / f"unbabel_comet-{version}.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: unbabel-comet\nVersion: {version}\n")
    (folder / "comet").mkdir()
    (folder / "comet" / "__init__.py").write_text("def load_from_checkpoint(path): raise EOFError('called')")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setitem(sys.modules, "comet", types.ModuleType("comet"))


def test_our_own_comet_py_does_not_hide_unbabel_comet(models, tmp_path, monkeypatch):
    """A Space runs in a folder that holds comet.py."""
    install_fake_unbabel_comet(tmp_path, monkeypatch)
    monkeypatch.syspath_prepend(ROOT / "metrics" / "comet")
    with pytest.raises(EOFError, match="called"):
        scores(models["regression"], backend="unbabel")


@pytest.mark.parametrize(
    "content",
    [
        {"note": Fraction(1, 2)},
        {"hyper_parameters": {"_instantiator": "builtins.print"}},
        {"hparams": {"_instantiator": "builtins.print"}},
    ],
)
def test_unbabel_comet_is_not_given_a_checkpoint_that_could_run_code(tmp_path, monkeypatch, content):
    unsafe = edited(tmp_path / "unsafe", lambda checkpoint: checkpoint.update(content))
    install_fake_unbabel_comet(tmp_path, monkeypatch)
    with pytest.raises(ValueError, match="could run code"):
        scores(unsafe, backend="unbabel")


def test_an_unbabel_comet_that_scores_differently_is_refused(models, tmp_path, monkeypatch):
    install_fake_unbabel_comet(tmp_path, monkeypatch, "2.2.5")
    with pytest.raises(ImportError, match=r"2\.2\.5 is installed.*pip install unbabel-comet"):
        scores(models["regression"], backend="unbabel")


def test_the_encoders_config_cannot_choose_the_attention_code(models, tmp_path):
    path = tiny_comet.build(tmp_path) / "encoder" / "config.json"
    config = {**json.loads(path.read_text()), "_attn_implementation": "unknown", "return_dict": False}
    path.write_text(json.dumps(config))
    assert scores(tmp_path) == pytest.approx(scores(models["regression"]))


@pytest.mark.parametrize(
    ("name", "change"), [("config.json", {"layer_norm_eps": 0.1}), ("tokenizer.json", {"normalizer": None})]
)
def test_the_signature_covers_the_encoders_files(tmp_path, name, change):
    path = tiny_comet.build(tmp_path) / "encoder" / name
    before = CometScorer(model=tmp_path).score(**ROWS).signature
    gc.collect()
    path.write_text(json.dumps({**json.loads(path.read_bytes()), **change}))
    assert CometScorer(model=tmp_path).score(**ROWS).signature != before


@pytest.mark.parametrize("kind", ["kiwi", "xcomet", "regression"])
def test_an_old_checkpoint_is_mixed_as_it_was_trained(tmp_path, kind):
    def scored(name, **settings):
        def edit(saved):
            del saved["hyper_parameters"]["local_files_only"]
            saved["hyper_parameters"].update(settings)

        return scores(edited(tmp_path / name, edit, kind))

    soft = scored("soft", layer_transformation="softmax", local_files_only=False)
    sparse = scored("sparse", layer_transformation="sparsemax", local_files_only=False)
    assert soft != sparse
    assert scored("old", layer_transformation="sparsemax") == (sparse if kind == "regression" else soft)
