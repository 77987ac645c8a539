"""What a visitor has put on the page, and the rows that the text boxes stand for."""

import re
from typing import NamedTuple

from refscore._runtime.errors import InputError, warn
from refscore._runtime.messages import Option, count_of
from refscore.io.reading import Reading
from refscore.text.batch import Batch

SEPARATOR = "|||"

# Not str.splitlines, which also breaks at characters that a text box shows within a line.
_LINE_END = re.compile("\r\n|\r|\n")


class Files(NamedTuple):
    """The paths of uploads, and how to read them."""

    predictions: tuple[str, ...]
    references: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    reading: Reading = Reading()


class Form(NamedTuple):
    """The input, and the settings of one metric."""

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
    # Blank lines at the end are empty predictions if the other boxes have just as many lines.
    elif len(references or sources) == len(_LINE_END.split(form.predictions.removesuffix("\n"))):
        predictions += [""] * (len(references or sources) - len(predictions))
    for name, column in (("references", references), ("sources", sources)):
        if column and len(column) != len(predictions):
            raise InputError(
                f"You gave {count_of(len(predictions), 'line')} of predictions and {len(column):,} of {name}."
                " Give one line for each prediction, or choose “One text”."
            )
    return Batch.check(predictions, references if any(map(any, references)) else None, sources or None)


def groups(text: str) -> list[list[str]]:
    """Return the texts on each line."""
    return [[part.strip() for part in line.split(SEPARATOR)] for line in _lines(text)]


def _lines(text: str) -> list[str]:
    """Blank lines are empty texts, except at the end."""
    return [line.strip() for line in _LINE_END.split(text.rstrip())] if text.strip() else []
