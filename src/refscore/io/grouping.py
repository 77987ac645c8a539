"""Rows of one file that are the same segment: a row for each reference, or a row for each system."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice

from refscore.errors import InputError
from refscore.io.names import MEDIA_FILE, MEDIUM, looks_like_id
from refscore.io.rows import Row, peek
from refscore.messages import Option

# A file may give every segment's first reference before any second one.
_ROWS_SEARCHED = 20_000
_INPUTS = ("source", "mr", "meaning_representation", "input", "prompt")


def merge_rows(parts: list[Row]) -> Row:
    """Make one row of the same segment's rows. Those of different systems must agree on the references."""
    lead = parts[0]
    predictions, references, source = dict(lead.predictions), list(lead.references), lead.source
    origins = list(lead.origins)
    for part in parts[1:]:
        is_other_system = part.predictions and not part.predictions.keys() <= predictions.keys()
        if is_other_system and part.references and references:
            if sorted(map(str, part.references)) != sorted(map(str, references)):
                raise InputError(
                    f"{part.place} has other references than {lead.place}. Systems must have the same rows,"
                    " in the same order unless they have ids."
                )
            origins += (origin._replace(references=[]) for origin in part.origins)
        else:
            references += part.references
            origins += part.origins
        predictions.update(part.predictions)
        source = part.source if source is None else source
    file, number, id, _, _, _, human, system, cells, _ = lead
    return Row(file, number, id, predictions, references, source, human, system, cells, tuple(origins))


def gather_references(rows: Iterator[Row]) -> Iterator[Row]:
    """Where the first file has a row for each reference, and repeats its predictions, merge those rows."""
    (first,), rows = peek(rows, 1)
    file = first.file
    if len(first.references) != 1 or file.format == "text" or file.reading.id_column == "none":
        return rows
    if not first.predictions and file.id_column:
        return map(merge_rows, _grouped(rows, file.id_column))
    head, rows = peek(rows, _ROWS_SEARCHED)
    sure = [name for name in first.cells if _names_medium(first, name)]
    vague = [name for name in first.cells if first.predictions and (looks_like_id(name) or name in _INPUTS)]
    for column in [file.id_column] if file.id_column and file.reading.id_column else sure + vague:
        if len({row.key(column) for row in head}) == len(head):
            continue
        if column in sure and _predicts_once(head, column):
            return map(merge_rows, _runs(rows, column))
        groups = _grouped(head, column)
        repeated = [group for group in groups if len(group) > 1]
        is_rare = len(repeated) <= len(groups) / 2
        # Any test set has some sources twice, and an image may have several questions.
        is_one_each = len(groups) == len({(row.key(column) or row.number, str(row.system)) for row in head})
        if not (is_one_each and _differ_in_references(repeated)) or (is_rare and column not in sure):
            continue
        if is_rare:
            row = repeated[0][1]
            problem = f"{row.place} has a duplicate {column}, {row.cells[column]!r:.80}."
            fix = " Such rows were taken as one with several references. To keep them apart, pass "
            file.warn("duplicate-id", problem, fix, Option("id_column", "none"), ".")
        return map(merge_rows, _grouped(rows, column))
    runs = [list(run) for _, run in groupby(head, lambda row: row.predictions)]
    if 1 < len(runs) <= len(head) / 2 and _differ_in_references(runs):
        problem = f"Neighbouring rows of {file.name} repeat their prediction, and each was scored alone."
        fix = " To make them one row with several references, name their id with "
        file.warn("repeated-predictions", problem, fix, Option("id_column"), ".")
    return rows


def consecutive_references(rows: Iterator[Row]) -> Iterator[Row]:
    """Merge references whose ids run in blocks, for predictions that have no ids and a row for each block."""
    head, rows = peek(rows)
    first, file = head[0], head[0].file
    if first.predictions or len(first.references) != 1 or file.is_annotations or file.lead is None:
        return rows
    for column in first.cells:
        may_name = _names_medium(first, column) or column in _INPUTS
        if may_name and len(_grouped(head, column)) <= len(head) * 0.75:
            held = list(rows)
            groups, rows = _grouped(held, column), iter(held)
            if list(chain.from_iterable(groups)) == held and len(groups) == sum(1 for _ in file.lead()):
                problem = f"The references in {file.name} were grouped by {column}, and joined in order."
                file.warn("joined-in-order", problem, " Give the predictions that column to be sure.")
                return map(merge_rows, groups)
    return rows


def gather_candidates(rows: Iterator[Row], size: int) -> Iterator[Row]:
    """Make one row of every `size` consecutive rows, with a list for its prediction."""
    while run := list(islice(rows, size)):
        first = run[0]
        if len(run) < size or any(
            (row.source, row.references) != (first.source, first.references) for row in run
        ):
            raise InputError(f"{first.place} does not start a run of {size:,} candidates for one input.")
        lists = {name: [row.predictions.get(name) for row in run] for name in first.predictions}
        yield first._replace(predictions=lists)


