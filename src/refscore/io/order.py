"""Signs that two files, which have no key and so are joined in order, are not in the same order."""

import re
from collections import Counter

from refscore.errors import InputError
from refscore.io.names import looks_like_id
from refscore.io.rows import Row
from refscore.messages import Option

_CONFIRM = " Put the files in the same order, or confirm with ", Option("id_column", "none"), "."
# fairseq's logs put a letter before it, which `cut` leaves there.
_POSITION = re.compile(r"(?:[HD]-)?(\d{1,18})")


class OrderCheck:
    """Sees each pair of rows once, and keeps sums instead of the rows."""

    def __init__(self, left: Row, right: Row) -> None:
        self._left, self._right = left, right
        # Two systems' own columns, such as "correct", can have the same values by chance.
        shared = [name for name in left.cells if name in right.cells]
        self._shared = [name for name in shared if looks_like_id(name) or not right.predictions]
        self._balance: Counter[str] = Counter()
        self._first_difference: dict[str, tuple[Row, Row]] = {}
        names = (left.file.id_column, "idx", "index") if right.id is None and left.predictions else ()
        self._numbered_by = next((name for name in names if name in left.cells), None)
        self._positions: list[int] = []

    def add(self, left: Row, right: Row) -> None:
        for name in self._shared:
            if (ours := left.key(name)) != (theirs := right.key(name)):
                self._balance[name] += hash(ours) - hash(theirs)
                self._first_difference.setdefault(name, (left, right))
        if self._numbered_by and (found := _POSITION.fullmatch(left.key(self._numbered_by) or "")):
            self._positions.append(int(found[1]))
        else:
            self._numbered_by = None

    def finish(self) -> None:
        """Refuse or warn, now that all rows are seen."""
        files = f"{self._left.file.name} and {self._right.file.name}"
        for name, (left, right) in self._first_difference.items():
            if not self._balance[name]:
                problem = (
                    f"{files} have the same values of {name} in different orders, and as those repeat, the"
                    f" files were joined in order. {left.place} has {left.cells.get(name)!r:.60}, and"
                    f" {right.place} has {right.cells.get(name)!r:.60}."
                )
                if looks_like_id(name):
                    raise InputError(problem, *_CONFIRM)
                right.file.warn("joined-in-order", problem, *_CONFIRM)
        # Several processes that write one file, or batches by length, leave it like this.
        ordered = sorted(self._positions) if self._numbered_by else []
        if ordered and ordered != self._positions and ordered[0] in (0, 1) and _is_range(ordered):
            problem = (
                f"The {self._numbered_by} of {self._left.file.name} numbers its rows in another order than"
                f" they have, but {self._right.file.name} has no ids, so the files were joined in order."
            )
            self._left.file.warn("joined-in-order", problem, *_CONFIRM)


def _is_range(numbers: list[int]) -> bool:
    return all(number == at for at, number in enumerate(numbers, numbers[0]))
