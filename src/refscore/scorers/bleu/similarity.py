"""Soft BLEU's word similarities, from an encoder or from the user's function."""

import numbers
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Floats
from refscore.neural.encoder import Encoder, Vectors
from refscore.text.tokens import Tokens

#: The number of a row's prediction, then those of its references, among the distinct texts.
Row = Sequence[int]

# Words given to the encoder at a time: enough to batch them by length, and few enough to hold.
_WORDS_AT_ONCE = 8192
_REMEMBERED_PAIRS = 1 << 18
# A cosine in float32 may come out just above 1.
_HIGHEST = 1 + 1e-4


def by_encoder(encoder: Encoder, tokens: Tokens, rows: Sequence[Row]) -> Iterator[Floats]:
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


def by_function(
    function: Callable[[str, str], float], tokens: Tokens, rows: Sequence[Row]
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
