"""Longest common subsequences, 64 reference tokens at a time.

This is the bit-vector form of the usual table (Crochemore et al., 2001). A column of the table, for one
block of the reference, is a 64-bit word with a 0 wherever the length is one more than in the row above.
"""

import numpy as np

from refscore._runtime.kernels import Bytes, Ids, Offsets, Table, Words64, kernel, run_in_blocks, subkernel
from refscore.text.batch import Batch
from refscore.text.tokens import Tokens

_NONE, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)


def lcs_lengths(batch: Batch, tokens: Tokens) -> Offsets:
    """Return the length of each reference's longest common subsequence with its prediction."""
    _, predictions, references = batch.distinct
    hits = np.zeros(len(references), np.int64)
    lengths = tokens.lengths()
    longest = int(lengths[predictions].max())
    rows = (tokens.ids, tokens.offsets, predictions, references, batch.reference_offsets)

    def work(start: int, stop: int) -> None:
        masks = np.zeros(len(tokens.vocabulary), np.uint64)
        _lcs_rows(*rows, start, stop, masks, np.empty(longest, np.uint8), hits)

    run_in_blocks(work, len(batch), _cost(batch, lengths, lengths // 64 + 1))
    return hits


def union_lcs_hits(batch: Batch, sentences: Tokens, sentence_offsets: Offsets) -> Offsets:
    """Return, for each reference, its tokens that lie on an LCS with some sentence of the prediction.

    Text i has the sentences from `sentence_offsets[i]`. No token of the prediction is credited twice.
    """
    _, predictions, references = batch.distinct
    hits = np.zeros(len(references), np.int64)
    lengths = np.diff(sentences.offsets[sentence_offsets])
    longest = int(lengths[predictions].max())
    blocks = 1 + int(sentences.lengths().max(initial=0)) // 64
    rows = (
        sentences.ids,
        sentences.offsets,
        sentence_offsets,
        predictions,
        references,
        batch.reference_offsets,
    )

    def work(start: int, stop: int) -> None:
        masks, unused = (
            np.zeros(len(sentences.vocabulary), np.uint64),
            np.zeros(len(sentences.vocabulary), np.int32),
        )
        carries, columns = np.zeros((blocks + 1, longest), np.uint8), np.empty(longest, np.uint64)
        _union_rows(
            *rows, start, stop, masks, unused, carries, columns, np.empty(len(sentences), np.int64), hits
        )

    run_in_blocks(work, len(batch), _cost(batch, lengths, lengths // 64 + np.diff(sentence_offsets)))
    return hits


def _cost(batch: Batch, lengths: Offsets, blocks: Offsets) -> int:
    """Return the number of columns to compute: each block of a reference sees the whole prediction."""
    _, predictions, references = batch.distinct
    return int(lengths[predictions].repeat(batch.reference_counts()) @ blocks[references])


@subkernel
def _set_masks(ids: Ids, first: int, last: int, masks: Words64) -> None:
    """Give each word the bits of its positions in this block."""
    for at in range(first, last):
        masks[ids[at]] |= _ONE << np.uint64(at - first)


@subkernel
def _clear_masks(ids: Ids, first: int, last: int, masks: Words64) -> None:
    for at in range(first, last):
        masks[ids[at]] = _NONE


@subkernel
def _next_column(column: np.uint64, mask: np.uint64, carry: np.uint8) -> tuple[np.uint64, np.uint8]:
    """Return the next column, and the carry into the next block of the reference."""
    partial = column + (column & mask)
    total = partial + np.uint64(carry)
    return total | (column & ~mask), np.uint8((partial < column) | (total < partial))


@kernel
def _lcs_rows(
    ids: Ids,
    offsets: Offsets,
    predictions: Ids,
    references: Ids,
    reference_offsets: Offsets,
    start: int,
    stop: int,
    masks: Words64,
    carries: Bytes,
    hits: Offsets,
) -> None:
    for row in range(start, stop):
        first, last = offsets[predictions[row]], offsets[predictions[row] + 1]
        for reference in range(reference_offsets[row], reference_offsets[row + 1]):
            for i in range(last - first):
                carries[i] = 0
            end = offsets[references[reference] + 1]
            for block in range(offsets[references[reference]], end, 64):
                _set_masks(ids, block, min(block + 64, end), masks)
                column = _ALL
                for i in range(last - first):
                    column, carries[i] = _next_column(column, masks[ids[first + i]], carries[i])
                _clear_masks(ids, block, min(block + 64, end), masks)
                while column != _ALL:
                    column |= column + _ONE
                    hits[reference] += 1


@subkernel
def _trace_back(ids: Ids, first: int, last: int, masks: Words64, columns: Words64) -> tuple[np.uint64, int]:
    """Follow one LCS back through a block, whose columns are those of `ids[first:last]`.

    Returns the bits of its reference tokens, and where the prediction stands on leaving the block. Among
    equally long subsequences it finds rouge-score's: a match if there is one, else up the reference for
    as long as that loses nothing.
    """
    taken, remaining = _NONE, _ALL
    while last > first:
        mask = masks[ids[last - 1]]
        stops = (mask | ~columns[last - 1 - first]) & remaining
        if stops == _NONE:
            break
        for shift in (1, 2, 4, 8, 16, 32):
            stops |= stops >> np.uint64(shift)
        matched = (stops ^ stops >> _ONE) & mask
        taken |= matched
        remaining = stops ^ matched
        last -= 1
    return taken, last


@kernel
def _union_rows(
    ids: Ids,
    offsets: Offsets,
    sentence_offsets: Offsets,
    predictions: Ids,
    references: Ids,
    reference_offsets: Offsets,
    start: int,
    stop: int,
    masks: Words64,
    unused: Ids,
    carries: Table[Bytes],
    columns: Words64,
    reached: Offsets,
    hits: Offsets,
) -> None:
    """Only the carries between blocks are stored; a block's columns are made again to trace through it."""
    for row in range(start, stop):
        own_first, own_last = sentence_offsets[predictions[row]], sentence_offsets[predictions[row] + 1]
        first, last = offsets[own_first], offsets[own_last]
        for reference in range(reference_offsets[row], reference_offsets[row + 1]):
            for at in range(first, last):
                unused[ids[at]] += 1
            text = references[reference]
            for sentence in range(sentence_offsets[text], sentence_offsets[text + 1]):
                begin, end = offsets[sentence], offsets[sentence + 1]
                blocks = (end - begin + 63) // 64
                for own in range(own_first, own_last):
                    reached[own] = offsets[own + 1]
                # Down to the last block for the carries, then up again, tracing.
                for step in range(2 * blocks - 1):
                    tracing = step >= blocks - 1
                    block = 2 * blocks - 2 - step if tracing else step
                    top, bottom = begin + 64 * block, min(begin + 64 * block + 64, end)
                    _set_masks(ids, top, bottom, masks)
                    union = _NONE
                    for own in range(own_first, own_last):
                        column, left = _ALL, offsets[own]
                        for at in range(left, reached[own]):
                            column, carry = _next_column(column, masks[ids[at]], carries[block, at - first])
                            columns[at - left], carries[block + 1, at - first] = column, carry
                        if tracing:
                            taken, reached[own] = _trace_back(ids, left, reached[own], masks, columns)
                            union |= taken
                    _clear_masks(ids, top, bottom, masks)
                    for at in range(top, bottom):
                        if union >> np.uint64(at - top) & _ONE and unused[ids[at]]:
                            unused[ids[at]] -= 1
                            hits[reference] += 1
            for at in range(first, last):
                unused[ids[at]] = 0
