"""Clipped n-gram matches between predictions and references, for BLEU and ROUGE-N."""

import numpy as np

from refscore._runtime.kernels import (
    Bytes,
    Ids,
    Offsets,
    Table,
    Words64,
    count_ones,
    kernel,
    quickest,
    run_in_blocks,
    subkernel,
)
from refscore.text.batch import Batch
from refscore.text.tokens import Tokens

_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_NONE, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
_ALL_UNLESS = np.array([[_NONE if bits >> order & 1 else _ALL for order in range(4)] for bits in range(16)])
# Matching by bits has no branch to mispredict, but its time grows with the square of the length.
_LONGEST_BY_BITS = 500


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
    words = int(tokens.ids.max(initial=0)) + 1
    longest_by_bits = _LONGEST_BY_BITS if orders <= 4 else -1
    steps = int(lengths[predictions].sum() + lengths[references].sum())
    match_by_bits = quickest(_match_by_bits, (steps + len(references)) * (1 + longest // 64))

    def work(start: int, stop: int) -> None:
        match_by_bits(*rows, start, stop, pooled, longest_by_bits, np.zeros(words, np.uint64), matches)
        if longest > longest_by_bits:
            first_seen, counts = np.full(words, -1, np.int32), np.empty((longest * orders, 4), np.int32)
            branches = np.empty((4 * longest + 1, 2), np.int64)
            _match_by_index(
                *rows, start, stop, pooled, longest_by_bits, first_seen, branches, counts, matches
            )

    run_in_blocks(work, len(batch), steps)
    return matches


@kernel
def _match_by_bits(
    ids: Ids,
    offsets: Offsets,
    predictions: Ids,
    references: Ids,
    reference_offsets: Offsets,
    start: int,
    stop: int,
    pooled: bool,
    longest: int,
    masks: Words64,
    matches: Table[Offsets],
) -> None:
    """Match up to 4-grams in the rows whose prediction has at most `longest` tokens.

    A window of the prediction has a bit for each of 64 positions, and `masks` has those of each word.
    Each n-gram of a reference takes the first free position at which the same one ends. So what several
    references take between them is the most that any one does.
    """
    placed = np.empty(1024, np.uint8)
    for row in range(start, stop):
        begin, end = offsets[predictions[row]], offsets[predictions[row] + 1]
        if end - begin > longest:
            continue
        first, last, is_long = reference_offsets[row], reference_offsets[row + 1], end - begin > 64
        if is_long:
            size = 0
            for reference in range(first, last):
                size += offsets[references[reference] + 1] - offsets[references[reference]]
            if size > len(placed):
                placed = np.empty(2 * size, np.uint8)
            placed[:size] = 0
        # A later window starts with the last three words of the one before, at which no n-gram is free.
        for left in range(begin, max(end - 3, begin + 1), 61):
            window, free = ids[left : min(left + 64, end)], _ALL if left == begin else _ALL << np.uint64(3)
            for at in range(len(window)):
                masks[np.uint32(window[at])] |= np.uint64(1) << np.uint64(at)
            left_over, done = (free, free, free, free), 0
            for reference in range(first, last):
                words = ids[offsets[references[reference]] : offsets[references[reference] + 1]]
                a, b, c, d = _take_positions(words, masks, free, is_long, placed[done:])
                done += len(words) * is_long
                if pooled:
                    a, b, c, d = a & left_over[0], b & left_over[1], c & left_over[2], d & left_over[3]
                left_over = a, b, c, d
                if not pooled or reference == last - 1:
                    for order in range(matches.shape[1]):
                        matches[row if pooled else reference, order] += count_ones(free ^ left_over[order])
            for at in range(len(window)):
                masks[np.uint32(window[at])] = 0


@subkernel
def _take_positions(
    words: Ids, masks: Words64, free: np.uint64, is_long: bool, placed: Bytes
) -> tuple[np.uint64, np.uint64, np.uint64, np.uint64]:
    """Return the positions that a reference leaves free, for each order.

    If there are several windows, `placed` has a bit for each n-gram of the reference that has taken one.
    """
    free_1 = free_2 = free_3 = free_4 = free
    ends_1 = ends_2 = ends_3 = np.uint64(0)
    for at in range(len(words)):
        here = masks[np.uint32(words[at])]
        ends_4, ends_3, ends_2 = here & ends_3 << _ONE, here & ends_2 << _ONE, here & ends_1 << _ONE
        ends_1 = here
        a, b, c, d = free_1 & ends_1, free_2 & ends_2, free_3 & ends_3, free_4 & ends_4
        if is_long:
            bits = placed[at]
            a, b = a & _ALL_UNLESS[bits, 0], b & _ALL_UNLESS[bits, 1]
            c, d = c & _ALL_UNLESS[bits, 2], d & _ALL_UNLESS[bits, 3]
            placed[at] = bits | (a != _NONE) | (b != _NONE) << 1 | (c != _NONE) << 2 | (d != _NONE) << 3
        free_1, free_2 = free_1 ^ a & _NONE - a, free_2 ^ b & _NONE - b
        free_3, free_4 = free_3 ^ c & _NONE - c, free_4 ^ d & _NONE - d
    return free_1, free_2, free_3, free_4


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
def _match_by_index(
    ids: Ids,
    offsets: Offsets,
    predictions: Ids,
    references: Ids,
    reference_offsets: Offsets,
    start: int,
    stop: int,
    pooled: bool,
    longer_than: int,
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
        if length <= longer_than:
            continue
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
