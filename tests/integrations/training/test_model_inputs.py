"""What GenerationCallback gives models that are not plain chat models, against generating by hand."""

from types import SimpleNamespace

import pytest

import refscore
from tests.tiny_models import WORDS, make_model, make_tokenizer

transformers = pytest.importorskip("transformers")
import datasets  # noqa: E402
import torch  # noqa: E402

from tests.integrations.training import generation as tiny  # noqa: E402
from tests.integrations.training.generation import ANSWERS, QUESTIONS, ROWS  # noqa: E402

SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
VISION = {"image_size": 8, "patch_size": 4, "initializer_range": 1.0, **SIZES}
TEXT = {"vocab_size": len(WORDS) + 6, "bos_token_id": 1, "initializer_range": 1.0, **SIZES}


def answers(folder, rows, model, processor, **options):
    """Go through the events of a run that evaluates once, with no training data to suit each model."""
    callback = refscore.GenerationCallback(rows, "rouge", **options)
    trainer = tiny.plain_trainer(folder, [callback], model, processor)
    trainer.callback_handler.on_train_begin(trainer.args, trainer.state, trainer.control)
    trainer.log({"eval_runtime": 1})
    return callback.predictions


def given_to(model):
    """Record the ids of each call of `generate`."""
    calls, generate = [], model.generate
    model.generate = lambda **inputs: calls.append(inputs["input_ids"].tolist()) or generate(**inputs)
    return calls


def captioner(name):
    torch.manual_seed(0)
    words = ["[PAD]", "[CLS]", "[unused]", "[SEP]", "[UNK]", "[MASK]", *WORDS]
    tokenizer = transformers.BertTokenizer(vocab={word: at for at, word in enumerate(words)})
    pixels = transformers.CLIPImageProcessor(size={"shortest_edge": 8}, crop_size=8)
    if name == "git":
        config = transformers.GitConfig(vision_config=VISION, eos_token_id=3, **TEXT)
        return transformers.GitForCausalLM(config).eval(), transformers.GitProcessor(pixels, tokenizer)
    text = {**TEXT, "sep_token_id": 3, "encoder_hidden_size": 16}
    config = transformers.BlipConfig(text_config=text, vision_config=VISION)
    model = transformers.BlipForConditionalGeneration(config)
    return model.eval(), transformers.BlipProcessor(pixels, tokenizer)


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize(("name", "prompt"), [("blip", None), ("git", None), ("git", "the red")])
def test_captioners(tmp_path, name, prompt):
    (model, processor), images = captioner(name), tiny.pictures()
    rows = {"image": images, "reference": ANSWERS, **({"prompt": [prompt] * 7} if prompt else {})}
    start = {"input_ids": torch.tensor([[1, *processor.tokenizer.encode(prompt)[1:-1]]])} if prompt else {}
    expected = [
        model.generate(**processor(images=image, return_tensors="pt"), **start, max_new_tokens=4)[0]
        for image in images
    ]
    marks = set(processor.tokenizer.all_special_ids)
    expected = [ids[3 if prompt else 1 :].tolist() for ids in expected]
    expected = [processor.decode([token for token in ids if token not in marks]) for ids in expected]
    assert any(expected)
    assert answers(tmp_path, rows, model, processor, max_new_tokens=4) == expected


def test_rows_with_none_one_or_two_images_all_keep_their_question(tmp_path):
    (model, processor), images = tiny.vision_model(), tiny.pictures()
    # As SmolVLM's, this template takes every content for a list of blocks.
    processor.chat_template = (
        "{% for message in messages %}{% for block in message.content %}"
        "{{ '<image>' if block.type == 'image' else block.text }} {% endfor %}{% endfor %}say:"
    )
    rows = [
        {"prompt": [{"role": "user", "content": question}], "reference": "a", "images": images[:count]}
        for question, count in zip(QUESTIONS, (0, 2, 1), strict=False)
    ]
    texts = [
        {**row, "prompt": "<image> " * len(row["images"]) + f"{row['prompt'][0]['content']} say:"}
        for row in rows
    ]
    assert answers(tmp_path, rows, model, processor) == answers(
        tmp_path, texts, model, processor, batch_size=1
    )


def test_a_broken_image_in_any_row_is_refused_before_training(tmp_path):
    images = [*tiny.pictures()[:6], str(tmp_path / "absent.png")]
    rows = {"prompt": ["<image> say:"] * 7, "image": images, "reference": ANSWERS}
    trainer = tiny.plain_trainer(tmp_path, [refscore.GenerationCallback(rows, "rouge")], *tiny.vision_model())
    with pytest.raises(ValueError, match=r"Rows 6 to 6 cannot be encoded.*absent\.png"):
        trainer.train()
    assert trainer.state.global_step == 0


@pytest.mark.parametrize("as_frame", [False, True])
def test_chats_are_rendered_with_their_rows_options_and_without_arrows_padding(tmp_path, as_frame):
    model, tokenizer = make_model(decoder_only=True), tiny.chat_tokenizer()
    tokenizer.chat_template = (
        "{{ opener }} {{ tools[0].name if tools }} {% for each in messages %}{{ 'red' if 'name' in each }}"
        " {{ each.content }} {% endfor %}"
    )
    dataset = datasets.Dataset.from_dict(
        {
            "prompt": [[{"role": "user", "content": "dog", **more}] for more in ({"name": "Ada"}, {})],
            "chat_template_kwargs": [{"opener": "the"}, {"opener": "a"}],
            "tools": [None, [{"name": "park"}]],
            "reference": ["a", "a"],
        }
    )
    calls = given_to(model)
    answers(tmp_path, dataset.to_pandas() if as_frame else dataset, model, tokenizer)
    assert tokenizer.batch_decode(calls[-1]) == ["the red dog", "a park dog"]


@pytest.mark.parametrize(("decoder_only", "kept"), [(True, "on the mat"), (False, "a dog </s>")])
def test_max_prompt_length_keeps_the_side_that_the_model_needs(tmp_path, decoder_only, kept):
    model, tokenizer = make_model(decoder_only), make_tokenizer(decoder_only)
    calls, rows = given_to(model), [{"prompt": "a dog sits on the mat", "reference": "a"}]
    answers(tmp_path, rows, model, tokenizer, max_prompt_length=3)
    assert tokenizer.batch_decode(calls[-1]) == [kept]


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_max_length_wins_over_the_models_max_new_tokens(tmp_path):
    said = answers(tmp_path, ROWS, make_model(), make_tokenizer(), max_length=6)
    assert max(len(text.split()) for text in said) == 4


def test_prompts_that_follow_virtual_tokens_are_not_padded(tmp_path):
    model = make_model(decoder_only=True)
    model.active_peft_config = SimpleNamespace(is_prompt_learning=True)
    calls = given_to(model)
    answers(tmp_path, ROWS, model, tiny.chat_tokenizer())
    assert {len(batch) for batch in calls} == {1}
