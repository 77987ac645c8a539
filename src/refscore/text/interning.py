"""Kernels that turn text into integer ids, and ids into other ids."""

from collections.abc import Callable, Sequence

import numpy as np

from refscore.compiled import Bytes, Ids, Offsets, Table, eight_bytes, kernel, subkernel, trailing_zeros

# Ends each text in the joined buffer. Within a text it is white space, and is replaced by a space.
_END = "\x1e"
_END_BYTE = ord(_END)
# Sets of bytes, with one bit for each.
_PLAIN_SPACE = np.uint64(1 << ord(" ") | 1 << _END_BYTE)
_ASCII_SPACES = np.uint64(sum(1 << code for code in range(33) if chr(code).isspace()))
_OTHER_SPACES = [chr(code) for code in range(128, 0x3001) if chr(code).isspace()]

_ONE = np.uint64(1)
_EACH_BYTE_33, _EACH_BYTE_128 = np.uint64(0x2121212121212121), np.uint64(0x8080808080808080)
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_TOO_MANY_WORDS, _TOO_MANY_TEXTS = -1, -2
_KEY, _FIRST_SEEN, _LENGTH = range(3)


def join_texts(texts: Sequence[str]) -> bytes:
    """Return the texts as the kernel reads them: UTF-8, a mark after each, and then 7 spare bytes."""
    # In pieces, because one wide character would widen the whole of a joined string.
    pieces = [_END.join(texts[start : start + 64]).encode() for start in range(0, len(texts), 64)]
    data = _END.encode().join([*pieces, bytes(7)])
    if np.count_nonzero(np.frombuffer(data, np.uint8) == _END_BYTE) > len(texts):
        return join_texts([text.replace(_END, " ") for text in texts])
    return data


def intern_words(texts: Sequence[str], *, plain_space_only: bool = False) -> tuple[Ids, Offsets, list[str]]:
    """Split each text as `str.split` does, and number the distinct words.

    Returns the words' ids end to end, where each text starts among them, and the word for each id.
    `plain_space_only` splits only at spaces and at U+001E, which is always a separator here.
    """
    spaces = _PLAIN_SPACE if plain_space_only else _ASCII_SPACES
    ids, offsets, spelled = _intern_bytes(join_texts(texts), len(texts), spaces)
    if not (plain_space_only or spelled.isascii()) and any(space in spelled for space in _OTHER_SPACES):
        return _split_further(ids, offsets, spelled, str)
    return ids, offsets, spelled.split(" ")[:-1]


def intern_spaced_out(
    joined: bytes, texts: int, space_out: Callable[[str], str]
) -> tuple[Ids, Offsets, list[str]]:
    """Like `intern_words` on what `space_out` makes of each text, if it treats each word on its own.

    `joined` is `join_texts` of that many texts. `space_out` is called once, on all the distinct words with
    white space around each, which it must keep.
    """
    return _split_further(*_intern_bytes(joined, texts, _ASCII_SPACES), space_out)


def _split_further(
    ids: Ids, offsets: Offsets, spelled: str, space_out: Callable[[str], str]
) -> tuple[Ids, Offsets, list[str]]:
    count = spelled.count(" ")
    line = space_out(" " + spelled.replace(" ", f" {_END} "))
    # The kernel knows only ASCII's white space.
    if not line.isascii():
        for space in _OTHER_SPACES:
            line = line.replace(space, " ")
    parts, part_offsets, spelled = _intern_bytes(line.rstrip(" ").encode() + bytes(7), count, _ASCII_SPACES)
    return *gather_runs(ids, offsets, parts, part_offsets), spelled.split(" ")[:-1]


