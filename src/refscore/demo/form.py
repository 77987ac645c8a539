"""What a visitor has put on the page, and the rows that it stands for."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from refscore._runtime.errors import InputError, recorded, warn
from refscore._runtime.messages import Option, count_of
from refscore.demo.limits import Limits
from refscore.io.corpus import CorpusReader
from refscore.io.reading import Reading
from refscore.text.batch import Batch

SEPARATOR = "|||"

# Not str.splitlines, which also breaks at characters that a text box shows within a line.
_LINE_END = re.compile("\r\n|\r|\n")


class Files(NamedTuple):
    """The paths of uploads, and how to read them: the first arguments of `CorpusReader`."""

    predictions: tuple[str, ...]
    references: tuple[str, ...] = ()
    sources: str | None = None
    reading: Reading = Reading()


class Form(NamedTuple):
    """The input, and from `variant` on the settings of one metric."""

    predictions: str = ""
    references: str = ""
    sources: str = ""
    #: Whether each line is a row. Otherwise the boxes hold one prediction and its references.
    by_line: bool = False
    #: Scored in place of the boxes.
    files: Files | None = None
    #: "" is the metric's default.
    variant: str = ""
    lang: str = ""
    tokenizer: str = ""
    clean: str = ""
    raw: bool = False
    #: The labels of those of the demo's `switches` that are on.
    switches: tuple[str, ...] = ()
    #: CIDEr's IDF corpus.
    corpus: str = ""


class Texts:
    """The checked rows that all metrics share, typed or read by the command line's readers."""

    def __init__(self, form: Form, limits: Limits | None) -> None:
        self.limits = limits
        self.reader: CorpusReader | None = None
        self.ids: list[Any] = []
        with recorded() as self.warnings:
            #: By system. Typed text is one system, with no name.
            self.batches = self._read(form.files, limits) if form.files else {"": typed_rows(form)}
        if limits and not form.files:
            limits.check(self.batches)
        self.first = next(iter(self.batches.values()))
        texts = self.first.references or self.first.predictions
        self.sample = " ".join(text[:300] for text in texts[:: len(texts) // 200 + 1])
        # The scorers recognise the other scripts. A syllable does the work of two or three letters.
        self.is_korean = 4 * len(re.findall("[가-힣]", self.sample)) > sum(map(str.isalpha, self.sample))

    def _read(self, files: Files, limits: Limits | None) -> Mapping[str, Batch]:
        if not files.predictions:
            raise InputError("Upload a file under ", Option("predictions"), ".")
        # Systems are named after their files, which may have the same name.
        names = file_names(files.predictions) if "/" in "".join(file_names(files.predictions)) else None
        most = limits.file_bytes if limits else None
        reader = self.reader = CorpusReader(*files, names=names, base_names=True, max_bytes=most)
        with reader.naming_lines():
            # One row too many is enough to refuse a file.
            corpus = next(reader.blocks(limits.rows + 1)) if limits else reader.read(by_system=False)
            self.ids, batches = corpus.ids, corpus.batches(with_sources=corpus.sources is not None)
            if limits:
                limits.check(batches)
        for column in (name for file in reader.files for name in file.columns.get("lang", ())):
            if len({str(cell).lower() for cell in corpus.column(column)}) > 1:
                raise InputError("The files hold several languages. Upload one, or run refscore score.")
        return batches


def file_names(paths: Sequence[str]) -> list[str]:
    """Return the uploads' names. A browser hides their folders, so equal names get stand-ins for those."""
    names = [Path(path).name for path in paths]
    return [f"FOLDER{at}/{name}" if names.count(name) > 1 else name for at, name in enumerate(names, 1)]


def typed_rows(form: Form) -> Batch:
    """Return the rows in the text boxes."""
    predictions, references, sources = _lines(form.predictions), groups(form.references), _lines(form.sources)
    if not predictions:
        raise InputError("Enter a prediction.")
    if not form.by_line:
        if len(predictions) == len(references) > 1:
            message = f"The {len(predictions):,} lines were scored as one text. To pair them up, choose "
            warn(message, Option("by_line"), ".")
        parts = form.references.split(SEPARATOR) if SEPARATOR in form.references else _lines(form.references)
        predictions, sources = [form.predictions.strip()], [form.sources.strip()] * bool(sources)
        references = [group] if (group := [part.strip() for part in parts if part.strip()]) else []
    for name, column in (("references", references), ("sources", sources)):
        if column and len(column) != len(predictions):
            given = f"You gave {count_of(len(predictions), 'line')} of predictions and {len(column):,} of"
            raise InputError(f"{given} {name}. Give one line for each prediction, or choose “One text”.")
    return Batch.check(predictions, references if any(map(any, references)) else None, sources or None)


def groups(text: str) -> list[list[str]]:
    """Return the texts on each line."""
    return [[part.strip() for part in line.split(SEPARATOR)] for line in _lines(text)]


def _lines(text: str) -> list[str]:
    """Blank lines are empty texts, except at the end."""
    return [line.strip() for line in _LINE_END.split(text.rstrip())] if text.strip() else []
