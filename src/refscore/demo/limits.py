"""What keeps one visitor from holding a public Space. On the user's own machine none of it applies."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import TypeVar

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Part, Place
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

    def check(self, systems: Mapping[str, Batch]) -> None:
        """Refuse rows that are too many or too large."""
        first, *others = systems.values()
        # Systems share their references, which count once.
        total = sum(_row_sizes(first)) + sum(len(text) for batch in others for text in batch.predictions)
        for name, size in ("systems", len(systems)), ("rows", len(first)), ("characters", total):
            if size > getattr(self, name):
                raise refusal(getattr(self, name), name)
        if (counts := first.reference_counts()).max() > self.references:
            raise refusal(self.references, "references for ", Place("predictions", int(counts.argmax())))
        for sizes in map(_row_sizes, systems.values()):
            if max(sizes) > self.row_characters:
                place = Place("predictions", sizes.index(max(sizes)))
                raise refusal(self.row_characters, "characters in the row of ", place)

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


def refusal(limit: int, *what: Part) -> InputError:
    """Return the error for input that is over a limit."""
    return InputError(f"This public page takes at most {limit:,} ", *what, ".", kind=OVER_LIMIT)
