"""What keeps one visitor from holding a public Space. On the user's own machine none of it applies."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import TypeVar

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option, Part, Place
from refscore.text.batch import Batch

T = TypeVar("T")

#: The `kind` of a refusal, which the readers use too. The page says where there is no limit.
OVER_LIMIT = "too-large"
_WORKER = ThreadPoolExecutor(1)


class OutOfTimeError(Exception):
    """A request has had its share of the server."""


@dataclass(frozen=True)
class Limits:
    """WMT23's longest row has 5,700 characters, PASCAL-50S 50 references, and COCO 5,000 test rows."""

    rows: int = 20_000
    characters: int = 5_000_000
    idf_characters: int = 1_000_000
    row_characters: int = 20_000
    references: int = 50
    systems: int = 30
    file_bytes: int = 40 << 20
    #: The slowest piece that was found, METEOR's on repetitive text, takes 7 s more.
    seconds: float = 12

    def check_corpus(self, text: str) -> None:
        """Refuse an IDF corpus that would take long to count."""
        if len(text) > self.idf_characters:
            raise _refusal(f"There are more than {self.idf_characters:,} characters in ", Option("idf"))

    def check(self, systems: Mapping[str, Batch]) -> None:
        """Refuse rows that are too many or too large."""
        if len(systems) > self.systems:
            raise _refusal(f"There are more than {self.systems} systems")
        total = 0
        for batch in systems.values():
            if len(batch) > self.rows:
                raise _refusal(f"There are more than {self.rows:,} rows")
            sizes = _row_sizes(batch)
            for row, (size, references) in enumerate(zip(sizes, batch.reference_counts(), strict=True)):
                place = Place("predictions", row)
                if references > self.references:
                    raise _refusal(f"There are more than {self.references} references for ", place)
                if size > self.row_characters:
                    raise _refusal(
                        f"There are more than {self.row_characters:,} characters in the row of ", place
                    )
            # Systems share their references, which count once.
            total += sum(map(len, batch.predictions)) if total else sum(sizes)
        if total > self.characters:
            raise _refusal(f"There are more than {self.characters:,} characters")

    def in_time(self, work: Callable[[Callable[[], None]], T]) -> T:
        """Return what `work` returns, or give up on it. It is to call its argument between its steps.

        A step that is under way goes on, so a model that is loading is there for a later request.
        """
        deadline = time.monotonic() + self.seconds

        def check_time() -> None:
            if time.monotonic() > deadline:
                raise OutOfTimeError

        future = _WORKER.submit(work, check_time)
        if not wait([future], self.seconds).done:
            future.cancel()
            raise OutOfTimeError
        return future.result()


def pieces(batch: Batch, characters: int) -> list[Batch]:
    """Return the rows in parts that have at most this many characters, or a single row."""
    return list(batch.blocks(characters // (max(_row_sizes(batch)) + 1) or 1))


def _row_sizes(batch: Batch) -> list[int]:
    rows = zip(batch.predictions, batch.reference_groups(), batch.sources or [""] * len(batch), strict=True)
    return [len(text) + sum(map(len, group)) + len(source) for text, group, source in rows]


def _refusal(*parts: Part) -> InputError:
    return InputError(*parts, ", which is this public page's limit.", kind=OVER_LIMIT)
