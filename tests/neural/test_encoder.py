"""The encoder, against sentence-transformers and against running the network on one text at a time."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscore.neural.encoder import Encoder, load_encoder
from tests.support import rows

WORDS = ["a", "dogs", "가", "", " ", "\0", "[SEP]", "a dog", ".a" * 9]


@pytest.mark.parametrize("name", ["all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2"])
def test_texts_get_the_vectors_of_sentence_transformers(published, name):
    library = pytest.importorskip("sentence_transformers")
    encoder = published(f"sentence-transformers/{name}")
    texts = [row["references"][0] for data in ("flickr8k_expert", "ntrex_en-ko") for row in rows(data)[:5]]
    texts += ["", "  Padded, with CAPITALS and a\nline break. ", "A long text goes on and on. " * 60]
    reference = library.SentenceTransformer(f"sentence-transformers/{name}", device="cpu")
    assert encoder.embed_texts(texts) == pytest.approx(
        reference.encode(texts, normalize_embeddings=True), abs=1e-5
    )
    assert encoder.max_length == reference.max_seq_length
    assert encoder.count_truncated(texts * 2) == 1


def test_a_word_is_the_mean_of_its_pieces_in_the_sentence(tiny_encoder):
    import torch
    from transformers import AutoModel, AutoTokenizer

    words = ["the", "dogs", "eat", "cats", "."]
    inputs = AutoTokenizer.from_pretrained(tiny_encoder)(words, is_split_into_words=True, return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(tiny_encoder)(**inputs).last_hidden_state[0].numpy()
    means = np.array([states[np.array(inputs.word_ids()) == at].mean(axis=0) for at in range(len(words))])
    found, _ = load_encoder(tiny_encoder).embed_words([words, ["a"]])
    assert found == pytest.approx(means / np.linalg.norm(means, axis=1, keepdims=True), abs=1e-5)


def test_a_long_sentence_is_read_in_even_windows(tiny_encoder):
    first, second = ["a", "dog", "runs", "."], ["the", "cat", "sits", "."]
    whole, *halves = load_encoder(tiny_encoder).embed_words([first + second, first, second])
    assert whole == pytest.approx(np.concatenate(halves))


@settings(max_examples=20)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=12), max_size=3))
def test_every_word_gets_a_unit_vector_or_zeros(tiny_encoder, sentences):
    found = load_encoder(tiny_encoder).embed_words(sentences)
    assert [vectors.shape for vectors in found] == [(len(words), 16) for words in sentences]
    for vectors in found:
        assert set(np.linalg.norm(vectors, axis=1).round(4).tolist()) <= {0, 1}


def test_threads_share_one_encoder_and_get_their_own_vectors(tiny_encoder):
    texts = [["a dog " * (n + 1), "the cats"] for n in range(12)]
    with ThreadPoolExecutor(4) as pool:
        encoders = set(pool.map(load_encoder, [tiny_encoder] * 4))
        found = list(pool.map(lambda each: load_encoder(tiny_encoder).embed_texts(each), texts))
    (encoder,) = encoders
    assert np.array_equal(found, [encoder.embed_texts(each) for each in texts])
    alone = Encoder(str(tiny_encoder), None, "cpu")  # It has a cache of its own.
    assert np.array(found) == pytest.approx(np.array([alone.embed_texts(each) for each in texts]), abs=1e-6)


def test_loading_is_quiet_and_a_folder_is_signed_by_its_weights(tiny_encoder, tmp_path, capfd):
    from safetensors.torch import load_file, save_file

    folder = shutil.copytree(tiny_encoder, tmp_path / tiny_encoder.name)
    weights = load_file(tiny_encoder / "model.safetensors")
    save_file({name: value * 2 for name, value in weights.items()}, folder / "model.safetensors")
    capfd.readouterr()
    assert load_encoder(folder).signature != load_encoder(tiny_encoder).signature
    assert capfd.readouterr().err == ""


def test_missing_and_pickled_weights_are_refused(tiny_encoder, tmp_path):
    import torch
    from safetensors.torch import load_file, save_file

    folder = shutil.copytree(tiny_encoder, tmp_path / "broken")
    weights = load_file(tiny_encoder / "model.safetensors")
    save_file(dict(list(weights.items())[1:]), folder / "model.safetensors")
    with pytest.raises(ValueError, match="lacks 1 of its weights"):
        load_encoder(folder)

    (folder / "model.safetensors").unlink()
    torch.save(weights, folder / "pytorch_model.bin")
    with pytest.raises(OSError, match="with safetensors weights"):
        load_encoder(folder)


def test_a_folder_without_its_vocabulary_is_refused(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "wordless")
    (folder / "vocab.txt").unlink()
    with pytest.raises((OSError, ValueError), match="wordless"):
        load_encoder(folder)


def test_an_unreachable_hub_is_not_taken_for_a_missing_token_limit(monkeypatch):
    from huggingface_hub import errors

    from refscore.neural import encoder

    def fail(*arguments, **options):
        raise errors.LocalEntryNotFoundError("The connection dropped.")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", fail)
    monkeypatch.setattr(encoder, "offline_reason", lambda: None)
    with pytest.raises(ConnectionError, match=r"sentence_bert_config\.json"):
        encoder._sentence_transformers_settings("someone/encoder", None)
