"""Where caches live, and how files are written so that none is ever left half done."""

import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def cache_folder() -> Path:
    """Return the folder for downloads and caches, without creating it."""
    if named := os.environ.get("REFSCORE_CACHE"):
        return Path(named).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "refscore"


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` only if the block ends without an error.

    A file that is replaced keeps its permissions.
    """
    target = Path(os.path.expanduser(path)).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    temporary = target.with_name(f".{target.name}.{uuid.uuid4().hex[:12]}.part")
    old = target.stat() if target.exists() else None
    try:
        if old:
            temporary.touch(0o600)  # The old file may be private, so nobody may open the new one yet.
        yield temporary
        if old:
            _give_permissions(temporary, old)
        os.replace(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


def _give_permissions(path: Path, old: os.stat_result) -> None:
    mode, new = stat.S_IMODE(old.st_mode), path.stat()
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        try:
            os.chown(path, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG  # These rights were meant for another group.
    with suppress(OSError):  # Some file systems, such as mounted buckets, have no permissions.
        path.chmod(mode)
