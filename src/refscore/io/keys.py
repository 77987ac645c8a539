"""Which columns say that a row of one file and a row of another are the same segment."""

from collections.abc import Sequence

from refscore.io.names import is_usual_id, looks_like_id
from refscore.io.rows import Row
from refscore.messages import Option

#: The plain name of a column in the first file, and that of its partner in the other.
Key = tuple[str, str]


def possible_keys(ours: Sequence[Row], theirs: Sequence[Row]) -> list[Key]:
    """Return what the first rows of two files leave open. With nothing, both can be streamed in order."""
    left, right = ours[0], theirs[0]
    if left.file.reading.id_column == "none":
        return []
    own = left.file.id_column, right.file.id_column
    named = [
        [id] if id else list(filter(looks_like_id, row.cells))
        for id, row in zip(own, (left, right), strict=True)
    ]
    crossed = [(one, other) for one in named[0] for other in named[1]]
    if all(own) and left.file.reading.id_column:
        return crossed
    # Not ratings, which in a small file can be one another's by chance.
    shared = [(name, name) for name in left.cells if name in right.cells and not _is_rating(left, name)]
    return [key for key in dict.fromkeys(shared + crossed) if key == own or _is_unique(ours, key[0])]


def choose_keys(ours: Sequence[Row], theirs: Sequence[Row], possible: list[Key]) -> list[Key]:
    """Return the key to join whole files by, and then those that must agree with it."""
    own = ours[0].file.id_column, theirs[0].file.id_column
    fitting = [key for key in possible if _is_unique(ours, key[0]) and _overlap(ours, theirs, key)]
    fitting.sort(key=lambda key: (key[0] != key[1], not is_usual_id(key[0]), not looks_like_id(key[0])))
    counting = {key: [_numbers_rows(ours, key[0]), _numbers_rows(theirs, key[1])] for key in fitting}
    # A column such as "index" that only numbers one file's rows says less than any other.
    strong = [key for key in fitting if key == own or all(map(is_usual_id, key)) or not any(counting[key])]
    alike = [key for key in strong if key[0] == key[1]]
    if set(alike) - {("id", "id")}:
        return alike
    if strong:
        return strong
    if own in possible:  # They do not fit, and the join will say where.
        return [key for key in possible if key == own]
    is_subset = ours[0].file.reading.subset
    return [key for key in fitting if key[0] == key[1] and (is_subset or not all(counting[key]))][:1]


def note_unused_keys(ours: Sequence[Row], theirs: Sequence[Row], possible: list[Key]) -> None:
    """Warn where files are joined in order, though both have something like ids."""
    left, right = ours[0], theirs[0]
    for one, other in possible:
        pairs = [(a.key(one) or "", b.key(other) or "") for a, b in zip(ours, theirs, strict=False)]
        if one == other and all(a == b for a, b in pairs):
            return
    for one, other in possible:
        is_measure = (
            one == other and not looks_like_id(one) and not any(map(str.isalpha, left.key(one) or ""))
        )
        if not is_measure and (len(ours) > 1 or one != other):
            right.file.warn(
                "joined-in-order",
                f"The {one} of {left.file.name} and the {other} of {right.file.name} differ, so the files"
                " were joined in order. Give them the same ids, or confirm with ",
                Option("id_column", "none"),
                ".",
            )


def _is_rating(row: Row, name: str) -> bool:
    value = row.cells[name]
    return (isinstance(value, float) and not value.is_integer()) or (
        value is row.human and not looks_like_id(name)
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
    start = rows[0].key(name)
    return start in ("0", "1") and all(
        row.key(name) == str(at) for at, row in enumerate(rows, int(start or 0))
    )
