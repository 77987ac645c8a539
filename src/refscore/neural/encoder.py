"""A sentence encoder for the soft variants: a vector for each text, or for each word in its sentence."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np

from refscore._runtime.downloads import offline_reason
from refscore._runtime.errors import InputError
from refscore._runtime.extras import require
from refscore._runtime.locks import Lock
from refscore.neural.batching import EmbeddingCache, Ids, pad_batch, tokenize_in_batches
from refscore.neural.devices import choose_device
from refscore.neural.hub import MissingFileError, NotCachedError, local_path, model_file
from refscore.neural.pretrained import LONGEST_INPUT, load_pretrained
from refscore.neural.pretrained import Vectors as Vectors

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_CACHE_BYTES = 32 << 20
_LOADING = Lock()


def load_encoder(
    model: str | os.PathLike[str], revision: str | None = None, device: str | None = None
) -> "Encoder":
    """Return the encoder with this Hub id or in this folder. Callers with equal settings share one."""
    with _LOADING:
        require("torch", "soft")
        require("transformers", "soft")
        name = os.fspath(local_path(model, revision) or model)
        return _shared_encoder(name, revision, str(choose_device(device)))


@lru_cache(maxsize=2)
def _shared_encoder(model: str, revision: str | None, device: str) -> "Encoder":
    try:
        return Encoder(model, revision, device)
    except OSError as error:
        raise OSError(
            f"Cannot load the encoder {model}. It must be a Hub id or a folder, with safetensors weights;"
            f" for offline use, first run `hf download` on it. The cause: {error}"
        ) from error


class Encoder:
    """Averages a transformer's last layer. Get one from `load_encoder`. Threads may share it."""

    def __init__(self, model: str, revision: str | None, device: str) -> None:
        self._device = choose_device(device)
        loaded = load_pretrained(model, revision, self._device)
        self._network, tokenizer, self.signature = loaded.network, loaded.tokenizer, loaded.signature
        if loaded.is_encoder_decoder:
            raise InputError(f"{model} is an encoder-decoder model. Choose a sentence encoder.")
        self.dimensions: int = self._network.config.hidden_size
        self._means: EmbeddingCache[Vectors] = EmbeddingCache(self._device, _CACHE_BYTES)
        self._states: EmbeddingCache[Vectors] = EmbeddingCache(self._device, _CACHE_BYTES)

        self._padding = tokenizer.pad_token_id or 0
        # Threads cannot share transformers' tokenizer, which changes its settings on every call.
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._opening, self._closing = loaded.opening, loaded.closing

        settings = _sentence_transformers_settings(model, loaded.revision)
        self._lowercases = bool(settings.get("do_lower_case"))
        #: The most pieces that the model reads at once, counting its special tokens.
        self.max_length: int = settings.get("max_seq_length") or min(loaded.max_length, LONGEST_INPUT)
        self._room = self.max_length - len(self._opening) - len(self._closing)

    def embed_texts(self, texts: Sequence[str], *, progress_bar: bool = False) -> Vectors:
        """Return one vector of unit length per text, as sentence-transformers' mean pooling gives it.

        Only the start of a long text is read: `count_truncated` says how many are cut.
        """
        inputs = {text: ids[: self._room] for text, ids in self._pieces(texts, str.strip).items()}
        means = self._run(inputs.values(), self._means, lambda states: states.mean(axis=0), progress_bar)
        vectors = np.array([means[inputs[text]] for text in texts], np.float32)
        return _unit_length(vectors.reshape(-1, self.dimensions))

    def count_truncated(self, texts: Sequence[str]) -> int:
        """Return how many of the distinct texts are too long for `embed_texts` to read to the end."""
        return sum(len(ids) > self._room for ids in self._pieces(texts, str.strip).values())

    def embed_words(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """Return, for each sentence, one vector of unit length per word: the mean of the word's pieces.

        A long sentence is read in windows, so no word is lost. A word that the model's tokenizer drops,
        such as a control character, gets zeros.
        """
        # With the space, byte-level tokenizers spell a word as they do inside a sentence.
        pieces = self._pieces(chain.from_iterable(sentences), " {}".format)
        windows = [list(self._windows([pieces[word][: self._room] for word in words])) for words in sentences]
        inputs = {window: tuple(chain.from_iterable(window)) for window in chain.from_iterable(windows)}
        states = self._run(inputs.values(), self._states, np.copy, False)
        vectors = {window: self._pool(window, states[ids]) for window, ids in inputs.items()}
        return [np.concatenate([vectors[window] for window in parts]) for parts in windows]

    def _pieces(self, texts: Iterable[str], prepare: Callable[[str], str]) -> dict[str, Ids]:
        """Return the ids of each distinct text's pieces."""
        distinct = dict.fromkeys(texts)
        prepared = (prepare(text.lower() if self._lowercases else text) for text in distinct)
        encodings = tokenize_in_batches(self._tokenizer, prepared)
        return {text: tuple(encoding.ids) for text, encoding in zip(distinct, encodings, strict=True)}

    def _windows(self, words: Sequence[Ids]) -> Iterator[tuple[Ids, ...]]:
        """Cut a sentence between words into parts of about equal length that the model can read."""
        total = sum(map(len, words))
        share = total / max(-(-total // self._room), 1)
        start = used = 0
        for at, word in enumerate(words):
            if word and (used >= share or used + len(word) > self._room):
                yield tuple(words[start:at])
                start, used = at, 0
            used += len(word)
        yield tuple(words[start:])

    def _pool(self, window: Sequence[Ids], states: Vectors) -> Vectors:
        lengths = np.array([len(word) for word in window], np.int64)
        starts = (lengths.cumsum() - lengths)[lengths > 0]
        sums = np.zeros((len(window), self.dimensions), np.float32)
        sums[lengths > 0] = np.add.reduceat(states[len(self._opening) :][: lengths.sum()], starts)
        return _unit_length(sums)

    def _run(
        self,
        inputs: Iterable[Ids],
        cache: EmbeddingCache[Vectors],
        keep: Callable[[Vectors], Vectors],
        progress_bar: bool,
    ) -> dict[Ids, Vectors]:
        """Run the network, and apply `keep` to each input's last layer, special tokens included."""

        def run(batch: list[Sequence[int]]) -> list[Vectors]:
            ids, mask = pad_batch(batch, self._padding, self._device)
            layer = self._network(input_ids=ids, attention_mask=mask.long()).last_hidden_state.cpu().numpy()
            return [keep(states[: len(pieces)]) for states, pieces in zip(layer, batch, strict=True)]

        marked = {ids: (*self._opening, *ids, *self._closing) or (self._padding,) for ids in inputs}
        bar = partial(embedding_progress, unit="token", wanted=progress_bar)
        found = cache.embed(marked.values(), run, bar)
        return {ids: found[whole] for ids, whole in marked.items()}


def embedding_progress(total: int, unit: str, wanted: bool) -> Any:
    """Return a progress bar that appears only in a terminal, and only if the work takes a while."""
    from tqdm.auto import tqdm

    return tqdm(total=total, desc="Embedding", unit=unit, delay=2, leave=False, disable=not wanted or None)


def _sentence_transformers_settings(model: str, revision: str | None) -> dict[str, Any]:
    try:
        return dict(json.loads(model_file(model, "sentence_bert_config.json", revision).read_bytes()))
    except MissingFileError:
        return {}
    except NotCachedError:
        if offline_reason():  # `hf download` fetches every file, and keeps no record of those a model lacks.
            return {}
        raise


def _unit_length(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return scaled
