"""Lining up the rows of several files: by a key where they have one, and otherwise in order."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from refscore.errors import InputError
from refscore.io.grouping import consecutive_references, merge_rows
from refscore.io.keys import Key, choose_keys, is_number, note_unused_keys, possible_keys
from refscore.io.names import LABEL, is_usual_id, looks_like_id
from refscore.io.order import OrderCheck
from refscore.io.rows import SAMPLE_ROWS, Row, key_of
from refscore.messages import Option

#: The rows that one segment has so far, with that of the first file first.
Group = list[Row]

_CHOOSE = (
    " Name the column to join by with ",
    Option("id_column"),
    ", or pass ",
    Option("id_column", "none"),
    " to join in order regardless.",
)


def join_files(lead: Iterator[Row], others: Sequence[Iterator[Row]]) -> Iterator[Row]:
    """Yield the rows of `lead`, each completed from the other files."""
    groups: Iterator[Group] = ([row] for row in lead)
    for rows in others:
        groups = _joined(groups, rows)
    return map(merge_rows, groups)


def _joined(groups: Iterator[Group], rows: Iterator[Row]) -> Iterator[Group]:
    """Files that may have a key are held in memory, since only all their rows can show it."""
    held, theirs = list(islice(groups, SAMPLE_ROWS)), list(islice(rows, SAMPLE_ROWS))
    unique: set[str] = set()
    # If the first file has nothing to join by, the one that was joined last may.
    for side in (0, -1)[: len(held[0])]:
        if possible := possible_keys([group[side] for group in held[:SAMPLE_ROWS]], theirs):
            held += groups
            theirs += rows
            ours = [group[side] for group in held]
            if keys := choose_keys(ours, theirs, possible):
                return _by_key(held, side, theirs, keys)
            if not theirs[0].predictions:  # Each system may have ids of its own, such as request_id.
                unique |= {one for one, other in possible if one == other and looks_like_id(one)}
            if not unique:
                note_unused_keys(ours, theirs, possible)
    rows = consecutive_references(chain(theirs, rows))
    return _in_order(chain(held, groups), rows, unique)


def _in_order(groups: Iterator[Group], rows: Iterator[Row], unique: set[str]) -> Iterator[Group]:
    pairs = zip_longest(groups, rows)
    last: Group = []
    labels: list[str] = []
    order = None
    for count, (group, row) in enumerate(pairs):
        if group is None or row is None:
            surplus = (parts or [other] for parts, other in chain([(group, row)], pairs))
            _check_surplus(last[0] if group is None else last[-1], count, surplus)
            break
        if not count and row.file.reading.id_column != "none":
            labels = [name for name in row.cells if name in (*unique, "source") or LABEL.fullmatch(name)]
            order = OrderCheck(group[0], row)
        for name in labels:
            for part in group:
                _check_same(part, row, (name, name), "in order")
        if order:
            order.add(group[0], row)
        last = [*group, row]
        yield last
    if order:
        order.finish()


def _check_same(left: Row, right: Row, key: Key, how: str) -> None:
    """Refuse to join two rows that, by a column that both have, are different segments."""
    ours, theirs = left.cells.get(key[0]), right.cells.get(key[1])
    if ours != theirs and len({key_of(ours), key_of(theirs)} - {None}) > 1:
        problem = f"{left.place} has the {key[0]} {ours!r:.60} and {right.place} has {theirs!r:.60}"
        raise InputError(problem, f", but they were joined {how}.", *_CHOOSE)


def _check_surplus(last: Row, count: int, surplus: Iterator[Group]) -> None:
    """Refuse rows beyond the `count` that the file of `last` has, unless they are blank lines at the end."""
    first = next(surplus)
    blanks = [all(map(_is_blank_line, parts)) for parts in chain([first], surplus)]
    extra = first[0]
    unit = "lines" if extra.file.format == last.file.format == "text" else "rows"
    counts = f"{last.file.name} has {count:,} {unit} and {extra.file.name} has {count + len(blanks):,}"
    if all(blanks):
        extra.file.warn("blank-lines", f"{counts}. The extra ones are blank, and were left out.")
        return
    hint: Iterable[str | Option] = [" An empty line counts as an empty segment."] * (unit == "lines")
    if "split" in extra.cells and not extra.file.reading.split:
        hint = " Choose its part with ", Option("split"), "."
    elif extra.file.id_column and not last.file.id_column:
        hint = [f" Give {last.file.name} ids too, to join by those."]
    raise InputError(f"{counts}, so {extra.place} has no partner.", *hint)


def _is_blank_line(row: Row) -> bool:
    texts = (*row.predictions.values(), *row.references, row.source or "")
    return row.file.format == "text" and not "".join(texts).strip()


def _by_key(groups: list[Group], side: int, rows: list[Row], keys: list[Key]) -> Iterator[Group]:
    (ours, theirs), file, lead_file = keys[0], rows[0].file, groups[0][side].file
    label = "id" if is_usual_id(ours) else ours
    is_sure = keys[0] == (lead_file.id_column, file.id_column) or (ours == theirs and looks_like_id(ours))
    is_moved = any(group[side].key(ours) != row.key(theirs) for group, row in zip(groups, rows, strict=False))
    if not is_sure and is_moved and is_number(groups[0][side], ours):
        by = " and ".join(map(repr, dict.fromkeys(keys[0])))
        file.warn("joined-by-number", f"{lead_file.name} and {file.name} were joined by {by}.", *_CHOOSE)
    unused, used = _index(rows, theirs, label), dict[str, Row]()
    # Another key contradicts the join if it points to another row, and a usual id if it differs at all.
    others = {key: {row.key(key[1]) for row in rows} for key in keys[1:]}
    ids = [name for name in rows[0].cells if is_usual_id(name) and name not in ("id", ours, theirs)]
    rejected = file.rejected_ids - unused.keys()
    for group in groups:
        lead = group[side]
        key = _key(lead, ours, label)
        if key in used:
            raise InputError(*_duplicate(lead, used[key], ours, label))
        used[key] = lead
        if key in rejected:
            continue
        if key not in unused:
            problem = (
                f"{lead.place} has the {label} {lead.cells[ours]!r:.80}, which is missing from {file.name}."
            )
            raise InputError(problem, *(() if label == "id" and len(used) > 1 else _CHOOSE))
        checked = [other for other, values in others.items() if lead.key(other[0]) in values]
        for other in checked + [(name, name) for name in ids if not file.reading.id_column]:
            _check_same(lead, unused[key][0], other, "by another id")
        if group[0].id is None and looks_like_id(ours):
            group[0] = group[0]._replace(id=lead.cells[ours])
        yield group + unused.pop(key)
    if left_out := len(rejected & used.keys()):
        problem = f"{left_out:,} image(s) have only rejected or pre-canned captions in {file.name}"
        file.warn("no-references", f"{problem}, and were left out.")
    if unused:
        _check_unused(unused, theirs, lead_file.name, len(used) - left_out)


def _check_unused(unused: dict[str, Group], column: str, lead: str, scored: int) -> None:
    left = next(iter(unused.values()))[0]
    file = left.file
    problem = (
        f"{len(unused):,} id(s) of {file.name} are missing from {lead}. The first is"
        f" {left.cells[column]!r:.80} ({file.unit} {left.number})."
    )
    if left.predictions:
        raise InputError(f"{problem} Every system needs a prediction for every row.")
    if file.is_annotations and not file.reading.subset:
        file.warn("subset", f"{problem} Only the {scored:,} images that have a prediction were scored.")
    elif not file.reading.subset:
        fix = " To score only the rows that have a prediction, pass ", Option("subset", True), "."
        raise InputError(problem, *fix)


def _index(rows: list[Row], column: str, label: str) -> dict[str, Group]:
    """Group rows by key. Only a file with one reference to a row may repeat a key, to give it several."""
    index: dict[str, Group] = {}
    for row in rows:
        group = index.setdefault(_key(row, column, label), [])
        if group and (row.predictions or not len(row.references) == len(group[0].references) == 1):
            raise InputError(*_duplicate(row, group[0], column, label))
        group.append(row)
    repeated = [group for group in index.values() if len(group) > 1]
    # Where nearly every id has one reference, a second is more likely to be a mistake.
    if repeated and len(repeated) <= len(index) / 2 and not row.file.is_annotations:
        problem = _duplicate(repeated[0][1], repeated[0][0], column, label)
        row.file.warn("duplicate-id", *problem, " Both were taken as its references.")
    return index


def _key(row: Row, column: str, label: str) -> str:
    key = row.key(column)
    if key is None:
        raise InputError(f"{row.place} is missing its {label}, which is needed to join the files.")
    return key


def _duplicate(row: Row, earlier: Row, column: str, label: str) -> list[str | Option]:
    problem = f"{row.place} has a duplicate {label}, {row.cells[column]!r:.80}"
    problem += f", which {row.file.unit} {earlier.number} also has."
    if row.system is None:
        return [problem]
    return [problem, " If the file holds several systems, pass ", Option("system_column"), "."]
