"""Reading many Python strings where they lie, so that kernels can do on every core what would hold the GIL.

CPython does not promise its layout of a string, so that is measured here, and tried on samples. Every caller
also has a plain way, for few texts, for subclasses of str, and for a Python in which the trial fails.
"""

import ctypes
from collections.abc import Sequence
from functools import cache, reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from refscore._runtime.kernels import (
    Bytes,
    Ids,
    Offsets,
    Table,
    Words64,
    array_at,
    eight_bytes,
    kernel,
    run_in_blocks,
    set_eight_bytes,
    subkernel,
    trailing_zeros,
)

# With fewer texts, Python's own methods are done sooner than these kernels are loaded.
_LEAST_TEXTS = 2000
# A string's fields follow the object's header: its length, its hash, and flags that say how it is stored.
_LENGTH_AT, _FLAGS_AT = object.__basicsize__, object.__basicsize__ + 16
# The columns of a table of spans, and of a table of the ways of storing a string.
_ADDRESS, _LENGTH, _WIDTH = range(3)
_FLAGS, _HEADER = range(2)
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


class _Layout(NamedTuple):
    """How the four kinds of string differ: ASCII, Latin-1, and those with two and four bytes a character."""

    type_address: int
    length_at: int
    flags_at: int
    flag_mask: int
    kinds: Table[Offsets]


class Strings:
    """Where the characters of each text are. Get one from `locate`, and use it only in this process."""

    def __init__(self, texts: tuple[str, ...], spans: Offsets) -> None:
        self._texts, self._spans = texts, spans  # The tuple keeps the strings alive.

    def longest(self) -> int:
        return int(self._spans[:, _LENGTH].max())

    def has_surrogate(self) -> bool:
        return _has_surrogate(self._spans)

    def classes(self, table: Bytes) -> Bytes:
        """Return, for each text, all the bits that a table of 65,536 gives its characters.

        The table's last item stands for all the characters beyond it too.
        """
        spans, found = self._spans, np.empty(len(self._spans), np.uint8)
        cost = int(spans[:, _LENGTH].sum()) // 32
        run_in_blocks(
            lambda start, stop: _look_up(spans[start:stop], table, found[start:stop]), len(spans), cost
        )
        return found

    def first_positions(self) -> Ids:
        """Return, for each text, the position of the first that equals it."""
        spans = self._spans
        hashes, firsts = np.empty(len(spans), np.uint64), np.empty(len(spans), np.int32)
        cost = int(spans[:, _LENGTH].sum()) // 32
        run_in_blocks(lambda start, stop: _hash(spans[start:stop], hashes[start:stop]), len(spans), cost)
        _find_firsts(spans, hashes, np.zeros(2 << len(spans).bit_length(), np.int32), firsts)
        return firsts

    def joined(self, end: int, spare: int) -> Bytes:
        """Return the texts in UTF-8, each followed by the control byte `end`, and then 8 or more zeros.

        Within a text, that byte becomes a space.
        """
        room = int(self._spans[:, _LENGTH] @ (self._spans[:, _WIDTH] + 1)) + len(self._spans) + spare
        data = np.empty(room, np.uint8)
        size = _write_utf8(self._spans, end, data)
        data[size : size + spare] = 0
        return data[: size + spare]


def locate(texts: Sequence[object]) -> Strings | None:
    """Return the texts as kernels read them, or None if they are few or any is not exactly a str."""
    layout = _layout() if len(texts) >= _LEAST_TEXTS else None
    return layout and _located(tuple(texts), layout)


def _located(texts: tuple[object, ...], layout: _Layout) -> Strings | None:
    spans = np.empty((len(texts), 3), np.int64)
    are_plain = _find_spans(id(texts) + tuple.__basicsize__, layout, spans)
    return Strings(texts, spans) if are_plain else None  # type: ignore[arg-type]


@cache
def _layout() -> _Layout | None:
    # Made here, so that none is interned or has a copy in another encoding.
    samples = [(letter + "x") * 3 for letter in "a\xe9\u20ac\U0001f600"]
    subclassed = type("Text", (str,), {})(samples[0])
    flags = [ctypes.c_uint8.from_address(id(text) + _FLAGS_AT).value for text in (*samples, subclassed)]
    mask = reduce(or_, (flags[0] ^ other for other in flags))
    kinds = [
        (own & mask, text.__sizeof__() - width * (len(text) + 1), width)
        for own, text, width in zip(flags, samples, (1, 1, 2, 4), strict=False)
    ]
    for text, (_, header, width) in zip(samples, kinds, strict=True):
        expected = np.array([*map(ord, text), 0], f"u{width}").tobytes()
        length = ctypes.c_ssize_t.from_address(id(text) + _LENGTH_AT).value
        if length != len(text) or ctypes.string_at(id(text) + header, len(expected)) != expected:
            return None
    items = tuple(samples)
    addresses = ctypes.string_at(id(items) + tuple.__basicsize__, tuple.__itemsize__ * len(items))
    if len(set(flags)) < len(flags) or addresses != np.array(list(map(id, items)), np.uint64).tobytes():
        return None
    return _Layout(id(str), _LENGTH_AT, _FLAGS_AT, mask, np.array(kinds, np.int64))


