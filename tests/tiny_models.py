"""A word-level tokenizer and tiny random models, whose output shares words with any text in WORDS."""

import random

WORDS = ["a", "the", "dog", "cat", "runs", "sits", "on", "red", "mat", "park"]


def sentences(count, seed):
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS, k=chance.randint(3, 7))) for _ in range(count)]


def make_tokenizer(decoder_only=False):
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    vocabulary = {word: i for i, word in enumerate(["<pad>", "</s>", "<unk>", "say:", *WORDS])}
    words = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    if not decoder_only:
        words.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    return PreTrainedTokenizerFast(
        tokenizer_object=words,
        pad_token="<pad>",
        eos_token="</s>",
        unk_token="<unk>",
        padding_side="left" if decoder_only else "right",
        model_input_names=["input_ids", "attention_mask"],
    )


def make_model(decoder_only=False):
    """Return a model that says three to eight words, which depend on its input."""
    import torch
    import transformers

    torch.manual_seed(0)
    shared = {"vocab_size": len(WORDS) + 4, "pad_token_id": 0, "eos_token_id": 1, "bos_token_id": None}
    if decoder_only:
        config = transformers.GPT2Config(n_embd=16, n_layer=1, n_head=2, initializer_range=1.0, **shared)
        model = transformers.GPT2LMHeadModel(config)
    else:
        sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
        config = transformers.T5Config(decoder_start_token_id=0, initializer_factor=3.0, **sizes, **shared)
        model = transformers.T5ForConditionalGeneration(config)
    model.generation_config = transformers.GenerationConfig(
        min_new_tokens=3,
        max_new_tokens=9,
        forced_eos_token_id=1,
        no_repeat_ngram_size=2,
        suppress_tokens=[0, 2, 3],
        pad_token_id=0,
        eos_token_id=1,
        decoder_start_token_id=None if decoder_only else 0,
    )
    return model.eval()


def generate(model, tokenizer, sources):
    """Return what the model says to each source, alone and without a Trainer."""
    texts = []
    for source in sources:
        inputs = tokenizer(source, return_tensors="pt")
        start = 0 if model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        texts.append(tokenizer.decode(model.generate(**inputs)[0, start:], skip_special_tokens=True))
    return texts


def encode(tokenizer, sources, labels):
    """Return a dataset. A decoder's labels must be as long as its inputs, so both are padded."""
    if tokenizer.padding_side == "right":
        return [
            dict(tokenizer(source, text_target=label)) for source, label in zip(sources, labels, strict=True)
        ]
    padded = {"padding": "max_length", "max_length": 8}
    return [
        {
            **tokenizer(source, **padded),
            "labels": [i or -100 for i in tokenizer(label, **padded)["input_ids"]],
        }
        for source, label in zip(sources, labels, strict=True)
    ]


def make_trainer(folder, model, tokenizer, compute_metrics, eval_dataset=None, **arguments):
    import transformers

    defaults = {"predict_with_generate": True, "per_device_eval_batch_size": 3, "disable_tqdm": True}
    return transformers.Seq2SeqTrainer(
        model=model,
        args=transformers.Seq2SeqTrainingArguments(
            str(folder), use_cpu=True, report_to="none", **{**defaults, **arguments}
        ),
        data_collator=transformers.DataCollatorForSeq2Seq(tokenizer),
        processing_class=tokenizer,
        compute_metrics=compute_metrics,
        eval_dataset=eval_dataset,
    )
