"""GenerationCallback inside real trainers, against generating and scoring by hand."""

import json
import os
import random
import socket
import subprocess
import sys

import pytest

import refscore
from tests.support import ROOT, close, read_jsonl
from tests.tiny_models import make_model, make_tokenizer

trl = pytest.importorskip("trl")
import datasets  # noqa: E402
import torch  # noqa: E402
import transformers  # noqa: E402

from tests.integrations.training import generation as tiny  # noqa: E402
from tests.integrations.training.generation import ANSWERS, METRICS, QUESTIONS, ROWS, by_hand, scores_in  # noqa: E402

CHATS = [
    [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
    for question, answer in zip(QUESTIONS, ANSWERS, strict=True)
]
CHOOSING = {
    "max_steps": 4,
    "eval_strategy": "steps",
    "eval_steps": 1,
    "save_steps": 1,
    "learning_rate": 0.1,
    "load_best_model_at_end": True,
    "metric_for_best_model": "rouge1",
}


class Logger(transformers.TrainerCallback):
    def __init__(self):
        self.seen = []

    def on_log(self, args, state, control, logs, **_):
        self.seen += [logs["eval_rouge1"]] if "eval_loss" in logs else []


def check_that_the_best_was_kept(trainer, expected):
    history = [log for log in trainer.state.log_history if "eval_loss" in log]
    assert len({log["eval_rouge1"] for log in history}) > 1
    best = max(history, key=lambda log: log["eval_rouge1"])
    assert trainer.state.best_model_checkpoint.endswith(f"checkpoint-{best['step']}")
    assert scores_in(best) == close(expected)
    assert scores_in(trainer.evaluate()) == close(expected)


def test_trainer_keeps_the_best_checkpoint_and_earlier_callbacks_see_the_scores(tmp_path):
    logger = Logger()
    trainer = tiny.plain_trainer(tmp_path, [logger, refscore.GenerationCallback(ROWS, METRICS)], **CHOOSING)
    trainer.train()
    assert logger.seen == [log["eval_rouge1"] for log in trainer.state.log_history if "eval_loss" in log]
    check_that_the_best_was_kept(trainer, by_hand(trainer.model, tiny.chat_tokenizer(), QUESTIONS))


def test_early_stopping_goes_by_the_scores(tmp_path):
    callbacks = [transformers.EarlyStoppingCallback(1), refscore.GenerationCallback(ROWS, METRICS)]
    trainer = tiny.plain_trainer(tmp_path, callbacks, **{**CHOOSING, "learning_rate": 0.0})
    assert trainer.train().global_step == 2


def sft_trainer(folder, model, processor, rows):
    dataset = datasets.Dataset.from_list(rows)
    trainer = trl.SFTTrainer(
        model,
        trl.SFTConfig(**tiny.arguments(folder, **CHOOSING), bf16=False),
        train_dataset=dataset,
        eval_dataset=dataset,
        processing_class=processor,
    )
    trainer.add_callback(refscore.GenerationCallback(dataset, METRICS))
    return trainer


def test_sft_trainer_with_chat_messages(tmp_path):
    rows = [{"messages": chat} for chat in CHATS]
    trainer = sft_trainer(tmp_path, make_model(decoder_only=True), tiny.chat_tokenizer(), rows)
    trainer.train()
    prompts = [f"{question} say:" for question in QUESTIONS]
    check_that_the_best_was_kept(trainer, by_hand(trainer.model, tiny.chat_tokenizer(), prompts))


def test_sft_trainer_with_images(tmp_path):
    (model, processor), images = tiny.vision_model(), tiny.pictures()
    rows = [
        {"prompt": chat[:1], "completion": chat[1:], "images": [image]}
        for chat, image in zip(CHATS, images, strict=True)
    ]
    trainer = sft_trainer(tmp_path, model, processor, rows)
    trainer.train()
    prompts = [f"<image> {question} say:" for question in QUESTIONS]
    check_that_the_best_was_kept(trainer, by_hand(trainer.model, processor, prompts, images))


@pytest.mark.parametrize("inline", [False, True])
def test_trainer_with_images_in_a_column_or_in_the_messages(tmp_path, inline):
    (model, processor), images = tiny.vision_model(), tiny.pictures()
    rows = []
    for question, answer, image in zip(QUESTIONS, ANSWERS, images, strict=True):
        blocks = [{"type": "text", "text": question}, {"type": "image", "text": None, "image": image}]
        asked = {"messages": [{"role": "user", "content": blocks}]}
        rows.append(
            {
                "reference": answer,
                **(asked if inline else {"prompt": f"{question} <image> say:", "image": image}),
            }
        )
    trainer = tiny.plain_trainer(tmp_path, [refscore.GenerationCallback(rows, METRICS)], model, processor)
    expected = by_hand(model, processor, [f"{question} <image> say:" for question in QUESTIONS], images)
    assert scores_in(trainer.evaluate()) == close(expected)


def test_an_encoder_decoder_model_and_a_data_frame(tmp_path):
    model, tokenizer = make_model(), make_tokenizer()
    frame = datasets.Dataset.from_dict({"en": QUESTIONS, "de": ANSWERS}).to_pandas()
    callback = refscore.GenerationCallback(frame, METRICS, prompt_column="en", reference_column="de")
    metrics = tiny.plain_trainer(tmp_path, [callback], model, tokenizer).evaluate()
    assert scores_in(metrics) == close(by_hand(model, tokenizer, QUESTIONS))


def test_training_is_the_same_with_and_without_it(tmp_path):
    def train(callbacks):
        tokenizer = tiny.chat_tokenizer()
        tokenizer.pad_token = None
        before = tokenizer.backend_tokenizer.to_str()
        trainer = tiny.plain_trainer(
            tmp_path, callbacks, None, tokenizer, max_steps=3, eval_strategy="steps", eval_steps=1
        )
        trainer.train()
        assert (tokenizer.pad_token, tokenizer.padding_side) == (None, "right")
        assert tokenizer.backend_tokenizer.to_str() == before
        weights = torch.cat([each.flatten() for each in trainer.model.parameters()])
        return (
            weights.tolist(),
            torch.rand(1).item(),
            random.random(),
            trainer.model.generation_config.to_dict(),
        )

    def augment(rows):
        return {**rows, "noise": [random.random() + torch.rand(1).item()] * len(rows["prompt"])}

    dataset = datasets.Dataset.from_list(ROWS).with_transform(augment)
    assert train([refscore.GenerationCallback(dataset, METRICS, do_sample=True)]) == train([])


def test_several_evaluation_sets_generate_once_and_a_test_set_gets_no_scores(tmp_path):
    trainer = tiny.plain_trainer(
        tmp_path, [refscore.GenerationCallback(ROWS, METRICS, log_samples=1)], **CHOOSING
    )
    trainer.eval_dataset = dict.fromkeys(("first", "second"), trainer.train_dataset)
    trainer.train()
    assert not any("bleu" in key for key in trainer.evaluate("first", metric_key_prefix="test"))
    assert [each["step"] for each in read_jsonl(tmp_path / "generations.jsonl")] == [1, 2, 3, 4]
    # The best weights have been loaded since, at the same step.
    final = trainer.evaluate("first", metric_key_prefix="eval_final")
    assert scores_in(final) == close(by_hand(trainer.model, tiny.chat_tokenizer(), QUESTIONS))
    assert len(read_jsonl(tmp_path / "generations.jsonl")) == 5


def test_evaluating_another_dataset_warns_that_the_scores_are_not_its(tmp_path):
    trainer = tiny.plain_trainer(tmp_path, [refscore.GenerationCallback(ROWS, METRICS)])
    trainer.eval_dataset = datasets.Dataset.from_list(trainer.eval_dataset).add_column("unused", QUESTIONS)
    assert scores_in(trainer.evaluate()) == scores_in(trainer.evaluate())
    with pytest.warns(refscore.RefscoreWarning, match="its own 7 rows.*name="):
        trainer.evaluate(trainer.eval_dataset.select([0, 1]))


def test_a_metric_watched_by_its_name_and_not_its_key_warns_before_training(tmp_path):
    trainer = tiny.plain_trainer(
        tmp_path, [refscore.GenerationCallback(ROWS, "cider")], max_steps=1, metric_for_best_model="cider"
    )
    trainer.args.save_strategy = "no"
    with pytest.warns(refscore.RefscoreWarning, match="gives eval_cider_d"):
        trainer.train()


def test_reasoning_is_removed_even_where_its_tags_are_special_tokens(tmp_path):
    tokenizer, model = tiny.chat_tokenizer(), make_model(decoder_only=True)
    tokenizer.add_special_tokens({"additional_special_tokens": ["<think>", "</think>"]})
    said = torch.tensor(
        tokenizer(["<think> a cat </think> the dog </s> red", "<think> a a a a a a a"])["input_ids"]
    )
    model.generate = lambda input_ids, **_: torch.cat([input_ids, said], dim=1)
    callback = refscore.GenerationCallback(ROWS[:2], "rouge")
    with pytest.warns(refscore.RefscoreWarning, match=r"stopped 1 answer.*max_new_tokens"):
        tiny.plain_trainer(tmp_path, [callback], model, tokenizer).evaluate()
    assert callback.predictions == ["the dog", ""]


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_raw_metrics_get_the_answer_as_written(tmp_path):
    tokenizer, model = tiny.chat_tokenizer(), make_model(decoder_only=True)
    tokenizer.add_special_tokens({"additional_special_tokens": ["<think>", "</think>"]})
    text = "<think> a cat </think> the red dog"
    said = torch.tensor([tokenizer.encode(f"{text} </s>")])
    model.generate = lambda input_ids, **_: torch.cat([input_ids, said], dim=1)
    rows = [{"prompt": "a", "completion": "the dog"}]
    callback = refscore.GenerationCallback(rows, {"rouge": {}, "chrf": {"raw": True}})
    scores = tiny.plain_trainer(tmp_path, [callback], model, tokenizer).evaluate()
    assert scores["eval_rouge1"] == pytest.approx(0.8)
    assert scores["eval_chrf"] == refscore.ChrfScorer(raw=True).score([text], ["the dog"]).score


@pytest.fixture(scope="module")
def two_ranks(tmp_path_factory):
    """The folder in which two ranks have saved what they found."""
    folder = tmp_path_factory.mktemp("ranks")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(probe.getsockname()[1]), "WORLD_SIZE": "2"}
    ranks = [
        subprocess.Popen(
            [sys.executable, "-m", "tests.integrations.training.generation", folder],
            cwd=ROOT,
            env={**os.environ, **group, "RANK": rank, "LOCAL_RANK": rank, "LOCAL_WORLD_SIZE": "2"},
        )
        for rank in "01"
    ]
    try:
        assert [rank.wait(600) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    return folder


@pytest.mark.parametrize("sharding", ["fsdp1", "fsdp2"])
def test_sharded_training_is_the_same_with_and_without_it(two_ranks, sharding):
    for rank in "01":
        runs = json.loads((two_ranks / f"fsdp{rank}.json").read_text())
        assert runs[sharding]["loss"] == runs[f"{sharding} alone"]["loss"]
        assert runs[sharding]["eval_chrf"] == runs["whole"]["eval_chrf"]
        assert runs["whole"]["eval_chrf"][0] != runs["whole"]["eval_chrf"][-1]


def test_two_ranks_give_the_numbers_of_one(two_ranks, tmp_path):
    expected = tiny.evaluate_greedy_and_sampled(tmp_path)
    assert [json.loads((two_ranks / f"rank{rank}.json").read_text()) for rank in "01"] == [expected] * 2
    samples = read_jsonl(two_ranks / "generations.jsonl")
    assert [(each["prompt"], each["prediction"]) for each in samples] == [
        (QUESTIONS[row], expected["predictions"][0][row]) for row in (0, 3)
    ]


@pytest.mark.parametrize(
    ("dataset", "options", "message"),
    [
        ([{"text": "a", "reference": "b"}], {}, "no column of prompts.*text, reference.*prompt_column="),
        ([{"prompt": "a", "answer": "b"}], {}, "no column of references.*reference_column="),
        (ROWS, {"reference_column": "completions"}, "Did you mean 'completion'"),
        ([*ROWS, {"completion": "b"}], {}, r"prompts\[7\] must be a text"),
        ([*ROWS, {"prompt": "a"}], {}, r"references\[7\]"),
        ([{"prompt": "say: a dog", "reference": "a dog"}], {}, "shown the answers"),
        ({"train": datasets.Dataset.from_list(ROWS)}, {}, "one split"),
        ([], {}, "no rows"),
    ],
)
def test_a_wrong_dataset_is_refused_at_once(dataset, options, message):
    with pytest.raises(refscore.RefscoreError, match=message):
        refscore.GenerationCallback(dataset, "bleu", **options)


@pytest.mark.parametrize(
    ("rows", "options", "changes", "message"),
    [
        ([{"messages": chat} for chat in CHATS], {}, {}, "no chat template"),
        ([{**row, "image": "a.png"} for row in ROWS], {}, {}, "processor="),
        (ROWS, {"max_new_token": 5}, {}, "max_new_token"),
        (ROWS, {}, {"greater_is_better": False}, "greater_is_better=True"),
        (ROWS[:1], {}, {}, "a single row"),
        # The most tokens, and not the most characters.
        (
            [{"prompt": text, "reference": "a"} for text in ("park" * 600, "a " * 1020)],
            {},
            {},
            r"prompts\[1\] has 1,020 tokens, its answer up to 9.*1,024 positions.*max_prompt_length=",
        ),
    ],
)
def test_what_would_fail_later_fails_before_the_first_step(tmp_path, rows, options, changes, message):
    callback = refscore.GenerationCallback(rows, METRICS, **options)
    tokenizer = make_tokenizer(decoder_only=True)
    trainer = tiny.plain_trainer(tmp_path, [callback], None, tokenizer, **CHOOSING, **changes)
    with pytest.raises(ValueError, match=message):
        trainer.train()
    assert trainer.state.global_step == 0


@pytest.mark.parametrize("metrics", ["ter", {"chrf": 1, "ter": -1}], ids=str)
def test_the_checkpoint_with_the_highest_ter_is_not_kept(tmp_path, metrics):
    callback = refscore.GenerationCallback(ROWS, metrics, details=True)
    trainer = tiny.plain_trainer(tmp_path, [callback], **{**CHOOSING, "metric_for_best_model": "ter"})
    with pytest.raises(ValueError, match="greater_is_better=False"):
        trainer.train()
    assert trainer.state.global_step == 0
