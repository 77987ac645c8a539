"""The corpus that was read: lists of texts for the scorers, and the file and line of each text."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import Any

from refscore._runtime.errors import InputError, RefscoreError
from refscore._runtime.locks import cached_property
from refscore._runtime.messages import Place, in_system
from refscore.io.cells import number_of
from refscore.io.grouping import one_pass_only
from refscore.io.inputs import NO_PREDICTIONS, Inputs
from refscore.io.language_column import LanguageColumn
from refscore.io.names import plain_name
from refscore.io.reading import Reading
from refscore.io.segments import Segment
from refscore.io.source import Location
from refscore.text.batch import Batch
from refscore.text.checks import check_references, check_texts
from refscore.text.saved_lists import saved_list

BLOCK_ROWS = 20_000


class Located:
    """Texts that know which line of which file they came from."""

    def find(self, place: Place) -> tuple[Segment, str] | None:
        """Return the row that holds a place, and what to call the text there."""
        raise NotImplementedError

    def locate(self, place: Place) -> str | None:
        """Describe a place, as in "the prediction in hyp.txt, line 12"."""
        return f"{found[1]} in {found[0].place}" if (found := self.find(place)) else None

    @contextmanager
    def naming_lines(self, system: str | None = None) -> Iterator[None]:
        """Reword an error that is raised inside, so that it starts with the file and the line."""
        try:
            yield
        except RefscoreError as error:
            first = error.place
            if first and (found := self.find(in_system(first, system) if system else first)):
                error.parts = (f"{found[0].place}: ", *error.parts)
                error.move(lambda place: found[1] if place is first else self.locate(place) or place)
            raise


class Corpus(Located):
    """What `read_corpus` found. Its lists have one item per segment."""

    def __init__(
        self, rows: Sequence[Segment], names: Sequence[str] | None = None, first_row: int = 0
    ) -> None:
        self._rows = rows
        self._names = list(names or dict.fromkeys(chain.from_iterable(row.predictions for row in rows)))
        #: How many rows of the input come before these.
        self.first_row = first_row
        #: The language or pair of all rows, where it was looked for and found.
        self.language: str | None = None
        #: Each row's position among those of its files.
        self.positions: Sequence[int] = range(first_row, first_row + len(rows))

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
        sources: list[Any] = [row.roles.get("source") for row in self._rows]
        return sources if all(isinstance(source, str) for source in sources) else None

    @cached_property
    def languages(self) -> list[str] | None:
        """Each segment's language or pair, as `lang=` takes them, or None if no column gives them."""
        return list(filter(None, LanguageColumn().read(self._rows))) or None

    @property
    def ids(self) -> list[Any]:
        """The ids in the first file, with None where it has none."""
        return [row.roles.get("id") for row in self._rows]

    def column(self, name: str, system: str | None = None) -> list[Any]:
        """Return another column, such as a domain. With `system`, prefer that system's own file or row."""
        return [value for _, value in self._cells(name, system)]

    def numbers(self, name: str, system: str | None = None) -> list[float]:
        """Return a column of scores, with NaN for a missing one. A cell may map each system to its score."""
        cells = self._cells(name, system)
        return [number_of(of.get(system) if type(of) is dict else of, row.place, name) for row, of in cells]

    def ratings(self, system: str) -> dict[str, list[list[float]]]:
        """Return each segment's human ratings by aspect, such as "fluency". A lone aspect is under ""."""
        rated = [ratings_of(row, system) for row in self._rows]
        return {aspect: [each.get(aspect, []) for each in rated] for aspect in dict.fromkeys(chain(*rated))}

    def candidates(self) -> list[list[str]]:
        """Return all of each segment's predictions, of which a cell may hold several."""
        pools = [_texts(list(row.predictions.values()), row) for row in self._rows]
        if [] in pools:
            raise InputError(f"{self._rows[pools.index([])].place} has no candidates.")
        with self.naming_lines():
            check_references(pools, "predictions")
            check_references(self.references or [], "references")
        return pools

    def system_in(self, path: Location) -> str | None:
        """Return the system of a file, if it holds exactly one."""
        origins = (part for part in self._rows[0].origins if part.file.path.resolve() == Path(path).resolve())
        names = {name for part in origins for name in part.predictions}
        return names.pop() if len(names) == 1 else None

    def batches(self, with_sources: bool = False) -> dict[str, Batch]:
        """Check the texts, and return a batch for each system."""
        if not self._names:
            raise InputError(NO_PREDICTIONS)
        sources = [row.roles.get("source") for row in self._rows]
        given = sources if with_sources and any(source is not None for source in sources) else None
        batches: dict[str, Batch] = {}
        for name, texts in self.systems.items():
            with self.naming_lines(name):
                if shared := next(iter(batches.values()), None):
                    checked = check_texts(texts, "predictions", self.first_row)
                    batches[name] = replace(shared, predictions=checked)
                else:
                    batches[name] = Batch.check(texts, self.references, given, self.first_row)
        return batches

    def find(self, place: Place) -> tuple[Segment, str] | None:
        if place.row is None or not 0 <= place.row - self.first_row < len(self):
            return None
        row = self._rows[place.row - self.first_row]
        if place.column == "sources":
            return next((part for part in row.origins[::-1] if "source" in part.roles), row), "the source"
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

    def _cells(self, name: str, system: str | None) -> list[tuple[Segment, Any]]:
        def cell(row: Segment, plain: str) -> tuple[Segment, Any]:
            # If a system is asked for, the rows of other systems are not searched.
            parts = (part for part in row.origins if system in (None, *(part.predictions or [system])))
            return next(((part, part.cells[plain]) for part in parts if plain in part.cells), (row, None))

        cells = [cell(row, plain_name(name)) for row in self._rows]
        if all(value is None for _, value in cells):
            first = self._rows[0]
            known = ", ".join(dict.fromkeys(repr(other) for part in first.origins for other in part.cells))
            raise InputError(f"{first.file.name} has no values in a column {name!r}. Others: {known}.")
        return cells


