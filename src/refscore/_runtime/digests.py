"""The checksum that names content in signatures, caches and saved files."""

import hashlib
from pathlib import Path


def digest(*parts: str | bytes | memoryview | Path, length: int = 64) -> str:
    """Return the first `length` hex digits of the SHA-256 of the parts, one after the other.

    A string counts as its UTF-8 bytes, and a `Path` as the content of that file.
    """
    sha256 = hashlib.sha256()
    for part in parts:
        if isinstance(part, Path):
            with part.open("rb") as file:
                while block := file.read(1 << 20):
                    sha256.update(block)
        else:
            sha256.update(part.encode() if isinstance(part, str) else part)
    return sha256.hexdigest()[:length]
