"""A sentence encoder for the soft variants: a vector for each text, or for each word in its sentence."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refscore._runtime.errors import InputError
from refscore._runtime.extras import require
from refscore._runtime.locks import Lock
from refscore._runtime.messages import Option
from refscore.neural.devices import (
    choose_device,
    default_token_budget,
    exact_inference,
    pad_batch,
    run_in_batches,
    use_fast_cpu_linear,
)

Vectors = NDArray[np.float32]
#: The ids of a word's pieces.
_Word = tuple[int, ...]

# For a model that states no limit of its own.
_LONGEST_INPUT = 512
_LOADING = Lock()


def load_encoder(
    model: str | os.PathLike[str], revision: str | None = None, device: str | None = None
) -> "Encoder":
    """Return the encoder with this Hub id or in this folder. Callers with equal settings share one."""
    with _LOADING:
        require("torch", "soft")
        require("transformers", "soft")
        name = os.path.expanduser(model)
        if os.path.isdir(name):
            if revision is not None:
                raise InputError(
                    Option("revision", revision), f" applies to a model on the Hub, but {name} is local."
                )
            name = os.path.abspath(name)
        return _shared_encoder(name, revision, str(choose_device(device)))


@lru_cache(maxsize=2)
def _shared_encoder(model: str, revision: str | None, device: str) -> "Encoder":
    try:
        with _no_loading_bar():
            return Encoder(model, revision, device)
    except OSError as error:
        raise OSError(
            f"Cannot load the encoder {model}. It must be a Hub id or a folder, with safetensors weights;"
            f" for offline use, first run `hf download` on it. The cause: {error}"
        ) from error


class Encoder:
    """A transformer whose last layer is averaged. It is safe from several threads. Use `load_encoder`."""

    def __init__(self, model: str, revision: str | None, device: str) -> None:
        from transformers import AutoTokenizer
        from transformers.utils import cached_file

        if os.path.isdir(model):
            #: The model and the version of it that is loaded.
            self.signature = f"{Path(model).name}@{_weights_digest(Path(model))}"
        else:
            # The cache names a snapshot's folder after its commit, so every file comes from one commit.
            revision = Path(cached_file(model, "config.json", revision=revision)).parent.name
            self.signature = f"{model}@{revision[:12]}"

        self._device = choose_device(device)
        self._network = _load_network(model, revision).to(self._device).eval()
        if self._device.type == "cpu":
            use_fast_cpu_linear(self._network)
        self.dimensions: int = self._network.config.hidden_size

        tokenizer = AutoTokenizer.from_pretrained(model, revision=revision, trust_remote_code=False)
        # Without its files, transformers 5 builds a tokenizer to which every word is unknown.
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise InputError(f"The encoder {model} has no vocabulary: its tokenizer's files are missing.")
        self._padding = tokenizer.pad_token_id or 0
        # The wrapper changes its settings on every call, which threads cannot share. The backend does not.
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        sample = self._tokenizer.encode("a")
        self._opening = sample.ids[: sample.special_tokens_mask.index(0)]
        self._closing = sample.ids[len(self._opening) + sample.special_tokens_mask.count(0) :]

        settings = _sentence_transformers_settings(model, revision)
        self._lowercases = bool(settings.get("do_lower_case"))
        positions = getattr(self._network.config, "max_position_embeddings", _LONGEST_INPUT)
        #: The most pieces that the model reads at once, with its opening and closing marks.
        self.max_length: int = settings.get("max_seq_length") or min(
            positions, tokenizer.model_max_length, _LONGEST_INPUT
        )
        self._room = self.max_length - len(self._opening) - len(self._closing)

    def embed_texts(self, texts: Sequence[str], *, progress_bar: bool = False) -> Vectors:
        """Return one vector of unit length per text, as sentence-transformers' mean pooling gives it.

        Only the start of a long text is read: `count_truncated` says how many are cut.
        """
        row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        inputs = [pieces[: self._room] for pieces in self._pieces([text.strip() for text in row_of])]
        means = self._run(inputs, lambda states: states.mean(axis=0), progress_bar)
        vectors = _unit_length(np.array(means, np.float32).reshape(-1, self.dimensions))
        return vectors[[row_of[text] for text in texts]]

    def count_truncated(self, texts: Sequence[str]) -> int:
        """Return how many of the distinct texts are too long for `embed_texts` to read to the end."""
        distinct = [text.strip() for text in dict.fromkeys(texts)]
        return sum(len(pieces) > self._room for pieces in self._pieces(distinct))

    def embed_words(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """Return, for each sentence, one vector of unit length per word: the mean of the word's pieces.

        A long sentence is read in windows, so no word is lost. A word that the model's tokenizer drops,
        such as a control character, gets zeros.
        """
        vocabulary = list(dict.fromkeys(chain.from_iterable(sentences)))
        # With the space, byte-level tokenizers spell a word as they do inside a sentence.
        spellings = self._pieces([f" {word}" for word in vocabulary])
        spelling = {word: tuple(ids[: self._room]) for word, ids in zip(vocabulary, spellings, strict=True)}
        windows = [list(self._windows([spelling[word] for word in words])) for words in sentences]
        distinct = list(dict.fromkeys(chain.from_iterable(windows)))
        states = self._run([list(chain.from_iterable(window)) for window in distinct], np.copy, False)
        vectors = {window: self._pool(window, found) for window, found in zip(distinct, states, strict=True)}
        return [np.concatenate([vectors[window] for window in parts]) for parts in windows]

    def _pieces(self, texts: Sequence[str]) -> Iterator[list[int]]:
        remaining = map(str.lower, texts) if self._lowercases else iter(texts)
        # An encoding holds much more than its ids, so only a few are kept at a time.
        while block := list(islice(remaining, 1024)):
            yield from (each.ids for each in self._tokenizer.encode_batch(block, add_special_tokens=False))

    def _windows(self, words: Sequence[_Word]) -> Iterator[tuple[_Word, ...]]:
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

    def _pool(self, window: Sequence[_Word], states: Vectors) -> Vectors:
        lengths = np.array([len(word) for word in window], np.int64)
        starts = (lengths.cumsum() - lengths)[lengths > 0]
        sums = np.zeros((len(window), self.dimensions), np.float32)
        sums[lengths > 0] = np.add.reduceat(states[len(self._opening) :][: lengths.sum()], starts)
        return _unit_length(sums)

    def _run(
        self, inputs: Sequence[Sequence[int]], keep: Callable[[Vectors], Vectors], progress_bar: bool
    ) -> list[Vectors]:
        """Return what `keep` makes of each input's last layer, which includes the marks around it."""

        def run(batch: list[Sequence[int]]) -> list[Vectors]:
            ids, mask = pad_batch(batch, self._padding, self._device)
            layer = self._network(input_ids=ids, attention_mask=mask.long()).last_hidden_state.cpu().numpy()
            return [keep(states[: len(pieces)]) for states, pieces in zip(layer, batch, strict=True)]

        marked = [[*self._opening, *pieces, *self._closing] or [self._padding] for pieces in inputs]
        bar = embedding_progress(sum(map(len, marked)), "token", progress_bar)
        with bar, exact_inference(self._device):
            return run_in_batches(marked, run, default_token_budget(self._device), bar.update)