class CorpusReader(Inputs, Located):
    """Gives the files as one corpus, or as a corpus for each block of rows."""

    #: The block that was read last. Most errors are about it, so the files need not be read again.
    _latest = Corpus([])

    def blocks(self, rows: int = BLOCK_ROWS) -> Iterator[Corpus]:
        """Yield the rows a block at a time."""
        first_row, names = 0, None
        for block in self.in_blocks(rows):
            names = names or list(block[0].predictions)
            yield self._keep(Corpus(block, names, first_row))
            first_row += len(block)

    def in_blocks(self, rows: int, by_system: bool = False) -> Iterator[list[Segment]]:
        """Yield lists of at most this many segments."""
        stream = one_pass_only(self.segments(by_system))
        while block := list(islice(stream, rows)):
            yield block

    def read(self, by_system: bool = True) -> Corpus:
        """Return all the rows."""
        return self._keep(Corpus(list(one_pass_only(self.segments(by_system)))))

    def _keep(self, corpus: Corpus) -> Corpus:
        self._latest = corpus
        if not self._predictions:  # Otherwise the references are checked as part of a batch.
            with corpus.naming_lines():
                check_references(corpus.references or [[]], "references", corpus.first_row)
        return corpus

    def find(self, place: Place) -> tuple[Segment, str] | None:
        if (found := self._latest.find(place)) or place.row is None:
            return found
        return Corpus(list(islice(self.segments(), place.row, place.row + 1)), None, place.row).find(place)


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
    reference_separator: str | None = None,
    input_format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    subset: bool = False,
    lang: str | None = None,
    split: str | Sequence[str] = (),
    lang_column: str | None = None,
) -> Corpus:
    """Read and check files as `refscore compare` does. Each argument is the flag of the same name."""
    reading = Reading(
        _several(prediction_column), _several(reference_column), source_column, id_column, system_column,
        human_column, _several(extra_columns), reference_separator, input_format, encoding, sheet, subset,
        lang, ",".join(_several(split or ())) or None, lang_column,
    )  # fmt: skip
    corpus = CorpusReader(predictions, _several(references), sources, reading, names=names).read()
    if predictions:
        corpus.batches()
    return corpus


def ratings_of(row: Segment, system: str) -> dict[str, list[float]]:
    """Return one system's ratings of a row by aspect, such as "fluency". A lone aspect is under ""."""
    origin = next(part for part in row.origins if system in part.predictions)
    given, is_shared = origin.roles.get("human"), len(origin.predictions) > 1
    if isinstance(given, dict) and (is_shared or system in given):
        given = given.get(system)
    elif given is not None and is_shared:
        raise InputError(f"{origin.place} has one rating for several systems. Give each a row of its own.")
    found = {}
    for aspect, value in (given if isinstance(given, dict) else {"": given}).items():
        items = re.split(r"[,'\s]+", each[1]) if (each := re.fullmatch(r"\[(.*)\]", str(value))) else [value]
        found[aspect] = [number_of(item, origin.place, "rating") for item in items]
    return {key: kept for key, numbers in found.items() if (kept := [*filterfalse(math.isnan, numbers)])}


def _texts(cell: Any, row: Segment) -> list[Any]:
    if isinstance(cell, list):
        return [text for item in cell for text in _texts(item, row)]
    return (isinstance(cell, str) and row.file.format != "text" and saved_list(cell)) or [cell]


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
