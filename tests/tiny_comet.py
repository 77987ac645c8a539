"""A tiny COMET model folder with random weights, written without unbabel-comet or the network.

Its scores mean nothing, but they are repeatable and depend on every input. Needs the `comet` extra.
"""

import string
from pathlib import Path

CLASSES = {
    "regression": "regression_metric",
    "referenceless": "referenceless_regression_metric",
    "ranking": "ranking_metric",
    "kiwi": "unified_metric",
    "xcomet": "xcomet_metric",
}
WIDTH = 16
LAYERS = 3
HIDDEN_SIZES = [16, 8]
WORDS = (
    "the a of and to in is was on it that cat dog sat mat der die das und ist ein nicht er en ing ed ch st"
)


def build(folder, kind="regression"):
    """Write a model of one of the kinds in CLASSES into `folder`, and return the folder as a Path."""
    import torch

    folder = Path(folder).resolve()
    has_spans = kind == "xcomet"
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        encoder = write_encoder(folder / "encoder", "xlm-roberta-xl" if has_spans else "xlm-roberta")
        weights = {f"encoder.model.{name}": value for name, value in encoder.state_dict().items()}
        weights.update(_top_weights(kind))

    settings = {
        "class_identifier": CLASSES[kind],
        "encoder_model": "XLM-RoBERTa-XL" if has_spans else "XLM-RoBERTa",
        "pretrained_model": str(folder / "encoder"),
        "local_files_only": False,
    }
    if kind != "ranking":
        settings.update(hidden_sizes=HIDDEN_SIZES, final_activation="Sigmoid")
    if kind == "kiwi":
        settings["input_segments"] = ["mt", "src"]
    if has_spans:
        settings["word_layer"] = 0  # Later layers of a random network give every token the same label.
    checkpoint = {"state_dict": weights, "hyper_parameters": settings, "pytorch-lightning_version": "2.6.6"}
    (folder / "checkpoints").mkdir(exist_ok=True)
    torch.save(checkpoint, folder / "checkpoints" / "model.ckpt")
    (folder / "hparams.yaml").write_text(f"class_identifier: {CLASSES[kind]}\n")
    return folder


def write_encoder(folder, model_type, vocabulary_size=None):
    """Write an encoder's config and tokenizer into `folder`, and return the encoder, with random weights."""
    import torch
    from transformers import AutoConfig, AutoModel

    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = _tokenizer()
    tokenizer.save(str(folder / "tokenizer.json"))
    config = AutoConfig.for_model(
        model_type,
        vocab_size=vocabulary_size or tokenizer.get_vocab_size(),
        hidden_size=WIDTH,
        num_hidden_layers=LAYERS,
        num_attention_heads=2,
        intermediate_size=2 * WIDTH,
        max_position_embeddings=512 if model_type == "bert" else 514,
        # Wide weights and uneven layer norms, so that a mistake anywhere moves the scores.
        initializer_range=0.3,
    )
    config.save_pretrained(folder)
    encoder = AutoModel.from_config(config, add_pooling_layer=False)
    with torch.no_grad():
        for name, value in encoder.named_parameters():
            if "layernorm" in name.lower().replace("_", ""):
                value.add_(0.2 * torch.randn_like(value))
    return encoder


def _tokenizer():
    from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

    special = ["<s>", "<pad>", "</s>", "<unk>"]
    letters = "▁" + string.ascii_letters + string.digits + string.punctuation + "äöüß고양이가는다猫的是"
    pieces = [*letters, *WORDS.split(), *("▁" + piece for piece in [*string.ascii_letters, *WORDS.split()])]
    vocabulary = [(token, 0.0) for token in special] + [(piece, -5.0) for piece in dict.fromkeys(pieces)]
    tokenizer = Tokenizer(models.Unigram([*vocabulary, ("<mask>", 0.0)], unk_id=3))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    tokenizer.decoder = decoders.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", pair="<s> $A </s> </s> $B </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer.add_special_tokens([*special, "<mask>"])
    return tokenizer


def _top_weights(kind):
    """Return the layer mix, the head and the error tagger, as far as this kind of model has them."""
    import torch

    weights = {"layerwise_attention.gamma": torch.tensor([1.3])}
    for layer, logit in enumerate([0.3, -2.0, 0.1, 0.5]):
        weights[f"layerwise_attention.scalar_parameters.{layer}"] = torch.tensor([logit])
    if kind != "ranking":
        sizes = [WIDTH * {"regression": 6, "referenceless": 4}.get(kind, 1), *HIDDEN_SIZES, 1]
        for layer in range(len(sizes) - 1):
            weights[f"estimator.ff.{3 * layer}.weight"] = 0.3 * torch.randn(sizes[layer + 1], sizes[layer])
            weights[f"estimator.ff.{3 * layer}.bias"] = 0.1 * torch.randn(sizes[layer + 1])
    if kind == "xcomet":
        weights["hidden2tag.weight"] = torch.randn(4, WIDTH, generator=torch.Generator().manual_seed(4))
        weights["hidden2tag.bias"] = torch.tensor([2.0, 0.0, 0.0, 0.0])
    return weights
