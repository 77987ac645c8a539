"""The network, in NumPy: summed embeddings, bidirectional LSTMs, and a dot product for each link.

Inputs and weights have so few digits that every matrix product is exact in float32. So a caption's tuples
depend neither on the captions beside it nor on the order in which a BLAS library adds.
`scripts/train_caption_parser.py` makes the weights.
"""

import io
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Floats32, Ids, Offsets
from refscore.scorers.spice.builtin.decoding import Link
from refscore.scorers.spice.builtin.kernels import STEPS, advance, squash
from refscore.scorers.spice.builtin.vocabulary import features_of
from refscore.text.tokens import Tokens

FORMAT_VERSION = 1
_TILE_ROWS, _TILE_COLUMNS = 16, 64


class Network:
    """The weights in an npz file, ready to run."""

    def __init__(self, weights: bytes) -> None:
        with np.load(io.BytesIO(weights), allow_pickle=False) as stored:
            arrays = dict(stored)
        if (version := arrays.pop("version")) != FORMAT_VERSION:
            raise InputError(f"The caption parser's weights have format {version}, not {FORMAT_VERSION}.")
        #: The probability above which a tuple is given.
        self.threshold = float(arrays.pop("threshold"))
        names = arrays.pop("features").tobytes().decode().split("\n")
        numbers = dict(zip(names, range(len(names)), strict=True))
        # Row 0 of the embeddings is all zeros.
        self._features = lru_cache(1 << 16)(lambda word: [numbers.get(name, 0) for name in features_of(word)])
        self._arrays: dict[str, Floats32] = {
            name: _tiled(array) if name.endswith("_weights") else array.astype(np.float32)
            for name, array in arrays.items()
        }

    def run(self, sentences: Tokens) -> Iterator[tuple[Floats32, Floats32]]:
        """Yield the flags and links of each run of sentences of one length. The longest must come first."""
        arrays, lengths = self._arrays, sentences.lengths()
        states, rows = self._embed(sentences.vocabulary), sentences.ids
        for layer in ("lower", "upper"):
            inputs, states = states, np.empty((len(rows), 2, arrays[f"{layer}_state_weights"].shape[2]), "f")
            for direction in range(2):
                self._sweep(layer, direction, inputs, rows, sentences.offsets, states[:, direction])
            states, rows = states.reshape(len(rows), -1), np.arange(len(rows), dtype=np.int32)
        flags = _chances(_product(states, arrays["flag_weights"]) + arrays["flag_bias"])
        ends = _product(states, arrays["end_weights"])
        squash(ends, arrays["end_bias"])
        start = 0
        for length, run in groupby(lengths.tolist()):
            count = len(list(run))
            words = slice(start, start := start + count * length)
            links = self._links(ends[words].reshape(count, length, 2, len(Link), -1))
            yield flags[words].reshape(count, length, -1), links

    def _embed(self, words: Sequence[str]) -> Floats32:
        features = np.array(list(map(self._features, words)))
        vectors: Floats32 = self._arrays["embeddings"][features.T].sum(axis=0)
        squash(vectors, np.zeros(vectors.shape[1], np.float32))
        return vectors

    def _sweep(
        self, layer: str, backwards: int, inputs: Floats32, rows: Ids, offsets: Offsets, outputs: Floats32
    ) -> None:
        """Run one LSTM over all the sentences at once. `rows` says which of `inputs` each word is."""
        input_weights, state_weights, bias = (
            self._arrays[f"{layer}_{name}"][backwards] for name in ("input_weights", "state_weights", "bias")
        )
        products, lengths = _product(inputs, input_weights), np.diff(offsets)
        cells, states = np.zeros((2, len(lengths), state_weights.shape[1]), np.float32)
        for step in range(lengths[0]):
            count = np.count_nonzero(lengths > step)
            places = offsets[1 : count + 1] - 1 - step if backwards else offsets[:count] + step
            gates = _product(states[:count], state_weights) if step else np.zeros((count, len(bias)), "f")
            advance(gates, products, rows[places], bias, cells, states)
            outputs[places] = states[:count]

    def _links(self, ends: Floats32) -> Floats32:
        first, second = ends.transpose(2, 0, 3, 1, 4)
        links: Floats32 = first @ second.swapaxes(2, 3)
        distance, places = self._arrays["distance"], np.arange(links.shape[2])
        reach = distance.shape[1] // 2
        links /= STEPS**2
        links += distance[:, (places - places[:, None]).clip(-reach, reach) + reach]
        # The last two links take the word with the highest score, so they need no probabilities.
        links[:, : Link.PREPOSITION] = _chances(links[:, : Link.PREPOSITION])
        return links


def _tiled(weights: Floats32) -> Floats32:
    """Cut matrices into strips of columns, for inputs that are counted in steps."""
    strips = np.split(weights.astype(np.float32) / STEPS, max(weights.shape[-1] // _TILE_COLUMNS, 1), axis=-1)
    return np.stack(strips, axis=-3)


def _product(inputs: Floats32, strips: Floats32) -> Floats32:
    """Multiply in tiles too small for BLAS to use its threads, which crawl on a busy machine."""
    count, depth, width = strips.shape
    outputs = np.empty((len(inputs), count, width), np.float32)
    whole = len(inputs) - len(inputs) % _TILE_ROWS
    tiles = outputs[:whole].reshape(-1, _TILE_ROWS, count, width).swapaxes(1, 2)
    np.matmul(inputs[:whole].reshape(-1, 1, _TILE_ROWS, depth), strips, out=tiles)
    np.matmul(inputs[whole:], strips, out=outputs[whole:].swapaxes(0, 1))
    return outputs.reshape(len(inputs), -1)


def _chances(logits: Floats32) -> Floats32:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits), np.float32)
