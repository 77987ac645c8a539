"""Encoders for the tests: a tiny one with random weights, and published ones."""

import json

import pytest

from refscore.neural.encoder import load_encoder

PIECES = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    "a",
    "the",
    "dog",
    "cat",
    "run",
    "sit",
    "eat",
    "##s",
    ".",
]


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a small BERT that reads ten pieces at a time."""
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("tiny-encoder")
    (folder / "vocab.txt").write_text("\n".join(PIECES))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 10}))
    config = transformers.BertConfig(
        vocab_size=len(PIECES),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture
def published():
    """Load an encoder from the Hub, or skip the test."""
    pytest.importorskip("torch")
    pytest.importorskip("transformers")

    def load(model):
        try:
            return load_encoder(model)
        except OSError as error:
            pytest.skip(f"needs {model} from the Hub: {error}")

    return load
