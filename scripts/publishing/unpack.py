"""The refscore library as one file, because `evaluate.load` makes two requests for each that it fetches.

The package's files follow this code, unchanged. They are written out under a name of their own, so that
modules of several versions, and an installed refscore, can be used in one process.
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

# Errors and warnings are caught by their class. The second of these modules imports the first.
_SHARED = ("_runtime.messages", "_runtime.errors")


def require(module: str, packages: list[str]) -> None:
    """Name at load the packages that scoring would miss."""
    missing = [name for name in packages if not any(importlib.metadata.distributions(name=name))]
    if missing:
        raise ImportError(f"To use {module}, run: pip install {' '.join(missing)}")


def load(module: str) -> ModuleType:
    """Import a module of the library: from the installed refscore if that is the same, else from a copy."""
    if _is_installed(*TEXT, *DATA):
        return importlib.import_module(f"refscore.{module}")
    unpack()
    if NAME not in sys.modules and _is_installed(*(name.replace(".", "/") + ".py" for name in _SHARED)):
        sys.modules.update(
            {f"{NAME}.{name}": importlib.import_module(f"refscore.{name}") for name in _SHARED}
        )
    return importlib.import_module(f"{NAME}.{module}")


def unpack() -> None:
    """Make the package importable as `NAME`. Any number of processes may do so at once."""
    from evaluate import config

    # Not beside this file, whose folder has a name long enough to break Windows' limit on paths.
    parent = Path(config.HF_MODULES_CACHE)
    for name in [*TEXT, *DATA]:
        if not (parent / NAME / name).exists():
            _write(parent / NAME / name, renamed(TEXT[name]).encode() if name in TEXT else _data(name))
    if str(parent) not in sys.path:
        sys.path.append(str(parent))
    importlib.invalidate_caches()


def renamed(code: str, name: str | None = None) -> str:
    """Return code with its imports of the package, and the module paths in its strings, under `name`."""
    return re.sub(r'(?m)(^ *from (?=refscore[. ])|"(?=refscore\.\w+\.))refscore', rf"\1{name or NAME}", code)


def _data(name: str) -> bytes:
    return base64.b64decode(DATA[name])


def _is_installed(*names: str) -> bool:
    """Whether an installed refscore has these very files."""
    spec = importlib.util.find_spec("refscore")
    if spec is None or spec.origin is None:
        return False
    package = Path(spec.origin).parent
    for name in names:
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
