"""Rows of one file that are the same segment: a row for each reference, or a row for each system."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option
from refscore.io.names import INPUT, MEDIA_FILE, MEDIUM, is_id, is_sentence
from refscore.io.segments import Segment, peek

# A file may give every segment's first reference before any second one.
_ROWS_SEARCHED = 20_000
_OR_POOL = ". To pool them, pass ", Option("system_column", "none"), "."
_OR_APART = ". To score the rows as they are, pass ", Option("id_column", "none"), "."


def merge(parts: list[Segment]) -> Segment:
    """Make one segment of its rows. Those of different systems must agree on the references."""
    lead = parts[0]
    predictions, references, origins = dict(lead.predictions), list(lead.references), list(lead.origins)
    for part in parts[1:]:
        if part.references and references and not part.predictions.keys() <= predictions.keys():
            if sorted(map(str, part.references)) != sorted(map(str, references)):
                rule = "Systems must have the same rows, in the same order unless they have ids."
                raise InputError(f"{part.place} has other references than {lead.place}. {rule}")
            origins += (origin._replace(references=[]) for origin in part.origins)
        else:
            references += part.references
            origins += part.origins
        predictions.update(part.predictions)
        for role in part.roles.keys() & ("source", "lang"):
            lead.roles.setdefault(role, part.roles[role])
    return Segment(lead.file, lead.number, predictions, references, lead.roles, lead.cells, tuple(origins))


def gather_references(rows: Iterator[Segment]) -> Iterator[Segment]:
    """Merge rows that each give one of a segment's references. The prediction may be in one or in all."""
    (first,), rows = peek(rows, 1)
    given, id = first.file.reading.id_column, first.file.id_column
    if len(first.references) != 1 or first.file.format == "text" or given == "none":
        return rows
    if not first.predictions and id:
        return map(merge, _grouped(rows, id))
    head, rows = peek(rows, _ROWS_SEARCHED)
    sure = [name for name in first.cells if names_subject(first, name)]
    vague = [name for name in first.cells if first.predictions and (is_id(name) or INPUT.fullmatch(name))]
    for column in [id] if given and id else dict.fromkeys(sure + vague):
        runs = list(_runs(head, column))
        is_merged = sum(len(run) > 1 for run in runs) > len(runs) / 2
        if column in sure and is_merged and len({run[0].key(column) for run in runs}) == len(runs):
            return map(merge, _runs(rows, column))
        keys = {(row.key(column) or row.number, str(row.roles.get("system"))) for row in head}
        groups = _grouped(head, column) if len(keys) < len(head) else []
        # Any test set has a few sources twice, and an image may have several questions.
        least = 0 if column in sure else len(groups) / 2
        if len(groups) == len(keys) and sum(map(_has_several_references, groups)) > least:
            return map(merge, _grouped(rows, column))
    if not given and first.predictions:
        _check_repeated_predictions(head)
    return rows


def names_subject(row: Segment, column: str) -> bool:
    """Whether a column is the id, or says by its name or its value what a caption describes."""
    is_file = re.fullmatch(MEDIA_FILE, row.key(column) or "")
    return column == row.file.id_column or bool(MEDIUM.fullmatch(column) or is_file)


def split_systems(rows: Iterable[Segment]) -> Iterator[Segment]:
    """Turn a file with one row per system and segment into one segment for all systems."""
    rows, segments, seen = list(rows), dict[object, list[Segment]](), Counter[object]()
    ids = {(row.key(), str(row.roles.get("lang"))) for row in rows}
    by_id = all(id for id, _ in ids) and len(ids) < len(rows)
    for row in rows:
        system = str(row.roles.get("system", "")).strip()
        if not system or "" not in row.predictions:
            raise InputError(f"{row.place} must have one prediction, and the name of its system.")
        # Without shared ids, a segment is known by its texts, and equal ones are told apart by their order.
        segment = repr((row.key(), row.roles.get("lang"))) if by_id else _task(row)
        seen[system, segment] += 1
        if by_id and seen[system, segment] > 1:
            raise InputError(f"{row.place} has a duplicate id for the system {system!r}: {row.key()!r}.")
        segments.setdefault((segment, seen[system, segment]), []).append(renamed(row, {"": system}))
    return map(merge, segments.values())


def renamed(segment: Segment, names: dict[str, str]) -> Segment:
    """Give a segment's systems other names."""
    predictions = {names.get(system, system): text for system, text in segment.predictions.items()}
    parts = segment.parts and tuple(renamed(part, names) for part in segment.parts)
    file, number, _, references, roles, cells, _ = segment
    return Segment(file, number, predictions, references, roles, cells, parts)


