"""Lining up the rows of two files: by an id column where both have one, and otherwise in order."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, groupby, product, zip_longest

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option
from refscore.io.grouping import merge, names_subject
from refscore.io.names import INPUT, is_id
from refscore.io.segments import Segment, peek

#: The rows that have been joined for one segment so far, in the order of their files.
Group = list[Segment]
#: The plain name of a column in the first file, and that of its partner in the other.
Key = tuple[str, str]

#: Values that may be ids under any heading, such as a.jpg and CXR1000.
_CODE = re.compile(r"\S*(\d{3}|\.[a-z])\S*")
_ROW_NUMBERS = ("index", "idx")
_IN_ORDER = Option("id_column", "none"), " to join in order regardless."
_CHOOSE = " Name the column to join by with ", Option("id_column"), ", or pass ", *_IN_ORDER


def join(groups: Iterator[Group], rows: Iterator[Segment], count: Callable[[], int]) -> Iterator[Group]:
    """Join one more file's rows to those of the files before it. `count` returns the number of groups."""
    first, ((right,), rows) = next(groups), peek(rows, 1)
    groups = chain([first], groups)
    side = 0 if _ids(first[0]) else -1  # If the first file has no ids, the one that was joined last may.
    if _ids(first[side]) and _ids(right):
        held, theirs = list(groups), list(rows)
        if key := _choose_key([group[side] for group in held], theirs):
            right.file.joined = f"by {key[1]}"
            return _by_key(held, side, theirs, key)
        groups, rows = iter(held), iter(theirs)
    right.file.joined = "in order"
    pairs = _in_order(groups, _in_blocks(rows, count))
    return pairs if right.file.reading.id_column == "none" else _checked_order(pairs, first[0], right)


def _ids(row: Segment) -> list[str]:
    """Return the columns that a file may be joined by, best first."""
    given, id = row.file.reading.id_column, [row.file.id_column] * bool(row.file.id_column)
    others = [name for name in row.cells if is_id(name) and name not in id and row.key(name)]
    return [] if given == "none" else id if id and given else id + sorted(others, key=_ROW_NUMBERS.count)


def _choose_key(ours: list[Segment], theirs: list[Segment]) -> Key | None:
    """Return the column of each file to join by, or None if the files should be joined in order."""
    values = {name: [row.key(name) for row in ours] for name in _ids(ours[0])}
    others = {name: [row.key(name) for row in theirs] for name in _ids(theirs[0])}
    keys = sorted(every := list(product(values, others)), key=lambda key: key[0] != key[1])
    unique = [key for key in keys if len(set(values[key[0]]) - {None}) == len(ours)]
    for one, other in unique:
        # Ids such as a.jpg may match under any heading. Numbers in unlike columns could match by chance.
        is_likely = one == other or (one, other) == every[0] or not str(values[one][0]).isdigit()
        if is_likely and set(values[one]) <= set(others[other]):
            return one, other
    # Each system may have ids of its own, such as request_id. `merge` checks their references.
    is_own = theirs[0].predictions and (theirs[0].references or not theirs[0].file.id_column)
    left, right = values[keys[0][0]], others[keys[0][1]]
    if left == right or (is_own and set(left).isdisjoint(right)):
        return None
    return keys[0] if unique or ours[0].file.id_column else None  # The join then says where they fail.


def _by_key(groups: list[Group], side: int, rows: list[Segment], key: Key) -> Iterator[Group]:
    (ours, theirs), file, leads = key, rows[0].file, [group[side] for group in groups]
    used, unused = _index(leads, ours), _index(rows, theirs)
    # Other columns that identify a row must agree with the join. Row numbers and scores need not.
    shared = {name: {row.key(name) for row in rows} for name in rows[0].cells if name in leads[0].cells}
    is_name = {name: re.search("[^-.,0-9]", rows[0].key(name) or "") for name in shared}
    telling = [name for name in shared if is_id(name) or (is_name[name] and len(shared[name]) == len(unused))]
    known = [name for name in telling if name not in (*key, *_ROW_NUMBERS) and not file.reading.id_column]
    if rejected := (file.rejected_ids - unused.keys()) & used.keys():
        file.warn("no-references", f"Left out the images that have only rejected captions in {file.name}.")
    for group, lead in zip(groups, leads, strict=True):
        if (id := lead.key(ours) or "") in unused:
            for name in (name for name in known if lead.key(name) in shared[name]):
                _check_same(lead, unused[id][0], name, f"by {ours}")
            group[0].roles.setdefault("id", lead.cells[ours])
            yield group + unused.pop(id)
        elif id not in rejected:
            message = f"{lead.place} has the {ours} {lead.cells[ours]!r:.80}, which {file.name} lacks."
            raise InputError(message, f" Its first {theirs} is {rows[0].cells[theirs]!r:.80}.", *_CHOOSE)
    if unused and (rows[0].predictions or not file.reading.subset):
        row = next(iter(unused.values()))[0]
        message = f"{leads[0].file.name} lacks {len(unused):,} of the ids in {file.name}."
        message += f" The first is {row.cells[theirs]!r:.80} ({file.unit} {row.number})."
        if row.predictions:
            raise InputError(f"{message} Every system needs a prediction for every row.")
        if not file.is_annotations:
            raise InputError(message, " To leave them out, pass ", Option("subset", True), ".")
        file.warn("subset", f"{message} Only the images that have a prediction were scored.")


