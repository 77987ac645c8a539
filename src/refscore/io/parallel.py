"""Parallel text files, read as sacreBLEU reads them: by line, with no columns or ids."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from refscore._runtime.errors import InputError, warn
from refscore._runtime.messages import Option, Place, count_of
from refscore.io.reading import Reading
from refscore.io.source import InputFile
from refscore.text.batch import Batch


class ParallelLines:
    """Reads one file for each system. Without any, it reads standard input, with tabs between systems.

    With `per_line` above 1, tabs also separate the references in their one file.
    """

    def __init__(
        self, systems: Sequence[str] | None, references: Sequence[str], per_line: int, encoding: str | None
    ) -> None:
        if per_line < 1 or (per_line > 1 and len(references) > 1):
            raise InputError(Option("num_refs"), " must be at least 1, and is for one file of references.")
        if repeated := [path for path in systems or () if (systems or ()).count(path) > 1]:
            raise InputError(f"The system {repeated[0]} is given twice.")
        paths = [*references, *(systems or ["-"])]
        lines = {path: _lines(path, encoding) for path in paths}
        for path in paths:
            if len(lines[path]) != len(lines[paths[0]]):
                counts = f"{len(lines[path]):,} lines and {_name(paths[0])} has {len(lines[paths[0]]):,}"
                raise InputError(f"{_name(path)} has {counts}; they must be equally long.")
        self._reference_paths = list(references) * per_line
        self._references = [
            column for path in references for column in _columns(path, lines[path], per_line, per_line - 1)
        ]
        self._are_files = bool(systems)
        if systems:
            self.systems = {path: lines[path] for path in systems}
        else:
            columns = _columns("-", lines["-"], "".join(lines["-"][:1]).count("\t") + 1, -1)
            self.systems = {f"System {at}": list(map(str.rstrip, each)) for at, each in enumerate(columns, 1)}

    def batches(self) -> dict[str, Batch]:
        """Return each system's checked rows."""
        references = list(map(list, zip(*self._references, strict=True)))
        return {name: self._checked(name, references) for name in self.systems}

    def locate(self, place: Place) -> str | None:
        """Name the line that holds a text."""
        if place.row is None:
            return None
        if place.column == "references":
            path = self._reference_paths[place.item or 0]
        else:
            path = place.system or next(iter(self.systems)) if self._are_files else "-"
        return f"line {place.row + 1} of {_name(path)}"

    def naming_lines(self) -> AbstractContextManager[None]:
        """Leave errors as they are. `locate` names their lines."""
        return nullcontext()

    def _checked(self, system: str, references: list[list[str]]) -> Batch:
        try:
            return Batch.check(self.systems[system], references)
        except InputError as error:
            error.move(lambda place: replace(place, system=system))
            raise


def _lines(path: str, encoding: str | None) -> list[str]:
    file = InputFile(path, path, (), Reading(encoding=encoding), None)
    lines = [line.rstrip() for line in file.lines()]
    # WMT's own files can have one, so dropping it would change published numbers.
    if lines and file.start.startswith(BOM_UTF8) and (encoding or "").lower() != "utf-8-sig":
        lines[0] = "\ufeff" + lines[0]
        message = f"{_name(path)} starts with a byte order mark. As in sacreBLEU, it counts as part of the"
        fix = " first word, unless you pass ", Option("encoding", "utf-8-sig"), "."
        warn(message, *fix, kind="byte-order-mark")
    return lines


def _columns(path: str, lines: Sequence[str], count: int, most_splits: int) -> list[list[str]]:
    rows = [line.split("\t", most_splits) for line in lines]
    for number, row in enumerate(rows, 1):
        if len(row) != count:
            texts = count_of(len(row), "tab-separated text")
            raise InputError(f"{_name(path)}, line {number} has {texts}, not {count}.")
    return [[row[at] for row in rows] for at in range(count)]


def _name(path: str) -> str:
    return "standard input" if path == "-" else path
