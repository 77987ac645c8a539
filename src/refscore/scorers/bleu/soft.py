"""Soft BLEU: its options, its limits, and the similarities of each row's words."""

import numbers
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Floats
from refscore._runtime.messages import Place
from refscore.neural.encoder import MULTILINGUAL_ENCODER, Encoder, Vectors, embedding_progress, load_encoder
from refscore.scorers.bleu.credit import partial_credit
from refscore.text.batch import Batch
from refscore.text.tokens import Tokens

DEFAULT_MODEL = MULTILINGUAL_ENCODER
# Under that model, about one pair of words in a hundred is more similar than this by chance.
DEFAULT_THRESHOLD = 0.4

MAX_CHARACTERS = 10_000
# Every predicted word is compared with every word of the row's references.
MAX_WORD_PAIRS = 2_000_000
_REMEDY = "Score shorter segments, or use plain BLEU."
# Words given to the encoder at a time: enough to batch them by length, and few enough to hold.
_WORDS_AT_ONCE = 8192
_REMEMBERED_PAIRS = 1 << 18
# A cosine in float32 may come out just above 1.
_HIGHEST = 1 + 1e-4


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
    # A row is the numbers of its prediction and of its references, among the distinct texts. The references
    # are sorted, so that their order cannot decide between equally similar n-grams.
    rows = [
        (prediction, *sorted(set(references[start:stop].tolist()), key=texts.__getitem__))
        for prediction, (start, stop) in zip(
            predictions.tolist(), pairwise(batch.reference_offsets.tolist()), strict=True
        )
    ]
    # Rows with the same references come together, so that few vectors are held at a time.
    distinct = sorted(set(rows), key=lambda row: (row[1:], row[0]))
    if options.similarity is None:
        found = _by_encoder(_encoder(options), tokens, distinct)
    else:
        found = _by_function(options.similarity, tokens, distinct)
    credit = {}
    with embedding_progress(len(distinct), "row", options.progress_bar) as bar:
        for row, similarities in zip(distinct, found, strict=True):
            prediction, *others = map(tokens.words, row)
            credit[row] = partial_credit(prediction, others, similarities, options.threshold, orders)
            bar.update()
    return np.array([credit[row] for row in rows])


def _encoder(options: SoftOptions) -> Encoder:
    return load_encoder(options.model or DEFAULT_MODEL, options.revision, options.device)


def _by_encoder(encoder: Encoder, tokens: Tokens, rows: Sequence[Sequence[int]]) -> Iterator[Floats]:
    """Yield each row's cosines of predicted words against reference words.

    A text is embedded once, and its vectors are kept until the last row that has it.
    """
    last_row = {text: at for at, row in enumerate(rows) for text in row}
    lengths = tokens.lengths().tolist()
    vectors: dict[int, Vectors] = {}
    ready = 0
    for at, row in enumerate(rows):
        if at == ready:
            wanted: dict[int, list[str]] = {}
            words = 0
            while ready < len(rows) and words < _WORDS_AT_ONCE:
                for text in rows[ready]:
                    if text not in vectors and text not in wanted:
                        wanted[text] = tokens.words(text)
                        words += lengths[text]
                ready += 1
            vectors.update(zip(wanted, encoder.embed_words(list(wanted.values())), strict=True))
        references = np.concatenate([vectors[text] for text in row[1:]])
        yield (vectors[row[0]] @ references.T).astype(np.float64)
        for text in row:
            if last_row[text] == at:
                vectors.pop(text, None)


def _by_function(
    function: Callable[[str, str], float], tokens: Tokens, rows: Sequence[Sequence[int]]
) -> Iterator[Floats]:
    """Yield each row's values of `function(predicted word, reference word)`."""

    @lru_cache(maxsize=_REMEMBERED_PAIRS)
    def similarity(first: str, second: str) -> float:
        if first == second:
            return 1.0
        value = function(first, second)
        if not isinstance(value, numbers.Real | np.bool_) or not float(value) <= _HIGHEST:
            raise InputError(
                f"similarity must return a number of at most 1, and gave {value!r:.60} for"
                f" {first!r:.40} and {second!r:.40}."
            )
        return float(value)

    for row in rows:
        prediction = tokens.words(row[0])
        references = list(chain.from_iterable(map(tokens.words, row[1:])))
        found = {
            word: [similarity(word, other) for other in references] for word in dict.fromkeys(prediction)
        }
        yield np.array([found[word] for word in prediction]).reshape(len(prediction), len(references))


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
