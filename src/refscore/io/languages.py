"""Telling the languages of a run apart, by a column or by the files' names."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option, Place
from refscore.io.corpus import BLOCK_ROWS, Corpus, CorpusReader, Located
from refscore.io.formats.records import SUFFIXES
from refscore.io.language_column import OR_AS_ONE, LanguageColumn
from refscore.io.reading import Reading
from refscore.io.segments import Segment
from refscore.text.languages import TARGETS, target_language

_CODE = "|".join(TARGETS.split())
_PAIR = re.compile(rf"(?<![^\W_])(?=((?:{_CODE})-(?:{_CODE})(?:_[A-Z]{{2}})?)(?![^\W_]))")
# A code alone must be a whole part of the name, since gemma-it and gemma-pt are systems.
_SINGLE = re.compile(rf"(?<![^./\\])(?:{_CODE})(?![^./\\])")


class LanguageReader(Located):
    """Gives the files as corpora of one language each. The language is None where nothing names it."""

    def __init__(
        self, predictions: Sequence[str], references: Sequence[str], sources: Sequence[str],
        reading: Reading, names: Sequence[str],
    ) -> None:  # fmt: skip
        labels = {} if reading.lang_column else _labels_of(predictions, [*references, *sources])
        if labels and reading.lang:
            raise InputError(
                "The files are named for several languages. Leave out ", Option("lang"), ".", *OR_AS_ONE
            )
        self._readers: dict[str | None, CorpusReader] = {}
        for label in dict.fromkeys(labels.values()) or [None]:
            ours, theirs, given = (
                [at for at in paths if labels.get(at) == label]
                for paths in (predictions, references, sources)
            )
            if given[1:]:
                raise InputError(
                    Option("sources"), f" takes one file for each language, not {' and '.join(given)}."
                )
            own = replace(reading, lang=target_language(label)) if label else reading
            stems = label and [_system_of(path, predictions, label) for path in ours]
            self._readers[label] = CorpusReader(
                ours, theirs, next(iter(given), None), own, names=names, stems=stems or ()
            )
        self.files = [file for reader in self._readers.values() for file in reader.files]
        self.paths = [file.path for file in self.files]
        self._latest, self._rows = Corpus([]), dict[str | None, int]()
        self._found: dict[Place, tuple[Segment, str] | None] = {}

    def blocks(self, rows: int = BLOCK_ROWS, *, by_system: bool = False) -> Iterator[Corpus]:
        """Yield each language's part of every block. Rows are numbered in the order that they are yielded."""
        first_row, names = 0, dict[str | None, list[str]]()
        for named, reader in self._readers.items():
            column, start = LanguageColumn(), 0
            for block in reader.in_blocks(rows, by_system):
                by_language: dict[str | None, list[int]] = {}
                for at, label in enumerate(column.read(block)):
                    by_language.setdefault(named or label, []).append(at)
                for label, positions in by_language.items():
                    own = [block[at] for at in positions]
                    self._latest = Corpus(own, names.setdefault(label, list(own[0].predictions)), first_row)
                    self._latest.language, self._latest.positions = label, [start + at for at in positions]
                    yield self._latest
                    first_row += len(own)
                start += len(block)
            self._rows[named] = start

    def read(self, *, by_system: bool) -> dict[str | None, Corpus]:
        """Return all the rows of each language, numbered from 0."""
        corpora = {corpus.language: corpus for corpus in self.blocks(rows=sys.maxsize, by_system=by_system)}
        for corpus in corpora.values():
            corpus.first_row = 0
        return corpora

    def summary(self) -> str:
        """Say in one line what was read."""
        return " ".join(self._readers[label].summary(rows) for label, rows in self._rows.items())

    def find(self, place: Place) -> tuple[Segment, str] | None:
        if place.row is not None and place not in self._found:
            found = (corpus.find(place) for corpus in self.blocks())
            self._found[place] = self._latest.find(place) or next(filter(None, found), None)
        return self._found.get(place)


def _labels_of(predictions: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """Return each file's language or pair, if all are named for one and the predictions are in several."""
    for pattern in (_PAIR, _SINGLE):
        found = {path: set(pattern.findall(path)) for path in (*predictions, *others)}
        labels = {path: min(own) for path, own in found.items() if len(own) == 1}
        predicted = set(map(labels.get, predictions))
        if len(predicted) > 1 and None not in predicted and predicted.issuperset(map(labels.get, others)):
            return labels
    return {}


def _system_of(path: str, among: Sequence[str], label: str) -> str:
    """Return a file's path without the folders that all share, its language and its format."""
    shared = os.path.commonpath([Path(each).absolute().parent for each in among])
    endings = "|".join(map(re.escape, (*SUFFIXES, ".gz", f".{target_language(label)}")))
    name = re.sub(f"({endings})+$", "", os.path.relpath(path, shared))
    return re.sub(rf"(^|[\W_]){label}(?![^\W_])", "", name).strip("./\\_-") or "predictions"
