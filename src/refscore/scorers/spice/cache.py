"""A bounded store on disk of each sentence's tuples, shared between processes."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from pathlib import Path

from refscore._runtime.digests import digest
from refscore._runtime.errors import warn
from refscore._runtime.locks import NO_FORK
from refscore._runtime.messages import Option
from refscore.scorers.spice.reader import SceneTuple

# A caption takes about 200 bytes. All of COCO's training and validation references fit.
MAX_SENTENCES = 1_000_000


class TupleCache:
    """The tuples found under one `scope`, which names the parser, the model and the rules.

    The oldest entries make way for new ones. The cache only saves time, so a file that cannot be used costs a
    warning and nothing else.
    """

    def __init__(self, folder: Path, scope: str, capacity: int = MAX_SENTENCES) -> None:
        self.path = folder / "spice-tuples-v3.sqlite"
        self._scope = scope
        self._capacity = capacity
        self._usable = True

    def read(self, sentences: Iterable[str]) -> dict[str, list[SceneTuple]]:
        """Return the tuples of those sentences that are stored."""
        found = {}

        def select(database: sqlite3.Connection) -> None:
            for text in sentences:
                for (stored,) in database.execute(
                    "SELECT tuples FROM parses WHERE key = ?", [self._key(text)]
                ):
                    found[text] = list(map(tuple, json.loads(zlib.decompress(stored))))

        self._transact(select, "BEGIN")
        return found

    def write(self, tuples: Mapping[str, list[SceneTuple]]) -> None:
        """Store the tuples of each sentence."""
        # SQLite does not check the values that it stores, but zlib notices when one is damaged.
        rows = [(self._key(text), zlib.compress(json.dumps(own).encode())) for text, own in tuples.items()]

        def insert(database: sqlite3.Connection) -> None:
            database.executemany("INSERT OR IGNORE INTO parses VALUES (?, ?)", rows)
            database.execute("DELETE FROM parses WHERE rowid <= last_insert_rowid() - ?", [self._capacity])

        self._transact(insert, "BEGIN IMMEDIATE")

    def _key(self, sentence: str) -> str:
        return digest(f"{self._scope}\n{sentence}", length=32)

    def _transact(self, work: Callable[[sqlite3.Connection], None], begin: str) -> None:
        if not self._usable:
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # Each use has its own connection, because a connection must not cross a thread or a fork.
            with NO_FORK, closing(sqlite3.connect(self.path, timeout=10)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS parses (key TEXT UNIQUE, tuples BLOB)")
                database.execute(begin)
                work(database)
        except (sqlite3.Error, zlib.error, OSError, TypeError) as error:
            self._usable = False
            advice = "Delete that file, set REFSCORE_CACHE to a writable folder, or pass "
            cause = (
                f"Cannot use the SPICE cache {self.path} ({error}), so captions will be parsed every time. "
            )
            warn(cause, advice, Option("cache", False), ".", kind="unusable-cache")