def one_pass_only(segments: Iterator[Segment]) -> Iterator[Segment]:
    """Yield the segments, and raise an error if they mix the output of several systems or runs."""
    systems, outputs = dict[int, str](), dict[int, int]()  # Hashes, because there may be millions of rows.
    head, segments = peek(segments, _ROWS_SEARCHED)
    _check_passes(head)
    del head
    for row in segments:
        for part in row.origins:
            if "system" not in part.roles or len(part.predictions) != 1:
                continue
            name, column = sys.intern(str(part.roles["system"]).strip()), part.file.columns["system"][0]
            whose, fix = min(part.predictions), Option("system_column", column)
            other = systems.setdefault(hash((whose, _task(row))), name)
            if other != name:
                message = f"{part.place} has the {column} {name!r:.60}, and earlier rows have {other!r:.60}."
                raise InputError(message, " To score each, pass ", fix, *_OR_POOL)
            # Systems that have no segment in common are scored together, as one test set.
            if systems.setdefault(hash(whose), name) != name:
                part.file.warn("pooled", f"The rows of {part.file.name} differ in {column}, and were pooled.")
        if key := row.key():
            given = key, *map(row.roles.get, ("source", "lang")), row.cells.get("question"), *row.references
            task, output = hash(tuple(map(str, given))), hash(tuple(map(str, row.predictions.values())))
            if task in outputs and row.file.reading.system_column != "none":
                message = f"{row.place} has a duplicate id, {key!r:.80}"
                if outputs[task] != output:
                    message += ", with another prediction. Name the column that tells them apart with "
                    raise InputError(message, Option("system_column"), *_OR_APART)
                row.file.warn("duplicate-rows", f"{message}. Rows that repeat were scored each time.")
            outputs[task] = output
        yield row


def _task(row: Segment) -> str:
    return repr((row.references, row.roles.get("source"), row.roles.get("lang")))


def _check_passes(rows: list[Segment]) -> None:
    """Raise an error if the same references repeat for each value of a column, as for several runs."""
    texts, first = [repr((row.references, row.roles.get("lang"))) for row in rows], rows[0]
    is_open = len(first.predictions) == 1 and not first.file.reading.system_column
    for name in first.cells if is_open and 1 < len(set(texts)) <= len(rows) / 2 else ():
        passes: dict[str | None, list[str]] = {}
        for row, text in zip(rows, texts, strict=True):
            passes.setdefault(row.key(name), []).append(text)
        if len(passes) > 1 and len({tuple(sorted(each)) for each in passes.values()}) == 1:
            message = f"{first.file.name} has the same references for each {name}. To score each, pass "
            raise InputError(message, Option("system_column", name), *_OR_POOL)


def _check_repeated_predictions(rows: list[Segment]) -> None:
    """Raise an error if predictions repeat with other references, and no id groups those rows."""
    outputs = [repr((row.predictions, row.roles.get("source"))) for row in rows]
    period = len(set(outputs))
    runs = [[rows[at] for at in run] for _, run in groupby(range(len(rows)), outputs.__getitem__)]
    runs = [rows[at::period] for at in range(period)] if outputs[period:] == outputs[:-period] else runs
    repeats = [run for run in runs if run[1:] and all(map(is_sentence, run[0].predictions.values()))]
    repeats = list(filter(_has_several_references, repeats))
    if period > max(1, len(runs) / 2) and sum(map(len, repeats)) > len(rows) / 2:
        message = f"{repeats[0][1].place} repeats a prediction, with another reference. To merge such rows,"
        fix = Option("id_column", rows[0].file.columns["prediction"][0])
        raise InputError(message, " name their id or pass ", fix, *_OR_APART)


def _runs(rows: Iterable[Segment], column: str) -> Iterator[list[Segment]]:
    """Yield each row with those below it that have no prediction, as merged cells in a sheet leave them."""
    run: list[Segment] = []
    for row in rows:
        if run and not any(row.predictions.values()) and row.key(column) in (None, run[0].key(column)):
            run.append(row._replace(predictions={}))
        else:
            yield from [run] if run else []
            run = [row]
    yield run


def _grouped(rows: Iterable[Segment], column: str) -> list[list[Segment]]:
    groups: dict[object, list[Segment]] = {}
    for at, row in enumerate(rows):
        # Rows with the same id and different predictions stay apart, so that no prediction is lost.
        output = row.predictions and repr((row.predictions, row.roles.get("system"), row.roles.get("source")))
        groups.setdefault((row.key(column) or at, output or None), []).append(row)
    return list(groups.values())


def _has_several_references(rows: list[Segment]) -> bool:
    return all(len(row.references) == 1 for row in rows) and len({repr(row.references) for row in rows}) > 1
