"""The greedy search for shifts (Snover et al., 2006), within the limits that sacreBLEU sets."""

import numpy as np

from refscore._runtime.kernels import Bytes, Ids, Offsets, Table, kernel, run_in_blocks, subkernel
from refscore.scorers.ter.distance import (
    FAR,
    align,
    distance_through,
    fill_backward,
    fill_forward,
    fill_row,
    lay_out_band,
)
from refscore.text.tokens import Tokens

_LONGEST_PHRASE = 10
# How far a phrase may be from its equal in the reference.
_FARTHEST = 50
# For a pair of texts, over all rounds. The round in which it is reached shifts nothing.
_MOST_TRIALS = 1000
# A word takes about as long as this many steps of a kernel that reads each token once.
_COST_OF_A_WORD = 200


def count_edits(tokens: Tokens, predictions: Ids, references: Ids) -> Offsets:
    """Return the edits that turn each text into the reference beside it."""
    edits = np.empty(len(predictions), np.int64)

    def work(start: int, stop: int) -> None:
        _count_edits(
            tokens.ids, tokens.offsets, predictions[start:stop], references[start:stop], edits[start:stop]
        )

    run_in_blocks(work, len(edits), _COST_OF_A_WORD * int(tokens.lengths()[predictions].sum()))
    return edits


@kernel
def _count_edits(ids: Ids, offsets: Offsets, predictions: Ids, references: Ids, edits: Offsets) -> None:
    for pair in range(len(edits)):
        original = ids[offsets[predictions[pair]] : offsets[predictions[pair] + 1]]
        reference = ids[offsets[references[pair]] : offsets[references[pair] + 1]]
        words, moved = np.empty(len(original), np.int32), np.zeros(len(original), np.int32)
        for at in range(len(words)):
            words[at] = original[at]
        edits[pair] = search(words, reference, moved, np.empty(len(reference) + 1, np.int32))


@kernel
def search(words: Ids, reference: Ids, moved: Ids, ends: Ids) -> int:
    """Make the best shift for as long as one lowers the edit distance, and return all edits.

    `words` is left in its shifted order, `moved` is set where they were moved, and `ends` is as in `align`.
    """
    if not len(words) or not len(reference):
        ends[:] = 0
        return len(words) + len(reference)
    band, size = lay_out_band(len(words), len(reference))
    tables = np.empty((3, size), np.int32)
    tables[:] = FAR
    forward, backward, trial = tables[0], tables[1], tables[2]
    wrong, missed = np.empty(len(words), np.uint8), np.empty(len(reference), np.uint8)
    moves = np.empty((_MOST_TRIALS, 3), np.int64)
    shifts, trials_left = 0, _MOST_TRIALS
    changed_from, changed_to = 0, len(words)
    while True:
        distance = fill_forward(band, words, reference, forward, changed_from)
        align(band, words, reference, forward, ends, wrong, missed)
        found = _list_moves(words, reference, ends, wrong, missed, moves[:trials_left])
        trials_left -= found
        if not found or not trials_left:
            return shifts + distance

        fill_backward(band, words, reference, backward, changed_to)
        best = chosen = 0
        for move in range(found):
            start, length, target = moves[move, 0], moves[move, 1], moves[move, 2]
            first, middle, stop = _swapped_runs(start, length, target, len(words))
            after = _distance_after(band, words, reference, forward, trial, backward, first, middle, stop)
            # The greatest gain wins, then the longest phrase, then the earliest, then the earliest target.
            merit = ((distance - after) << 44) + (length << 40) - (start << 20) - target
            if after < distance and merit > best:
                best, chosen = merit, move
        if not best:
            return shifts + distance
        start, length, target = moves[chosen, 0], moves[chosen, 1], moves[chosen, 2]
        changed_from, middle, changed_to = _swapped_runs(start, length, target, len(words))
        moved[start : start + length] = 1
        _rotate(words[changed_from:changed_to], middle - changed_from)
        _rotate(moved[changed_from:changed_to], middle - changed_from)
        shifts += 1


@subkernel
def _list_moves(
    words: Ids, reference: Ids, ends: Ids, wrong: Bytes, missed: Bytes, moves: Table[Offsets]
) -> int:
    """List the start, length and target of each move worth trying, until `moves` is full. Return how many.

    A phrase may move if the reference has it, it has an error at both places, and they are not aligned.
    """
    found = 0
    for start in range(len(words)):
        for there in range(max(start - _FARTHEST, 0), min(start + _FARTHEST + 1, len(reference))):
            if words[start] != reference[there]:
                continue
            is_wrong = is_missed = False
            for length in range(1, min(_LONGEST_PHRASE, len(words) - start, len(reference) - there) + 1):
                if words[start + length - 1] != reference[there + length - 1]:
                    break
                is_wrong |= wrong[start + length - 1] != 0
                is_missed |= missed[there + length - 1] != 0
                if not (is_wrong and is_missed) or start < ends[there + 1] <= start + length:
                    continue
                for column in range(there, there + length + 1):
                    if column == there or ends[column] != ends[column - 1]:
                        moves[found, 0], moves[found, 1], moves[found, 2] = start, length, ends[column]
                        found += 1
                        if found == len(moves):
                            return found
    return found


@subkernel
def _swapped_runs(start: int, length: int, target: int, words: int) -> tuple[int, int, int]:
    """Return the edges of the two neighbouring runs that change places in a move."""
    if target < start:
        return target, start, start + length
    if target > start + length:
        return start, start + length, target
    # As in Tercom, a target within the phrase says where the phrase is to start.
    return start, start + length, min(target + length, words)


@subkernel
def _distance_after(
    band: Table[Offsets],
    words: Ids,
    reference: Ids,
    forward: Ids,
    trial: Ids,
    backward: Ids,
    first: int,
    middle: int,
    stop: int,
) -> int:
    """Return the distance if two runs changed places. Only their rows are filled anew."""
    for row in range(first, stop):
        at = row + middle - first
        word = words[at if at < stop else at - (stop - first)]
        fill_row(band, row + 1, word, reference, forward if row == first else trial, trial)
    return distance_through(band, stop, trial, backward)


@subkernel
def _rotate(values: Ids, steps: int) -> None:
    rotated = np.empty(len(values), np.int32)
    for at in range(len(values)):
        rotated[at] = values[(at + steps) % len(values)]
    for at in range(len(values)):
        values[at] = rotated[at]
