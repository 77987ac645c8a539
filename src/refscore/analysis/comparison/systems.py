"""Checking the outputs of several systems on one test set."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from refscore._runtime.errors import InputError, InputTypeError, RefscoreError
from refscore._runtime.kernels import Offsets
from refscore._runtime.messages import in_system
from refscore.core.scorer import References
from refscore.text.batch import Batch
from refscore.text.checks import as_list, check_texts


def check_systems(
    systems: Mapping[str, Iterable[str]], references: References | None, sources: Iterable[str] | None
) -> dict[str, Batch]:
    """Return a batch per system. They share their lists of references and sources."""
    if not hasattr(systems, "items"):
        raise InputTypeError(
            f"systems must map each system's name to its predictions, not be a {type(systems).__name__}."
        )
    columns = {}
    for name, predictions in systems.items():
        if not isinstance(name, str):
            raise InputTypeError(f"A system's name must be a string, not {name!r:.80}.")
        if name in columns:
            raise InputError(f"Two systems are named {name!r}.")
        try:
            columns[name] = check_texts(as_list(predictions, f"systems[{name!r}]"), "predictions")
        except RefscoreError as error:
            error.move(partial(in_system, system=name))
            raise
    if not columns:
        raise InputError("There are no systems to compare.")
    first = next(iter(columns))
    for name, texts in columns.items():
        if len(texts) != len(columns[first]):
            raise InputError(
                f"systems[{name!r}] has {len(texts)} rows and systems[{first!r}] has {len(columns[first])};"
                " every system needs one prediction per row."
            )
    shared = Batch.check(columns[first], references, sources)
    if not len(shared):
        raise InputError("There are no rows to score: predictions is empty (or a used-up generator).")
    return {name: replace(shared, predictions=texts) for name, texts in columns.items()}


def split_batch(batch: Batch, choices: Iterable[Offsets]) -> Iterator[Batch]:
    """Yield a batch of each choice of rows."""
    columns = batch.predictions, batch.reference_groups() if batch.references else None, batch.sources
    for rows in choices:
        predictions, references, sources = (column and [column[row] for row in rows] for column in columns)
        yield Batch.check(predictions, references, sources)
