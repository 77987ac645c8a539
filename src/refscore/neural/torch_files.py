"""Reading weights that `torch.save` wrote, without running anything that is in the file.

torch 2.16 reads only zip archives safely, so a file in the old format is converted first. Stanza still saves
that format, and COMET's checkpoints of 2020 and 2021 have it: five pickles, then each storage's length and
bytes. The pickles are only parsed here. What may be built from them is left to `torch.load`.
"""

import pickle
import pickletools
import tempfile
import zipfile
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

from refscore._runtime.errors import InputError

_OLD_START = pickle.dumps(0x1950A86A20F9469CFC6C, protocol=2)
_ITEM_BYTES = {
    "ComplexDouble": 16, "ComplexFloat": 8, "Double": 8, "Long": 8, "Float": 4, "Int": 4, "QInt32": 4,
    "Half": 2, "BFloat16": 2, "Short": 2,
}  # fmt: skip


def load_safely(path: Path, read_as_dicts: Iterable[str] = ()) -> object:
    """Return a file's tensors and plain values. The tensors of a zip archive are memory-mapped.

    `read_as_dicts` has the full names of classes for which a plain dict stands in. A subclass would not do,
    since torch's safe reader fills in only the built-in kinds of dictionary.
    """
    import torch

    archive = path
    with ExitStack() as stack:
        if is_old_format(path):
            archive = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="refscore-")), path.name)
            convert(path, archive)
        if not zipfile.is_zipfile(archive):
            raise damaged_file(path, "it is not a whole file of either of torch's formats")
        try:
            with torch.serialization.safe_globals([(dict, name) for name in read_as_dicts]):
                return torch.load(archive, map_location="cpu", weights_only=True, mmap=archive == path)
        except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, ValueError) as error:
            raise _refusal(archive, path, error) from error


def _refusal(archive: Path, source: Path, error: Exception) -> InputError:
    """Say why torch did not load a file. Only one that fails its own checksums is called damaged."""
    try:
        with zipfile.ZipFile(archive) as opened:
            if entry := opened.testzip():
                return damaged_file(source, f"{entry} fails its checksum")
    except zipfile.BadZipFile as damage:
        return damaged_file(source, damage)
    if isinstance(error, pickle.UnpicklingError):
        return InputError(
            f"{source} is not loaded: it holds Python objects beside weights and settings, and reading those"
            " could run code. If you trust it, save its state_dict and hyper_parameters alone in a new file."
        )
    return InputError(f"torch could not load {source}: {' '.join(str(error).split())}")


def damaged_file(path: Path, cause: object) -> InputError:
    """Return the error for a model's file that is cut short, or is not what its name says."""
    return InputError(
        f"{path} cannot be read, and may be damaged or incomplete ({cause}). Download or copy it again."
    )


def is_old_format(path: Path) -> bool:
    """Whether torch saved this file in its format of before version 1.6."""
    with path.open("rb") as file:
        # The first two bytes name the pickle's protocol, which is 3 in some of Stanza's word vectors.
        return file.read(len(_OLD_START))[2:] == _OLD_START[2:]


def convert(path: Path, target: Path) -> None:
    """Write the content of a file in the old format to `target`, as `torch.save` would today."""
    with path.open("rb") as file, zipfile.ZipFile(target, "w") as archive:
        try:
            for _ in range(3):  # The magic number, the format's version and the machine's description.
                deque(pickletools.genops(file), maxlen=0)
            content, sizes = _content(file)
            keys = [value for _, value, _ in pickletools.genops(file) if isinstance(value, str)]
            archive.writestr("archive/data.pkl", content)
            archive.writestr("archive/version", "3\n")
            archive.writestr("archive/byteorder", "little")
            for key in keys:
                file.read(8)
                _copy(file, archive, f"archive/data/{key}", sizes[key])
        except (ValueError, LookupError, TypeError) as error:
            raise damaged_file(path, error) from error


def _content(file: BinaryIO) -> tuple[bytes, dict[str, int]]:
    """Return the main pickle as the zip format has it, and the size in bytes of each storage that it names.

    A storage is named as ("storage", class, key, device, items, None). The zip format drops the None.
    """
    start = file.tell()
    recent: deque[tuple[Any, Any]] = deque([(None, None)], maxlen=7)
    memo, sizes, dropped = {}, {}, []
    for opcode, value, position in pickletools.genops(file):
        if opcode.name in ("BINPUT", "LONG_BINPUT"):
            memo[value] = recent[-1][0]
            continue
        if opcode.name == "BINPERSID" and recent[0][0] == "storage":
            _, (kind, _), (key, _), _, (items, _), (_, none), _ = recent
            sizes[key] = items * _ITEM_BYTES.get(kind.rpartition(" ")[2].removesuffix("Storage"), 1)
            dropped.append(none)
        recent.append((memo[value] if opcode.name in ("BINGET", "LONG_BINGET") else value, position))
    end = file.tell()
    file.seek(start)
    pieces = [file.read(position + 1 - file.tell())[:-1] for position in dropped]
    return b"".join([*pieces, file.read(end - file.tell())]), sizes


def _copy(file: BinaryIO, archive: zipfile.ZipFile, name: str, size: int) -> None:
    with archive.open(name, "w", force_zip64=size > 1 << 30) as entry:
        while size > 0:
            block = file.read(min(size, 1 << 24))
            if not block:
                raise ValueError("it ends within a tensor")
            size -= entry.write(block)
