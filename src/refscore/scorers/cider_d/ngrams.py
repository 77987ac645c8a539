"""Numbering the n-grams of a batch, and counting the rows that each occurs in."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from refscore._runtime.kernels import LOOK_AHEAD, Ids, Offsets, Table, kernel, prefetch
from refscore.text.batch import Batch
from refscore.text.tokens import Tokens


class Ngrams(NamedTuple):
    """The distinct n-grams of one order. N-gram i is the shorter n-gram `prefixes[i]`, then `words[i]`."""

    #: The n-gram that starts at each position of the tokens, or -1 too near the end of a text.
    ids: Ids
    #: 0 for all unigrams.
    prefixes: Ids
    words: Ids


def number_ngrams(tokens: Tokens, orders: int) -> Iterator[Ngrams]:
    """Yield the n-grams of each order from 1 up."""
    size = count = len(tokens.vocabulary)
    yield Ngrams(tokens.ids, np.zeros(size, np.int32), np.arange(size, dtype=np.int32))
    # The word at each position, or -1 where it starts a text and so continues no n-gram.
    following = np.append(tokens.ids, np.int32(-1))
    following[tokens.offsets] = -1
    # Positions beside their n-gram, which each round sorts them by and then refines by one more word.
    pairs, ordered = (np.empty((len(tokens.ids), 2), np.int32) for _ in range(2))
    pairs[:, _POSITION], pairs[:, _NGRAM] = np.arange(len(tokens.ids), dtype=np.int32), tokens.ids
    for order in range(1, orders):
        kept = _counting_sort(pairs, np.zeros(count + 1, np.int32), ordered)
        pairs, ordered = ordered[:kept], pairs
        ids = np.full(len(tokens.ids), -1, np.int32)
        prefixes, words = np.empty(kept, np.int32), np.empty(kept, np.int32)
        count = _extend(pairs, following[order:], np.full(size, -1, np.int32), prefixes, words, ids)
        yield Ngrams(ids, prefixes[:count], words[:count])


def document_frequencies(batch: Batch, tokens: Tokens, ngrams: Ngrams, order: int) -> Ids:
    """Return, for each n-gram, the number of rows that have it in any reference."""
    seen = np.zeros((len(ngrams.words), 2), np.int32)
    rows = tokens.offsets, batch.distinct.references, batch.reference_offsets
    _count_rows(ngrams.ids, *rows, order, seen)
    return seen[:, _ROWS].copy()


_POSITION, _NGRAM = range(2)
_ROWS, _NEXT_ROW = range(2)


# An unsigned index spares the check for counting from the end, in the three loops that take most of the time.


@kernel
def _counting_sort(pairs: Table[Ids], starts: Ids, ordered: Table[Ids]) -> int:
    """Sort the pairs by n-gram, leaving out those that have none, and return how many are left."""
    for i in range(len(pairs)):
        starts[np.uint32(pairs[i, _NGRAM] + 1)] += pairs[i, _NGRAM] >= 0
    total = 0
    for ngram in range(len(starts)):
        starts[ngram] = total = total + starts[ngram]
    for i in range(len(pairs)):
        ngram = pairs[i, _NGRAM]
        if ngram >= 0:
            at = np.uint32(starts[ngram])
            ordered[at, _POSITION], ordered[at, _NGRAM] = pairs[i, _POSITION], ngram
            starts[ngram] += 1
    return total


@kernel
def _extend(pairs: Table[Ids], next_words: Ids, newest: Ids, prefixes: Ids, words: Ids, ids: Ids) -> int:
    """Number the n-grams that are a word longer, in `pairs` and in `ids`, and return how many there are.

    Equal prefixes come together, so the newest n-gram that ends in a word is the only one that can recur,
    and no hash table is needed.
    """
    count = first_of_prefix = 0
    prefix = -1
    for i in range(len(pairs)):
        upcoming = pairs[np.uint64(min(i + LOOK_AHEAD, len(pairs) - 1)), _POSITION]
        prefetch(next_words, upcoming)
        prefetch(ids, upcoming)
        first_of_prefix = first_of_prefix if pairs[i, _NGRAM] == prefix else count
        at, prefix = np.uint32(pairs[i, _POSITION]), pairs[i, _NGRAM]
        word, ngram = next_words[at], -1
        if word >= 0:
            # All ones if the n-gram is new. That follows no pattern, so a branch on it would be slow.
            if_new = newest[word] - first_of_prefix >> 63
            prefixes[np.uint64(count)], words[np.uint64(count)] = prefix, word
            newest[word] = ngram = newest[word] + (count - newest[word] & if_new)
            count -= if_new
        pairs[i, _NGRAM] = ids[at] = ngram
    return count


@kernel
def _count_rows(
    ids: Ids, offsets: Offsets, references: Ids, reference_offsets: Offsets, order: int, seen: Table[Ids]
) -> None:
    for row in range(len(reference_offsets) - 1):
        for reference in range(reference_offsets[row], reference_offsets[row + 1]):
            text = references[reference]
            for at in range(offsets[text], offsets[text + 1] - (order - 1)):
                prefetch(seen, ids[np.uint64(min(at + LOOK_AHEAD, len(ids) - 1))])
                ngram = np.uint32(ids[np.uint64(at)])
                seen[ngram, _ROWS] += seen[ngram, _NEXT_ROW] <= row
                seen[ngram, _NEXT_ROW] = row + 1
