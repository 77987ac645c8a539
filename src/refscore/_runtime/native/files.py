"""Files of machine code. Each starts with a checksum, because damaged code would crash or miscount."""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from refscore._runtime.storage import atomic_path, cache_folder


def read(name: str, *folders: Path) -> bytes | None:
    """Return the file's content from the first folder that has an undamaged copy."""
    for folder in folders:
        with suppress(OSError):
            checksum, _, content = (folder / name).read_bytes().partition(b"\n")
            if checksum == _checksum(name, content):
                return content
    return None


def write(name: str, content: bytes, *folders: Path) -> None:
    """Keep the content in the first folder that can be written, if there is one."""
    for folder in folders:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            with atomic_path(folder / name) as path:
                path.write_bytes(_checksum(name, content) + b"\n" + content)
            return


def caches() -> Iterator[Path]:
    """Yield the folders for compiled kernels, the preferred one first."""
    if named := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(named, "refscore", "kernels")
    else:
        with suppress(RuntimeError):  # The user has no home.
            yield cache_folder() / "kernels"
    yield Path(__file__).with_name("__pycache__")


def _checksum(name: str, content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content, zlib.crc32(name.encode()))
