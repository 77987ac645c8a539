"""Rated files in the long form that `correlate` takes: one entry for each output of each system."""

from collections.abc import Hashable
from itertools import chain

from refscore.errors import InputError
from refscore.io.corpus import Corpus
from refscore.io.inputs import Inputs
from refscore.io.numbers import number_of, ratings_of
from refscore.io.rows import Row
from refscore.messages import Option


class Rated:
    """The outputs in system order. Unlike in a comparison, systems need not have the same rows."""

    def __init__(self, inputs: Inputs) -> None:
        rows = list(inputs.rows())
        outputs: dict[str, list[tuple[int, str]]] = {}
        for at, row in enumerate(rows):
            is_alone = len(row.predictions) == 1
            for name, text in row.predictions.items():
                if is_alone or text is not None:  # Otherwise this system has no output for the row.
                    system = str(row.system).strip() if row.system is not None and is_alone else name
                    outputs.setdefault(system, []).append((at, name))
        flat = list(chain.from_iterable(outputs.values()))
        given = [ratings_of(rows[at], name) for at, name in flat]
        #: The name of the ratings' column.
        self.column = rows[0].file.human_column or inputs.reading.human_column or "human"
        #: By aspect, such as "fluency". A lone aspect is under "".
        self.ratings = {key: [each.get(key, []) for each in given] for key in dict.fromkeys(chain(*given))}
        if not self.ratings:
            problem = f"{rows[0].file.name} has no ratings in a column {self.column!r}."
            raise InputError(problem, " Name theirs with ", Option("human_column"), ".")
        #: What wrote each output, if that differs.
        self.systems = [system for system in outputs for _ in outputs[system]] if len(outputs) > 1 else None
        items = _items(rows)
        items = [items[at] for at, _ in flat]
        #: What each output was written for, if any two share that.
        self.items = items if len(set(items)) < len(items) else None
        self._outputs = [(rows[at], name) for at, name in flat]
        self._corpus = corpus = Corpus([_as_output(row, name) for row, name in self._outputs])
        self.predictions, self.references, self.sources = (
            corpus.systems[""],
            corpus.references,
            corpus.sources,
        )
        self.locate, self.naming_lines = corpus.locate, corpus.naming_lines

    def numbers(self, column: str) -> list[float]:
        """Return each output's score in another column, with NaN for a missing one."""
        cells = zip(self._corpus.column(column, ""), self._outputs, strict=True)
        return [
            number_of(cell.get(name) if isinstance(cell, dict) else cell, row, column)
            for cell, (row, name) in cells
        ]


def _as_output(row: Row, name: str) -> Row:
    """Make a row as if one system, named "", had written all the outputs."""
    predictions = {"": row.predictions[name]}
    parts = (
        part._replace(predictions=predictions) if name in part.predictions else part for part in row.origins
    )
    return row._replace(predictions=predictions, parts=tuple(parts))


def _items(rows: list[Row]) -> list[Hashable]:
    """Say what each row was written for: itself if it has several systems, else its id or its texts."""
    if any(len(row.predictions) > 1 for row in rows):
        return list(range(len(rows)))
    keys = [row.key() for row in rows]
    if all(keys) and len(set(keys)) < len(keys):
        return list(keys)
    return [repr((row.references, row.source)) for row in rows]
