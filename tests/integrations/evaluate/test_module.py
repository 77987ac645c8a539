"""The modules as `evaluate` uses them."""

import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import evaluate
import pytest

import refscore
from tests.support import ROOT

PREDICTIONS = ["a red kite flies over the beach", "two dogs chase one ball", "the old man reads his paper"]
REFERENCES = [
    ["a red kite flies over the sea", "a kite"],
    "two dogs chase one yellow ball",
    ["an old man reads"],
]
ROWS = {"predictions": PREDICTIONS, "references": REFERENCES}
NAMES = ["bleu", "rouge", "meteor", "cider_d"]


def from_folder(name, *arguments, **options):
    return evaluate.load(str(ROOT / "metrics" / name), *arguments, **options)


@pytest.mark.parametrize("name", NAMES)
def test_folder_package_and_scorer_agree(name):
    module = from_folder(name)
    assert isinstance(module, evaluate.Metric)
    assert module.name == name
    result = module.compute(**ROWS, details=True)
    assert result == refscore.load(name).compute(**ROWS, details=True)
    assert result == module.scorer_class().score(PREDICTIONS, REFERENCES).to_dict(details=True)
    assert json.loads(json.dumps(result)) == result
    assert result[f"{name}_signature"].endswith(f"|nrefs:1-2|refscore:{refscore.__version__}")


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("bleu", "bleu precisions brevity_penalty length_ratio translation_length reference_length"),
        ("rouge", "rouge1 rouge2 rougeL rougeLsum"),
        ("meteor", "meteor"),
        ("cider_d", "cider_d"),
        ("cider", "cider"),
    ],
)
def test_default_keys_hold_plain_numbers(name, keys):
    result = refscore.load(name).compute(**ROWS)
    assert list(result) == keys.split()
    assert {type(value) for key, value in result.items() if key != "precisions"} <= {float, int}


@pytest.mark.parametrize("name", NAMES)
def test_added_rows_score_as_one_call(name):
    module = refscore.load(name, details=True)
    for _ in range(2):
        module.add(prediction=PREDICTIONS[0], reference=REFERENCES[0])
        module.add_batch(predictions=[], references=[])
        module.add_batch(predictions=PREDICTIONS[1:2], references=REFERENCES[1:2])
        assert len(module) == 2
        assert module.compute(predictions=PREDICTIONS[2:], references=REFERENCES[2:]) == module.compute(
            **ROWS
        )


def test_added_rows_are_copied():
    module, predictions, references = refscore.load("bleu"), PREDICTIONS.copy(), copy.deepcopy(REFERENCES)
    module.add_batch(predictions=predictions, references=references)
    predictions.clear()
    references[0].clear()
    assert module.compute() == module.compute(**ROWS)


