"""The side of the tests that runs beside unbabel-comet, whose pins keep it out of the main environment.

    python -m tests.scorers.comet.second_environment < jobs.json

Each job names a function of this file and its arguments. The results go to results.json, in the working
directory. unbabel-comet builds, trains and scores here, and our module is run here too.
"""

import json
import shutil
import sys
import warnings
from pathlib import Path

import comet
import evaluate
import pytorch_lightning
import torch
import yaml
from comet.cli.train import train_command

ROOT = Path(__file__).parents[3]


def build(folder, model_class, settings, hparams=None):
    """Have unbabel-comet make a model, set its new weights so that each matters, and save it."""
    torch.manual_seed(0)
    model = comet.models.str2model[model_class](**settings)
    with torch.no_grad():
        if model.layerwise_attention:
            # Fresh logits are all zero, where softmax equals sparsemax. The second is low enough to drop out.
            for layer, logit in enumerate(model.layerwise_attention.scalar_parameters):
                logit.fill_(-2.0 if layer == 1 else 0.1 * (layer % 4))
            model.layerwise_attention.gamma.fill_(1.3)
        if hasattr(model, "estimator"):
            # Wider than at initialisation, so that scores spread, and xCOMET's fall on both sides of its cap.
            for layer in model.estimator.ff[::3]:
                layer.weight.mul_(2.0)
            if model_class == "xcomet_metric":
                _centre_head_on_one(model)
        if hasattr(model, "hidden2tag"):
            _balance_tagger(model)

    folder = Path(folder)
    (folder / "checkpoints").mkdir(parents=True)
    checkpoint = {
        "state_dict": model.state_dict(),
        "hyper_parameters": dict(model.hparams),
        "pytorch-lightning_version": pytorch_lightning.__version__,
    }
    torch.save(checkpoint, folder / "checkpoints" / "model.ckpt")
    (folder / "hparams.yaml").write_text(yaml.safe_dump({**model.hparams, **(hparams or {})}))


def as_old_download(folder, target):
    """Copy a model as version 2.2.2 would have saved it, with an hparams.yaml that nobody has corrected."""
    path = Path(shutil.copytree(folder, target), "checkpoints", "model.ckpt")
    checkpoint = torch.load(path)
    del checkpoint["hyper_parameters"]["local_files_only"]
    torch.save(checkpoint, path)
    Path(target, "hparams.yaml").write_text(yaml.safe_dump(checkpoint["hyper_parameters"]))


def _sample_output(model):
    text = "the cat sat on a mat and der Hund ist nicht da, 12 Jahre später"
    samples = [{"mt": text[start:], "src": text[:start]} for start in range(0, 48, 4)]
    batch = model.prepare_sample(samples, stage="predict")[0]
    return model.eval()(**batch), batch["label_ids"] != -1


def _centre_head_on_one(model):
    model.estimator.ff[-1].bias += 1 - _sample_output(model)[0].score.median()


def _balance_tagger(model):
    """A random tagger gives nearly every token one label. Make spans of every severity open and close."""
    output, is_translation = _sample_output(model)
    logits = output.logits[:, : is_translation.shape[1]][is_translation]
    model.hidden2tag.weight /= logits.std(0)[:, None]
    model.hidden2tag.bias.sub_(logits.mean(0)).div_(logits.std(0))
    model.hidden2tag.bias[0] += 1.5


def train(config):
    """Run the `comet-train` command."""
    sys.argv = ["comet-train", "--cfg", config]
    train_command()


def predict(folder, samples):
    """Return unbabel-comet's scores and error spans."""
    model = comet.load_from_checkpoint(Path(folder) / "checkpoints" / "model.ckpt")
    output = model.predict(samples, gpus=0, progress_bar=False)
    return {"scores": output.scores, "error_spans": output.get("metadata", {}).get("error_spans")}


def compute(**arguments):
    """Return what our module computes in this environment, and its warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = evaluate.load(str(ROOT / "metrics" / "comet")).compute(**arguments, details=True)
    return {**result, "warnings": [str(warning.message) for warning in caught]}


if __name__ == "__main__":
    jobs = json.load(sys.stdin)
    results = {name: globals()[function](**arguments) for name, (function, arguments) in jobs.items()}
    Path("results.json").write_text(json.dumps(results))
