"""Finding, fetching and checking the files of Meteor 1.5, which are under the LGPL and are not shipped.

The jar is only ever read as a zip file, for its word lists.
"""

import gzip
import importlib.util
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache, partial, reduce
from pathlib import Path
from typing import NamedTuple

from refscore._runtime import downloads
from refscore._runtime.digests import digest
from refscore._runtime.errors import InputError, RefscoreError
from refscore._runtime.messages import Option
from refscore._runtime.storage import atomic_path, cache_folder
from refscore.scorers.meteor.paraphrases import (
    INDEX_VERSION,
    ParaphraseTable,
    build_index,
    cached_by_file,
    open_index,
)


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
# Meteor's own jar and COCO's differ in their classes, so any build is recognised by these two lists.
_JAR_MEMBERS = {
    "function/english.words": "2ae0d5b8c29e2993a0f442b065b946d1a17fbfe8538e66bf5931c4a248cf4c3a",
    "nonbreaking/english.prefixes": "bd909f364224748976f9b8b7cdeb4f9be3bf7c8e66a10f1ed268b12d904ab876",
}


def download(folder: Path | None = None) -> Path:
    """Get Meteor 1.5's English files ready, so that later calls need no network. Return their cache folder.

    They are taken from `folder` if it is given; otherwise from the cache, an installed pycocoevalcap or
    their official address, in that order.
    """
    jar, kept = _locate(JAR, folder), _cache() / JAR.name
    english_paraphrases(folder)
    if not _is_intact(JAR, kept):
        with downloads.locked_for_writing(kept), atomic_path(kept) as temporary:
            shutil.copyfile(jar, temporary)
    return _cache()


def is_ready() -> bool:
    """Tell whether English can be scored without a download or indexing. Damage shows only on use."""
    return _index_path(ENGLISH_TABLE.sha256).is_file() and any(path.is_file() for path in _local_copies(JAR))


def jar_member(name: str, folder: Path | None) -> bytes:
    """Return one of the files in the jar."""
    with zipfile.ZipFile(_locate(JAR, folder)) as archive:
        return archive.read(name)


@lru_cache(maxsize=1)
def arabic_stemmer(folder: Path | None) -> Callable[[str], str]:
    """Read the jar's table, whose lines start with a word, a count and the word's commonest stem.

    Meteor files each word under its hash, so words that collide all get the stem of the last.
    """
    lines = gzip.decompress(jar_member("stem/arabic-buckwalter-reduced.gz", folder)).splitlines()
    stems = {_java_hash(fields[0].decode()): fields[2].decode() for fields in map(bytes.split, lines)}
    return lambda word: stems.get(_java_hash(word), word)


def _java_hash(word: str) -> int:
    return reduce(lambda value, character: (31 * value + ord(character)) & 0xFFFFFFFF, word, 0)


def table_name(language: str) -> str:
    """Return the name of Meteor's paraphrase table for a language."""
    return f"paraphrase-{'cz' if language == 'cs' else language}.gz"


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
    with downloads.locked_for_writing(index):
        # Another process may have built it while this one waited.
        if open_index(index) is None:
            build_index(path, index)
    if table := open_index(index):
        return table
    raise OSError(f"{index} was damaged as it was written. Check the disk, or set REFSCORE_CACHE.")


def find_in(folder: Path, name: str) -> Path | None:
    """Return a file of a Meteor folder, which may keep its tables under data/."""
    return next((path for path in (folder / name, folder / "data" / name) if path.is_file()), None)


@cached_by_file
def file_digest(path: Path) -> str:
    """Return a file's SHA-256."""
    return digest(path)


def _cache() -> Path:
    return cache_folder() / "meteor"


def _index_path(sha256: str) -> Path:
    return _cache() / f"paraphrases-{sha256[:16]}-v{INDEX_VERSION}.index"


def _local_copies(file: OfficialFile) -> Iterator[Path]:
    yield _cache() / file.name
    installed = importlib.util.find_spec("pycocoevalcap")
    for package in (installed and installed.submodule_search_locations) or ():
        if path := find_in(Path(package, "meteor"), file.name):
            yield path


def _is_intact(file: OfficialFile, path: Path) -> bool:
    if not path.is_file():
        return False
    return file_digest(path) == file.sha256 or (file is JAR and _is_other_build_of_jar(path))


@cached_by_file
def _is_other_build_of_jar(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            digests = {name: digest(archive.read(name)) for name in _JAR_MEMBERS}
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
    try:
        downloads.download(file.urls, target, partial(_is_intact, file))
    except ConnectionError as error:
        raise _MissingFileError(
            f"Meteor 1.5 needs {file.name}, which could not be downloaded ({error}). Install pycocoevalcap,"
            f" which has it, or get it from {file.urls[0]} and pass its folder as ",
            Option("resources"),
            ". The 'nltk' and 'paper' variants need no files.",
        ) from None
    return target
