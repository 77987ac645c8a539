"""Access to the data files that ship with the package."""

from pathlib import Path


def read_packaged(name: str) -> bytes:
    """Return the bytes of a file in this folder.

    Pass `name` as a literal: a Space carries only the files that its metric's modules name.
    """
    return (Path(__file__).parent / name).read_bytes()
