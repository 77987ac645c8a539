"""Lining up the rows of several files, by id or by position, and the rows of several systems in one file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from refscore.errors import InputError, warn
from refscore.io.rows import Row, key_of


def join_files(lead: Iterator[Row], others: Sequence[Iterator[Row]], subset: bool) -> Iterator[Row]:
    """Yield the rows of `lead`, each completed from the other files.

    Files that all have ids are joined by them, which holds all but `lead` in memory. `subset` allows
    references and sources that `lead` has no prediction for.
    """
    first = next(lead)
    groups: Iterator[list[Row]] = ([row] for row in chain([first], lead))
    for rows in others:
        head = next(rows)
        by_id = first.key is not None and head.key is not None
        if not by_id and _is_named(first) and _is_named(head) and not first.labels.keys() & head.labels:
            warn(
                f"{first.file.name} and {head.file.name} share no id column, so they were joined in order."
                " Give their ids one name and pass it as --id-column, or confirm with --id-column none."
            )
        rows = chain([head], rows)
        groups = _by_id(groups, rows, subset) if by_id else _by_position(groups, rows)
    return map(merge_rows, groups)


def join_references(files: Sequence[Iterator[Row]]) -> Iterator[Row]:
    """Yield a row for each segment of files that hold only references.

    A file with one reference to a row and ids, as COCO's annotations are, is grouped by id.
    """
    first = next(files[0])
    lead: Iterator[Row] = chain([first], files[0])
    if first.key is not None and len(first.references) == 1:
        groups: dict[str, list[Row]] = {}
        for row in lead:
            groups.setdefault(_key(row), []).append(row)
        lead = map(merge_rows, groups.values())
    return join_files(lead, files[1:], subset=False) if files[1:] else lead


def merge_rows(parts: list[Row]) -> Row:
    """Make one row of the same segment's rows. Those with predictions must agree on the references."""
    lead = parts[0]
    predictions, references, source = {}, list(lead.references), lead.source
    for at, part in enumerate(parts):
        predictions.update(part.predictions)
        if at and part.predictions and part.references and references:
            if sorted(map(str, part.references)) != sorted(map(str, references)):
                raise InputError(
                    f"{part.place} has other references than {lead.place}. Systems must have the same rows,"
                    " in the same order unless they have ids."
                )
            parts[at] = part._replace(references=[])
        elif at:
            references += part.references
        source = part.source if source is None else source
    return Row(
        lead.file,
        lead.number,
        lead.id,
        predictions,
        references,
        source,
        None,
        None,
        lead.labels,
        tuple(parts),
    )


def split_systems(rows: Iterable[Row]) -> Iterator[Row]:
    """Turn a file with one row per system and segment into one row per segment."""
    rows = list(rows)
    by_id = all(row.key for row in rows) and len({row.key for row in rows}) < len(rows)
    segments: dict[object, list[Row]] = {}
    seen: Counter[object] = Counter()
    for row in rows:
        if row.system is None or not str(row.system).strip() or "" not in row.predictions:
            raise InputError(f"{row.place} must have one prediction, and the name of its system.")
        system = str(row.system).strip()
        # Without shared ids, a segment is known by its texts, and by its turn among those that are equal.
        segment = row.key if by_id else repr((row.references, row.source))
        turn = seen[system, segment]
        if by_id and turn:
            raise InputError(f"{row.place} has a duplicate id for the system {system!r}: {row.id!r}.")
        seen[system, segment] += 1
        named = row._replace(predictions={system: row.predictions[""]})
        segments.setdefault((segment, turn), []).append(named)
    return map(merge_rows, segments.values())


def _by_position(groups: Iterator[list[Row]], rows: Iterator[Row]) -> Iterator[list[Row]]:
    pairs = zip_longest(groups, rows)
    last: list[Row] = []
    for count, (group, row) in enumerate(pairs):
        if group is None or row is None:
            surplus = (parts or [other] for parts, other in chain([(group, row)], pairs))
            _check_surplus(last[0] if group is None else last[-1], count, surplus)
            return
        for part in group:
            _check_labels(part, row, row.labels, "in order")
            if row.id is not None and part.key not in (None, row.key):
                raise InputError(
                    f"{row.place} has the id {row.id!r} and {part.place} has {part.id!r}. They are read in"
                    f" order, because {group[0].file.name} has no ids."
                )
        last = [*group, row]
        yield last