@kernel
def _find_spans(items_address: int, layout: _Layout, spans: Table[Offsets]) -> bool:
    for text, address in enumerate(array_at(items_address, len(spans), np.int64)):
        # An object's type is the last field of its header.
        fields = array_at(address + layout.length_at - 8, 2, np.int64)
        if fields[0] != layout.type_address:
            return False
        flags, kind = array_at(address + layout.flags_at, 1, np.uint8)[0] & layout.flag_mask, 0
        while layout.kinds[kind, _FLAGS] != flags:
            kind += 1
            if kind == len(layout.kinds):
                return False
        spans[text, _ADDRESS] = address + layout.kinds[kind, _HEADER]
        spans[text, _LENGTH], spans[text, _WIDTH] = fields[1], layout.kinds[kind, _WIDTH]
    return True


@subkernel
def _bytes_of(spans: Table[Offsets], text: int) -> Bytes:
    return array_at(spans[text, _ADDRESS], spans[text, _LENGTH] * spans[text, _WIDTH], np.uint8)


@kernel
def _has_surrogate(spans: Table[Offsets]) -> bool:
    found = False
    for text in range(len(spans)):
        address, length = spans[text, _ADDRESS], spans[text, _LENGTH]
        if spans[text, _WIDTH] == 2:
            narrow = array_at(address, length, np.uint16)
            for at in range(length):
                found |= np.uint16(narrow[at] & 0xF800) == 0xD800
        elif spans[text, _WIDTH] == 4:
            for code in array_at(address, length, np.uint32):
                found |= 0xD800 <= code < 0xE000
    return found


@kernel
def _look_up(spans: Table[Offsets], table: Bytes, found: Bytes) -> None:
    for text in range(len(spans)):
        address, length, seen = spans[text, _ADDRESS], spans[text, _LENGTH], np.uint8(0)
        if spans[text, _WIDTH] == 1:
            for byte in array_at(address, length, np.uint8):
                seen |= table[byte]
        elif spans[text, _WIDTH] == 2:
            for narrow in array_at(address, length, np.uint16):
                seen |= table[narrow]
        else:
            for code in array_at(address, length, np.uint32):
                seen |= table[min(code, 0xFFFF)]
        found[text] = seen


@kernel
def _hash(spans: Table[Offsets], hashes: Words64) -> None:
    for text in range(len(spans)):
        data = _bytes_of(spans, text)
        key = np.uint64(len(data))
        if len(data) < 8:
            for byte in data:
                key = key << np.uint64(8) | np.uint64(byte)
        else:
            for at in range(0, len(data), 8):
                key = (key ^ key >> np.uint64(29)) * _SPREAD + eight_bytes(data, min(at, len(data) - 8))
        hashes[text] = (key ^ key >> np.uint64(32)) * _SPREAD


@kernel
def _find_firsts(spans: Table[Offsets], hashes: Words64, slots: Ids, firsts: Ids) -> None:
    """`slots` is an open hash table of position + 1."""
    for text in range(len(spans)):
        slot = np.int64(hashes[text] >> np.uint64(33)) & len(slots) - 1
        while slots[slot] and not (
            hashes[slots[slot] - 1] == hashes[text] and _are_equal(spans, slots[slot] - 1, text)
        ):
            slot = (slot + 1) & len(slots) - 1
        if not slots[slot]:
            slots[slot] = text + 1
        firsts[text] = slots[slot] - 1


@subkernel
def _are_equal(spans: Table[Offsets], one: int, other: int) -> bool:
    """Python stores a string in the narrowest way, so equal ones have equal bytes."""
    if spans[one, _LENGTH] != spans[other, _LENGTH] or spans[one, _WIDTH] != spans[other, _WIDTH]:
        return False
    left, right = _bytes_of(spans, one), _bytes_of(spans, other)
    differences = np.uint8(0)
    for at in range(len(left)):
        differences = np.uint8(differences | left[at] ^ right[at])
    return not differences


_EACH_BYTE, _EACH_PAIR = np.uint64(0x0101010101010101), np.uint64(0x0001000100010001)


@kernel
def _write_utf8(spans: Table[Offsets], end: int, out: Bytes) -> int:
    """Copy eight bytes at once where they hold only ASCII from the space on, and else one character."""
    written = 0
    for text in range(len(spans)):
        data, width = _bytes_of(spans, text), spans[text, _WIDTH]
        each = _EACH_BYTE if width == 1 else _EACH_PAIR
        spaces, high_bits = each * np.uint64(32), ~(each * np.uint64(127))
        at, last_eight = 0, len(data) - 8 if width < 4 else -1
        while at < len(data):
            if at <= last_eight:
                eight = eight_bytes(data, at)
                unusual = (eight | eight - spaces) & high_bits
                if width == 2:
                    eight = (eight | eight >> np.uint64(8)) & np.uint64(0x0000FFFF0000FFFF)
                    eight |= eight >> np.uint64(16)
                set_eight_bytes(out, written, eight)
                if not unusual:
                    at, written = at + 8, written + (8 >> width - 1)
                    continue
                usual = trailing_zeros(unusual) >> 2 + width
                at, written = at + usual * width, written + usual
            address = spans[text, _ADDRESS] + at
            if width == 1:
                code = np.int64(data[at])
            elif width == 2:
                code = np.int64(array_at(address, 1, np.uint16)[0])
            else:
                code = np.int64(array_at(address, 1, np.uint32)[0])
            written, at = _write_character(32 if code == end else code, out, written), at + width
        out[written] = end
        written += 1
    return written


@subkernel
def _write_character(code: Any, out: Bytes, at: int) -> Any:
    if code < 0x80:
        out[at] = code
        return at + 1
    following = 1 + (code >= 0x800) + (code >= 0x10000)
    out[at] = (0xF80 >> following) & 0xF0 | code >> 6 * following
    for i in range(following):
        out[at + following - i] = 0x80 | code >> 6 * i & 0x3F
    return at + following + 1
