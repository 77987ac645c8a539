"""BERTScore against bert-score, which runs live under transformers 4. refscore runs there and here."""

import json
import os
import subprocess

import numpy as np
import pytest

from refscore import BertScorer
from tests import tiny_bert
from tests.scorers.comet.oracle import TOLERANCE, unbabel_python
from tests.support import ROOT, rows
from tests.tiny_models import sentences

pytest.importorskip("transformers")
pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

PREDICTIONS = [*sentences(6, 1), "", "the dog", "  Dogs,  [SEP] </s> é 개 ", "a cat " * 40]
REFERENCES = [
    *map(list, zip(sentences(6, 2), sentences(6, 3), strict=True)),
    ["a cat"],
    [""],
    ["the dog runs.", ""],
    ["the red cat " * 20],
]
MULTILINGUAL = {"model_type": "google-bert/bert-base-multilingual-cased", "num_layers": 9}


def assert_parity(jobs, folder):
    """Each row's scores, under both versions of transformers, must be bert-score's."""
    command = [unbabel_python(), "-m", "tests.scorers.bertscore.second_environment", folder / "found.json"]
    path = os.pathsep.join([str(ROOT), str(ROOT / "src")])
    settings = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPATH": path}
    done = subprocess.run(command, input=json.dumps(jobs), env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]
    errors, scorers = {}, []
    for name, (theirs, under_4) in json.loads((folder / "found.json").read_text()).items():
        predictions, references, options = jobs[name]
        scorers.append(BertScorer(**options))
        here = scorers[-1].score(predictions, references).to_dict()
        ours = np.array([under_4, [here[key] for key in ("precision", "recall", "f1")]])
        errors[name] = float(np.abs(ours - theirs).max())
    print(errors)
    assert errors.keys() == jobs.keys()
    assert {name: error for name, error in errors.items() if not error < TOLERANCE} == {}


def real_jobs(name, sample, options, can_rescale=True):
    texts = [row["prediction"] for row in sample], [row["references"] for row in sample]
    return {
        f"{name} {idf=} {rescale=}": [*texts, {**options, "idf": idf, "rescale_with_baseline": rescale}]
        for idf, rescale in [(False, False), (True, can_rescale)]
    }


def captions(lang, count):
    found = [row for row in rows("sts_captions") if row["lang"] == lang]
    return found[:: len(found) // count][:count]


def test_tiny_models_of_many_architectures_and_multilingual_bert(tmp_path):
    jobs = {}
    for lang in ("ko", "zh"):  # bert-score has no Korean baseline.
        jobs |= real_jobs(lang, captions(lang, 4), {**MULTILINGUAL, "lang": lang}, lang == "zh")
    for kind in tiny_bert.KINDS:
        options = {**tiny_bert.options(tmp_path / kind, kind), "raw": True}
        jobs[kind] = [PREDICTIONS, REFERENCES, options]
    baselines = tmp_path / "baselines.csv"
    baselines.write_text("LAYER,P,R,F\n0,.1,.2,.3\n1,.2,.3,.4\n2,.3,.4,.35\n3,.4,.1,.2\n")
    rescaled = {"rescale_with_baseline": True, "baseline_path": str(baselines), "lang": "en"}
    roberta = jobs["roberta"][2]
    for change in ({"idf": True}, {"num_layers": 0}, {"num_layers": 3}, rescaled):
        jobs[str(change)] = [PREDICTIONS, REFERENCES, roberta | change]
    jobs["fast"] = [PREDICTIONS[:6], REFERENCES[:6], {**roberta, "use_fast_tokenizer": True}]
    jobs["all layers"] = [PREDICTIONS[:6], sentences(6, 2), {**roberta, **rescaled, "all_layers": True}]
    assert_parity(jobs, tmp_path)


@pytest.mark.optional
@pytest.mark.skipif(
    not os.environ.get("REFSCORE_TEST_LARGE_MODELS"), reason="needs REFSCORE_TEST_LARGE_MODELS"
)
def test_published_models_on_real_data(tmp_path):
    english = [
        {"prediction": next(iter(row["predictions"].values())), "references": row["references"][:most]}
        for name, count, most in [("coco_karpathy_test", 3, 5), ("summeval_cnndm", 1, 1)]
        for row in rows(name)[:count]
    ]
    large = {"model_type": "FacebookAI/roberta-large", "num_layers": 17, "lang": "en"}
    jobs = real_jobs("en", english + captions("en", 8), large)
    for lang in ("ko", "zh"):
        jobs |= real_jobs(lang, captions(lang, 8), {**MULTILINGUAL, "lang": lang}, lang == "zh")
    jobs |= real_jobs("t5", captions("en", 6), {"model_type": "google-t5/t5-small", "num_layers": 6}, False)
    jobs |= real_jobs("xlm-r", captions("ko", 6), {"model_type": "xlm-roberta-base", "num_layers": 9}, False)
    assert_parity(jobs, tmp_path)
