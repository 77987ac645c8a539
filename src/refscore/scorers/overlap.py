"""Clipped n-gram matches between predictions and references, for BLEU and ROUGE-N."""

import numpy as np

from refscore.compiled import Ids, Offsets, Table, kernel, run_in_blocks, subkernel
from refscore.text.batch import Batch
from refscore.text.tokens import Tokens

_SPREAD = np.uint64(0x9E3779B97F4A7C15)


def count_matches(batch: Batch, tokens: Tokens, orders: int, *, pooled: bool) -> Offsets:
    """Return the clipped matches, with a column for each n-gram order.

    If `pooled`, there is a row per prediction, and an n-gram is clipped at its highest count in any one
    reference. Otherwise there is a row per reference.
    """
    _, predictions, references = batch.distinct
    matches = np.zeros((len(predictions if pooled else references), orders), np.int64)
    rows = (tokens.ids, tokens.offsets, predictions, references, batch.reference_offsets)

    lengths = tokens.lengths()
    longest = int(lengths[predictions].max())

    def work(start: int, stop: int) -> None:
        first_seen = np.full(len(tokens.vocabulary), -1, np.int32)
        branches = np.empty((4 * longest + 1, 2), np.int64)
        _match_rows(
            *rows,
            start,
            stop,
            pooled,
            first_seen,
            branches,
            np.empty((longest * orders, 4), np.int32),
            matches,
        )

    run_in_blocks(work, len(batch), int(lengths[predictions].sum() + lengths[references].sum()))
    return matches


_IN_PREDICTION, _CREDITED, _IN_REFERENCE, _LAST_REFERENCE = range(4)
_KEY, _POSITION = range(2)


@subkernel
def _slot_of(branches: Table[Offsets], mask: int, key: int) -> int:
    """Return the slot that holds this key, or the empty one where it belongs."""
    slot = np.int64(np.uint64(key) * _SPREAD >> np.uint64(40)) & mask
    while branches[slot, _POSITION] >= 0 and branches[slot, _KEY] != key:
        slot = (slot + 1) & mask
    return slot  # type: ignore[return-value]


@kernel
def _match_rows(
    ids: Ids,
    offsets: Offsets,
    predictions: Ids,
    references: Ids,
    reference_offsets: Offsets,
    start: int,
    stop: int,
    pooled: bool,
    first_seen: Ids,
    branches: Table[Offsets],
    counts: Table[Ids],
    matches: Table[Offsets],
) -> None:
    """Index each prediction's n-grams, then walk each reference through that index.

    An n-gram is known by its order and the position where it first occurs. A word longer, it usually
    still starts there. The hash table `branches` holds the exceptions, by shorter n-gram and next word.
    """
    orders = matches.shape[1]
    for row in range(start, stop):
        begin = offsets[predictions[row]]
        length = offsets[predictions[row] + 1] - begin
        size = 1
        while size < 2 * length:
            size *= 2
        for slot in range(size):
            branches[slot, _POSITION] = -1
        for ngram in range(length * orders):
            counts[ngram, _IN_PREDICTION] = counts[ngram, _CREDITED] = 0
            counts[ngram, _LAST_REFERENCE] = -1

        for at in range(length):
            if first_seen[ids[begin + at]] < 0:
                first_seen[ids[begin + at]] = at
            first = first_seen[ids[begin + at]]
            for order in range(min(orders, length - at)):
                word = ids[begin + at + order]
                if ids[begin + first + order] != word:
                    key = np.int64(word) << 32 | first * orders + order - 1
                    slot = _slot_of(branches, size - 1, key)
                    if branches[slot, _POSITION] < 0:
                        branches[slot, _KEY], branches[slot, _POSITION] = key, at
                    first = branches[slot, _POSITION]
                counts[first * orders + order, _IN_PREDICTION] += 1

        for reference in range(reference_offsets[row], reference_offsets[row + 1]):
            end, target = offsets[references[reference] + 1], row if pooled else reference
            for at in range(offsets[references[reference]], end):
                first, order = first_seen[ids[at]], 0
                while first >= 0:
                    ngram = first * orders + order
                    seen = 1 + counts[ngram, _IN_REFERENCE] * (counts[ngram, _LAST_REFERENCE] == reference)
                    counts[ngram, _LAST_REFERENCE], counts[ngram, _IN_REFERENCE] = reference, seen
                    is_new = (counts[ngram, _CREDITED] < seen) & (seen <= counts[ngram, _IN_PREDICTION])
                    matches[target, order] += is_new
                    counts[ngram, _CREDITED] += is_new & pooled
                    order += 1
                    if order == orders or at + order == end:
                        break
                    word = ids[at + order]
                    if first + order == length or ids[begin + first + order] != word:
                        if (counts[ngram, _IN_PREDICTION] == 1) | (first_seen[word] < 0):
                            break
                        first = branches[
                            _slot_of(branches, size - 1, np.int64(word) << 32 | ngram), _POSITION
                        ]

        for at in range(begin, begin + length):
            first_seen[ids[at]] = -1