def test_failed_calls_keep_the_rows_added_earlier():
    module = refscore.load("cider_d")
    module.add(prediction=PREDICTIONS[0], reference=REFERENCES[0])
    for call, message in [
        (module.compute, "idf"),
        (lambda: module.add(prediction="a", reference=None), r"references\[0\]"),
        (lambda: module.add_batch(predictions=["a", None], references=["a", "b"]), r"predictions\[1\]"),
        (lambda: module.add_batch(predictions=["a"]), "needs references"),
        (lambda: module.add_batch(predictions=["a"], references=["a"], n=2), "Options go to"),
        (lambda: module.compute(**ROWS, sigmaa=2), "Did you mean 'sigma'"),
        (lambda: module.compute(**ROWS, tokenizer=lambda text: None), "must return a list"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            call()
    module.add_batch(predictions=PREDICTIONS[1:], references=REFERENCES[1:])
    assert module.compute() == module.compute(**ROWS)
    with pytest.raises(ValueError, match="no rows"):
        module.compute()


def test_options_at_load_yield_to_those_of_compute():
    module = from_folder("bleu", "sacrebleu", max_order=2, details=True)
    assert "variant:sacrebleu|" in module.compute(**ROWS)["bleu_signature"]
    assert len(module.compute(**ROWS)["precisions"]) == 2
    assert len(module.compute(**ROWS, max_order=3)["precisions"]) == 3
    assert (
        "variant:coco|tok:ptb|case:lower|order:2|" in module.compute(**ROWS, variant="coco")["bleu_signature"]
    )
    assert "bleu_signature" not in module.compute(**ROWS, details=False)


def test_none_at_compute_keeps_the_option_of_load():
    module = refscore.load("bleu", "coco", max_order=2, details=True)
    assert module.compute(**ROWS, variant=None, max_order=None, details=None) == module.compute(**ROWS)


def test_an_option_at_compute_replaces_its_other_form():
    options = {"smooth_method": "exp", "weights": [0.5, 0.25, 0.25]}
    expected = refscore.load("bleu").compute(**ROWS, **options)
    assert refscore.load("bleu", smooth=True, max_order=2).compute(**ROWS, **options) == expected


def test_mistakes_at_load_are_refused():
    with pytest.raises(TypeError, match="Did you mean 'use_stemmer'"):
        from_folder("rouge", use_stemer=True)
    with pytest.raises(ValueError, match="disagree"):
        from_folder("bleu", "coco", variant="hf")
    with pytest.raises(ValueError, match="Did you mean 'rouge'"):
        refscore.load("rogue")


def test_combine_needs_no_prefixes_and_passes_sources():
    modules = [from_folder(name) for name in NAMES]
    expected = {
        key: value for module in modules for key, value in module.compute(**ROWS, details=True).items()
    }
    combined = evaluate.combine(modules)
    assert combined.compute(**ROWS, sources=["x", "y", "z"], details=True) == expected
    combined.add(PREDICTIONS[0], REFERENCES[0], sources="x")
    combined.add_batch(PREDICTIONS[1:], REFERENCES[1:], sources=["y", "z"])
    assert combined.compute(details=True) == expected


@pytest.mark.parametrize("name", NAMES)
def test_400_calls_from_four_threads(name):
    def call(module, i):
        predictions = [f"{text} {'very ' * (i % 7)}{i}" for text in PREDICTIONS]
        return module.compute(
            predictions=predictions, references=REFERENCES, details=True, variant=variants[i % 2]
        )

    module, variants = refscore.load(name), [None, "unicode" if name == "rouge" else "paper"]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda i: call(module, i), range(400)))
    alone = refscore.load(name)
    assert results == [call(alone, i) for i in range(400)]


def test_a_module_survives_pickling_with_its_options_and_rows():
    module = refscore.load("rouge", use_stemmer=True)
    module.add_batch(**ROWS)
    assert pickle.loads(pickle.dumps(module)).compute(details=True) == module.compute(details=True)


@pytest.mark.parametrize(
    ("name", "variant", "text"),
    [("rouge", None, "a\n" * 2500), ("meteor", "paper", "a " * 6000), ("bleu", "soft", "a " * 6000)],
    ids=["rouge", "meteor", "bleu"],
)
def test_add_refuses_a_row_that_can_never_be_scored(name, variant, text):
    options = {"similarity": lambda a, b: 0} if variant == "soft" else {}
    module = refscore.load(name, variant, **options)
    module.add(prediction="a red tram waits", reference="a red tram waits")
    with pytest.raises(ValueError, match="limit"):
        module.add(prediction=text, reference=text)
    assert next(iter(module.compute().values())) > 0.99


def test_lang_has_a_code_for_each_row_also_for_those_added_earlier():
    chinese = {"predictions": ["男孩在海滩上放风筝。"], "references": ["一个男孩在海滩上放红色的风筝。"]}
    module = refscore.load("bleu")
    alone = [module.compute(**ROWS, lang="en")["bleu"], module.compute(**chinese, lang="zh")["bleu"]]
    module.add_batch(**ROWS)
    with pytest.raises(refscore.RefscoreError, match="lang"):
        module.compute(**chinese, lang=["zh"])
    result = module.compute(**chinese, lang=["en", "en", "en", "zh"])
    assert [result["bleu/en"], result["bleu/zh"]] == alone
    assert result["bleu"] == pytest.approx(sum(alone) / 2)
