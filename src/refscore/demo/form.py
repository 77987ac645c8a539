"""What a visitor has put on the page, and the rows that the text boxes stand for."""

import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from refscore._runtime.errors import InputError
from refscore._runtime.messages import count_of
from refscore.text.batch import Batch

SEPARATOR = "|||"

# Not str.splitlines, which also breaks at characters that a text box shows within a line.
_LINE_END = re.compile("\r\n|\r|\n")


class Files(NamedTuple):
    """The paths of uploads."""

    predictions: str | None
    references: Sequence[str] = ()
    sources: str | None = None
    #: Arguments of `Reading`.
    reading: Mapping[str, Any] = MappingProxyType({})


class Form(NamedTuple):
    """The contents of a page's controls. Those that a metric has no use for keep their defaults."""

    predictions: str = ""
    references: str = ""
    sources: str = ""
    #: "" is the metric's default.
    variant: str = ""
    #: "" is to detect it.
    lang: str = ""
    tokenizer: str = ""
    clean: Sequence[str] = ()
    #: The labels of those of the demo's `switches` that are on.
    switches: Sequence[str] = ()
    #: CIDEr's IDF corpus.
    corpus: str = ""
    #: Scored in place of the first three.
    files: Files | None = None


def typed_rows(form: Form) -> Batch:
    """Return a row for each line of predictions."""
    predictions, references, sources = _lines(form.predictions), groups(form.references), _lines(form.sources)
    if not predictions:
        raise InputError("Enter at least one prediction.")

    # Blank lines at the end are empty predictions if the other boxes have just as many lines.
    rows = len(references or sources)
    if len(predictions) < rows == _line_count(form.predictions):
        if len(predictions) == 1 and references:
            raise InputError(
                f"Predictions has one text and {count_of(rows - 1, 'blank line')}, so the {rows:,} lines of"
                " references could be for that text or one for each line. Remove the blank lines to score"
                " it against them all."
            )
        predictions += [""] * (rows - len(predictions))
    if len(predictions) == 1 and references:
        references = [[text for group in references for text in group if text]]
    for name, column in (("references", references), ("sources", sources)):
        if column and len(column) != len(predictions):
            raise InputError(
                f"You gave {count_of(len(predictions), 'line')} of predictions and {len(column):,} of {name}."
                " Give one line for each prediction."
            )
    return Batch.check(predictions, references if any(references) else None, sources or None)


def groups(text: str) -> list[list[str]]:
    """Return the texts on each line."""
    return [[part.strip() for part in line.split(SEPARATOR)] for line in _lines(text)]


def _lines(text: str) -> list[str]:
    """Blank lines are empty texts, except at the end."""
    return [line.strip() for line in _LINE_END.split(text.rstrip())] if text.strip() else []


def _line_count(text: str) -> int:
    """Count lines as in a file, blank ones at the end too."""
    *ended, last = _LINE_END.split(text)
    return len(ended) + bool(last)
