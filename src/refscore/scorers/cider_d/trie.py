"""N-gram counts as a sorted trie: compact, exact, and the same however it was put together."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from refscore._runtime.kernels import Ids, Table, kernel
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
        prefixes, words = rank[order.prefixes[kept]], word_rank[order.words[kept]]
        ordering = np.argsort(prefixes << 32 | words)
        starts = np.zeros(size + 1, np.int32)
        starts[1:] = np.bincount(prefixes, minlength=size).cumsum()
        levels.append(Level(starts, words[ordering], count[kept[ordering]]))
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
    left_ids, right_ids = (
        np.fromiter(map(id_of.__getitem__, side.vocabulary), np.int32) for side in (left, right)
    )
    levels = []
    origins = np.zeros((1, 2), np.int32)
    for one, other in zip(left.levels, right.levels, strict=True):
        room = len(one.words) + len(other.words)
        merged = Level(
            np.zeros(len(origins) + 1, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
        )
        prefix_origins, origins = origins, np.empty((room, 2), np.int32)
        _merge_level(*one, left_ids, *other, right_ids, prefix_origins, *merged, origins)
        size = merged.starts[-1]
        levels.append(Level(merged.starts, merged.words[:size], merged.counts[:size]))
        origins = origins[:size]
    return Trie(vocabulary, levels)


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


_PAST_THE_END = 2**31 - 1


@kernel
def _merge_level(
    left_starts: Ids,
    left_words: Ids,
    left_counts: Ids,
    left_ids: Ids,
    right_starts: Ids,
    right_words: Ids,
    right_counts: Ids,
    right_ids: Ids,
    prefix_origins: Table[Ids],
    starts: Ids,
    words: Ids,
    counts: Ids,
    origins: Table[Ids],
) -> None:
    """`origins` says which node of the left and of the right trie a merged node is, or -1."""
    size = 0
    for prefix in range(len(prefix_origins)):
        left = left_end = right = right_end = 0
        if prefix_origins[prefix, 0] >= 0:
            left, left_end = (
                left_starts[prefix_origins[prefix, 0]],
                left_starts[prefix_origins[prefix, 0] + 1],
            )
        if prefix_origins[prefix, 1] >= 0:
            right, right_end = (
                right_starts[prefix_origins[prefix, 1]],
                right_starts[prefix_origins[prefix, 1] + 1],
            )
        while left < left_end or right < right_end:
            left_word = left_ids[left_words[left]] if left < left_end else _PAST_THE_END
            right_word = right_ids[right_words[right]] if right < right_end else _PAST_THE_END
            words[size], counts[size] = min(left_word, right_word), 0
            origins[size, 0] = origins[size, 1] = -1
            if left_word <= right_word:
                counts[size] += left_counts[left]
                origins[size, 0] = left
                left += 1
            if right_word <= left_word:
                counts[size] += right_counts[right]
                origins[size, 1] = right
                right += 1
            size += 1
        starts[prefix + 1] = size
