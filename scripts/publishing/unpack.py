"""The part of refscore that this module needs. It is one file, because each file costs two requests.

The package's files follow this code, unchanged. They are written to `evaluate`'s cache as a package that
is named after the release. Modules of one release add their files to the same package, and other releases
are not disturbed.
"""

import base64
import importlib
import importlib.metadata
import importlib.util
import os
import re
import sys
import uuid
from contextlib import suppress
from pathlib import Path
from types import ModuleType

#: The name of the unpacked package. It ends in a digest of the files, so all Spaces of a release share it.
NAME = "refscore_"
#: Text files, and data files in base64, by their paths in the package.
TEXT: dict[str, str] = {}
DATA: dict[str, str] = {}


def require(module: str, packages: list[str]) -> None:
    """Raise an error now if a package that scoring needs is missing."""
    missing = [name for name in packages if not any(importlib.metadata.distributions(name=name))]
    if missing:
        raise ImportError(f"To use {module}, run: pip install {' '.join(missing)}")


def load(module: str) -> ModuleType:
    """Import a module from the installed refscore if that is the same release, or else from the copy."""
    if _is_installed():
        return importlib.import_module(f"refscore.{module}")
    unpack()
    return importlib.import_module(f"{NAME}.{module}")


def unpack() -> None:
    """Make the package importable as `NAME`. Any number of processes may do so at once."""
    from evaluate import config

    # Not beside this file, whose folder has a name long enough to break Windows' limit on paths.
    parent = Path(config.HF_MODULES_CACHE)
    texts = {"__init__.py": "", **TEXT}
    for name in [*texts, *DATA]:
        if not (parent / NAME / name).exists():
            _write(parent / NAME / name, renamed(texts[name]).encode() if name in texts else _data(name))
    if str(parent) not in sys.path:
        sys.path.append(str(parent))
    importlib.invalidate_caches()


def renamed(code: str, name: str | None = None) -> str:
    """Return code with its imports of the package, and the module paths in its strings, under `name`."""
    return re.sub(r'(?m)(^ *from (?=refscore[. ])|"(?=refscore\.\w+\.))refscore', rf"\1{name or NAME}", code)


def _data(name: str) -> bytes:
    return base64.b64decode(DATA[name])


def _is_installed() -> bool:
    """Whether an installed refscore has these very files."""
    spec = importlib.util.find_spec("refscore")
    if spec is None or spec.origin is None:
        return False
    package = Path(spec.origin).parent
    for name in [*TEXT, *DATA]:
        # A checkout keeps its metrics folder beside src.
        paths = [path for path in (package / name, package.parent.parent / name) if path.is_file()]
        if not paths:
            return False
        if (
            paths[0].read_text("utf-8") != TEXT[name]
            if name in TEXT
            else paths[0].read_bytes() != _data(name)
        ):
            return False
    return True


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex[:12]}.part")
    try:
        temporary.write_bytes(content)
        if not path.exists():
            os.replace(temporary, path)
    except PermissionError:
        # Windows refuses to replace a file that another process has just written and opened.
        if not path.exists():
            raise
    finally:
        with suppress(OSError):
            temporary.unlink()
