"""Tiny transformers with random weights and real kinds of tokenizer, written without the network."""

import json
import string

WORDS = "a the dog cat runs sits on red mat park"
#: The most tokens that each model reads at once.
LIMIT = 32
LAYERS = 3
_SIZES = {"hidden_size": 16, "num_hidden_layers": LAYERS, "num_attention_heads": 2, "intermediate_size": 24}
_BART = {"d_model": 16, "encoder_layers": LAYERS, "decoder_layers": 1, "encoder_ffn_dim": 24}
#: Each architecture's tokenizer and configuration.
KINDS = {
    "bert": ("wordpiece", _SIZES),
    "distilbert": ("wordpiece", {"dim": 16, "n_layers": LAYERS, "n_heads": 2, "hidden_dim": 24}),
    "electra": ("wordpiece", {**_SIZES, "embedding_size": 8}),
    "roberta": ("bytes", _SIZES),
    "bart": ("bytes", {**_BART, "decoder_ffn_dim": 24}),
    "deberta": ("bytes", {**_SIZES, "relative_attention": True, "pos_att_type": ["c2p", "p2c"]}),
    "longformer": ("bytes", {**_SIZES, "attention_window": [8] * LAYERS}),
}


def build(folder, kind="bert"):
    """Write a model's folder, and return it."""
    import torch
    import transformers

    folder.mkdir(parents=True, exist_ok=True)
    tokenizer, sizes = KINDS[kind]
    size = _write_wordpiece(folder) if tokenizer == "wordpiece" else _write_bytes(folder)
    (folder / "tokenizer_config.json").write_text(json.dumps({"model_max_length": LIMIT}))
    config = transformers.AutoConfig.for_model(kind, vocab_size=size, max_position_embeddings=64, **sizes)
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            # As in a trained model, context matters and all vectors share a direction.
            if weight.ndim > 1:
                weight.normal_(std=0.3)
            elif "norm" in name.lower() and name.endswith("bias"):
                weight.fill_(1)
    model.save_pretrained(folder)
    return folder


def options(folder, kind="bert"):
    """Return BertScorer's options for such a model."""
    return {"model_type": str(build(folder, kind)), "num_layers": 2}


def _write_wordpiece(folder):
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase + ".,"]
    pieces = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS.split(), *letters])
    (folder / "vocab.txt").write_text("\n".join(pieces))
    return len(pieces)


def _write_bytes(folder):
    from tokenizers.pre_tokenizers import ByteLevel

    merges = {(f"Ġ{word[:at]}", word[at]): None for word in WORDS.split() for at in range(len(word))}
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]"]
    pieces = [*special, *sorted(ByteLevel.alphabet()), *map("".join, merges)]
    (folder / "vocab.json").write_text(json.dumps({piece: at for at, piece in enumerate(pieces)}))
    lines = ["#version: 0.2", *map(" ".join, merges), ""]
    (folder / "merges.txt").write_text("\n".join(lines), "utf-8")
    return len(pieces)
