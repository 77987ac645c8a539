"""Tiny chat and vision-language models, and what they say without any callback.

As a program it evaluates on each rank that torchrun starts, and saves the scores.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np
import torch
import transformers

import refscore
from tests.tiny_models import WORDS, make_model, make_tokenizer, sentences

METRICS = {"bleu": {"max_order": 2}, "rouge": {"rouge_types": ["rouge1"]}, "cider_d": {}}
QUESTIONS, ANSWERS = sentences(7, seed=1), sentences(7, seed=2)
ROWS = [
    {"prompt": question, "completion": answer} for question, answer in zip(QUESTIONS, ANSWERS, strict=True)
]
TEMPLATE = (
    "{% for message in messages %}{% if message.role == 'assistant' %}say: {% endif %}"
    "{% if message.content is string %}{{ message.content }} {% else %}{% for block in message.content %}"
    "{{ '<image>' if 'text' not in block else block.text }} {% endfor %}{% endif %}"
    "{% if message.role == 'assistant' %}</s> {% endif %}{% endfor %}"
    "{% if add_generation_prompt %}say: {% endif %}"
)


def chat_tokenizer():
    """It pads on the right, as for training."""
    tokenizer = make_tokenizer(decoder_only=True)
    tokenizer.padding_side, tokenizer.chat_template = "right", TEMPLATE
    return tokenizer


def vision_model():
    """Return a LLaVA and its processor."""
    tokenizer = chat_tokenizer()
    tokenizer.add_special_tokens({"additional_special_tokens": ["<image>"]})
    pixels = transformers.CLIPImageProcessor(size={"shortest_edge": 8}, crop_size=8)
    processor = transformers.LlavaProcessor(
        pixels, tokenizer, 4, "default", chat_template=TEMPLATE, num_additional_image_tokens=1
    )
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlavaConfig(
        vision_config=transformers.CLIPVisionConfig(image_size=8, patch_size=4, **sizes),
        text_config=transformers.LlamaConfig(vocab_size=len(WORDS) + 5, initializer_range=1.0, **sizes),
        image_token_index=len(WORDS) + 4,
        vision_feature_layer=-1,
    )
    generation = make_model(decoder_only=True).generation_config
    generation.suppress_tokens = [0, 2, 3, len(WORDS) + 4]
    model = transformers.LlavaForConditionalGeneration(config)
    model.generation_config = generation
    return model, processor


def pictures():
    from PIL import Image

    pixels = np.random.default_rng(0).integers(0, 256, (len(ROWS), 8, 8, 3), np.uint8)
    return list(map(Image.fromarray, pixels))


def by_hand(model, processor, texts, images=None):
    """Generate for one row at a time, with no padding, and score with the plain scorers."""
    said = []
    for row, text in enumerate(texts):
        inputs = processor(text=text, return_tensors="pt", **({"images": images[row]} if images else {}))
        start = 0 if model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        with torch.no_grad():
            said.append(
                processor.decode(model.eval().generate(**inputs)[0, start:], skip_special_tokens=True)
            )
    assert len(set(said)) > 2
    return {
        "eval_bleu": refscore.BleuScorer(max_order=2).score(said, ANSWERS).score,
        "eval_rouge1": refscore.RougeScorer().score(said, ANSWERS).score,
        "eval_cider_d": refscore.CiderDScorer().score(said, ANSWERS).score,
    }


def scores_in(metrics):
    return {key: metrics[key] for key in ("eval_bleu", "eval_rouge1", "eval_cider_d")}


def arguments(folder, **changes):
    quiet = {"use_cpu": True, "report_to": "none", "disable_tqdm": True, "per_device_eval_batch_size": 3}
    return {"output_dir": str(folder), **quiet, **changes}


def plain_trainer(folder, callbacks, model=None, tokenizer=None, **changes):
    ids = [chat_tokenizer()(f"{row['prompt']} {row['completion']}")["input_ids"][:6] for row in ROWS]
    encoded = [{"input_ids": row, "labels": row} for row in ids]
    return transformers.Trainer(
        model or make_model(decoder_only=True),
        transformers.TrainingArguments(**arguments(folder, **changes)),
        data_collator=transformers.default_data_collator,
        train_dataset=encoded,
        eval_dataset=encoded,
        processing_class=tokenizer or chat_tokenizer(),
        callbacks=callbacks,
    )


def evaluate_greedy_and_sampled(folder, **changes):
    callbacks = [
        refscore.GenerationCallback(ROWS, METRICS, log_samples=2),
        refscore.GenerationCallback(ROWS, METRICS, name="sampled", do_sample=True, temperature=5.0),
    ]
    metrics = plain_trainer(folder, callbacks, **changes).evaluate()
    scores = {key: value for key, value in metrics.items() if key.endswith(("bleu", "rouge1", "cider_d"))}
    return {**scores, "predictions": [callback.predictions for callback in callbacks]}


if __name__ == "__main__":
    found = evaluate_greedy_and_sampled(sys.argv[1], ddp_backend="gloo")
    assert torch.distributed.get_world_size() == 2
    Path(sys.argv[1], f"rank{os.environ['RANK']}.json").write_text(json.dumps(found))
    from tests.integrations.training.sharded import compare

    Path(sys.argv[1], f"fsdp{os.environ['RANK']}.json").write_text(json.dumps(compare(ROWS[:3], sys.argv[1])))
    torch.distributed.destroy_process_group()
