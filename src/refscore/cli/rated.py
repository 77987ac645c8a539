"""Rated files in the long form that `correlate` takes: one entry for each output of each system."""

from collections.abc import Hashable
from dataclasses import replace

from refscore.cli.selection import Choice
from refscore.cli.terminal import progress
from refscore.errors import InputError
from refscore.io.corpus import check_rows, naming_lines
from refscore.io.inputs import Inputs
from refscore.io.ratings import ratings_of
from refscore.io.rows import Row
from refscore.scorers.result import Result
from refscore.scorers.statistics import Statistics


class RatedOutputs:
    """The outputs in system order. Unlike in a comparison, systems need not have the same rows."""

    def __init__(self, inputs: Inputs) -> None:
        self._rows: dict[str, list[Row]] = {}
        entries: dict[str, list[tuple[dict[str, list[float]], int]]] = {}
        rows = list(inputs.rows())
        for number, row in enumerate(rows):
            label = row.origins()[0].system
            for name, text in row.predictions.items():
                if text is None and len(row.predictions) > 1:  # This system has no output for the row.
                    continue
                system = str(label).strip() if label is not None and len(row.predictions) == 1 else name
                entries.setdefault(system, []).append((ratings_of(row, name), number))
                self._rows.setdefault(system, []).append(_for_one_system(row, name, system))

        flat = [entry for of_system in entries.values() for entry in of_system]
        aspects = dict.fromkeys(aspect for given, _ in flat for aspect in given)
        if not aspects:
            column = inputs.reading.columns.human or "human"
            raise InputError(
                f"{rows[0].file.name} has no ratings in a column {column!r}. Name theirs with --human-column."
            )
        #: By aspect, such as "fluency". A lone aspect is under "".
        self.ratings = {aspect: [given.get(aspect, []) for given, _ in flat] for aspect in aspects}
        #: What wrote each output, if that differs.
        self.systems = [system for system in entries for _ in entries[system]] if len(entries) > 1 else None
        #: What each output was written for, if any two share that.
        items = _items(rows)
        items = [items[number] for _, number in flat]
        self.items = items if len(set(items)) < len(items) else None

    def score(self, choice: Choice) -> dict[str, Result]:
        """Score each system apart, as CIDEr's document frequencies require, and join the statistics."""
        batches = {
            system: check_rows(rows, [system], with_sources=choice.uses_sources)
            for system, rows in self._rows.items()
        }
        first = next(iter(batches))
        choice.try_out(self._rows[first], batches[first])
        parts: list[list[Statistics]] = [[] for _ in choice.scorers]
        with progress("Scoring", sum(map(len, self._rows.values()))) as bar:
            for system, rows in self._rows.items():
                batch = batches.pop(system)[system]
                for scorer, so_far in zip(choice.scorers, parts, strict=True):
                    with naming_lines(rows, system):
                        so_far.append(replace(scorer.measure(batch), unmergeable=None, details=()))
                bar.update(len(rows))
        merged = map(Statistics.merge, parts)
        return choice.by_key(scorer.result(each) for scorer, each in zip(choice.scorers, merged, strict=True))


def _for_one_system(row: Row, name: str, system: str) -> Row:
    return row._replace(predictions={system: row.predictions[name]}, parts=row.parts or (row,))


def _items(rows: list[Row]) -> list[Hashable]:
    """Say what each row was written for: itself if it has several systems, else its id or its texts."""
    if any(len(row.predictions) > 1 for row in rows):
        return list(range(len(rows)))
    keys = [row.key for row in rows]
    if all(keys) and len(set(keys)) < len(keys):
        return list(keys)
    return [repr((row.references, row.source)) for row in rows]
