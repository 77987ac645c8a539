"""The callback inside a real Seq2SeqTrainer, with tiny models."""

import json

import pytest

import refscore
from tests.support import close
from tests.tiny_models import encode, generate, make_model, make_tokenizer, make_trainer, sentences

pytest.importorskip("accelerate")
transformers = pytest.importorskip("transformers")
pytestmark = pytest.mark.filterwarnings("error::refscore.RefscoreWarning")

METRICS = {"bleu": {"max_order": 2}, "rouge": {"rouge_types": ["rouge1"]}, "cider_d": {}}
SOURCES, LABELS = sentences(8, seed=1), sentences(8, seed=2)
REFERENCES = [list(pair) for pair in zip(sentences(8, seed=3), LABELS, strict=True)]


class Setup:
    def __init__(self, decoder_only):
        self.tokenizer, self.model = make_tokenizer(decoder_only), make_model(decoder_only)
        self.dataset = encode(self.tokenizer, SOURCES, LABELS)
        self.predictions = generate(self.model, self.tokenizer, SOURCES)
        assert len(set(self.predictions)) > 3

    def trainer(self, folder, options, **arguments):
        callback = refscore.compute_metrics(self.tokenizer, METRICS, **options)
        return make_trainer(folder, self.model, self.tokenizer, callback, **arguments)


@pytest.fixture(scope="module")
def t5():
    return Setup(decoder_only=False)


@pytest.fixture(scope="module")
def gpt():
    return Setup(decoder_only=True)


def expected(predictions, references):
    scores = {
        "bleu": refscore.BleuScorer(max_order=2).score(predictions, references).score,
        "rouge1": refscore.RougeScorer().score(predictions, references).score,
        "cider_d": refscore.CiderDScorer().score(predictions, references).score,
    }
    assert scores["rouge1"] > 0
    return close(scores)


def scores_in(metrics, prefix="eval"):
    return {key: metrics[f"{prefix}_{key}"] for key in ("bleu", "rouge1", "cider_d")}


@pytest.mark.parametrize("references", [None, REFERENCES], ids=["labels", "raw"])
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"batch_eval_metrics": True},
        {"eval_do_concat_batches": False},
        {"eval_accumulation_steps": 1, "include_for_metrics": ["inputs", "loss"]},
        {"eval_do_concat_batches": False, "include_for_metrics": ["inputs"]},
        {"batch_eval_metrics": True, "include_for_metrics": ["inputs"], "per_device_eval_batch_size": 1},
        {"train_sampling_strategy": "group_by_length"},
    ],
    ids=str,
)
def test_every_layout_gives_the_corpus_scores(t5, tmp_path, arguments, references):
    trainer = t5.trainer(tmp_path, {"references": references}, **arguments)
    for _ in range(2):
        assert scores_in(trainer.evaluate(t5.dataset)) == expected(t5.predictions, references or LABELS)


def test_the_result_can_be_logged_and_saved(t5, tmp_path):
    trainer = t5.trainer(tmp_path, {"details": True})
    metrics = trainer.evaluate(t5.dataset)
    trainer.log_metrics("eval", metrics)
    trainer.save_state()
    saved = json.loads((tmp_path / "trainer_state.json").read_text())["log_history"][0]
    assert saved["eval_bleu_1"] > saved["eval_bleu"]
    assert {type(metrics[key]) for key in metrics if "bleu" in key or "rouge" in key} == {float}


@pytest.mark.parametrize("batched", [False, True])
def test_the_best_of_several_beams_is_scored(t5, tmp_path, batched):
    trainer = t5.trainer(tmp_path, {"references": REFERENCES}, batch_eval_metrics=batched)
    best = trainer.evaluate(t5.dataset, num_beams=2)
    assert scores_in(trainer.evaluate(t5.dataset, num_beams=2, num_return_sequences=2)) == scores_in(best)


@pytest.mark.parametrize("arguments", [{}, {"batch_eval_metrics": True}, {"eval_do_concat_batches": False}])
def test_logits_are_refused(t5, tmp_path, arguments):
    with pytest.raises(ValueError, match="predict_with_generate=True"):
        t5.trainer(tmp_path, {}, predict_with_generate=False, **arguments).evaluate(t5.dataset)


