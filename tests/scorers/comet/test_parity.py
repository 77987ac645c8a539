"""Our scores against unbabel-comet's `predict`, on checkpoints that unbabel-comet builds."""

import os
import random
import shutil
from functools import partial
from itertools import pairwise
from statistics import pstdev
from typing import NamedTuple

import pytest

from refscore import CometScorer
from tests import tiny_comet
from tests.scorers.comet.oracle import as_columns, assert_same, run_jobs, unbabel_python
from tests.support import rows

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

LONG = "The committee will meet again on Thursday to discuss the budget. " * 60
TEXTS = [
    ("Dem Feuer konnte Einhalt geboten werden", "The fire could be stopped", "They controlled the fire."),
    ("Tom forgot to lock the door.", "", "Том забыл запереть дверь."),
    ("", "No source here.", "No source."),
    ("Keine Referenz.", "No reference.", ""),
    ("", "", ""),
    ("The cat is asleep.", "고양이가 자고 있다.", "고양이는 잠들어 있습니다."),
    ("10 到 15 分钟可以送到吗", "Can I get it in 10 to 15 minutes?", "Can it come within 10 to 15 minutes?"),
    ("Gleich.", "The same words.", "The same words."),
    ("  Leer\traum\n", " two  spaces\u00a0and a\nbreak ", "ﬁne ＡＢＣ e\u0301 \u200b 🙂 \x00 end"),
    ("Ein <s> Satz </s>.", "A <pad> literal </s> token <unk> here", "A <pad> token."),
    ("Na ja\x85 gut. ", "Well\x85  fine. ", " Well\x85"),
    ("Kurz.", LONG, "Short."),
    (LONG, "Short.", "Short too."),
    ("Kurz.", "Short.", LONG),
    (LONG[:900], LONG[:901], LONG[:902]),
]
WORDS = " ".join(text for row in TEXTS[:9] for text in row).split()


def random_samples(count):
    generator = random.Random(0)
    return [
        {key: " ".join(generator.choices(WORDS, k=generator.randint(1, 25))) for key in ("src", "mt", "ref")}
        for _ in range(count)
    ]


SAMPLES = [{"src": src, "mt": mt, "ref": ref} for src, mt, ref in TEXTS] + random_samples(18)


class Case(NamedTuple):
    model_class: str
    settings: dict
    hparams: dict | None = None
    inputs: tuple = ("src", "mt", "ref")

    def samples(self):
        return [{key: sample[key] for key in self.inputs} for sample in SAMPLES]


def estimator(model_class="regression_metric", hparams=None, inputs=("src", "mt", "ref"), **settings):
    defaults = {"pretrained_model": "xlm-r", "hidden_sizes": tiny_comet.HIDDEN_SIZES}
    return Case(model_class, {**defaults, **settings}, hparams, inputs)


referenceless = partial(estimator, "referenceless_regression_metric", inputs=("src", "mt"))
unified = partial(estimator, "unified_metric")
xcomet = partial(estimator, "xcomet_metric", pretrained_model="xlm-r-xl", word_layer=tiny_comet.LAYERS)
SPARSE = {"layer_transformation": "sparsemax", "layer_norm": False}
PATCH = {"layer_transformation": "sparsemax_patch"}

