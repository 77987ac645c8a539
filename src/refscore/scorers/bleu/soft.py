"""Soft BLEU: its options, its limits, and the partial credit of every row."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Floats
from refscore._runtime.messages import Place
from refscore.neural.encoder import Encoder, embedding_progress, load_encoder
from refscore.scorers.bleu.credit import partial_credit
from refscore.scorers.bleu.similarity import Row, by_encoder, by_function
from refscore.text.batch import Batch
from refscore.text.tokens import Tokens

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Under that model, about one pair of words in a hundred is more similar than this by chance.
DEFAULT_THRESHOLD = 0.4

MAX_CHARACTERS = 10_000
# Every predicted word is compared with every word of the row's references.
MAX_WORD_PAIRS = 2_000_000
_REMEDY = "Score shorter segments, or use plain BLEU."


@dataclass(frozen=True)
class SoftOptions:
    """The options that only the soft variant takes. The model card describes each."""

    model: str | os.PathLike[str] | None = None
    revision: str | None = None
    device: str | None = None
    similarity: Callable[[str, str], float] | None = None
    threshold: float = DEFAULT_THRESHOLD
    progress_bar: bool = True

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise InputError(f"threshold must be a similarity from 0 to 1, not {self.threshold}.")
        if self.similarity is not None and (self.model, self.revision, self.device) != (None, None, None):
            raise InputError("similarity replaces the encoder, so it takes no model, revision or device.")


def soft_settings(options: SoftOptions) -> Mapping[str, object]:
    """Return the soft variant's part of the signature."""
    function = options.similarity
    if function is None:
        source = _encoder(options).signature
    else:
        source = f"custom({getattr(function, '__qualname__', type(function).__qualname__)})"
    return {"similarity": source, "threshold": options.threshold}


def measure_credit(batch: Batch, tokens: Tokens, orders: int, options: SoftOptions) -> Floats:
    """Return the partial credit, with a row per prediction and a column for each n-gram order."""
    check_sizes(batch, tokens)
    texts, predictions, references = batch.distinct
    # Sorted, so that the order of the references cannot decide between equally similar n-grams.
    rows = [
        (prediction, *sorted(set(references[start:stop].tolist()), key=texts.__getitem__))
        for prediction, (start, stop) in zip(
            predictions.tolist(), pairwise(batch.reference_offsets.tolist()), strict=True
        )
    ]
    # Rows with the same references come together, so that few vectors are held at a time.
    distinct = sorted(set(rows), key=lambda row: (row[1:], row[0]))
    credit = {}
    with embedding_progress(len(distinct), "row", options.progress_bar) as bar:
        for row, similarities in zip(distinct, _similarities(tokens, distinct, options), strict=True):
            prediction, *others = map(tokens.words, row)
            credit[row] = partial_credit(prediction, others, similarities, options.threshold, orders)
            bar.update()
    return np.array([credit[row] for row in rows])


def _encoder(options: SoftOptions) -> Encoder:
    return load_encoder(options.model or DEFAULT_MODEL, options.revision, options.device)


def _similarities(tokens: Tokens, rows: Sequence[Row], options: SoftOptions) -> Iterator[Floats]:
    if options.similarity is None:
        return by_encoder(_encoder(options), tokens, rows)
    return by_function(options.similarity, tokens, rows)


def check_sizes(batch: Batch, tokens: Tokens) -> None:
    """Refuse a row that would take too long."""
    texts, predictions, references = batch.distinct
    longest = max(texts, key=len)
    if len(longest) > MAX_CHARACTERS:
        raise InputError(
            batch.place_of(longest),
            f" has {len(longest):,} characters, over soft BLEU's limit of {MAX_CHARACTERS:,}. {_REMEDY}",
        )
    lengths = tokens.lengths()
    pairs = lengths[predictions] * np.add.reduceat(lengths[references], batch.reference_offsets[:-1])
    if pairs.max() > MAX_WORD_PAIRS:
        raise InputError(
            Place("predictions", batch.first_row + int(pairs.argmax())),
            f" and its references make {pairs.max():,} pairs of words, over soft BLEU's limit of"
            f" {MAX_WORD_PAIRS:,}. {_REMEDY}",
        )
