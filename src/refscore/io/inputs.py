"""All the files of one run, read as one stream of segments."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option, count_of
from refscore.io.formats.lines import read_groups
from refscore.io.formats.records import SUFFIXES, format_of
from refscore.io.grouping import gather_references, merge, renamed, split_systems
from refscore.io.join import join
from refscore.io.names import USUAL_NAMES
from refscore.io.paths import short_names
from refscore.io.reading import Reading
from refscore.io.segments import Segment, check_joined_references, peek, read_segments
from refscore.io.source import InputFile, Location

NO_PREDICTIONS = "No file of predictions is named. Give its path, or - for standard input."


class Inputs:
    """The files of predictions, and any separate files of references and sources. They can be read twice.

    `names` replace the systems' names, in order, and `stems` only those that are taken from files' names.
    With `base_names`, messages leave out the files' folders. `max_bytes` limits what each file may unpack to.
    """

    def __init__(
        self,
        predictions: Sequence[Location],
        references: Sequence[Location] = (),
        sources: Location | None = None,
        reading: Reading = Reading(),  # noqa: B008 (It is frozen.)
        *,
        names: Sequence[str] | None = None,
        stems: Sequence[str] = (),
        base_names: bool = False,
        max_bytes: int | None = None,
    ) -> None:
        if not predictions and not references:
            raise InputError(NO_PREDICTIONS)
        if [*predictions, *references, sources].count("-") > 1:
            raise InputError("Standard input (-) can stand for only one file.")

        def opened(paths: Iterable[Location], role: str, *without: str) -> list[InputFile]:
            name = os.path.basename if base_names else os.fspath
            roles = [role, *(other for other in USUAL_NAMES if other not in (role, *without))]
            return [InputFile(path, name(path), roles, reading, max_bytes) for path in paths]

        apart = ["reference"] * bool(references) + ["source"] * bool(sources)
        of_outputs = "prediction", "system", "human"
        self._predictions = opened(predictions, "prediction", *apart)
        self._others = opened(references, "reference", *apart, *of_outputs)
        self._others += opened(filter(None, [sources]), "source", "reference", *of_outputs)
        self.files, self.reading, self._names = self._predictions + self._others, reading, names
        self._stems = stems
        self.paths = [file.path for file in self.files]

    def segments(self, by_system: bool = False, per_input: int | None = None) -> Iterator[Segment]:
        """Yield each segment once, with a prediction, or a list of `per_input`, under each system's name.

        With `by_system`, a column that names each row's system is used even if the user did not name it.
        """
        for file in (file for file in self.files if not file.format):
            file.format = format_of(file)
            file.format = "groups" if self._has_groups(file) else file.format
        gather = partial(_gather_candidates, size=per_input) if per_input else gather_references
        streams = [self._by_system(gather(read_segments(file)), by_system) for file in self._predictions]
        streams = [*self._named(streams), *map(read_segments, self._others)]
        if not self._predictions:
            streams[0] = gather_references(streams[0])

        def count() -> int:
            return sum(1 for _ in read_segments(self.files[0])) // (per_input or 1)

        groups: Iterator[list[Segment]] = ([each] for each in streams[0])
        for rows in streams[1:]:
            groups = join(groups, rows, count)
        head, segments = peek(map(merge, groups) if streams[1:] else streams[0])
        if not head:
            raise InputError(f"No row of {self.files[0].name} has a reference that can be used.")
        self._check_named_columns(head[0])
        for file in self.files:
            if file.format != "text" and not self.reading.reference_separator:
                check_joined_references(file, head)
        # Two files in the same order may each have a row for each reference.
        is_by_row = self._predictions and any(file.joined == "in order" for file in self._others)
        return gather_references(segments) if is_by_row and not per_input else segments

    def summary(self, rows: int) -> str:
        """Say in one line what was read, and which column was taken for what."""
        described = []
        for file in self.files:
            roles = [f"{role}: {', '.join(names)}" for role, names in file.columns.items()]
            what = "; ".join(roles) if file.columns != {file.roles[0]: ["text"]} else f"{file.roles[0]}s"
            described.append(f"{file.name} ({what}{f'; joined {file.joined}' * bool(file.joined)})")
        return f"{count_of(rows, 'row')} from {' and '.join(described)}."

    def _has_groups(self, file: InputFile) -> bool:
        """Whether these are references that have a group of lines, and not a line, for each prediction."""
        is_open = file.format == "text" and file.roles[0] == "reference" and not self.reading.input_format
        if not (is_open and self._predictions and re.search(r"(\n[ \t\r]*\n|\r\r)", file.head.strip())):
            return False
        sizes = [len(record["text"]) for _, record in read_groups(file)]
        filled = [any(each.predictions.values()) for each in read_segments(self.files[0])]
        last = max((at for at, is_filled in enumerate(filled, 1) if is_filled), default=0)
        return last <= len(sizes) <= len(filled) < sum(1 for _ in file.lines()) and max(sizes) > 1

    def _by_system(self, rows: Iterator[Segment], unasked: bool) -> Iterator[Segment]:
        (first,), rows = peek(rows, 1)
        is_long = "system" in first.roles and "" in first.predictions and len(self._predictions) == 1
        is_asked = self.reading.system_column not in (None, "none")
        return split_systems(rows) if (is_long and unasked) or is_asked else rows

    def _named(self, streams: list[Iterator[Segment]]) -> list[Iterator[Segment]]:
        """Name a file's system after the file, unless the file or the user names it."""
        stems = self._stems or [_stem(file) for file in self._predictions]
        if len(set(stems)) < len(stems):
            paths = [str(file.path) for file in self._predictions]
            stems = list(map(short_names(paths).__getitem__, paths))
        given, taken, named = iter(self._names or ()), list[str](), list[Iterator[Segment]]()
        for stem, stream in zip(stems, streams, strict=True):
            (first,), rows = peek(stream, 1)
            names = {old: next(given, old or stem) for old in first.predictions}
            for name in names.values():
                if name in taken:
                    raise InputError(f"The system {name!r} of {first.file.name} is given twice.")
                taken.append(name)
            named.append(map(partial(renamed, names={"": stem, **names}), rows))
        if self._names and len(self._names) != len(taken):
            message = f" needs a name for each system, of which there are {len(taken)}, and has"
            raise InputError(Option("names"), f"{message} {', '.join(self._names)}.")
        return named

    def _check_named_columns(self, first: Segment) -> None:
        """Check the named columns and the split. This waits for the join, since any file may have them."""
        reading, has_splits = self.reading, any("split" in part.cells for part in first.origins)
        for role in ("id", "source", "lang"):
            if reading.named(role) not in ([], ["none"]) and all(
                role not in part.roles for part in first.origins
            ):
                raise InputError(f"{first.place} has no {role} in a column {reading.named(role)[0]!r}.")
        if reading.split and not has_splits:
            raise InputError(f"{self.files[-1].name} has no splits, so leave out ", Option("split"), ".")
        if has_splits and first.file.is_annotations and not (reading.split or self._predictions):
            message = f"All splits of {first.file.name} were read. To leave out those that are scored, pass "
            first.file.warn("all-splits", message, Option("split", "train"), ".")


def _gather_candidates(rows: Iterator[Segment], size: int) -> Iterator[Segment]:
    """Make one segment of every `size` consecutive rows, with a list for its prediction."""
    while run := list(islice(rows, size)):
        if len(run) < size or len({repr((row.roles.get("source"), row.references)) for row in run}) > 1:
            raise InputError(f"{run[0].place} does not start a run of {size:,} candidates for one input.")
        lists = {name: [row.predictions.get(name) for row in run] for name in run[0].predictions}
        yield run[0]._replace(predictions=lists)


def _stem(file: InputFile) -> str:
    """Return the name without its folder, and without the endings that only tell its format."""
    if str(file.path) == "-":
        return "stdin"
    name = file.path.stem if file.path.suffix.lower() == ".gz" else file.path.name
    return Path(name).stem if file.suffix in SUFFIXES else name