# Those named after a published model have its settings and XLM-R's real tokenizer, on a tiny encoder.
CASES = {
    "wmt22-comet-da": estimator(pretrained_model="xlm-r-real", **SPARSE),
    "eamt22-cometinho-da": estimator(encoder_model="MiniLM", pretrained_model="minilm"),
    "wmt22-cometkiwi-da": unified(
        PATCH, pretrained_model="xlm-r-real", input_segments=["mt", "src"], layer_norm=False
    ),
    "XCOMET-XL": xcomet(PATCH, pretrained_model="xlm-r-xl-real"),
    "softmax-and-layer-norm": estimator(),
    "max-pool-and-sigmoid": estimator(pool="max", final_activation="sigmoid", hidden_sizes=[8, 8, 8]),
    "cls-pool-of-one-layer": estimator(pool="cls", layer=2, activations="Softsign"),
    "default-pool": estimator(pool="default"),
    "yaml-edits-are-ignored": estimator(
        hparams={"pool": "max", "layer_norm": True, "word_weights": 1}, **SPARSE
    ),
    "sentencepiece-only": estimator(pretrained_model="xlm-r-sentencepiece"),
    "referenceless": referenceless(),
    "referenceless-sparsemax": referenceless(**SPARSE),
    "ranking": Case("ranking_metric", {"pretrained_model": "xlm-r"}),
    "unified-three-passes": unified(),
    "unified-patched": unified(PATCH),
    "unified-without-reference": unified(inputs=("src", "mt")),
    "unified-reference-only": unified(input_segments=["mt", "ref"], sent_layer=2),
    "unified-translation-only": unified(input_segments=["mt"]),
    "unified-word-level": unified(word_level_training=True, word_layer=1),
    "xcomet-sparsemax": xcomet(word_layer=1),
    "xcomet-without-reference": xcomet(inputs=("src", "mt"), word_layer=2),
    "xcomet-sentencepiece-only": xcomet(
        encoder_model="XLM-RoBERTa", pretrained_model="xlm-r-sentencepiece", word_layer=1
    ),
    "xcomet-without-source": xcomet(inputs=("mt", "ref")),
}
THROUGH_UNBABEL = [
    "softmax-and-layer-norm",
    "referenceless",
    "ranking",
    "unified-three-passes",
    "unified-translation-only",
    "xcomet-sparsemax",
]
NOT_NATIVE = estimator(encoder_model="BERT", pretrained_model="bert")


def write_encoders(folder):
    from huggingface_hub import hf_hub_download

    try:
        real = {
            name: hf_hub_download("xlm-roberta-base", name)
            for name in ("tokenizer.json", "sentencepiece.bpe.model")
        }
    except OSError:
        pytest.skip("needs the tokenizer of xlm-roberta-base from the Hub")

    def write(name, model_type, real_file=None):
        torch.manual_seed(0)
        size = 250_002 if real_file else None
        tiny_comet.write_encoder(folder / name, model_type, size).save_pretrained(folder / name)
        if real_file:
            (folder / name / "tokenizer.json").unlink()
            shutil.copy(real[real_file], folder / name / real_file)

    write("xlm-r", "xlm-roberta")
    write("xlm-r-xl", "xlm-roberta-xl")
    write("xlm-r-real", "xlm-roberta", "tokenizer.json")
    write("xlm-r-xl-real", "xlm-roberta-xl", "tokenizer.json")
    write("xlm-r-sentencepiece", "xlm-roberta", "sentencepiece.bpe.model")
    write("minilm", "bert", "tokenizer.json")
    write("bert", "bert")
    (folder / "bert" / "tokenizer.json").unlink()
    (folder / "bert" / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nthe\nfire\nshort\n.\n")


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    """Build every case and score it in the second environment. Return the models' folder and the results."""
    unbabel_python()
    folder = tmp_path_factory.mktemp("comet-parity")
    write_encoders(folder)
    jobs = {}
    for name, case in {**CASES, "not-native": NOT_NATIVE}.items():
        model = str(folder / "models" / name)
        settings = {**case.settings, "pretrained_model": str(folder / case.settings["pretrained_model"])}
        # The samples have marks and mixed normal forms, which unbabel-comet keeps.
        arguments = {"model": model, "raw": True, **as_columns(case.samples())}
        jobs[f"build {name}"] = (
            "build",
            {"folder": model, "model_class": case.model_class, "settings": settings, "hparams": case.hparams},
        )
        jobs[f"theirs {name}"] = ("predict", {"folder": model, "samples": case.samples()})
        if name in CASES:
            jobs[f"native {name}"] = ("compute", arguments)
        if name in THROUGH_UNBABEL or name not in CASES:
            jobs[f"unbabel {name}"] = ("compute", {**arguments, "backend": "unbabel"})
    old, corrected = (str(folder / "models" / name) for name in ("old-download", "unified-patched"))
    jobs["age"] = ("as_old_download", {"folder": corrected, "target": old})
    jobs["unbabel old-download"] = (
        "compute",
        {"model": old, "raw": True, **as_columns(SAMPLES), "backend": "unbabel"},
    )
    return folder / "models", run_jobs(jobs, folder)


@pytest.mark.parametrize("name", CASES)
def test_scores_and_spans_match_in_both_environments(oracle, name):
    models, results = oracle
    theirs = results[f"theirs {name}"]
    assert pstdev(theirs["scores"]) > 0.01, "scores this alike would hide a mistake"
    ours = CometScorer(model=models / name, raw=True).score(**as_columns(CASES[name].samples()))
    assert_same(ours.to_dict(details=True), theirs)
    assert_same(results[f"native {name}"], theirs)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "word_layer" in case.settings])
