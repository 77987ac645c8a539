"""Telling a text file's encoding from its bytes."""

import codecs
import re
from typing import IO

from refscore.errors import InputError, warn

_CHUNK_BYTES = 1 << 20
# UTF-32's marks come first, because the little-endian one starts as UTF-16's does.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_KANA = re.compile("[ぁ-ヺ]")
_WESTERN = re.compile("[À-ÏÑ-Üß-ïñ-üÿœ‘’“”„–—…«»¡¿°€£©®™·\xa0]")
# Fewer characters than this can look Korean or Japanese by chance.
_LEAST_EVIDENCE = 8


def detect_encoding(stream: IO[bytes], name: str, fallback: str | None) -> str:
    """Return an encoding in which all of the stream is valid.

    `fallback` is the user's word for files that are not Unicode, so that one such file may be read beside
    others that are.
    """
    head = stream.read(4096)
    marked = next((encoding for mark, encoding in _MARKS.items() if head.startswith(mark)), None)
    encoding = marked or _unmarked_utf16(head) or "utf-8"
    fault = _first_fault(stream, encoding)
    if fault is None:
        # UTF-16 text without Latin letters has few NULs to tell it by, and can pass for UTF-8.
        is_wide = not marked and fallback and _codec(fallback).startswith(("utf-16", "utf-32"))
        if not (is_wide and b"\0" in head):
            return encoding
    elif marked or not fallback:
        line, sample = fault
        guess = None if marked else _legacy_encoding(sample)
        if guess is None or _first_fault(stream, guess):
            place = f"{name}, line {line}" if encoding.startswith("utf-8") else name
            fix = "The file is damaged." if marked else "Save it as UTF-8, or name its encoding (--encoding)."
            raise InputError(f"{place} is not valid {encoding.removesuffix('-sig').upper()}. {fix}")
        warn(f"{name} is not UTF-8, and was read as {guess}. If that is wrong, pass --encoding.")
        return guess
    assert fallback
    if fault := _first_fault(stream, _codec(fallback)):
        raise InputError(f"{name}, line {fault[0]} is not valid in the encoding {fallback}.")
    return fallback


def _codec(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise InputError(f"Unknown encoding {name!r}. Examples: cp949, cp1252, gb18030, shift_jis.") from None
    return codecs.lookup(name).name


def _unmarked_utf16(head: bytes) -> str | None:
    """Spaces, digits and Latin letters have a NUL for their high byte, always on the same side."""
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) < max(2, len(head) // 16) or min(even, odd) > max(even, odd) / 4:
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _first_fault(stream: IO[bytes], encoding: str) -> tuple[int, bytes] | None:
    """Return the line of the first byte that is invalid in this encoding, and whole lines around it."""
    stream.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    while True:
        chunk = stream.read(_CHUNK_BYTES)
        chunk += b"" if chunk.endswith(b"\n") else stream.readline(_CHUNK_BYTES)
        try:
            decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            return line + chunk.count(b"\n", 0, getattr(error, "start", 0)), chunk
        if not chunk:
            return None
        line += chunk.count(b"\n")


def _legacy_encoding(sample: bytes) -> str | None:
    """Recognise Korean, Japanese and Western European Windows files, where the evidence is clear."""
    korean = _beyond_ascii(sample, "cp949")
    # Other scripts turn into Hanja or rare syllables. The common ones are those that EUC-KR has in two bytes.
    common = sum("가" <= letter <= "힣" and len(letter.encode("euc_kr")) == 2 for letter in korean)
    if common >= max(_LEAST_EVIDENCE, 0.9 * len(korean)):
        return "cp949"
    japanese = _beyond_ascii(sample, "cp932")
    if len(_KANA.findall(japanese)) >= max(_LEAST_EVIDENCE, 0.3 * len(japanese)):
        return "cp932"
    western = _beyond_ascii(sample, "cp1252")
    has_utf8 = not sample.decode(errors="ignore").isascii()
    is_sparse = len(western) < len(sample) / 8 and not re.search(rb"[\x80-\xff]{4}", sample)
    if western and is_sparse and not has_utf8 and not _WESTERN.sub("", western):
        return "cp1252"
    return None


def _beyond_ascii(sample: bytes, encoding: str) -> str:
    try:
        return "".join(_NOT_ASCII.findall(sample.decode(encoding)))
    except UnicodeError:
        return ""
