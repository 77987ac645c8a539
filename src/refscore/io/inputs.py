"""All the files of one run, read as one stream of rows."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import islice
from pathlib import Path

from refscore.errors import InputError
from refscore.io.corpus import Corpus, naming_lines, worded
from refscore.io.files import InputFile, Location
from refscore.io.grouping import gather_candidates, gather_references, named, noting_repeats, split_systems
from refscore.io.joining import join_files
from refscore.io.reading import SUFFIXES, Reading
from refscore.io.rows import Row, peek, read_rows
from refscore.messages import Option, Place
from refscore.text.checks import check_references

BLOCK_ROWS = 20_000


class Inputs:
    """Files of predictions, and of references and sources if those are apart. They can be read again.

    `names` replace the systems' names, in order. With `base_names`, messages leave out the files' folders.
    `max_bytes` limits what each file may unpack to.
    """

    def __init__(
        self,
        predictions: Sequence[Location],
        references: Sequence[Location] = (),
        sources: Location | None = None,
        reading: Reading = Reading(),  # noqa: B008 (It is frozen.)
        *,
        names: Sequence[str] | None = None,
        base_names: bool = False,
        max_bytes: int | None = None,
    ) -> None:
        if not predictions and not references:
            raise InputError("No file of predictions is named. Give its path, or - for standard input.")
        if [*predictions, *references, sources].count("-") > 1:
            raise InputError("Standard input (-) can stand for only one file.")

        def opened(paths: Iterable[Location], *roles: str) -> list[InputFile]:
            name = os.path.basename if base_names else os.fspath
            return [InputFile(path, name(path), roles, reading, max_bytes) for path in paths]

        with_source = () if sources else ("source",)
        self._predictions = opened(
            predictions, "prediction", *(() if references else ("reference",)), *with_source
        )
        self._others = opened(references, "reference", *with_source) + opened(
            filter(None, [sources]), "source"
        )
        for file in self._others if predictions else ():
            file.lead = partial(read_rows, self._predictions[0])
        self.reading, self._names = reading, names
        self.paths = [file.path for file in self._predictions + self._others]
        #: The rows that were read last, in which most places are.
        self._latest = Corpus([])

    def blocks(self, rows: int = BLOCK_ROWS) -> Iterator[Corpus]:
        """Yield the rows a block at a time."""
        stream, first_row, names = noting_repeats(self.rows()), 0, None
        while block := list(islice(stream, rows)):
            names = names or list(block[0].predictions)
            yield self._keep(Corpus(block, names, first_row))
            first_row += len(block)

    def read(self, by_system: bool = True) -> Corpus:
        """Return all the rows. With `by_system`, a column that names each row's system is used unasked."""
        return self._keep(Corpus(list(noting_repeats(self.rows(by_system)))))

    def locate(self, place: Place) -> str | None:
        """Word a place among all the rows, as in "the prediction in hyp.txt, line 12"."""
        return worded(self._find(place))

    def naming_lines(self) -> AbstractContextManager[None]:
        """Restate the places of an error that is raised inside as files and lines."""
        return naming_lines(self._find)

    def rows(self, by_system: bool = False, per_input: int | None = None) -> Iterator[Row]:
        """Yield each segment once, with a prediction, or a list of `per_input`, under each system's name."""
        gather = partial(gather_candidates, size=per_input) if per_input else gather_references
        streams = [self._by_system(gather(read_rows(file)), by_system) for file in self._predictions]
        lead, *rest = *self._named(streams), *map(read_rows, self._others)
        lead = lead if streams else gather_references(lead)
        head, rows = peek(join_files(lead, rest) if rest else lead, 1)
        if not head:
            raise InputError(f"No row of {self.paths[0].name} has a reference that can be used.")
        self._check_named_columns(head[0])
        # Two files without ids may each have a row for each reference.
        is_by_row = streams and self._others and head[0].id is None and not per_input
        return gather_references(rows) if is_by_row else rows

    def _keep(self, corpus: Corpus) -> Corpus:
        self._latest = corpus
        if not self._predictions:  # Otherwise the references are checked as part of a batch.
            with corpus.naming_lines():
                check_references(corpus.references or [[]], "references", corpus.first_row)
        return corpus

    def _find(self, place: Place) -> tuple[Row, str] | None:
        if place.row is None:
            return None
        found = self._latest.find(place)
        return found or Corpus(list(islice(self.rows(), place.row, place.row + 1)), None, place.row).find(
            place
        )

    def _by_system(self, rows: Iterator[Row], unasked: bool) -> Iterator[Row]:
        (first,), rows = peek(rows, 1)
        is_long = first.system is not None and "" in first.predictions and len(self._predictions) == 1
        return split_systems(rows) if (is_long and unasked) or self.reading.system_column else rows

    def _named(self, streams: list[Iterator[Row]]) -> list[Iterator[Row]]:
        """Name a file's system after the file, unless the file or the user names it."""
        stems = [_stem(file) for file in self._predictions]
        if len(set(stems)) < len(stems):
            shared = os.path.commonpath([file.path.absolute().parent for file in self._predictions])
            stems = [os.path.relpath(file.path.absolute(), shared) for file in self._predictions]
        given, taken, renamed = iter(self._names or ()), list[str](), list[Iterator[Row]]()
        for stem, stream in zip(stems, streams, strict=True):
            (first,), rows = peek(stream, 1)
            names = {old: next(given, old or stem) for old in first.predictions}
            for name in names.values():
                if name in taken:
                    raise InputError(f"The system {name!r} of {first.file.name} is given twice.")
                taken.append(name)
            renamed.append(map(partial(named, names={"": stem, **names}), rows))
        if self._names and len(self._names) != len(taken):
            raise InputError(Option("names"), f" has {len(self._names)} name(s), for {len(taken)} system(s).")
        return renamed

    def _check_named_columns(self, first: Row) -> None:
        """These columns may be in any of the files, so a misspelt name shows only after the join."""
        reading, has_splits = self.reading, any("split" in part.cells for part in first.origins)
        if reading.id_column not in (None, "none") and all(part.id is None for part in first.origins):
            raise InputError(f"{first.place} has no id in a column {reading.id_column!r}.")
        if reading.source_column and first.source is None:
            raise InputError(f"{first.place} has no source in a column {reading.source_column!r}.")
        if reading.split and not has_splits:
            raise InputError(
                f"{first.origins[-1].file.name} has no splits, so leave out ", Option("split"), "."
            )
        if has_splits and first.file.is_annotations and not (reading.split or self._predictions):
            problem = f"All splits of {first.file.name} were read. To leave out those that are scored, pass "
            first.file.warn("all-splits", problem, Option("split", "train"), ".")


def _stem(file: InputFile) -> str:
    """Return the name without its folder, and without the endings that only tell its format."""
    if str(file.path) == "-":
        return "stdin"
    name = file.path.stem if file.path.suffix.lower() == ".gz" else file.path.name
    return Path(name).stem if file.suffix in SUFFIXES else name
