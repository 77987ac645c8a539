"""Files of machine code: those that came in the wheel, and those compiled since.

A file is a line with the CRC-32 of its name and the rest, a line of symbols, and the object code.
"""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from refscore.storage import atomic_path, cache_folder

PREBUILT = Path(__file__).with_name("prebuilt")
_VERSION = 1


class Compiled(NamedTuple):
    """An object file, the function to call in it, and the functions that it calls outside itself."""

    code: bytes
    entry: str
    needs: list[str]


def file_name(key: str) -> str:
    return f"{key}.k{_VERSION}"


def encode(key: str, compiled: Compiled) -> bytes:
    content = " ".join([compiled.entry, *compiled.needs]).encode() + b"\n" + compiled.code
    return _checksum(key, content) + b"\n" + content


def read_object(key: str) -> Compiled | None:
    """Return the first sound copy. A damaged one counts as missing, so it is compiled and written again."""
    for folder in (PREBUILT, *_caches()):
        with suppress(OSError):
            checksum, _, content = (folder / file_name(key)).read_bytes().partition(b"\n")
            if checksum == _checksum(key, content):
                symbols, _, code = content.partition(b"\n")
                entry, *needs = symbols.decode().split()
                return Compiled(code, entry, needs)
    return None


def write_object(key: str, compiled: Compiled) -> None:
    """Keep the object in the first folder that can be written, if there is one."""
    for folder in _caches():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            with atomic_path(folder / file_name(key)) as path:
                path.write_bytes(encode(key, compiled))
            return


def _caches() -> Iterator[Path]:
    if named := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(named, "refscore", "kernels")
    else:
        with suppress(RuntimeError):  # The user has no home.
            yield cache_folder() / "kernels"
    yield Path(__file__).with_name("__pycache__")


def _checksum(key: str, content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content, zlib.crc32(key.encode()))
