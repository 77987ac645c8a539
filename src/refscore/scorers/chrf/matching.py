"""Clipped n-gram matches, counted within pools of texts whose n-grams are numbered once."""

import numpy as np
from numpy.typing import NDArray

from refscore._runtime.kernels import Ids, Offsets, Table, kernel, run_in_blocks, subkernel
from refscore.scorers.chrf.units import Units

Names = NDArray[np.uint32]

_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_FREE = np.uint64(2**64 - 1)
# With about this many units, a pool's tables stay in the processor's cache.
_POOL_UNITS = 8192


def match_pairs(units: Units, predictions: Ids, references: Ids, orders: int) -> Offsets:
    """Return a row for each n-gram order, with the matches of each text with the reference beside it."""
    # A pool is one reference and some of the predictions that have it.
    pairs = np.argsort(references, kind="stable")
    predictions, references = predictions[pairs], references[pairs]
    lengths = np.diff(units.offsets)
    passed = lengths[predictions].cumsum() // _POOL_UNITS
    starts = np.flatnonzero(np.diff(references, prepend=-1) | np.diff(passed, prepend=0))
    stops, before = np.append(starts[1:], len(pairs)), np.arange(len(starts))
    members = np.insert(predictions, stops, references[starts])
    pools = np.stack([starts + before, stops + before, stops + before, stops + before + 1, starts], axis=1)

    found = np.empty((orders, len(pairs)), np.int64)
    run_in_blocks(
        lambda start, stop: _match_pools(*units, members, pools[start:stop], found),
        len(pools),
        int(lengths[members].sum()),
    )
    matches = np.empty_like(found)
    matches[:, pairs] = found
    return matches


def match_all(units: Units, predictions: int, first_reference: int, orders: int) -> Offsets:
    """Match the first `predictions` texts with each from `first_reference` on, in axes of that order.

    The n-gram order is an axis before those two.
    """
    texts = len(units.offsets) - 1
    found = np.empty((orders, (texts - first_reference) * predictions), np.int64)
    pool = np.array([[0, predictions, first_reference, texts, 0]], np.int64)
    _match_pools(*units, np.arange(texts, dtype=np.int32), pool, found)
    return found.reshape(orders, -1, predictions).swapaxes(1, 2)


@kernel
def _match_pools(
    ids: Ids, offsets: Offsets, members: Ids, pools: Table[Offsets], matches: Table[Offsets]
) -> None:
    """Match each of a pool's predictions with each of its references.

    A row of `pools` has the range of its predictions in `members`, that of its references, which may
    overlap, and its first column in `matches`.
    """
    for pool in pools:
        texts = members[pool[0] : pool[3]]
        starts = np.zeros(len(texts) + 1, np.int64)
        for text in range(len(texts)):
            starts[text + 1] = starts[text] + offsets[texts[text] + 1] - offsets[texts[text]]
        slots = 2
        while slots < 3 * starts[-1]:
            slots *= 2
        names, ranks = np.zeros(starts[-1], np.uint32), np.empty(starts[-1], np.int32)
        keys, seen, held = np.empty(slots, np.uint64), np.empty(slots, np.int32), np.zeros(slots, np.int32)

        for order in range(len(matches)):
            keys[:], seen[:] = _FREE, 0
            for text in range(len(texts)):
                last_units = ids[offsets[texts[text]] + order : offsets[texts[text] + 1]]
                at = starts[text]
                _lengthen(last_units, names[at:], ranks[at:], keys, seen, at)
            pair = pool[4]
            for reference in range(pool[2] - pool[0], len(texts)):
                begin, end = _span(starts, reference, order)
                _hold(names[begin:end], ranks[begin:end], held)
                for prediction in range(pool[1] - pool[0]):
                    at, stop = _span(starts, prediction, order)
                    matches[order, pair] = _count_held(names[at:stop], ranks[at:stop], held)
                    pair += 1
                for name in names[begin:end]:
                    held[name] = 0


@subkernel
def _span(starts: Offsets, text: int, order: int) -> tuple[int, int]:
    return starts[text], max(starts[text], starts[text + 1] - order)


@subkernel
def _lengthen(
    last_units: Ids, names: Names, ranks: Ids, keys: NDArray[np.uint64], seen: Ids, floor: int
) -> None:
    """Add a unit to each of a text's n-grams. Name it by its slot in `keys`, and count its occurrences.

    `seen` counts up from `floor`, which is above all counts of earlier texts, so it needs no clearing.
    """
    mask = np.uint64(len(keys) - 1)
    for at in range(len(last_units)):
        key = np.uint64(names[at]) << np.uint64(32) | np.uint64(last_units[at])
        slot = key * _SPREAD >> np.uint64(36) & mask
        # One test for "neither ours nor free": two branches would often be mispredicted.
        while min(keys[slot] ^ key, ~keys[slot]):
            slot = slot + np.uint64(1) & mask
        count = max(seen[slot], floor) + 1
        keys[slot], seen[slot] = key, count
        names[at], ranks[at] = slot, count - floor


@subkernel
def _hold(names: Names, ranks: Ids, held: Ids) -> None:
    for at in range(len(names)):
        held[names[at]] = ranks[at]


@subkernel
def _count_held(names: Names, ranks: Ids, held: Ids) -> int:
    """The third occurrence of an n-gram matches if the reference holds at least three."""
    count = 0
    for at in range(len(names)):
        count += ranks[at] <= held[names[at]]
    return count