def test_the_cases_have_spans_to_compare(oracle, name):
    spans = [span for row in oracle[1][f"theirs {name}"]["error_spans"] for span in row]
    assert len(spans) > 20
    assert len({span["severity"] for span in spans}) > 1


@pytest.mark.parametrize("name", THROUGH_UNBABEL)
def test_the_unbabel_backend_gives_the_same_result(oracle, name):
    _, results = oracle
    through_unbabel, native = results[f"unbabel {name}"], results[f"native {name}"]
    assert_same(through_unbabel, results[f"theirs {name}"])
    assert through_unbabel["comet_truncated_rows"] == native["comet_truncated_rows"] > 0
    assert through_unbabel["comet_signature"] == native["comet_signature"].replace(":native", ":unbabel")


def test_both_backends_give_an_old_download_the_scores_of_the_corrected_one(oracle):
    models, results = oracle
    theirs = results["theirs unified-patched"]
    ours = CometScorer(model=models / "old-download").score(**as_columns(SAMPLES))
    assert_same(ours.to_dict(details=True), theirs)
    assert_same(results["unbabel old-download"], theirs)


def test_the_unbabel_backend_scores_what_the_native_one_refuses(oracle):
    models, results = oracle
    with pytest.raises(ValueError, match=r"'BERT' is not implemented.*backend='unbabel'"):
        CometScorer(model=models / "not-native").score(**as_columns(SAMPLES))
    assert_same(results["unbabel not-native"], results["theirs not-native"])


@pytest.mark.optional
def test_wmt22_comet_da_settings_on_xlm_roberta_large(tmp_path):
    if not os.environ.get("REFSCORE_TEST_LARGE_MODELS"):
        pytest.skip("downloads 2.2 GB and takes minutes; set REFSCORE_TEST_LARGE_MODELS=1")
    samples = SAMPLES[: len(TEXTS)]
    for row in rows("ted_mqm_en-de")[:20]:
        samples.append(
            {"src": row["source"], "mt": min(row["predictions"].values()), "ref": row["references"][0]}
        )
    korean = rows("ntrex_en-ko")
    for row, other in pairwise(korean[:11]):
        samples.append({"src": row["source"], "mt": other["references"][0], "ref": row["references"][0]})

    model = str(tmp_path / "model")
    settings = {"pretrained_model": "FacebookAI/xlm-roberta-large", "hidden_sizes": [3072, 1024], **SPARSE}
    jobs = {
        "build": ("build", {"folder": model, "model_class": "regression_metric", "settings": settings}),
        "theirs": ("predict", {"folder": model, "samples": samples}),
    }
    theirs = run_jobs(jobs, tmp_path)["theirs"]
    ours = CometScorer(model=model).score(**as_columns(samples))
    gap = max(abs(a - b) for a, b in zip(ours.scores, theirs["scores"], strict=True))
    print(f"{len(samples)} rows, largest difference {gap:.1e}, spread of scores {pstdev(ours.scores):.3f}")
    assert_same(ours.to_dict(details=True), theirs)
