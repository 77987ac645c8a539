"""The input that all metrics share, typed or read by the command line's readers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import regex

from refscore._runtime.errors import InputError, recorded
from refscore._runtime.messages import Option
from refscore.demo.form import Files, Form, typed_rows
from refscore.demo.limits import Limits
from refscore.io.corpus import CorpusReader
from refscore.text.batch import Batch


class Texts:
    """Checked rows, and what it takes to name them in a message."""

    def __init__(self, form: Form, limits: Limits | None) -> None:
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
        syllables, letters = (len(regex.findall(each, self.sample)) for each in (r"\p{Hangul}", r"\p{L}"))
        self.is_korean = 4 * syllables > letters

    def _read(self, files: Files, limits: Limits | None) -> Mapping[str, Batch]:
        if not files.predictions:
            raise InputError("Upload a file under ", Option("predictions"), ".")
        names = file_names(files.predictions)
        reader = self.reader = CorpusReader(
            files.predictions,
            files.references,
            next(iter(files.sources), None),
            files.reading,
            names=names if any("/" in name for name in names) else None,
            base_names=True,
            max_bytes=limits.file_bytes if limits else None,
        )
        with reader.naming_lines():
            # One row too many is enough to refuse a file.
            corpus = next(reader.blocks(limits.rows + 1)) if limits else reader.read(by_system=False)
            self.ids, batches = corpus.ids, corpus.batches(with_sources=corpus.sources is not None)
            if limits:
                limits.check(batches)
        return batches


def file_names(paths: tuple[str, ...]) -> list[str]:
    """Return the uploads' names. A browser hides their folders, so equal names get stand-ins for those."""
    names = [Path(path).name for path in paths]
    return [f"FOLDER{at}/{name}" if names.count(name) > 1 else name for at, name in enumerate(names, 1)]
