"""Rows in memory as the columns that scorers take, with places that point back into the files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from refscore.errors import InputError, RefscoreError
from refscore.io.files import Location
from refscore.io.names import plain_name
from refscore.io.numbers import number_of, ratings_of
from refscore.io.reading import Reading
from refscore.io.rows import Row
from refscore.locks import cached_property
from refscore.messages import Place, in_system
from refscore.text.batch import Batch
from refscore.text.checks import check_texts

#: Finds a place: the row of the file that holds it, and what to call the text there.
Finder = Callable[[Place], tuple[Row, str] | None]


class Corpus:
    """What `read_corpus` found. Its lists have one item per segment."""

    def __init__(self, rows: Sequence[Row], names: Sequence[str] | None = None, first_row: int = 0) -> None:
        self._rows = rows
        self._names = list(names or dict.fromkeys(chain.from_iterable(row.predictions for row in rows)))
        #: How many rows of the input come before these.
        self.first_row = first_row

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"Corpus(rows={len(self)}, systems={self._names})"

    @cached_property
    def systems(self) -> dict[str, list[str]]:
        """Each system's predictions, by its name."""
        expected = set(self._names)
        for row in self._rows:
            if row.predictions.keys() != expected:
                name = min(expected - row.predictions.keys() or row.predictions.keys() - expected)
                having = "has no prediction" if name in expected else "has a prediction"
                raise InputError(f"{row.place} {having} for the system {name!r}, unlike other rows.")
        return {name: [row.predictions[name] for row in self._rows] for name in self._names}

    @cached_property
    def references(self) -> list[list[str]] | None:
        """A list of references per segment, or None if the files have none."""
        references = [row.references for row in self._rows]
        return references if any(references) else None

    @cached_property
    def sources(self) -> list[str] | None:
        """The source texts, or None unless every segment has one."""
        sources = [row.source for row in self._rows]
        return sources if all(isinstance(source, str) for source in sources) else None

    @property
    def ids(self) -> list[Any]:
        """The ids in the first file, with None where it has none."""
        return [row.id for row in self._rows]

    def column(self, name: str, system: str | None = None) -> list[Any]:
        """Return another column of the files, such as a domain. A system's own file or row comes first."""
        return [value for _, value in self._cells(name, system)]

    def numbers(self, name: str, system: str | None = None) -> list[float]:
        """Return a column of scores, with NaN for a missing one. A cell may map each system to its score."""
        return [
            number_of(value.get(system) if isinstance(value, dict) else value, row, name)
            for row, value in self._cells(name, system)
        ]

    def ratings(self, system: str) -> dict[str, list[list[float]]]:
        """Return each segment's human ratings by aspect, such as "fluency". A lone aspect is under ""."""
        rated = [ratings_of(row, system) for row in self._rows]
        return {aspect: [each.get(aspect, []) for each in rated] for aspect in dict.fromkeys(chain(*rated))}

    def system_in(self, path: Location) -> str | None:
        """Return the system of a file, if it holds exactly one."""
        origins = (part for part in self._rows[0].origins if part.file.path.resolve() == Path(path).resolve())
        names = {name for part in origins for name in part.predictions}
        return names.pop() if len(names) == 1 else None

    def batches(self, with_sources: bool = False) -> dict[str, Batch]:
        """Put the rows through the checker, and return a batch for each system."""
        if not self._names:
            raise InputError("No file of predictions is named. Give its path, or - for standard input.")
        sources = [row.source for row in self._rows]
        has_sources = with_sources and any(source is not None for source in sources)
        batches: dict[str, Batch] = {}
        shared = None
        for name, texts in self.systems.items():
            with naming_lines(lambda place, name=name: self.find(in_system(place, name))):  # type: ignore[misc]
                shared = shared or Batch.check(
                    texts, self.references, sources if has_sources else None, self.first_row
                )
                batches[name] = (
                    replace(shared, predictions=check_texts(texts, "predictions", self.first_row))
                    if batches
                    else shared
                )
        return batches

    def locate(self, place: Place) -> str | None:
        """Word a place, as in "the prediction in hyp.txt, line 12"."""
        return worded(self.find(place))

    def naming_lines(self) -> AbstractContextManager[None]:
        """Restate the places of an error that is raised inside as files and lines."""
        return naming_lines(self.find)

    def find(self, place: Place) -> tuple[Row, str] | None:
        """See `Finder`."""
        if place.row is None or not 0 <= place.row - self.first_row < len(self):
            return None
        row = self._rows[place.row - self.first_row]
        if place.column == "sources":
            return next((part for part in row.origins if part.source is not None), row), "the source"
        if place.column.startswith(("labels", "scores")):
            return row, "the group" if place.column == "labels" else f"the value for {place.column}"
        if place.column != "references":
            part = next((part for part in row.origins if (place.system or "") in part.predictions), row)
            is_named = place.system and len(part.predictions) > 1
            return part, f"the prediction of {place.system!r}" if is_named else "the prediction"
        owners = [(part, at) for part in row.origins for at in range(len(part.references))]
        if not owners:
            return row, "the row"
        part, at = owners[min(place.item or 0, len(owners) - 1)]
        if len(part.references) == 1:
            return part, "the reference"
        return part, "the references" if place.item is None else f"reference {at + 1}"

    def _cells(self, name: str, system: str | None) -> list[tuple[Row, Any]]:
        plain, cells = plain_name(name), []
        for row in self._rows:
            # Another system's row may stand in for a shared column only if no system is asked for.
            parts = [
                part
                for part in row.origins
                if system is None or not part.predictions or system in part.predictions
            ]
            cells.append(
                next(((part, part.cells[plain]) for part in parts if plain in part.cells), (row, None))
            )
        if all(value is None for _, value in cells):
            first = self._rows[0]
            known = ", ".join(dict.fromkeys(repr(other) for part in first.origins for other in part.cells))
            listed = f" Beside the texts there are: {known}." if known else ""
            raise InputError(f"{first.file.name} has no values in a column {name!r}.{listed}")
        return cells


def read_corpus(
    *predictions: Location,
    references: Location | Iterable[Location] = (),
    sources: Location | None = None,
    names: Sequence[str] | None = None,
    prediction_column: str | Sequence[str] = (),
    reference_column: str | Sequence[str] = (),
    source_column: str | None = None,
    id_column: str | None = None,
    system_column: str | None = None,
    human_column: str | None = None,
    extra_columns: str | Sequence[str] = (),
    input_format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    subset: bool = False,
    lang: str | None = None,
    split: str | Sequence[str] = (),
) -> Corpus:
    """Read and check files as `refscore compare` does. Each argument is the flag of the same name."""
    from refscore.io.inputs import Inputs  # It imports this module.

    reading = Reading(
        _several(prediction_column), _several(reference_column), source_column, id_column, system_column,
        human_column, _several(extra_columns), input_format, encoding, sheet, subset, lang,
        ",".join(_several(split or ())) or None,
    )  # fmt: skip
    corpus = Inputs(predictions, _several(references), sources, reading, names=names).read()
    if predictions:
        corpus.batches()
    return corpus


def worded(found: tuple[Row, str] | None) -> str | None:
    """Word what a `Finder` found."""
    return found and f"{found[1]} in {found[0].place}"


@contextmanager
def naming_lines(find: Finder) -> Iterator[None]:
    """Reword an error about places in lists, so that it starts with the file and the line."""
    try:
        yield
    except RefscoreError as error:
        first = error.place
        if first and (found := find(first)):
            error.parts = (f"{found[0].place}: ", *error.parts)
            error.move(lambda place: found[1] if place is first else worded(find(place)) or place)
        raise


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
