"""Meteor 1.5's aligner: a beam search through the candidates, from left to right along the reference."""

from collections.abc import Sequence

import numpy as np

from refscore._runtime.kernels import Ids, Offsets, Table, kernel, run_in_blocks, subkernel
from refscore.scorers.meteor.candidates import REFERENCE_START, Matchers, propose
from refscore.scorers.meteor.pairs import (
    EXACT,
    PREDICTION_LENGTH,
    PREDICTION_START,
    REFERENCE_LENGTH,
    STAGE,
    Lexicon,
    Pairs,
    TooLargeError,
    number_stems,
    wide,
)
from refscore.scorers.meteor.paraphrases import ParaphraseTable
from refscore.text.lexicon.wordnet import load_wordnet

MOST_CANDIDATES = 1 << 23
_USUAL_CANDIDATES = 1 << 15
_BEAM = 40
_LAST = _BEAM - 1

# The columns of a table of paths. A path ranks by RANK, which is its chunks less _GAIN times its gain, and
# then by DISTANCE. NEXT is the prediction position that would continue its chunk, or -1, and RESUME the
# reference position after its last match. The prediction positions that it has used follow, as bits.
_RANK, _DISTANCE, _NEXT, _RESUME, _USED = range(5)
_GAIN = 1 << 20
# The columns of a table of moves: RANK and DISTANCE after the move, the path that makes it, and the
# candidate that it takes, if any.
_PATH, _CANDIDATE = 2, 3