def embedding_progress(total: int, unit: str, wanted: bool) -> Any:
    """Return a progress bar that appears only in a terminal, and only if the work takes a while."""
    from tqdm.auto import tqdm

    return tqdm(total=total, desc="Embedding", unit=unit, delay=2, leave=False, disable=not wanted or None)


@contextmanager
def _no_loading_bar() -> Iterator[None]:
    """Hide the bar that transformers 5 draws for reading weights, even into a log. Downloads keep theirs."""
    from transformers.utils import logging

    set_hook = getattr(logging, "set_tqdm_hook", lambda hook: None)
    previous = set_hook(lambda make, arguments, options: make(*arguments, **{**options, "disable": True}))
    try:
        yield
    finally:
        set_hook(previous)


def _load_network(model: str, revision: str | None) -> Any:
    import torch
    from transformers import AutoModel

    network, report = AutoModel.from_pretrained(
        model,
        revision=revision,
        dtype=torch.float32,
        use_safetensors=True,
        trust_remote_code=False,
        output_loading_info=True,
    )
    if network.config.is_encoder_decoder:
        raise InputError(f"{model} is an encoder-decoder model. Choose a sentence encoder.")
    # transformers would leave them random. The pooler is not used.
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise InputError(f"The encoder {model} lacks {len(missing)} of its weights, such as {missing[0]}.")
    return network


def _sentence_transformers_settings(model: str, revision: str | None) -> dict[str, Any]:
    from transformers.utils import cached_file

    # Only a file that is known to be absent may be passed over: it decides where texts are cut.
    path = cached_file(
        model, "sentence_bert_config.json", revision=revision, _raise_exceptions_for_missing_entries=False
    )
    return dict(json.loads(Path(path).read_bytes())) if path else {}


def _weights_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")):
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()[:12]


def _unit_length(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return scaled
