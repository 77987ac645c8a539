"""Rated files in the long form that `correlate` takes: one entry for each output of each system."""

from itertools import chain

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option
from refscore.io.corpus import Corpus, ratings_of
from refscore.io.inputs import Inputs
from refscore.io.segments import Segment


class Rated(Corpus):
    """The outputs in system order. Unlike in a comparison, systems need not have the same rows."""

    def __init__(self, inputs: Inputs) -> None:
        rows = list(inputs.segments())
        self.rows_read = len(rows)
        outputs: dict[str, list[tuple[int, str]]] = {}
        for at, row in enumerate(rows):
            is_alone = len(row.predictions) == 1
            for name, text in row.predictions.items():
                if is_alone or text is not None:  # Otherwise this system has no output for the row.
                    system = str(row.roles.get("system", name)).strip() if is_alone else name
                    outputs.setdefault(system, []).append((at, name))
        flat = list(chain.from_iterable(outputs.values()))
        given = [ratings_of(rows[at], name) for at, name in flat]
        #: The name of the ratings' column.
        self.heading = [*rows[0].file.columns.get("human", ()), *inputs.reading.named("human"), "human"][0]
        #: By aspect, such as "fluency". A lone aspect is under "".
        self.human = {key: [each.get(key, []) for each in given] for key in dict.fromkeys(chain(*given))}
        if not self.human:
            message = f"{rows[0].file.name} has no ratings in a column {self.heading!r}."
            raise InputError(message, " Name theirs with ", Option("human_column"), ".")
        #: The system that wrote each output, or None if there is only one system.
        self.authors = [system for system in outputs for _ in outputs[system]] if len(outputs) > 1 else None
        # Outputs answer the same input if they share a row. If each row has one output, they do so if
        # they share an id or, where no id repeats, their references and source.
        items: list[object] = [row.key() for row in rows]
        if any(len(row.predictions) > 1 for row in rows):
            items = list(range(len(rows)))
        elif None in items or len(set(items)) == len(items):
            items = [repr((row.references, row.roles.get("source"))) for row in rows]
        #: The input that each output answers, or None if no two outputs share an input.
        self.items = [items[at] for at, _ in flat] if len({items[at] for at, _ in flat}) < len(flat) else None
        super().__init__([_as_output(rows[at], name) for at, name in flat])


def _as_output(row: Segment, name: str) -> Segment:
    """Make a row as if one system, named "", had written all the outputs."""
    parts = []
    for part in row.origins:
        cells = {key: cell.get(name) if type(cell) is dict else cell for key, cell in part.cells.items()}
        own = {"": row.predictions[name]} if name in part.predictions else part.predictions
        parts.append(part._replace(predictions=own, cells=cells))
    return row._replace(predictions={"": row.predictions[name]}, parts=tuple(parts))