def align_by_beam_search(
    pairs: Pairs, vocabulary: Sequence[str], stems: Sequence[str], use_synonyms: bool, table: ParaphraseTable
) -> Ids:
    """Return the links of each pair."""
    synsets = list(map(load_wordnet().synsets, vocabulary)) if use_synonyms else [frozenset()] * len(stems)
    lexicon = Lexicon.of(number_stems(stems)[0], synsets)
    distinct, numbered = np.unique(lexicon.synonyms, return_inverse=True)
    lexicon = lexicon._replace(synonyms=numbered.astype(np.int32))
    matchers = Matchers(lexicon, len(distinct), table.trie, table.nodes_of(vocabulary))
    links = pairs.empty_links()

    def align(start: int, stop: int) -> None:
        candidates = np.empty((_USUAL_CANDIDATES, 5), np.int32)
        ends = np.empty(stop - start, np.int64)
        while start < stop:
            reached = propose(pairs, start, stop, matchers, candidates, ends)
            if reached > start:
                _align(pairs, start, candidates, ends[: reached - start], links)
            elif len(candidates) < MOST_CANDIDATES:
                candidates = np.empty((4 * len(candidates), 5), np.int32)
            else:
                raise TooLargeError(start, f"they can be matched in {MOST_CANDIDATES:,} places or more")
            start = reached

    run_in_blocks(align, len(pairs.references), 8 * len(links) + int(pairs.sizes().sum()) // 4)
    return links


@kernel
def _align(pairs: Pairs, start: int, candidates: Table[Ids], ends: Offsets, all_links: Table[Ids]) -> None:
    for k in range(len(ends)):
        text = pairs.predictions[start + k]
        length = pairs.offsets[text + 1] - pairs.offsets[text]
        links = all_links[pairs.link_offsets[start + k] : pairs.link_offsets[start + k + 1]]
        _search(candidates[ends[k - 1] if k else 0 : ends[k]], length, links)


@subkernel
def _group_by_start(candidates: Table[Ids], reference_length: int) -> tuple[Ids, Ids]:
    """Sort the candidates by reference start, stably. Return their order, and each start's offset in it."""
    offsets, order = np.zeros(reference_length + 2, np.int32), np.empty(len(candidates), np.int32)
    for candidate in range(len(candidates)):
        offsets[candidates[candidate, REFERENCE_START] + 2] += 1
    for j in range(reference_length):
        offsets[j + 2] += offsets[j + 1]
    for candidate in range(len(candidates)):
        j = candidates[candidate, REFERENCE_START]
        order[offsets[j + 1]] = candidate
        offsets[j + 1] += 1
    return order, offsets


@subkernel
def _find_forced(candidates: Table[Ids], prediction_length: int, reference_length: int) -> Ids:
    """Mark the reference start of each candidate that shares no token with another."""
    in_prediction, in_reference = np.zeros(prediction_length, np.int32), np.zeros(reference_length, np.int32)
    for candidate in range(len(candidates)):
        for k in range(candidates[candidate, PREDICTION_LENGTH]):
            in_prediction[candidates[candidate, PREDICTION_START] + k] += 1
        for k in range(candidates[candidate, REFERENCE_LENGTH]):
            in_reference[candidates[candidate, REFERENCE_START] + k] += 1
    is_forced = np.zeros(reference_length, np.int32)
    for candidate in range(len(candidates)):
        is_alone = True
        for k in range(candidates[candidate, PREDICTION_LENGTH]):
            is_alone &= in_prediction[candidates[candidate, PREDICTION_START] + k] == 1
        for k in range(candidates[candidate, REFERENCE_LENGTH]):
            is_alone &= in_reference[candidates[candidate, REFERENCE_START] + k] == 1
        if is_alone:
            is_forced[candidates[candidate, REFERENCE_START]] = True
    return is_forced


@subkernel
def _is_ahead(rank: int, distance: int, other_rank: int, other_distance: int) -> bool:
    return rank < other_rank or (rank == other_rank and distance < other_distance)


@subkernel
def _offer(moves: Table[Offsets], count: int, rank: int, distance: int, path: int, candidate: int) -> int:
    """Put a move in its place among the best so far, after any that it ties with. Return their number."""
    at = count
    while at and _is_ahead(rank, distance, moves[at - 1, _RANK], moves[at - 1, _DISTANCE]):
        for column in range(4):
            moves[at, column] = moves[at - 1, column]
        at -= 1
    moves[at, _RANK], moves[at, _DISTANCE] = rank, distance
    moves[at, _PATH], moves[at, _CANDIDATE] = path, candidate
    return min(count + 1, _BEAM)


@subkernel
def _search(candidates: Table[Ids], prediction_length: int, links: Table[Ids]) -> None:
    length = len(links)
    order, offsets = _group_by_start(candidates, length)
    is_forced = _find_forced(candidates, prediction_length, length)
    width = _USED + (prediction_length >> 6) + 1
    paths, successors = np.empty((_BEAM, width), np.int64), np.empty((_BEAM, width), np.int64)
    moves = np.empty((_BEAM + 1, 4), np.int64)
    history = np.empty((length, 2 * _BEAM), np.int32)
    for column in range(width):
        paths[0, column] = -1 if column == _NEXT else 0
    path_count, none = 1, wide(-1)

    for j in range(length):
        count = wide(0)
        for path in range(path_count):
            rank, distance, following = paths[path, _RANK], paths[path, _DISTANCE], paths[path, _NEXT]
            if j < paths[path, _RESUME]:
                count = _offer(moves, count, rank, distance, path, none)
                continue
            for at in range(offsets[j], offsets[j + 1]):
                candidate = wide(order[at])
                first = free = wide(candidates[candidate, PREDICTION_START])
                size = candidates[candidate, PREDICTION_LENGTH]
                while free < first + size and not paths[path, _USED + (free >> 6)] >> (free & 63) & 1:
                    free += 1
                if free < first + size:
                    continue
                # Meteor halves inexact matches in whole numbers, so a one-word one gains nothing.
                gain = (size >> 1) + (candidates[candidate, REFERENCE_LENGTH] >> 1)
                gain = 2 if candidates[candidate, STAGE] == EXACT else gain
                taken = rank - gain * _GAIN + (following >= 0 and following != first)
                # Unless the match is forced, Meteor charges its offset to the path that did not take it.
                offset = abs(first - j)
                charged = distance + is_forced[j] * offset
                # Most moves lose in repetitive text, and finding that out here is much faster.
                if count < _BEAM or _is_ahead(taken, charged, moves[_LAST, _RANK], moves[_LAST, _DISTANCE]):
                    count = _offer(moves, count, taken, charged, path, candidate)
                distance += offset
            if not is_forced[j]:
                count = _offer(moves, count, rank + (following >= 0), distance, path, none)

        for move in range(count):
            path, candidate = moves[move, _PATH], moves[move, _CANDIDATE]
            history[j, 2 * move], history[j, 2 * move + 1] = path, candidate
            for column in range(_NEXT, width):
                successors[move, column] = paths[path, column]
            successors[move, _RANK], successors[move, _DISTANCE] = moves[move, _RANK], moves[move, _DISTANCE]
            if candidate >= 0:
                first = candidates[candidate, PREDICTION_START]
                size = candidates[candidate, PREDICTION_LENGTH]
                successors[move, _NEXT] = first + size
                successors[move, _RESUME] = j + candidates[candidate, REFERENCE_LENGTH]
                for i in range(first, first + size):
                    successors[move, _USED + (i >> 6)] |= 1 << (i & 63)
            elif j >= paths[path, _RESUME]:
                successors[move, _NEXT] = -1
        paths, successors, path_count = successors, paths, count

    count = wide(0)
    for path in range(path_count):
        closed = paths[path, _RANK] + (paths[path, _NEXT] >= 0)
        count = _offer(moves, count, closed, paths[path, _DISTANCE], path, none)
    path = moves[0, _PATH]
    for j in range(length - 1, -1, -1):
        path, candidate = history[j, 2 * path], history[j, 2 * path + 1]
        if candidate >= 0:
            for column in range(4):
                links[j, column] = candidates[candidate, column]
