"""The transformer that gives each token a vector."""

import os
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from contextlib import nullcontext
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.extras import require
from refscore._runtime.locks import Lock
from refscore.neural.batching import EmbeddingCache, Ids, pad_batch
from refscore.neural.devices import choose_device, exact_inference
from refscore.neural.hub import local_path
from refscore.neural.pretrained import Vectors, load_pretrained
from refscore.scorers.bertscore.options import BertOptions
from refscore.text.checks import in_pieces

if TYPE_CHECKING:
    import torch

_CACHE_BYTES = 512 << 20
# bert-score puts a space before the text for the tokenizers that these had in transformers 4.
_LEADING_SPACE = ("roberta", "roberta-prelayernorm", "data2vec-text", "ibert", "gpt2", "gpt_neo", "gptj")
# Weak, so that a model's memory is freed when the last scorer that uses it goes.
_LOADED: "WeakValueDictionary[Hashable, TokenModel]" = WeakValueDictionary()
_LOADING = Lock()


def load_model(options: BertOptions) -> "TokenModel":
    """Return the model that the options name, loading it unless another scorer already holds it."""
    folder, layer = local_path(options.model, options.revision), options.layer
    with _LOADING:
        require("torch", "bertscore")
        require("transformers", "bertscore")
        layers = None if options.all_layers else layer
        name = os.fspath(folder or options.hub_id)
        settings = (name, options.revision, choose_device(options.device), options.dtype, layers)
        # A folder that was saved again holds another model.
        key = (settings, folder and max((file.stat().st_mtime_ns for file in folder.glob("*")), default=0))
        model = _LOADED[key] = _LOADED.get(key) or TokenModel(*settings)
        return model


class TokenModel:
    """A transformer's first `layers` layers, of which the last is read. With None, all layers are read."""

    def __init__(
        self, model: str, revision: str | None, device: "torch.device", dtype: str, layers: int | None
    ) -> None:
        # Several models in bert-score's table have weights only in torch's format.
        self._loaded = load_pretrained(model, revision, device, dtype, layers, reads_torch_files=True)
        self.signature, self.tokenizer = self._loaded.signature, self._loaded.tokenizer
        self._device, self._reads_all_layers = device, layers is None
        self._cache: EmbeddingCache[Vectors] = EmbeddingCache(device, _CACHE_BYTES)
        self._opening, self._closing = self._loaded.opening, self._loaded.closing
        #: How many special tokens surround a text, and how many of its own the model reads at once.
        self.marks = len(self._opening) + len(self._closing)
        self.room = self._loaded.max_length - self.marks
        config = self._loaded.network.config
        self.layers: int = config.num_hidden_layers
        self.token_bytes: int = 4 * config.hidden_size * (self.layers + 1 if layers is None else 1)
        self._space = " " if config.model_type in _LEADING_SPACE else ""
        self._composes = hasattr(self.tokenizer, "do_lower_case") and self.tokenizer.cls_token == "[CLS]"
        with exact_inference(device):
            trial = self._forward([(*self._opening, 0, *self._closing)], every_layer=True)
        if len(trial.hidden_states or ()) > self.layers + 1:
            raise InputError(f"The model {model} is of a kind that cannot be cut to {self.layers} layers.")

    def tokenize(self, texts: Iterable[str], *, truncates: bool, as_fast: bool) -> dict[str, Ids]:
        """Return each distinct text's token ids, special tokens included.

        Unless `as_fast`, they are those of the Python tokenizers of transformers 4, which bert-score uses.
        """
        found = {}
        shared: dict[int, int] = {}  # With one object for each id, the texts take a fifth of the memory.
        for some in in_pieces(list(dict.fromkeys(texts)), "texts", 256):
            prepared = [text.strip() if as_fast else self._prepared(text.strip()) for text in some]
            encoded = self.tokenizer(prepared, add_special_tokens=False, verbose=False)["input_ids"]
            for text, ids in zip(some, encoded, strict=True):
                kept = ids[: self.room] if truncates else ids
                found[text] = (*self._opening, *map(shared.setdefault, kept, kept), *self._closing)
        return found

    def embed(self, texts: Iterable[Ids], bar: Any, batch_size: int | None) -> dict[Ids, Vectors]:
        """Return the unit vectors of each text that is not empty, by layer and token."""

        def run(batch: list[Sequence[int]]) -> list[Vectors]:
            parts = in_pieces(batch, "texts", batch_size or len(batch))
            return list(chain.from_iterable(map(self._run, parts)))

        windows = {ids: self._windows(ids) for ids in texts if len(ids) > self.marks}
        found = self._cache.embed(chain.from_iterable(windows.values()), run, lambda total: nullcontext(bar))
        return {ids: self._joined([found[window] for window in parts]) for ids, parts in windows.items()}

    def _prepared(self, text: str) -> str:
        # BERT's Python tokenizer composes letters, and its fast one does not.
        return text and self._space + (unicodedata.normalize("NFC", text) if self._composes else text)

    def _windows(self, ids: Ids) -> list[Ids]:
        """Cut a text into the fewest parts of equal length that the model can read."""
        length = len(ids) - self.marks
        count = -(-length // self.room)
        edges = (len(self._opening) + length * at // count for at in range(count + 1))
        return [(*self._opening, *ids[start:end], *self._closing) for start, end in pairwise(edges)]

    def _joined(self, windows: list[Vectors]) -> Vectors:
        """Put windows end to end, without the special tokens at which they meet."""
        if len(windows) == 1:
            return windows[0]
        start, end = len(self._opening), -len(self._closing) or None
        inner = [window[:, start:end] for window in windows[1:-1]]
        return np.concatenate([windows[0][:, :end], *inner, windows[-1][:, start:]], axis=1)

    def _forward(self, batch: list[Sequence[int]], every_layer: bool) -> Any:
        ids, mask = pad_batch(batch, self.tokenizer.pad_token_id or 0, self._device)
        return self._loaded.network(
            input_ids=ids, attention_mask=mask.long(), output_hidden_states=every_layer
        )

    def _run(self, batch: list[Sequence[int]]) -> list[Vectors]:
        import torch

        every = self._reads_all_layers
        output = self._forward(batch, every)
        states = torch.stack(output.hidden_states if every else [output.last_hidden_state], dim=1)
        vectors = torch.nn.functional.normalize(states.float(), dim=-1).cpu().numpy()
        # Copied, so that a text in the cache does not keep its whole batch alive.
        return [each[:, : len(text)].copy() for each, text in zip(vectors, batch, strict=True)]
