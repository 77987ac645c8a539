"""Which columns say that a row of one file and a row of another are the same segment."""

import re
from collections.abc import Sequence
from itertools import product

from refscore.io.names import MEDIA_FILE, is_usual_id, looks_like_id
from refscore.io.rows import Row
from refscore.messages import Option

#: The plain name of a column in the first file, and that of its partner in the other.
Key = tuple[str, str]

_ID_VALUE = re.compile(rf"{MEDIA_FILE}|\S*\d{{3}}\S*")


def possible_keys(ours: Sequence[Row], theirs: Sequence[Row]) -> list[Key]:
    """Return what the first rows of two files leave open. With nothing, both can be streamed in order."""
    left, right = ours[0], theirs[0]
    given, one, other = left.file.reading.id_column, left.file.id_column, right.file.id_column
    own = [(one, other)] if one and other else []
    if given == "none" or (given and own):
        return own
    shared = [(name, name) for name in left.cells if name in right.cells and not _is_measure(ours, name)]
    # Names, such as a.jpg, are known under any heading. Numbers could be one another's by chance.
    crossed = product(_may_be_ids(ours, by_value=not own), _may_be_ids(theirs, by_value=not own))
    unlike = [key for key in crossed if not own or not is_number(left, key[0])]
    return [key for key in dict.fromkeys(own + shared + unlike) if key in own or _is_unique(ours, key[0])]


def choose_keys(ours: Sequence[Row], theirs: Sequence[Row], possible: list[Key]) -> list[Key]:
    """Return the key to join whole files by, and then those that must agree with it."""
    own = [key for key in possible if key == (ours[0].file.id_column, theirs[0].file.id_column)]
    if possible == own:
        return own
    fitting = [key for key in possible if _is_unique(ours, key[0]) and _overlap(ours, theirs, key)]
    fitting.sort(key=lambda key: (key[0] != key[1], not is_usual_id(key[0]), not looks_like_id(key[0])))
    counting = {key: [_numbers_rows(ours, key[0]), _numbers_rows(theirs, key[1])] for key in fitting}
    # A column such as "index" that only numbers one file's rows says less than any other.
    strong = [key for key in fitting if key in own or all(map(is_usual_id, key)) or not any(counting[key])]
    alike = [key for key in strong if key[0] == key[1]]
    is_subset = ours[0].file.reading.subset
    weak = [key for key in fitting if key[0] == key[1] and (is_subset or not all(counting[key]))]
    # Ids that do not fit are still used, so that the join says where they fail.
    return alike if set(alike) - {("id", "id")} else strong or own or weak[:1]


def note_unused_keys(ours: Sequence[Row], theirs: Sequence[Row], possible: list[Key]) -> None:
    """Warn where files are joined in order, though both have something like ids."""
    left, right = ours[0], theirs[0]
    named = [key for key in possible if all(map(looks_like_id, key))]
    for one, other in [key for key in possible if key[0] == key[1]] or named:
        differs = any(a.key(one) != b.key(other) for a, b in zip(ours, theirs, strict=False))
        if differs and (looks_like_id(one) or (len(ours) > 1 and not is_number(left, one))):
            right.file.warn(
                "joined-in-order",
                f"The {one} of {left.file.name} and the {other} of {right.file.name} differ, so the files"
                " were joined in order. Give them the same ids, or confirm with ",
                Option("id_column", "none"),
                ".",
            )


def is_number(row: Row, name: str) -> bool:
    """Whether a row has a whole number in this column."""
    return (row.key(name) or "").isdigit()


def _may_be_ids(rows: Sequence[Row], *, by_value: bool) -> list[str]:
    """Return the columns that look like ids by their names or, as "photo" does, by what they hold."""
    return [
        name
        for name in rows[0].cells
        if looks_like_id(name)
        or (
            by_value
            and all(_ID_VALUE.fullmatch(row.key(name) or "") for row in rows)
            and not _is_measure(rows, name)
        )
    ]


def _is_measure(rows: Sequence[Row], name: str) -> bool:
    """Whether these are scores, times or ratings, which in a small file can be one another's by chance."""
    has_fractions = any(re.fullmatch(r"-?\d+[.,]\d+(e-\d+)?", row.key(name) or "") for row in rows)
    return not looks_like_id(name) and (
        has_fractions or all(row.cells.get(name) is row.human for row in rows)
    )


def _is_unique(rows: Sequence[Row], name: str) -> bool:
    keys = [key for row in rows if (key := row.key(name))]
    return len(set(keys)) == len(keys) > len(rows) / 2


def _overlap(ours: Sequence[Row], theirs: Sequence[Row], key: Key) -> bool:
    """Whether most values of the shorter file are in the other."""
    values = {row.key(key[1]) for row in theirs} - {None}
    found = sum(row.key(key[0]) in values for row in ours)
    return found > min(len(ours), len(values) if looks_like_id(key[1]) else len(theirs)) / 2


def _numbers_rows(rows: Sequence[Row], name: str) -> bool:
    start = rows[0].key(name) or ""
    return start in ("0", "1") and all(row.key(name) == str(at) for at, row in enumerate(rows, int(start)))
