"""Models that `comet-train` trains from the example configs score here as they do in unbabel-comet.

Run with -s to see each model's Kendall tau on the rows that it was not trained on.
"""

import csv
import os

import pytest
from scipy.stats import kendalltau

from refscore import CometScorer
from tests import tiny_comet
from tests.scorers.comet.oracle import as_columns, assert_same, run_jobs, unbabel_python
from tests.support import ROOT, rows

torch = pytest.importorskip("torch")
yaml = pytest.importorskip("yaml")
pytest.importorskip("transformers")

KINDS = ["estimator", "ranking"]
# Scoring more than these in unbabel-comet would only take longer.
COMPARED_ROWS = 130


def rated_rows(segments):
    return [
        {
            "src": segment["source"],
            "mt": text,
            "ref": segment["references"][0],
            "score": segment["human"][system],
        }
        for segment in segments
        for system, text in segment["predictions"].items()
    ]


def training_rows(kind, segments):
    """For an estimator, each distinct translation; for a ranking model, the best against each worse one."""
    for segment in segments:
        distinct = list({row["mt"]: row for row in rated_rows([segment])}.values())
        best = max(distinct, key=lambda row: row["score"])
        for row in distinct:
            if kind == "estimator":
                yield {**row, "score": 1 + row["score"] / 25}
            elif row["score"] < best["score"]:
                yield {"src": row["src"], "pos": best["mt"], "neg": row["mt"], "ref": row["ref"]}


def write_config(kind, folder, encoder, training, validation):
    """Write the example config, with a smaller encoder, these data and one epoch."""
    config = yaml.safe_load((ROOT / "examples" / "comet" / f"{kind}.yaml").read_text())
    model = config["regression_metric" if kind == "estimator" else "ranking_metric"]["init_args"]
    model.update(encoder)
    for key, segments in (("train_data", training), ("validation_data", validation)):
        model[key] = [f"{kind}-{key}.csv"]
        table = list(training_rows(kind, segments))
        with (folder / model[key][0]).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, table[0])
            writer.writeheader()
            writer.writerows(table)
    config["trainer"]["init_args"].update(max_epochs=1, enable_progress_bar=False)
    (folder / f"{kind}.yaml").write_text(yaml.safe_dump(config))


def model_folder(folder, kind):
    return folder / kind / "lightning_logs" / "version_0"


def train_and_compare(folder, encoder, every):
    """Train on every n-th segment of the TED data, and score the other segments."""
    segments = rows("ted_mqm_en-de")
    chosen = segments[::every]
    remaining = rated_rows(segment for index, segment in enumerate(segments) if index % every)
    jobs = {}
    for kind in KINDS:
        write_config(kind, folder, encoder, chosen[4:], chosen[:4])
        jobs[f"train {kind}"] = ("train", {"config": f"{kind}.yaml"})
        jobs[kind] = (
            "predict",
            {"folder": str(model_folder(folder, kind)), "samples": remaining[:COMPARED_ROWS]},
        )
    theirs = run_jobs(jobs, folder)

    for kind in KINDS:
        scores = CometScorer(model=model_folder(folder, kind)).score(**as_columns(remaining)).scores
        tau = kendalltau(scores, [row["score"] for row in remaining]).statistic
        gap = max(abs(a - b) for a, b in zip(scores, theirs[kind]["scores"], strict=False))
        print(f"{kind}: Kendall tau {tau:.3f} on {len(remaining)} rows, largest difference {gap:.1e}")
        assert_same({"scores": scores[:COMPARED_ROWS]}, theirs[kind])


def test_models_trained_on_a_tiny_encoder(tmp_path):
    unbabel_python()
    torch.manual_seed(0)
    encoder = tiny_comet.write_encoder(tmp_path / "encoder", "xlm-roberta")
    encoder.save_pretrained(tmp_path / "encoder")
    train_and_compare(tmp_path, {"pretrained_model": str(tmp_path / "encoder")}, every=40)

    for kind in KINDS:
        trained = torch.load(model_folder(tmp_path, kind) / "checkpoints" / "model.ckpt")["state_dict"]
        name = "encoder.layer.0.output.dense.weight"
        assert not torch.equal(trained[f"encoder.model.{name}"], encoder.state_dict()[name])


@pytest.mark.optional
def test_models_trained_on_multilingual_minilm(tmp_path):
    if not os.environ.get("REFSCORE_TEST_LARGE_MODELS"):
        pytest.skip("downloads 470 MB and takes minutes; set REFSCORE_TEST_LARGE_MODELS=1")
    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    train_and_compare(tmp_path, {"encoder_model": "MiniLM", "pretrained_model": name}, every=8)
