"""Kernels that turn text into integer ids, and ids into other ids."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import accumulate, compress, count, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from refscore._runtime.kernels import (
    Bytes,
    Ids,
    Offsets,
    Table,
    Words64,
    eight_bytes,
    kernel,
    quickest,
    run_in_blocks,
    set_eight_bytes,
    subkernel,
    thread_count,
    trailing_zeros,
)
from refscore._runtime.locks import cached_property

_Item = TypeVar("_Item", bound=Hashable)

# Kernels read many texts as one array of UTF-8, in which this mark ends each text. They also read ahead, so
# some spare bytes follow the last.
_END = "\x1e"
_END_BYTE, _SPACE_AND_END = ord(_END), f" {_END}"
_SPARE = 64
# Sets of bytes, with one bit for each.
_NO_SPACE = np.uint64(1 << _END_BYTE)
_PLAIN_SPACE = np.uint64(1 << ord(" ") | 1 << _END_BYTE)
_ASCII_SPACES = np.uint64(sum(1 << code for code in range(33) if chr(code).isspace()))
_OTHER_SPACES = [0x85, 0xA0, 0x1680, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x205F, 0x3000]
_OTHER_SPACES_IN_UTF8 = np.array([int.from_bytes(chr(code).encode(), "little") for code in _OTHER_SPACES])
# Each part of a corpus has much of its vocabulary, so a smaller one would not repay a thread.
_LEAST_BYTES_OF_A_PART = 200_000
# A dict finds the repeats sooner than a kernel does if the texts are fewer, or on average longer.
_MANY_TEXTS, _LONG_TEXT = 1000, 150


class Joined(NamedTuple):
    """Many texts in one array. Text i is `data[starts[i]:starts[i + 1]]`, with its end mark."""

    data: Bytes
    starts: Offsets


class Interned(NamedTuple):
    """The words of text i are `ids[offsets[i]:offsets[i + 1]]`."""

    ids: Ids
    offsets: Offsets
    #: The distinct words in the order of their ids, as joined texts.
    spelling: Bytes
    #: Where each word starts in `spelling`, and where the last one ends.
    starts: Offsets

    def words(self) -> list[str]:
        """Return the word for each id."""
        return str(self.spelling[:-_SPARE].data, "utf-8").split(_END)[:-1]


class Texts(list[str]):
    """Texts that are joined for the kernels only once, however many steps read them. Never change one."""

    @cached_property
    def joined(self) -> Joined:
        """Within a text the end mark is white space, so a space takes its place."""
        return _join(self) or Texts(text.replace(_END, " ") for text in self).joined


def _join(texts: list[str]) -> Joined | None:
    """Return None if a text has the end mark within it."""
    data = bytearray()
    # Small pieces stay in the processor's cache. The space gives even an empty text something to number.
    for at in range(0, len(texts), 64):
        data += _SPACE_AND_END.join([*texts[at : at + 64], ""]).encode()
    data += bytes(_SPARE)
    joined = Joined(np.frombuffer(data, np.uint8), np.zeros(len(texts) + 1, np.int64))
    return joined if quickest(_find_starts, len(data) // 8)(*joined) else None


@kernel
def _find_starts(data: Bytes, starts: Offsets) -> bool:
    """Return whether `starts` has room for them all."""
    text = 0
    for block in range(0, len(data) - _SPARE, 64):
        candidates = _bytes_below(_END_BYTE + 1, data, block)
        while candidates:
            end = block + trailing_zeros(candidates)
            candidates &= candidates - _ONE
            if data[end] == _END_BYTE:
                text += 1
                if text == len(starts):
                    return False
                starts[text] = end + 1
    return True


def numbered(items: Sequence[_Item]) -> tuple[list[_Item], Ids]:
    """Return the items without repeats, and which of those each item is."""
    numbers: defaultdict[_Item, int] = defaultdict(count().__next__)
    index = np.fromiter(map(numbers.__getitem__, items), np.int32, len(items))
    return list(numbers), index


def numbered_texts(texts: list[str]) -> tuple[Texts, Ids]:
    """Return what `numbered` does. Among many texts, a kernel finds the repeats by taking each as a word."""
    is_quicker = len(texts) >= _MANY_TEXTS and sum(map(len, texts[::64])) * 64 < _LONG_TEXT * len(texts)
    if is_quicker and (joined := _join(texts)):
        index, _, spelling, starts = _intern_bytes(joined.data, len(texts), _NO_SPACE)
        is_new = np.diff(np.maximum.accumulate(index), prepend=-1) > 0
        distinct = Texts(compress(texts, is_new.tobytes()))
        distinct.joined = Joined(spelling, starts)
        return distinct, index
    kept, index = numbered(texts)
    return Texts(kept), index


def intern_words(texts: Sequence[str], *, plain_space_only: bool = False) -> tuple[Ids, Offsets, list[str]]:
    """Split each text as `str.split` does, and number the distinct words in the order of their first use.

    Returns the words' ids end to end, where each text starts among them, and the word for each id.
    `plain_space_only` splits only at spaces and at U+001E, which is always a separator here.
    """
    intern = partial(_intern_bytes, spaces=_PLAIN_SPACE) if plain_space_only else intern_joined
    whole = intern_in_parts(texts, intern)
    return whole.ids, whole.offsets, whole.words()


def intern_joined(data: Bytes, texts: int, space_out: Callable[[bytes], Bytes] | None = None) -> Interned:
    """Split that many joined texts at white space, after `space_out` if it treats each word on its own.

    `space_out` is called once, on the distinct words with white space around each, which it must keep.
    """
    chunks = _intern_bytes(data, texts, _ASCII_SPACES)
    spelling = chunks.spelling if space_out is None else space_out(b" " + chunks.spelling.data)
    if not quickest(_blank_other_spaces, len(spelling) // 8)(spelling) and space_out is None:
        return chunks
    words = _intern_bytes(spelling, len(chunks.starts) - 1, _ASCII_SPACES)
    return Interned(*gather_runs(chunks.ids, chunks.offsets, words.ids, words.offsets), *words[2:])


def intern_in_parts(texts: Sequence[str], intern: Callable[[Bytes, int], Interned]) -> Interned:
    """Give each core a share of the joined texts to intern, and merge their vocabularies."""
    joined = (texts if isinstance(texts, Texts) else Texts(texts)).joined
    parts = min(len(joined.data) // _LEAST_BYTES_OF_A_PART, len(texts))
    parts = min(parts, thread_count()) if parts > 1 else 1
    return intern(joined.data, len(texts)) if parts == 1 else _intern_on_threads(joined, intern, parts)


def _intern_on_threads(joined: Joined, intern: Callable[[Bytes, int], Interned], shares: int) -> Interned:
    data, starts = joined
    bounds = starts.searchsorted(starts[-1] * np.arange(shares + 1) // shares).tolist()
    finished: dict[int, Interned] = {}

    def work(start: int, stop: int) -> None:
        for part in range(start, stop):
            first, last = bounds[part : part + 2]
            finished[part] = intern(data[starts[first] : starts[last] + _SPARE], last - first)

    run_in_blocks(work, shares, len(data))
    parts = [finished[part] for part in range(shares)]
    spellings = np.concatenate([*(part.spelling[:-_SPARE] for part in parts[:-1]), parts[-1].spelling])
    firsts = list(accumulate((len(part.starts) - 1 for part in parts), initial=0))
    merged = _intern_bytes(spellings, firsts[-1], _NO_SPACE)

    edges = list(accumulate((len(part.ids) for part in parts), initial=0))
    ids, offsets = np.empty(edges[-1], np.int32), [parts[0].offsets[:1]]
    for part, first, (start, stop) in zip(parts, firsts, pairwise(edges), strict=False):
        _renumber(part.ids, merged.ids[first:], ids[start:stop])
        offsets.append(part.offsets[1:] + start)
    return Interned(ids, np.concatenate(offsets), *merged[2:])


@kernel
def _renumber(ids: Ids, numbers: Ids, out: Ids) -> None:
    for at in range(len(ids)):
        out[at] = numbers[np.uint32(ids[at])]


def _intern_bytes(data: Bytes, texts: int, spaces: np.uint64) -> Interned:
    ids, offsets = np.empty(len(data) // 2, np.int32), np.zeros(texts + 1, np.int64)
    spelling = np.empty(len(data), np.uint8)
    # Room for a usual vocabulary; the rare text that has more starts again with a larger table.
    room = min(len(ids), 8192 + texts + len(data) // 96)
    while True:
        slots = np.zeros(2 << room.bit_length(), np.int32)
        keys, starts = np.empty((room, 2), np.uint64), np.empty(room + 1, np.int64)
        words = quickest(_intern, len(data) // 4)(data, spaces, slots, keys, starts, spelling, ids, offsets)
        if words != _TOO_MANY_WORDS:
            spelling = spelling[: starts[words] + _SPARE]
            spelling[-_SPARE:] = 0
            return Interned(ids[: offsets[-1]], offsets, spelling, starts[: words + 1])
        room = min(len(ids), room * 8)


_TOO_MANY_WORDS = -1
_ONE, _SPREAD = np.uint64(1), np.uint64(0x9E3779B97F4A7C15)
_EACH_BYTE = np.uint64(0x0101010101010101)
# For a word of each length up to 16, which bits of its first and of its second eight bytes are its own.
_OWN_BITS = np.array([divmod(256**length - 1, 2**64)[::-1] for length in range(17)], np.uint64)


@kernel
def _intern(
    data: Bytes,
    spaces: np.uint64,
    slots: Ids,
    keys: Table[Words64],
    starts: Offsets,
    spelling: Bytes,
    ids: Ids,
    offsets: Offsets,
) -> int:
    """Fill the last five arrays, and return the number of distinct words.

    A word of up to 15 bytes is its own key, so most take no loop, whose end the processor could not foresee.
    `slots` is an open hash table of id + 1, and word i is spelled from `starts[i]`.
    """
    size, mask = len(data) - _SPARE, np.uint64(len(slots) - 1)
    begin = count = written = text = 0
    starts[0] = 0
    limit = 33 if spaces >> np.uint64(32) else _END_BYTE + 1
    for block in range(0, size, 64):
        candidates = _bytes_below(limit, data, block)
        if size - block < 64:
            candidates &= (_ONE << np.uint64(size - block)) - _ONE
        while candidates:
            end = block + trailing_zeros(candidates)
            candidates &= candidates - _ONE
            byte = data[np.uint64(end)]
            if not spaces >> np.uint64(byte) & _ONE:
                continue
            length = end - begin
            if length:
                head = eight_bytes(data, begin) & _OWN_BITS[np.uint64(min(length, 16)), 0]
                tail = eight_bytes(data, begin + 8) & _OWN_BITS[np.uint64(min(length, 16)), 1]
                if length > 15:
                    head, tail = _hash_of_long_word(data, begin, end), np.uint64(length)
                tail |= np.uint64(min(length, 16)) << np.uint64(56)
                key = head * _SPREAD + tail
                slot = (key ^ key >> np.uint64(32)) * _SPREAD >> np.uint64(33) & mask
                while slots[slot]:
                    word = np.uint32(slots[slot] - 1)
                    if (keys[word, 0] == head) & (keys[word, 1] == tail) and (
                        length <= 15 or _are_alike(data, begin, spelling, starts[word], length)
                    ):
                        break
                    slot = (slot + _ONE) & mask
                else:
                    if count == len(keys):
                        return _TOO_MANY_WORDS
                    keys[count, 0], keys[count, 1], at = head, tail, starts[count]
                    set_eight_bytes(spelling, at, eight_bytes(data, begin))
                    set_eight_bytes(spelling, at + 8, eight_bytes(data, begin + 8))
                    for i in range(16, length, 8):
                        set_eight_bytes(spelling, at + i, eight_bytes(data, begin + i))
                    spelling[at + length], starts[count + 1] = _END_BYTE, at + length + 1
                    slots[slot] = count = count + 1
                ids[np.uint64(written)] = slots[slot] - 1
                written += 1
            begin = end + 1
            if byte == _END_BYTE:
                text += 1
                offsets[text] = written
    return count


@subkernel
def _bytes_below(limit: int, data: Bytes, block: int) -> np.uint64:
    """Return a bit for each of 64 bytes, which is set if the byte is below the limit."""
    bits = np.uint64(0)
    for i in range(0, 64, 8):
        eight = eight_bytes(data, block + i)
        from_limit = (eight & _EACH_BYTE * np.uint64(127)) + _EACH_BYTE * np.uint64(128 - limit) | eight
        # The product gathers the lowest bit of each byte in its highest byte.
        gathered = (~from_limit >> np.uint64(7) & _EACH_BYTE) * np.uint64(0x0102040810204080)
        bits |= gathered >> np.uint64(56) << np.uint64(i)
    return bits


@subkernel
def _hash_of_long_word(data: Bytes, begin: int, end: int) -> np.uint64:
    key = np.uint64(0)
    for at in range(begin, end, 8):
        key = (key ^ key >> np.uint64(29)) * _SPREAD + eight_bytes(data, min(at, end - 8))
    return key


@subkernel
def _are_alike(data: Bytes, begin: int, other: Bytes, other_begin: int, length: int) -> bool:
    for i in range(0, length, 8):
        at = min(i, length - 8)
        if eight_bytes(data, begin + at) != eight_bytes(other, other_begin + at):
            return False
    return True


@kernel
def _blank_other_spaces(data: Bytes) -> bool:
    """Replace the white space beyond ASCII by plain spaces, and say whether there was any."""
    found = False
    for at in range(len(data) - _SPARE):
        if data[at] == 0xC2 or 0xE1 <= data[at] <= 0xE3:
            length = 2 if data[at] == 0xC2 else 3
            character = np.int64(eight_bytes(data, at) & _OWN_BITS[length, 0])
            for space in _OTHER_SPACES_IN_UTF8:
                if character == space:
                    data[at : at + length], found = 32, True
    return found


def gather_runs(picks: Ids, groups: Offsets, values: Ids, offsets: Offsets) -> tuple[Ids, Offsets]:
    """Lay the runs `values[offsets[i]:offsets[i + 1]]` end to end, one for each i in `picks`.

    `groups` divides `picks` into texts; the second result says where each of those starts.
    """
    gathered = np.empty(quickest(_count_values, len(picks))(picks, offsets), np.int32)
    starts = np.zeros(len(groups), np.int64)
    steps = len(groups) + len(picks) + len(gathered)
    quickest(_gather, steps)(picks, groups, values, offsets, gathered, starts)
    return gathered, starts


@kernel
def _count_values(picks: Ids, offsets: Offsets) -> int:
    total = 0
    for i in range(len(picks)):
        pick = np.uint32(picks[i])
        total += offsets[pick + _ONE] - offsets[pick]
    return total


@kernel
def _gather(picks: Ids, groups: Offsets, values: Ids, offsets: Offsets, out: Ids, starts: Offsets) -> None:
    written = 0
    for group in range(len(groups) - 1):
        for i in range(groups[group], groups[group + 1]):
            pick = np.uint32(picks[np.uint64(i)])
            at, stop = offsets[pick], offsets[pick + _ONE]
            # Nearly all runs are this short. What is copied beyond one is overwritten by the next.
            if stop - at <= 2 and at + 2 <= len(values) and written + 2 <= len(out):
                source, target = np.uint64(at), np.uint64(written)
                out[target], out[target + _ONE] = values[source], values[source + _ONE]
                written += stop - at
                continue
            while at < stop:
                out[written] = values[at]
                written, at = written + 1, at + 1
        starts[group + 1] = written