def _is_named(row: Row) -> bool:
    return row.id is not None or bool(row.labels.keys() - {"source"})


def _check_labels(left: Row, right: Row, names: Iterable[str | None], how: str) -> None:
    """Refuse to join two rows that, by a column that both have, are different segments."""
    for name in filter(None, names):
        ours, theirs = left.labels.get(name), right.labels.get(name)
        if ours != theirs and len({key_of(ours), key_of(theirs)} - {None}) > 1:
            raise InputError(
                f"{left.place} has the {name} {ours!r:.60} and {right.place} has {theirs!r:.60}, but they"
                f" were joined {how}. Name the column to join by with --id-column, or pass --id-column none"
                " to join in order regardless."
            )


def _check_surplus(last: Row, count: int, surplus: Iterator[list[Row]]) -> None:
    """Refuse rows beyond the `count` that the file of `last` has, unless they are blank lines at the end."""
    first = next(surplus)
    blanks = [all(map(_is_blank_line, parts)) for parts in chain([first], surplus)]
    extra = first[0]
    unit = "lines" if extra.file.format == last.file.format == "text" else "rows"
    counts = f"{last.file.name} has {count:,} {unit} and {extra.file.name} has {count + len(blanks):,}"
    if not all(blanks):
        hint = " An empty line counts as an empty segment." if unit == "lines" else ""
        raise InputError(f"{counts}, so {extra.place} has no partner.{hint}")
    warn(f"{counts}. The extra ones are blank, and were left out.")


def _is_blank_line(row: Row) -> bool:
    texts = (*row.predictions.values(), *row.references, row.source or "")
    return row.file.format == "text" and not "".join(texts).strip()


def _by_id(groups: Iterator[list[Row]], rows: Iterator[Row], subset: bool) -> Iterator[list[Row]]:
    unused = _index(rows)
    file = next(iter(unused.values()))[0].file
    used: dict[str, int] = {}
    for group in groups:
        lead = group[0]
        key = _key(lead)
        if key in used:
            raise InputError(_duplicate(lead, used[key]))
        if key not in unused:
            raise InputError(f"{lead.place} has the id {lead.id!r}, which is missing from {file.name}.")
        used[key] = lead.number
        if lead.file.id_column != file.id_column:
            _check_labels(lead, unused[key][0], (lead.file.id_column, file.id_column), "by another id")
        _check_labels(lead, unused[key][0], file.other_id_columns, "by another id")
        yield group + unused.pop(key)
    if not unused:
        return
    left = next(iter(unused.values()))[0]
    problem = (
        f"{len(unused):,} id(s) of {file.name} are missing from {lead.file.name}. The first is {left.id!r}"
        f" ({file.unit} {left.number})."
    )
    if left.predictions:
        raise InputError(f"{problem} Every system needs a prediction for every row.")
    if file.is_annotations and not subset:  # Results usually cover one split of COCO's images.
        warn(f"{problem} Only the {len(used):,} images that have a prediction were scored.")
    elif not subset:
        raise InputError(f"{problem} To score only the rows that have a prediction, pass --subset.")


def _index(rows: Iterator[Row]) -> dict[str, list[Row]]:
    """Group rows by id. Only a file with one reference to a row may repeat an id, to give it several."""
    index: dict[str, list[Row]] = {}
    for row in rows:
        group = index.setdefault(_key(row), [])
        if group and (row.predictions or not len(row.references) == len(group[0].references) == 1):
            raise InputError(_duplicate(row, group[0].number))
        group.append(row)
    repeated = [group for group in index.values() if len(group) > 1]
    # Where nearly every id has one reference, a second is more likely to be a mistake.
    if repeated and len(repeated) <= len(index) / 2 and not row.file.is_annotations:
        warn(f"{_duplicate(repeated[0][1], repeated[0][0].number)} Both were taken as its references.")
    return index


def _key(row: Row) -> str:
    key = row.key
    if key is None:
        raise InputError(f"{row.place} is missing its id, which is needed to join the files.")
    return key


def _duplicate(row: Row, earlier: int) -> str:
    hint = "" if row.system is None else " If the file holds several systems, pass --system-column."
    return f"{row.place} has a duplicate id, {row.id!r}, which {row.file.unit} {earlier} also has.{hint}"