def _index(rows: list[Segment], column: str) -> dict[str, Group]:
    """Group rows by id. Only a file with one reference to a row may repeat an id, to give it several."""
    index: dict[str, Group] = {}
    for row in rows:
        if (id := row.key(column)) is None:
            raise InputError(f"{row.place} is missing its {column}, which is needed to join the files.")
        if id in index and (row.predictions or not len(row.references) == len(index[id][0].references) == 1):
            message = f"{row.place} has a duplicate {column}, {row.cells[column]!r:.80}."
            fix = (
                " If it holds the references, the files are swapped. If several systems, pass ",
                Option("system_column"),
                ".",
            )
            raise InputError(message, *fix * bool(row.predictions))
        index.setdefault(id, []).append(row)
    return index


def _in_blocks(rows: Iterator[Segment], count: Callable[[], int]) -> Iterator[Segment]:
    """Merge consecutive references of one input, as E2E has them, if that leaves one per prediction."""
    head, rows = peek(rows)
    is_open = not head[0].predictions and len(head[0].references) == 1 and not head[0].file.is_annotations
    columns = (name for name in head[0].cells if names_subject(head[0], name) or INPUT.fullmatch(name))
    column = next((name for name in columns if len({row.key(name) for row in head}) < len(head)), None)
    if not (is_open and column):
        return rows
    blocks = [list(block) for _, block in groupby(rows, lambda row: row.key(column))]
    return map(merge, blocks) if len(blocks) == count() else chain.from_iterable(blocks)


def _in_order(groups: Iterator[Group], rows: Iterator[Segment]) -> Iterator[Group]:
    """Pair the rows in order. If one file is longer, its extra rows must be blank lines."""
    pairs, last = zip_longest(groups, rows), Group()
    for count, (group, row) in enumerate(pairs):
        if group and row:
            yield (last := [*group, row])
            continue
        extra, short = (group[0], last[-1]) if group else (row, last[0])
        blanks = [all(map(_is_blank_line, parts or [other])) for parts, other in chain([(group, row)], pairs)]
        if not all(blanks):
            counts = f"{short.file.name} has {count:,} rows and {extra.file.name} has {count + len(blanks):,}"
            fix = Option("split" if "split" in extra.cells and not extra.file.reading.split else "id_column")
            hint = (" Choose its rows with ", fix, ".") if extra.cells else (" Empty lines count.",)
            raise InputError(f"{counts}, so {extra.place} has no partner.", *hint)


def _checked_order(groups: Iterator[Group], left: Segment, right: Segment) -> Iterator[Group]:
    """Yield the groups, and raise an error if other columns show that the files' orders differ."""
    # Two systems' own columns, such as "correct" or "request_id", need not agree.
    shared = [name for name in left.cells if name in right.cells and (is_id(name) or not right.predictions)]
    equal = [name for name in shared if name in ("source", "src") or (is_id(name) and not right.predictions)]
    ours, theirs = ([at for at in row.cells if _CODE.fullmatch(row.key(at) or "")] for row in (left, right))
    keys: list[Key] = list(dict.fromkeys([*zip(shared, shared, strict=True), *product(ours, theirs)]))
    balance, differing, numbers = Counter[Key](), dict[Key, Group](), list[int]()
    id = next(iter(_ids(left)), None) if left.predictions and not _ids(right) else None
    for group in groups:
        for name in equal:
            _check_same(group[0], group[-1], name, "in order")
        for key in keys:
            if (one := group[0].key(key[0])) != (other := group[-1].key(key[1])):
                balance[key] += hash(one) - hash(other)
                differing.setdefault(key, group)
        if id:
            found = re.fullmatch(r"\D*(\d{1,18})\D*", group[0].key(id) or "")
            numbers.append(int(found[1]) if found else -1)
        yield group
    for key, group in ((key, group) for key, group in differing.items() if not balance[key]):
        message = f"{group[0].place} has the {key[0]} {group[0].key(key[0])!r:.60} and {group[-1].place} has"
        message += f" {group[-1].key(key[1])!r:.60}: the same values come in different orders."
        fix = Option("id_column", ",".join(dict.fromkeys(key)))
        raise InputError(message, " Pass ", fix, " to join by them, or ", *_IN_ORDER)
    # Ids out of order suggest that several processes wrote the file, or that it was sorted by length.
    if -1 not in numbers and numbers != sorted(numbers) and len(set(numbers)) == len(numbers):
        message = f"{left.file.name} is not in the order of its {id}, which starts {numbers[:5]}, and"
        raise InputError(f"{message} {right.file.name} has no ids to join by. Sort it, or pass ", *_IN_ORDER)


def _check_same(left: Segment, right: Segment, name: str, how: str) -> None:
    if len({left.key(name), right.key(name)} - {None}) > 1:
        message = f"{left.place} has the {name} {left.cells[name]!r:.60} and {right.place} has"
        raise InputError(f"{message} {right.cells[name]!r:.60}, but they would be joined {how}.", *_CHOOSE)


def _is_blank_line(row: Segment) -> bool:
    texts = (*row.predictions.values(), *row.references, *row.roles.values())
    return row.file.format == "text" and not "".join(texts).strip()
