"""Looking at a few rows first, and at all of them only if those call for a warning."""

from collections.abc import Callable

import numpy as np

from refscore._runtime.kernels import Offsets
from refscore._runtime.messages import ROWS, CountedWarning, Part, Place
from refscore.text.batch import Batch

#: Whether a prediction and its references call for a warning.
RowTest = Callable[[str, list[str]], object]
WarningCounts = dict[CountedWarning, int]

_ROWS = 64
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def spread(size: int, most: int) -> Offsets:
    """Return positions from all over a longer list. A fixed step could fall in with the data's period."""
    steps = np.arange(most)
    return ((steps + steps * _GOLDEN_RATIO % 1) * (size / most)).astype(np.int64)


class Sample:
    """Rows from all over a batch. A small batch is its own sample."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        if len(batch) <= _ROWS:
            self.predictions, self.references = batch.predictions, batch.references
            self.groups = batch.reference_groups()
            return
        rows, offsets = spread(len(batch), _ROWS), batch.reference_offsets
        self.predictions = list(map(batch.predictions.__getitem__, rows.tolist()))
        spans = map(slice, offsets[rows].tolist(), offsets[rows + 1].tolist())
        self.groups = list(map(batch.references.__getitem__, spans))
        self.references = [text for group in self.groups for text in group]

    def share(self, test: RowTest) -> float:
        """Return the share of the sample that passes the test."""
        return sum(map(bool, map(test, self.predictions, self.groups))) / len(self.predictions)

    def rows(self, test: RowTest, least_share: float = 0) -> list[int]:
        """Return all rows of the batch that pass the test, provided that enough of the sample does."""
        share = self.share(test)
        if not share or share < least_share:
            return []
        outcomes = map(test, self.batch.predictions, self.batch.reference_groups())
        return [row for row, outcome in enumerate(outcomes) if outcome]


def counted(kind: str, batch: Batch, column: str, rows: list[int], cause: str, *fix: Part) -> WarningCounts:
    """Return the warning for these rows, if there are any: what was found, where, and how to fix it."""
    if not rows:
        return {}
    first = Place(column, batch.first_row + rows[0])
    return {CountedWarning(kind, f"{cause} (", ROWS, ", first ", first, "). ", *fix): len(rows)}
