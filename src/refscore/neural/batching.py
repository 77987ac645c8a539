"""Running a network on token sequences: each distinct one once, in batches sized by their tokens."""

import re
from array import array
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from refscore._runtime.digests import digest
from refscore._runtime.locks import Lock
from refscore.neural.devices import TOKENS_PER_BATCH, exact_inference

if TYPE_CHECKING:
    import torch

Ids = tuple[int, ...]
Output = TypeVar("Output")

# Apple's GPU and the CPU report exhausted memory as a plain RuntimeError.
_OUT_OF_MEMORY = re.compile("out of memory|can't allocate memory|not enough memory")

# Roughly what Python and torch add to an entry's numbers.
_OVERHEAD_IN_BYTES = 1024


def tokenize_in_batches(tokenizer: Any, texts: Iterable[str]) -> Iterator[Any]:
    """Yield each text's `tokenizers.Encoding`, without special tokens. They are large, so few are held."""
    remaining = iter(texts)
    while batch := list(islice(remaining, 256)):
        yield from tokenizer.encode_batch(batch, add_special_tokens=False)


def run_in_batches(
    sequences: Sequence[Sequence[int]],
    run: Callable[[list[Sequence[int]]], Sequence[Output]],
    token_budget: int,
    on_progress: Callable[[int], object] | None = None,
) -> list[Output]:
    """Call `run` on batches of token sequences, and return its outputs in the order of `sequences`.

    A batch holds sequences of similar length: as many as fit `token_budget` once padded, and at least one.
    `run` returns one output for each. When it runs out of memory the batch is halved, for the rest of the
    call too. `on_progress` is given the number of tokens in each finished batch.
    """
    # Longest first, so that a shortage of memory shows at once and not at the end.
    order = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
    outputs: dict[int, Output] = {}
    while len(outputs) < len(order):
        start = len(outputs)
        longest = max(len(sequences[order[start]]), 1)
        indices = order[start : start + max(token_budget // longest, 1)]
        batch = [sequences[index] for index in indices]
        try:
            outputs.update(zip(indices, run(batch), strict=True))
        except (RuntimeError, MemoryError) as error:
            if isinstance(error, RuntimeError) and not _OUT_OF_MEMORY.search(str(error)):
                raise
            if len(batch) == 1:
                raise MemoryError(
                    f"Out of memory on a single text of {longest} tokens. "
                    "Free some memory on the device, or choose another device or a smaller dtype."
                ) from error
            token_budget = len(batch) // 2 * longest
            continue
        if on_progress is not None:
            on_progress(sum(map(len, batch)))
    return [outputs[index] for index in range(len(sequences))]


def pad_batch(
    batch: Sequence[Sequence[int]], pad_id: int, device: "torch.device"
) -> tuple["torch.Tensor", "torch.Tensor"]:
    """Return token ids padded on the right, and a Boolean mask that is true where they are not padding."""
    import torch

    lengths = [len(sequence) for sequence in batch]
    longest = max(lengths)
    ids = torch.tensor([[*sequence, *[pad_id] * (longest - len(sequence))] for sequence in batch])
    mask = torch.arange(longest) < torch.tensor(lengths)[:, None]
    return ids.to(device), mask.to(device)


class _Array(Protocol):
    @property
    def nbytes(self) -> int: ...


Embedding = TypeVar("Embedding", bound=_Array)


class EmbeddingCache(Generic[Embedding]):
    """One network's embeddings of token sequences. When it is full, the least recently used are dropped."""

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
