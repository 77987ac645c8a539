"""N-gram counts as a sorted trie: compact, exact, and the same however it was put together."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from refscore._runtime.kernels import Ids, Offsets, kernel
from refscore.scorers.cider_d.ngrams import Ngrams


class Level(NamedTuple):
    """The n-grams of one order. Those that extend shorter n-gram i are `starts[i]` to `starts[i + 1]`."""

    starts: Ids
    #: Each n-gram's last word, rising among those with the same prefix.
    words: Ids
    counts: Ids


class Trie(NamedTuple):
    #: Sorted.
    vocabulary: list[str]
    levels: list[Level]


def build_trie(vocabulary: Sequence[str], ngrams: Sequence[Ngrams], counts: Sequence[Ids]) -> Trie:
    """Store a batch's n-grams that have a count above 0."""
    used = sorted(np.flatnonzero(counts[0]).tolist(), key=vocabulary.__getitem__)
    word_rank = np.zeros(len(vocabulary), np.int32)
    word_rank[used] = np.arange(len(used))
    levels = []
    rank, size = np.zeros(1, np.int64), 1
    for order, count in zip(ngrams, counts, strict=True):
        kept = np.flatnonzero(count)
        keys = rank[order.prefixes[kept]] << 32 | word_rank[order.words[kept]]
        ordering = np.argsort(keys)
        levels.append(_level(keys[ordering], count[kept[ordering]], size))
        rank, size = np.zeros(len(count), np.int64), len(kept)
        rank[kept[ordering]] = np.arange(size)
    return Trie([vocabulary[word] for word in used], levels)


def look_up(trie: Trie, word_ids: Ids, ngrams: Iterable[Ngrams]) -> Iterator[Ids]:
    """Yield the counts of a batch's n-grams, order by order. `word_ids` are the trie's, or -1."""
    nodes = np.zeros(1, np.int32)
    for level, order in zip(trie.levels, ngrams, strict=False):
        prefix_nodes, nodes = nodes, np.full(len(order.words), -1, np.int32)
        counts = np.zeros(len(order.words), np.int32)
        _find(*level, prefix_nodes, word_ids, order.prefixes, order.words, nodes, counts)
        yield counts


def merge_tries(left: Trie, right: Trie) -> Trie:
    """Return the trie with the counts of both added up."""
    vocabulary = list(dict.fromkeys(sorted(left.vocabulary + right.vocabulary)))
    id_of = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
    word_ids = [np.fromiter(map(id_of.__getitem__, side.vocabulary), np.int32) for side in (left, right)]
    # Where each side's n-grams of the order before stand in the merged trie.
    ranks, size, levels = [np.zeros(1, np.int64)] * 2, 1, []
    for sides in zip(left.levels, right.levels, strict=True):
        keys = np.concatenate(
            [
                (rank << 32).repeat(np.diff(side.starts)) | ids[side.words]
                for side, rank, ids in zip(sides, ranks, word_ids, strict=True)
            ]
        )
        # Both halves are sorted already, and the stable sort merges them in linear time.
        ordering = np.argsort(keys, kind="stable")
        keys = keys[ordering]
        is_new = np.diff(keys, prepend=-1) != 0
        rank = np.empty(len(keys), np.int64)
        rank[ordering] = is_new.cumsum() - 1
        counts = np.bincount(rank, np.concatenate([side.counts for side in sides])).astype(np.int32)
        levels.append(_level(keys[is_new], counts, size))
        ranks, size = np.split(rank, [len(sides[0].words)]), len(counts)
    return Trie(vocabulary, levels)


def _level(keys: Offsets, counts: Ids, prefixes: int) -> Level:
    """Make a level of sorted keys, each with a prefix in its upper 32 bits and a word in its lower ones."""
    starts = np.zeros(prefixes + 1, np.int32)
    starts[1:] = np.bincount(keys >> 32, minlength=prefixes).cumsum()
    return Level(starts, keys.astype(np.int32), counts)


@kernel
def _find(
    starts: Ids,
    words: Ids,
    counts: Ids,
    prefix_nodes: Ids,
    word_ids: Ids,
    wanted_prefixes: Ids,
    wanted_words: Ids,
    found_nodes: Ids,
    found_counts: Ids,
) -> None:
    for i in range(len(wanted_words)):
        prefix, word = prefix_nodes[wanted_prefixes[i]], word_ids[wanted_words[i]]
        if prefix < 0 or word < 0:
            continue
        low, high = np.int64(starts[prefix]), np.int64(starts[prefix + 1])
        while low < high:
            middle = (low + high) >> 1
            if words[middle] < word:
                low = middle + 1
            else:
                high = middle
        if low < starts[prefix + 1] and words[low] == word:
            found_nodes[i], found_counts[i] = low, counts[low]
