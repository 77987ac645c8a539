"""A bounded store on disk of each sentence's tuples, shared between processes."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from refscore._runtime.errors import InputError, warn
from refscore._runtime.locks import NO_FORK
from refscore._runtime.messages import Option
from refscore.scorers.spice.rules import SceneTuple

FORMAT_VERSION = 2
# A caption takes about 200 bytes. All of COCO's training and validation references fit.
MAX_SENTENCES = 1_000_000

_KEYS_PER_QUERY = 900
_WAIT_SECONDS = 10


class TupleCache:
    """The tuples found under one `scope`, which names the parser, the model and the rules.

    The oldest entries make way for new ones. The cache only saves time, so a file that cannot be used costs a
    warning and nothing else.
    """

    def __init__(self, folder: Path, scope: str, capacity: int = MAX_SENTENCES) -> None:
        self.path = folder / f"spice-tuples-v{FORMAT_VERSION}.sqlite"
        self._scope = scope
        self._capacity = capacity
        self._usable = True

    def read(self, sentences: Sequence[str]) -> dict[str, list[SceneTuple]]:
        """Return the tuples of those sentences that are stored."""
        by_key = {self._key(sentence): sentence for sentence in sentences}
        keys = list(by_key)
        found = {}
        with self._tolerating_failure(), self._connect() as database:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                part = keys[start : start + _KEYS_PER_QUERY]
                query = f"SELECT * FROM sentences WHERE key IN ({','.join('?' * len(part))})"
                for key, stored, checksum in database.execute(query, part):
                    # SQLite warnings damage to its own structure, and not to what it stores.
                    if key not in by_key or checksum != _checksum(key, stored):
                        raise InputError("an entry is damaged")
                    found[by_key[key]] = list(map(tuple, json.loads(stored)))
        return found

    def write(self, tuples: Mapping[str, list[SceneTuple]]) -> None:
        """Store the tuples of each sentence: all of them or, if interrupted, none."""
        if not self._usable:
            return
        stored = {self._key(text): json.dumps(found, separators=(",", ":")) for text, found in tuples.items()}
        rows = [(key, text, _checksum(key, text)) for key, text in stored.items()]
        with self._tolerating_failure(), self._connect() as database, database:
            database.executemany("INSERT OR IGNORE INTO sentences VALUES (?, ?, ?)", rows)
            database.execute(
                "DELETE FROM sentences WHERE rowid <= (SELECT max(rowid) FROM sentences) - ?",
                [self._capacity],
            )

    def _key(self, sentence: str) -> bytes:
        return hashlib.blake2b(f"{self._scope}\n{sentence}".encode(), digest_size=16).digest()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        # A connection for each use, because one must cross neither a thread nor a fork.
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with NO_FORK, closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS sentences (key BLOB UNIQUE, tuples TEXT, crc INT)")
            yield database

    @contextmanager
    def _tolerating_failure(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, ValueError) as error:
            self._usable = False
            warn(
                f"Cannot use the SPICE cache {self.path} ({error}), so captions will be parsed every time."
                " Delete that file, set REFSCORE_CACHE to a writable folder, or pass ",
                Option("cache", False),
                ".",
                kind="unusable-cache",
            )


def _checksum(key: bytes, stored: str) -> int:
    return zlib.crc32(f"{key.hex()}{stored}".encode())