def _intern_bytes(data: bytes, texts: int, spaces: np.uint64) -> tuple[Ids, Offsets, str]:
    """Return ids, offsets, and the distinct words with a space after each. `data` ends in 7 spare bytes."""
    size = len(data) - 7
    codes = np.frombuffer(data, np.uint8)
    ids, offsets = np.empty(size // 2 + 1, np.int32), np.zeros(texts + 1, np.int64)
    # Room for a usual vocabulary; the rare text that has more starts again with a larger table.
    room = min(len(ids), 4096 + texts + size // 64)
    while True:
        slots, words = np.zeros(2 << room.bit_length(), np.int32), np.empty((room, 3), np.int64)
        count = _intern(codes, spaces, slots, words, ids, offsets)
        assert count != _TOO_MANY_TEXTS
        if count != _TOO_MANY_WORDS:
            spelling = np.empty(size, np.uint8)
            length = _spell(codes, words[:count], spelling)
            return ids[: offsets[-1]], offsets, str(spelling[:length].data, "utf-8")
        room = min(len(ids), room * 8)


@kernel
def _intern(
    data: Bytes, spaces: np.uint64, slots: Ids, words: Table[Offsets], ids: Ids, offsets: Offsets
) -> int:
    """Fill `words`, `ids` and `offsets`, and return the number of distinct words.

    It reads eight bytes at a time, so most words take no loop. `slots` is an open hash table of id + 1.
    """
    mask = len(slots) - 1
    at = count = written = text = 0
    while at < len(data) - 7:
        # A short word's key is its bytes. Any other's is a hash, and negative.
        begin, key, hashed = at, np.uint64(0), np.uint64(0)
        while True:
            eight = eight_bytes(data, at)
            below_33 = (eight - _EACH_BYTE_33) & ~eight & _EACH_BYTE_128
            if below_33:
                bits = np.uint64(trailing_zeros(below_33) - 7)
                byte = eight >> bits & np.uint64(255)
                key ^= eight & (_ONE << bits) - _ONE
                at += np.int64(bits) >> 3  # type: ignore[assignment]
                if spaces >> byte & _ONE:
                    break
                key, at = key ^ (byte + _ONE) << bits, at + 1
            else:
                key, at = key ^ eight, at + 8
            key *= _SPREAD
            key, hashed = key ^ key >> np.uint64(29), _ONE << np.uint64(63)

        length = at - begin
        if length:
            slot = np.int64((key ^ key >> np.uint64(32)) * _SPREAD >> np.uint64(33)) & mask
            stored_key = np.int64(key | hashed)
            while True:
                word = slots[slot] - 1
                if word < 0:
                    if count == len(words):
                        return _TOO_MANY_WORDS
                    word = count
                    words[word, _KEY], words[word, _FIRST_SEEN], words[word, _LENGTH] = (
                        stored_key,
                        begin,
                        length,
                    )
                    slots[slot] = count = count + 1
                    break
                if words[word, _KEY] == stored_key and (
                    not hashed or _spelled_alike(data, words, word, begin, length)
                ):
                    break
                slot = (slot + 1) & mask
            ids[written] = word
            written += 1

        if byte == _END_BYTE:
            text += 1
            if text == len(offsets):
                return _TOO_MANY_TEXTS
            offsets[text] = written
        at += 1
    return count


@subkernel
def _spelled_alike(data: Bytes, words: Table[Offsets], word: int, begin: int, length: int) -> bool:
    if words[word, _LENGTH] != length:
        return False
    first, whole = words[word, _FIRST_SEEN], length & ~7
    differences = (eight_bytes(data, first + whole) ^ eight_bytes(data, begin + whole)) & (
        _ONE << np.uint64(8 * (length & 7))
    ) - _ONE
    for i in range(0, whole, 8):
        differences |= eight_bytes(data, first + i) ^ eight_bytes(data, begin + i)
    return not differences


@kernel
def _spell(data: Bytes, words: Table[Offsets], spelling: Bytes) -> int:
    at = 0
    for word in range(len(words)):
        for i in range(words[word, _LENGTH]):
            spelling[at + i] = data[words[word, _FIRST_SEEN] + i]
        at += words[word, _LENGTH] + 1
        spelling[at - 1] = ord(" ")
    return at


def gather_runs(picks: Ids, groups: Offsets, values: Ids, offsets: Offsets) -> tuple[Ids, Offsets]:
    """Lay the runs `values[offsets[i]:offsets[i + 1]]` end to end, one for each i in `picks`.

    `groups` divides `picks` into texts; the second result says where each of those starts.
    """
    gathered = np.empty(_count_values(picks, offsets), np.int32)
    starts = np.zeros(len(groups), np.int64)
    _gather(picks, groups, values, offsets, gathered, starts)
    return gathered, starts


@kernel
def _count_values(picks: Ids, offsets: Offsets) -> int:
    total = 0
    for pick in picks:
        total += offsets[pick + 1] - offsets[pick]
    return total


@kernel
def _gather(picks: Ids, groups: Offsets, values: Ids, offsets: Offsets, out: Ids, starts: Offsets) -> None:
    written = 0
    for group in range(len(groups) - 1):
        for i in range(groups[group], groups[group + 1]):
            at, stop = offsets[picks[i]], offsets[picks[i] + 1]
            while at < stop:
                out[written] = values[at]
                written += 1
                at += 1
        starts[group + 1] = written
