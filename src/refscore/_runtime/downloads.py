"""Downloading a file into the cache, and the one rule for working offline."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from refscore._runtime.storage import atomic_path

OFFLINE_VARIABLES = ("HF_HUB_OFFLINE", "HF_EVALUATE_OFFLINE")


def offline_reason() -> str | None:
    """Return words such as "HF_HUB_OFFLINE is set" if nothing may be downloaded, and otherwise None."""
    for name in OFFLINE_VARIABLES:
        if os.environ.get(name, "").lower() in ("1", "on", "true", "yes"):
            return f"{name} is set"
    return None


def download(urls: Sequence[str], target: Path, is_intact: Callable[[Path], bool]) -> None:
    """Fetch `target` from the first address that gives an intact file, unless an intact one is there.

    If that fails, nothing is kept, and the message of the ConnectionError lists the causes.
    """
    if reason := offline_reason():
        raise ConnectionError(reason)
    import pooch

    with locked_for_writing(target):
        if target.is_file() and is_intact(target):
            return  # Another process fetched it while this one waited.
        failures = []
        # Each address gets a second try, since a download that broke off often works when it is repeated.
        for url in [*urls, *urls]:
            try:
                with atomic_path(target) as received:
                    pooch.HTTPDownloader(progressbar=True)(url, received, None)
                    if not is_intact(received):
                        raise OSError("the file is damaged, or is not the expected one")
                return
            except OSError as error:
                failures.append(f"{url}: {error}")
    raise ConnectionError("; ".join(dict.fromkeys(failures)))


@contextmanager
def locked_for_writing(target: Path) -> Iterator[None]:
    """Keep other processes from writing this file of the cache, and clear away what a killed one left."""
    from filelock import FileLock

    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{target}.lock").acquire()
    except OSError as error:
        message = f"Cannot write {target}: {error}. Set REFSCORE_CACHE to a folder that can be written."
        raise OSError(message) from None
    with lock:
        for leftover in target.parent.glob(f".{target.name}.*.part"):
            leftover.unlink(missing_ok=True)
        yield
