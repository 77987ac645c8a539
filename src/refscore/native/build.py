"""Compiling every kernel ahead of time, for the wheel."""

import importlib
import re
from collections.abc import Iterator
from pathlib import Path

from refscore.native.kernel import Kernel
from refscore.native.objects import encode, file_name

_PACKAGE = Path(__file__).parents[1]


def find_kernels() -> Iterator[Kernel]:
    """Import each module that defines a kernel, and yield its kernels."""
    for path in sorted(_PACKAGE.rglob("*.py")):
        if names := re.findall(r"^@kernel\ndef (\w+)", path.read_text(encoding="utf-8"), re.MULTILINE):
            parts = path.relative_to(_PACKAGE.parent).with_suffix("").parts
            yield from map(vars(importlib.import_module(".".join(parts))).__getitem__, names)


def build_kernels(folder: Path) -> None:
    """Write the object of every kernel, without bounds checks, into a folder."""
    for kernel in find_kernels():
        key = kernel.key(checks_bounds=False)
        (folder / file_name(key)).write_bytes(encode(key, kernel.machine_code(checks_bounds=False)))
