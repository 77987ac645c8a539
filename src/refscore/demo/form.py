"""From what a visitor typed to rows, within the demos' limits."""

import re
from typing import NamedTuple

from refscore.errors import InputError
from refscore.report.explain.segment import Segment

SEPARATOR = "|||"
MOST_REFERENCES = 10
MOST_CHARACTERS = 1_000
MOST_CORPUS_IMAGES = 2_000
MOST_BOX_CHARACTERS = 200_000

# Not str.splitlines, which also breaks at characters that a text box shows within a line.
_LINE_END = re.compile("\r\n|\r|\n")


class Form(NamedTuple):
    """The contents of a page's fields. Those that a metric has no use for keep their defaults."""

    predictions: str
    references: str
    sources: str = ""
    #: "" is the metric's default.
    variant: str = ""
    lang: str = ""
    #: Where CIDEr's document frequencies come from if no corpus is pasted: "built-in" or "references".
    idf: str = "built-in"
    corpus: str = ""


def read_segments(form: Form, most_rows: int) -> list[Segment]:
    """Return a segment for each line of predictions. Raise ValueError with a message for the visitor."""
    predictions = [_within_limit(*entry) for entry in _lines(form.predictions, "Predictions")]
    if not predictions:
        raise InputError("Enter at least one prediction.")
    references = _groups(form.references, "References")
    sources = [_within_limit(*entry) for entry in _lines(form.sources, "Sources")]

    # Blank lines at the end are empty predictions if the other boxes have just as many lines.
    rows = len(references or sources)
    if len(predictions) < rows == _line_count(form.predictions):
        if len(predictions) == 1 and references:
            raise InputError(
                f"Predictions has one text and {rows - 1:,} blank line(s), so the {rows:,} lines of"
                " references could be for that text or one for each line. Remove the blank lines to score"
                " it against them all."
            )
        predictions += [""] * (rows - len(predictions))
    if len(predictions) > most_rows:
        raise InputError(f"There are {len(predictions):,} predictions; this demo's limit is {most_rows}.")

    if len(predictions) == 1 and references:
        references = [[text for group in references for text in group if text]]
    for name, column in (("references", references), ("sources", sources)):
        if column and len(column) != len(predictions):
            raise InputError(
                f"There are {len(predictions):,} line(s) of predictions and {len(column):,} of {name}."
                " Give one line for each prediction."
            )
    for number, group in enumerate(references, 1):
        if len(group) > MOST_REFERENCES:
            raise InputError(
                f"Prediction {number} has {len(group):,} references; this demo's limit is {MOST_REFERENCES}."
            )
    return [
        Segment(prediction, references[row] if references else [], sources[row] if sources else None)
        for row, prediction in enumerate(predictions)
    ]


def read_corpus(text: str) -> list[list[str]]:
    """Return the captions of each image in an IDF corpus."""
    images = [group for group in _groups(text, "IDF corpus") if any(group)]
    if len(images) > MOST_CORPUS_IMAGES:
        raise InputError(
            f"The IDF corpus has {len(images):,} images; this demo's limit is {MOST_CORPUS_IMAGES:,}."
        )
    return images


def _lines(text: str, box: str) -> list[tuple[str, str]]:
    """Return each line with its place. Blank lines are empty texts, except at the end."""
    if len(text) > MOST_BOX_CHARACTERS:
        raise InputError(f"{box}: {len(text):,} characters; this demo's limit is {MOST_BOX_CHARACTERS:,}.")
    lines = _LINE_END.split(text.rstrip()) if text.strip() else []
    return [(line, f"{box}, line {number}") for number, line in enumerate(lines, 1)]


def _line_count(text: str) -> int:
    """Count lines as in a file, blank ones at the end too."""
    *ended, last = _LINE_END.split(text)
    return len(ended) + bool(last)


def _groups(text: str, box: str) -> list[list[str]]:
    return [
        [_within_limit(part, place) for part in line.split(SEPARATOR)] for line, place in _lines(text, box)
    ]


def _within_limit(text: str, place: str) -> str:
    text = text.strip()
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"{place}: a text of {len(text):,} characters; this demo's limit is {MOST_CHARACTERS:,}."
        )
    return text
