"""Embedding each distinct token sequence once, and keeping the results within a fixed amount of memory."""

from array import array
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from refscore._runtime.digests import digest
from refscore._runtime.locks import Lock
from refscore.neural.batching import Ids, run_in_batches
from refscore.neural.devices import TOKENS_PER_BATCH, exact_inference

if TYPE_CHECKING:
    import torch

# Roughly what Python and torch add to an entry's numbers.
_OVERHEAD_IN_BYTES = 1024


class _Array(Protocol):
    @property
    def nbytes(self) -> int: ...


Embedding = TypeVar("Embedding", bound=_Array)


class EmbeddingCache(Generic[Embedding]):
    """What one network has made of token sequences. When it is full, the least recently used are dropped."""

    def __init__(self, device: "torch.device", capacity_in_bytes: int) -> None:
        self._device = device
        self._entries: OrderedDict[str, Embedding] = OrderedDict()
        self._free_bytes = capacity_in_bytes
        self._lock = Lock()

    def embed(
        self,
        sequences: Iterable[Ids],
        run: Callable[[list[Sequence[int]]], Sequence[Embedding]],
        progress_bar: Callable[..., Any],
        batch_tokens: int | None = None,
    ) -> dict[Ids, Embedding]:
        """Return each distinct sequence's embedding, calling `run` on batches of those that are new.

        `progress_bar` makes a tqdm bar from the `total` number of tokens. Threads take turns, since one call
        already keeps the device busy, and may compute what the next one needs.
        """
        keys = {ids: digest(array("i", ids).tobytes(), length=32) for ids in dict.fromkeys(sequences)}
        budget = batch_tokens or TOKENS_PER_BATCH[self._device.type]
        with self._lock, exact_inference(self._device):
            new = [ids for ids, key in keys.items() if key not in self._entries]
            with progress_bar(total=sum(map(len, new))) as bar:
                for ids, embedding in zip(new, run_in_batches(new, run, budget, bar.update), strict=True):
                    self._entries[keys[ids]] = embedding
                    self._free_bytes -= embedding.nbytes + _OVERHEAD_IN_BYTES
            found = {ids: self._entries[key] for ids, key in keys.items()}
            for key in keys.values():
                self._entries.move_to_end(key)
            while self._free_bytes < 0:
                _, oldest = self._entries.popitem(last=False)
                self._free_bytes += oldest.nbytes + _OVERHEAD_IN_BYTES
        return found