@pytest.mark.parametrize("batched", [False, True])
def test_each_of_several_datasets_gets_its_own_references(t5, tmp_path, batched):
    halves = {"first": slice(4), "second": slice(4, 8)}
    references = {name: REFERENCES[rows] for name, rows in halves.items()}
    trainer = t5.trainer(tmp_path, {"references": references}, batch_eval_metrics=batched)
    metrics = trainer.evaluate({name: t5.dataset[rows] for name, rows in halves.items()})
    for name, rows in halves.items():
        assert scores_in(metrics, f"eval_{name}") == expected(t5.predictions[rows], REFERENCES[rows])


def test_predict_on_other_data_is_refused(t5, tmp_path):
    trainer = t5.trainer(tmp_path, {"references": REFERENCES[:4]})
    with pytest.raises(ValueError, match=r"label of row 0 .* not made from references\[0\].*predict"):
        trainer.predict(t5.dataset[4:])
    with pytest.raises(ValueError, match="has 8 rows, and references has 4"):
        trainer.predict(t5.dataset)


class StopOnce(transformers.TrainerCallback):
    steps = 0

    def on_prediction_step(self, *_, **__):
        self.steps += 1
        if self.steps == 2:
            raise KeyboardInterrupt


@pytest.mark.parametrize("same_loader", [False, True])
def test_an_interrupted_evaluation_does_not_leak_into_the_next(t5, tmp_path, same_loader):
    trainer = t5.trainer(tmp_path, {}, batch_eval_metrics=True)
    if same_loader:  # As with persistent workers.
        loader = trainer.get_eval_dataloader(t5.dataset)
        trainer.get_eval_dataloader = lambda _: loader
    trainer.add_callback(StopOnce())
    with pytest.raises(KeyboardInterrupt):
        trainer.evaluate(t5.dataset)
    with pytest.warns(refscore.RefscoreWarning, match="Dropped 3 rows"):
        assert scores_in(trainer.evaluate(t5.dataset)) == expected(t5.predictions, LABELS)


def test_equal_batches_are_not_taken_for_a_new_evaluation(t5, tmp_path):
    rows = [0, 0, 1, 0, 2]
    trainer = t5.trainer(tmp_path, {}, batch_eval_metrics=True, per_device_eval_batch_size=1)
    metrics = trainer.evaluate([t5.dataset[row] for row in rows])
    assert scores_in(metrics) == expected(
        [t5.predictions[row] for row in rows], [LABELS[row] for row in rows]
    )


@pytest.mark.parametrize("arguments", [{}, {"batch_eval_metrics": True}, {"eval_do_concat_batches": False}])
def test_a_decoders_prompt_is_not_scored(gpt, tmp_path, arguments):
    trainer = gpt.trainer(tmp_path, {"references": REFERENCES}, include_for_metrics=["inputs"], **arguments)
    assert scores_in(trainer.evaluate(gpt.dataset)) == expected(gpt.predictions, REFERENCES)


def test_a_decoder_without_its_inputs_is_refused(gpt, tmp_path):
    with pytest.raises(ValueError, match="include_for_metrics"):
        gpt.trainer(tmp_path, {}).evaluate(gpt.dataset)
    with pytest.raises(ValueError, match="include_for_metrics"):
        gpt.trainer(tmp_path, {"strip_prompt": True}).evaluate(gpt.dataset)


@pytest.mark.parametrize("included", [[], ["inputs"]])
def test_a_decoder_that_was_shown_the_answers_is_refused(gpt, tmp_path, included):
    dataset = []
    for source, label in zip(SOURCES, LABELS, strict=True):
        prompt, answer = gpt.tokenizer([source, label])["input_ids"]
        dataset.append({"input_ids": prompt + answer, "labels": [-100] * len(prompt) + answer})
    with pytest.raises(ValueError, match="shown the answers" if included else "include_for_metrics"):
        gpt.trainer(tmp_path, {}, include_for_metrics=included).evaluate(dataset)


@pytest.mark.parametrize(
    ("options", "arguments"), [({"strip_prompt": False}, {}), ({}, {"include_for_metrics": ["inputs"]})]
)
def test_an_encoder_decoder_with_a_decoders_tokenizer_needs_one_argument(t5, tmp_path, options, arguments):
    callback = refscore.compute_metrics(make_tokenizer(decoder_only=True), METRICS, **options)
    metrics = make_trainer(tmp_path, t5.model, t5.tokenizer, callback, **arguments).evaluate(t5.dataset)
    assert scores_in(metrics) == expected(t5.predictions, LABELS)
