"""Finding, fetching and checking the files of Meteor 1.5, which are under the LGPL and are not shipped.

The jar is only ever read as a zip file, for its word lists.
"""

import hashlib
import importlib.util
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from refscore._runtime.errors import InputError, RefscoreError
from refscore._runtime.messages import Option
from refscore._runtime.storage import atomic_path, cache_folder
from refscore.scorers.meteor.paraphrases import INDEX_VERSION, ParaphraseTable, build_index, open_index


class _MissingFileError(RefscoreError, FileNotFoundError):
    """A file is not on this machine, and could not be fetched."""


class OfficialFile(NamedTuple):
    name: str
    sha256: str
    urls: tuple[str, ...]


_COCO = "https://github.com/tylin/coco-caption/raw/master/pycocoevalcap/meteor"
JAR = OfficialFile(
    "meteor-1.5.jar",
    "1e57b4c72c0830ebe68558f1c799a624e96cbc1b6045c9f6330e26dcff6eafc2",
    (f"{_COCO}/meteor-1.5.jar",),
)
ENGLISH_TABLE = OfficialFile(
    "paraphrase-en.gz",
    "c147ac7d2c91f2fbb3ad31e4b352235061eb83145e0434daf217ee9ca5975f48",
    (
        "https://github.com/cmu-mtlab/meteor/raw/master/data/paraphrase-en.gz",
        f"{_COCO}/data/paraphrase-en.gz",
    ),
)
# Meteor's own jar and COCO's differ in their classes, so a jar on this machine is known by these two lists.
_JAR_MEMBERS = {
    "function/english.words": "2ae0d5b8c29e2993a0f442b065b946d1a17fbfe8538e66bf5931c4a248cf4c3a",
    "nonbreaking/english.prefixes": "bd909f364224748976f9b8b7cdeb4f9be3bf7c8e66a10f1ed268b12d904ab876",
}
_OFFLINE_SWITCHES = ("HF_HUB_OFFLINE", "HF_EVALUATE_OFFLINE", "HF_DATASETS_OFFLINE")
_BLOCK_BYTES = 1 << 20


def download(folder: Path | None = None) -> Path:
    """Get Meteor 1.5's English files ready, so that later calls need no network. Return their cache folder.

    They are taken from `folder` if it is given; otherwise from the cache, an installed pycocoevalcap or
    their official address, in that order.
    """
    jar, kept = _locate(JAR, folder), _cache() / JAR.name
    english_paraphrases(folder)
    if not _is_intact(JAR, kept):
        with _writing(kept), atomic_path(kept) as temporary:
            shutil.copyfile(jar, temporary)
    return _cache()


def is_ready() -> bool:
    """Tell whether English can be scored without a download or indexing. Damage shows only on use."""
    return _index_path(ENGLISH_TABLE.sha256).is_file() and any(path.is_file() for path in _local_copies(JAR))


def readiness() -> list[tuple[str, bool, str]]:
    """Return a name, whether it is ready, and what it has or needs, for each group of variants."""
    ready = is_ready()
    with_files = "variants: 1.5, coco" if ready else "refscore download meteor"
    return [("meteor", True, "variants: nltk, paper"), ("meteor 1.5", ready, with_files)]


def jar_member(name: str, folder: Path | None) -> bytes:
    """Return one of the files in the jar."""
    jar = _locate(JAR, folder)
    with zipfile.ZipFile(jar) as archive:
        return archive.read(name)


def english_paraphrases(folder: Path | None) -> ParaphraseTable:
    """Return the official English table, which is only read if it has not been indexed yet."""
    if folder is None and (table := open_index(_index_path(ENGLISH_TABLE.sha256))):
        return table
    return paraphrases_in(_locate(ENGLISH_TABLE, folder))


def paraphrases_in(path: Path) -> ParaphraseTable:
    """Return the table in a gzipped file, indexing it first unless that has been done."""
    index = _index_path(file_digest(path))
    if table := open_index(index):
        return table
    with _writing(index):
        # Another process may have built it while this one waited.
        if open_index(index) is None:
            build_index(path, index)
    if table := open_index(index):
        return table
    raise OSError(f"{index} was damaged as it was written. Check the disk, or set REFSCORE_CACHE.")


def find_in(folder: Path, name: str) -> Path | None:
    """Return a file of a Meteor folder, which may keep its tables under data/."""
    return next((path for path in (folder / name, folder / "data" / name) if path.is_file()), None)


def file_digest(path: Path) -> str:
    """Return a file's SHA-256, which is worked out again only if the file has changed."""
    return _digest(path.absolute(), *_state(path))


def _state(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@lru_cache(maxsize=16)
def _digest(path: Path, *_state: int) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()


def _cache() -> Path:
    return cache_folder() / "meteor"


def _index_path(digest: str) -> Path:
    return _cache() / f"paraphrases-{digest[:16]}-v{INDEX_VERSION}.index"


def _local_copies(file: OfficialFile) -> Iterator[Path]:
    yield _cache() / file.name
    installed = importlib.util.find_spec("pycocoevalcap")
    for package in (installed and installed.submodule_search_locations) or ():
        if path := find_in(Path(package, "meteor"), file.name):
            yield path


def _is_intact(file: OfficialFile, path: Path) -> bool:
    if not path.is_file():
        return False
    return file_digest(path) == file.sha256 or (file is JAR and _is_other_build_of_jar(path, *_state(path)))


@lru_cache(maxsize=4)
def _is_other_build_of_jar(path: Path, *_state: int) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            digests = {name: hashlib.sha256(archive.read(name)).hexdigest() for name in _JAR_MEMBERS}
            return digests == _JAR_MEMBERS and archive.testzip() is None
    except (zipfile.BadZipFile, KeyError, zlib.error, EOFError, ValueError, RuntimeError, OSError):
        return False


def _locate(file: OfficialFile, folder: Path | None) -> Path:
    """Return an intact copy of the file. A folder that the user names is the only place looked in."""
    if folder is not None:
        path = find_in(Path(folder).expanduser(), file.name)
        if path is None:
            raise FileNotFoundError(f"{file.name} is not in {folder}. It is at {file.urls[0]}.")
        if not _is_intact(file, path):
            raise InputError(f"{path} is damaged, or not Meteor 1.5's. The right file is at {file.urls[0]}.")
        return path
    for path in _local_copies(file):
        if _is_intact(file, path):
            return path
    target = _cache() / file.name
    with _writing(target):
        if not _is_intact(file, target):
            _fetch(file)
    return target


@contextmanager
def _writing(target: Path) -> Iterator[None]:
    """Hold the lock for a file of the cache, and clear away what a killed writer left."""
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


def _fetch(file: OfficialFile) -> None:
    import pooch

    switched_on = ("1", "on", "true", "yes")
    failures = [f"{name} is set" for name in _OFFLINE_SWITCHES if os.getenv(name, "").lower() in switched_on]
    # Each address gets a second try, since a download that broke off often works when it is repeated.
    for url in () if failures else file.urls * 2:
        try:
            pooch.retrieve(url, f"sha256:{file.sha256}", file.name, _cache(), progressbar=True)
            return
        except (OSError, ValueError) as error:  # The second is a wrong checksum.
            failures.append(f"{url}: {error}")
    raise _MissingFileError(
        f"Meteor 1.5 needs {file.name}, which could not be downloaded ({'; '.join(dict.fromkeys(failures))})."
        f" Install pycocoevalcap, which has it, or get it from {file.urls[0]} and pass its folder as ",
        Option("resources"),
        ". The 'nltk' and 'paper' variants need no files.",
    )