def split_systems(rows: Iterable[Row]) -> Iterator[Row]:
    """Turn a file with one row per system and segment into one row per segment."""
    rows = list(rows)
    by_id = all(row.key() for row in rows) and len({row.key() for row in rows}) < len(rows)
    segments: dict[object, list[Row]] = {}
    seen: Counter[object] = Counter()
    for row in rows:
        if row.system is None or not str(row.system).strip() or "" not in row.predictions:
            raise InputError(f"{row.place} must have one prediction, and the name of its system.")
        system = str(row.system).strip()
        # Without shared ids, a segment is known by its texts, and by its turn among those that are equal.
        segment = row.key() if by_id else repr((row.references, row.source))
        turn = seen[system, segment]
        if by_id and turn:
            raise InputError(f"{row.place} has a duplicate id for the system {system!r}: {row.id!r}.")
        seen[system, segment] += 1
        segments.setdefault((segment, turn), []).append(named(row, {"": system}))
    return map(merge_rows, segments.values())


def named(row: Row, names: dict[str, str]) -> Row:
    """Give a row's systems other names."""
    if not row.parts and "" in row.predictions and len(row.predictions) == 1:  # The usual case, made quick.
        row.predictions[names[""]] = row.predictions.pop("")
        return row
    predictions = {names.get(system, system): text for system, text in row.predictions.items()}
    parts = row.parts and tuple(named(part, names) for part in row.parts)
    return Row(*row[:3], predictions, *row[4:-1], parts)


def noting_repeats(rows: Iterable[Row]) -> Iterator[Row]:
    """Pass the rows on, and warn of signs that they are more than one system's pass over the test set."""
    systems: dict[str, str] = {}
    seen: set[int] = set()
    first, count = None, 0
    for row in rows:
        for part in row.origins:
            if part.system is not None and len(part.predictions) == 1:
                name = str(part.system).strip()
                if systems.setdefault(next(iter(part.predictions)), name) != name:
                    problem = f"The rows of {part.file.name} name several systems, and were scored as one."
                    part.file.warn(
                        "pooled", problem, " To score each apart, pass ", Option("system_column"), "."
                    )
        if row.id is not None and row.id != "":
            key = hash((row.key(), str(row.system)))  # Smaller than the ids, of which there may be millions.
            if key in seen:
                first, count = first or row, count + 1
            seen.add(key)
        yield row
    if first:
        first.file.warn(
            "duplicate-rows",
            f"{first.place} has a duplicate id, {first.id!r}. It and {count - 1:,} other duplicate(s) were"
            " each taken as a row. If ids are meant to repeat, pass ",
            Option("id_column", "none"),
            ".",
        )


def _names_medium(row: Row, column: str) -> bool:
    """Whether a column is the id, or says by its name or its value what a caption describes."""
    is_file = re.fullmatch(MEDIA_FILE, row.key(column) or "")
    return column == row.file.id_column or bool(MEDIUM.fullmatch(column) or is_file)


def _predicts_once(rows: list[Row], column: str) -> bool:
    """Whether most keys go on in rows with no prediction, as merged cells in a sheet leave them."""
    runs = list(_runs(rows, column))
    are_distinct = len({run[0].key(column) for run in runs}) == len(runs)
    return are_distinct and sum(len(run) > 1 and not _is_unpredicted(run[0]) for run in runs) > len(runs) / 2


def _runs(rows: Iterable[Row], column: str) -> Iterator[list[Row]]:
    """Yield each row with those below it that have no prediction, and its key or none."""
    run: list[Row] = []
    for row in rows:
        if run and _is_unpredicted(row) and row.key(column) in (None, run[0].key(column)):
            run.append(row._replace(predictions={}))
        else:
            yield from [run] if run else []
            run = [row]
    yield run


def _is_unpredicted(row: Row) -> bool:
    return not any(row.predictions.values())


def _grouped(rows: Iterable[Row], column: str) -> list[list[Row]]:
    groups: dict[object, list[Row]] = {}
    for at, row in enumerate(rows):
        # A row with another prediction is never swallowed, however late it comes.
        output = repr((row.predictions, row.system, row.source)) if row.predictions else None
        groups.setdefault((row.key(column) or at, output), []).append(row)
    return list(groups.values())


def _differ_in_references(groups: list[list[Row]]) -> bool:
    is_single = all(len(row.references) == 1 for group in groups for row in group)
    return is_single and any(row.references != group[0].references for group in groups for row in group)
