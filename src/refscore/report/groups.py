"""One table of several groups of rows: systems down the side, and the groups and their average across."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from refscore.core.average import labelled
from refscore.report.tables import Cell, Summary


class Grouped(NamedTuple):
    """Results or comparisons, by group."""

    #: By label. It is empty if the rows are not in groups.
    groups: Mapping[Any, Any]
    rows: Mapping[Any, int]
    #: None if no system has every group.
    average: Any
    #: Of all rows pooled. None if they are in several languages.
    whole: Any


def summarise_groups(found: Grouped, summarise: Callable[[Any], Summary]) -> Summary:
    """Put the groups' tables side by side, with the columns of each metric together."""
    if not found.groups:
        return summarise(found.whole)
    groups = {label: summarise(part) for label, part in found.groups.items()}
    overall = {"average": found.average, "all": found.whole}
    overall = {name: summarise(part) for name, part in overall.items() if part is not None}
    names = {label: "(none)" if label is None else str(label) for label in groups}
    parts = [(names[label], part) for label, part in groups.items()]
    parts += [(name.title(), part) for name, part in overall.items()]

    first = parts[0][1].tables[0]
    systems = dict.fromkeys(system for _, part in parts for system in part.tables[0].rows)
    columns = [
        (at, name, part.tables[0].rows) for at in range(len(first.headings) - 1) for name, part in parts
    ]
    table = replace(
        first,
        headings=[first.headings[0], *(name for _, name, _ in columns)],
        rows={
            each: [rows[each][at] if each in rows else Cell(math.nan) for at, _, rows in columns]
            for each in systems
        },
        higher_is_better=first.higher_is_better and [first.higher_is_better[at] for at, _, _ in columns],
        spans=[first.headings[at + 1] for at, _, _ in columns],
    )
    more = [replace(each, title=f"{each.title} {name}") for name, part in parts for each in part.tables[1:]]

    notes = ["Rows: " + ", ".join(f"{names[label]} {rows:,}" for label, rows in found.rows.items()) + "."]
    notes += ["Average is the mean of the groups' scores."] * ("average" in overall)
    notes += ["All is the score of all rows as one corpus."] * ("all" in overall)
    if any(len(part.tables[0].rows) < len(systems) for _, part in parts):
        notes.append("n/a: the system has no output for that group, and so it has no average.")
    notes += _notes(parts)
    own = {names[label]: part.signatures for label, part in groups.items()}
    signatures = overall["all"].signatures if "all" in overall else labelled(own)
    documents = [
        {"group": label, "rows": found.rows[label], "result": groups[label].document} for label in groups
    ]
    document = {**{name: part.document for name, part in overall.items()}, "groups": documents}
    return Summary([table, *more], notes, signatures, document, _records(parts))


def _notes(parts: list[tuple[str, Summary]]) -> list[str]:
    """Return the notes that all parts share, and then the others after the names of their parts."""
    shared = [note for note in parts[0][1].notes if all(note in part.notes for _, part in parts)]
    return shared + labelled(
        {name: [each for each in part.notes if each not in shared] for name, part in parts}
    )


def _records(parts: list[tuple[str, Summary]]) -> list[dict[str, Any]]:
    """Return a record for each system, with fields such as "bleu/de" or "bleu/p_value/de"."""
    systems: dict[str, dict[str, Any]] = {}
    for name, part in parts:
        for record in part.records:
            metric = [record["metric"]] if "metric" in record else []
            for field in (field for field in record if field not in ("system", "metric")):
                systems.setdefault(record["system"], {})["/".join([*metric, field, name])] = record[field]
    fields = dict.fromkeys(field for row in systems.values() for field in row)
    ordered = sorted(fields, key=lambda field: "signature/" in field)
    return [
        {"system": system, **{field: row.get(field) for field in ordered}} for system, row in systems.items()
    ]
