"""All the files of one run, read as one stream of rows."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from refscore.errors import InputError
from refscore.io.columns import Columns
from refscore.io.files import InputFile, Location
from refscore.io.joining import join_files, split_systems
from refscore.io.rows import Row, read_rows


@dataclass(frozen=True)
class Reading:
    """How to read the files, where the user does not leave it to be worked out."""

    columns: Columns
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    subset: bool = False


class Inputs:
    """Files of predictions, and of references and sources if those are apart. They can be read again."""

    def __init__(
        self,
        predictions: Sequence[Location],
        references: Sequence[Location],
        sources: Location | None,
        reading: Reading,
    ) -> None:
        if not predictions:
            raise InputError("No file of predictions is named. Give its path, or - for standard input.")
        paths = [*predictions, *references, *([sources] if sources else [])]
        if paths.count("-") > 1:
            raise InputError("Standard input (-) can stand for only one file.")
        self.reading = reading
        self.files = [InputFile(path, reading.format, reading.encoding) for path in paths]
        self._predictions = self.files[: len(predictions)]
        self._references = self.files[len(predictions) :][: len(references)]
        self._sources = self.files[-1:] if sources else []

    def rows(self, *, split: bool = False) -> Iterator[Row]:
        """Yield each segment once, with a prediction under each system's name.

        With `split`, a column that names each row's system is used even if the user did not point to it.
        """
        columns, sheet = self.reading.columns, self.reading.sheet
        with_source = [] if self._sources else ["source"]
        others = [
            *(
                _started(read_rows(file, columns, ["reference", *with_source], sheet))
                for file in self._references
            ),
            *(read_rows(file, columns, ["source"], sheet) for file in self._sources),
        ]
        if any(file.is_annotations for file in self._references):
            columns = replace(columns, id=columns.id or "image_id")
        roles = ["prediction", *([] if self._references else ["reference"]), *with_source]
        streams = [read_rows(file, columns, roles, sheet) for file in self._predictions]
        if split or self.reading.columns.system:
            streams = [self._by_system(rows) for rows in streams]
        lead, *rest = self._named(streams)
        rows = join_files(lead, [*rest, *others], self.reading.subset) if rest or others else lead
        first = next(rows)
        self._check_named_columns(first)
        return chain([first], rows)

    def _by_system(self, rows: Iterator[Row]) -> Iterator[Row]:
        first = next(rows)
        rows = chain([first], rows)
        is_long = first.system is not None and "" in first.predictions and len(self._predictions) == 1
        return split_systems(rows) if is_long or self.reading.columns.system else rows

    def _named(self, streams: list[Iterator[Row]]) -> Iterator[Iterator[Row]]:
        """Name a file's system after the file, unless the file names its systems."""
        stems = [file.stem for file in self._predictions]
        if len(set(stems)) < len(stems):
            shared = os.path.commonpath([file.path.absolute().parent for file in self._predictions])
            stems = [os.path.relpath(file.path.absolute(), shared) for file in self._predictions]
        taken: set[str] = set()
        for stem, rows in zip(stems, streams, strict=True):
            first = next(rows)
            names = {name or stem for name in first.predictions}
            if repeated := names & taken:
                raise InputError(f"The system {min(repeated)!r} of {first.file.name} is given twice.")
            taken |= names
            yield _with_name(chain([first], rows), stem)

    def _check_named_columns(self, first: Row) -> None:
        """These columns may be in any of the files, so a misspelt name shows only after the join."""
        columns = self.reading.columns
        if columns.id not in (None, "none") and first.id is None:
            raise InputError(f"{first.place} has no id in a column {columns.id!r}.")
        if columns.source and first.source is None:
            raise InputError(f"{first.place} has no source in a column {columns.source!r}.")


def _started(rows: Iterator[Row]) -> Iterator[Row]:
    """Read the first row now, which tells what kind of file it is."""
    return chain([next(rows)], rows)


def _with_name(rows: Iterable[Row], name: str) -> Iterator[Row]:
    for row in rows:
        if "" in row.predictions:
            row.predictions[name] = row.predictions.pop("")
        yield row
