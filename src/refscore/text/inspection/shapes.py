"""Columns that were put together wrongly: empty texts, lists as strings, copies, one side tokenised."""

import re

from refscore._runtime.messages import ROWS, CountedWarning, Option, Place
from refscore.text.batch import Batch
from refscore.text.cleaning.pipelines import detokenized
from refscore.text.inspection.sample import Sample, WarningCounts, counted
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokenizers.mteval import Tokenizer13a

# How str() and JSON start and end a list, an array, a tuple or a dict of strings.
_SAVED_START = re.compile(r"""\s*(?:[\[{][\s\[{]*|\((?=.*['"],(?: ['"]|\))))['"]""", re.DOTALL)
_SAVED_END = re.compile(r"""['"][\s,]*[\]})]+\s*\Z""")
_CLOSERS = tuple("]})\n ")
_LEAST_COPIES, _SHORTEST_COPY = 3, 15
# A few empty predictions are normal, so the warning needs this share of the rows.
_MANY_EMPTY = 0.1


def empty_texts(given: Batch, scored: Batch) -> WarningCounts:
    """Find the predictions that are empty or that repairs left empty, and rows with no real reference."""
    warnings = emptied(given, scored)
    if not all(map(str.strip, given.predictions)):
        rows = [row for row, text in enumerate(given.predictions) if not text.strip()]
        first = Place("predictions", given.first_row + rows[0])
        fix = "Check the column, and the generation."
        parts = "Many predictions are empty (", ROWS, ", first ", first, f"). {fix}"
        warnings[CountedWarning("empty-prediction", *parts, least_share=_MANY_EMPTY)] = len(rows)
    groups = scored.reference_groups() if scored.has_empty_references else []
    rows = [row for row, group in enumerate(groups) if not any(map(str.strip, group))]
    cause, fix = "The only reference is empty", "Check the data, or leave those rows out."
    return warnings | counted("empty-reference", scored, "references", rows, cause, fix)


def emptied(batch: Batch, cleaned: Batch) -> WarningCounts:
    """Find the predictions of which repairs left nothing."""
    if cleaned is batch or all(cleaned.predictions):
        return {}
    rows = [
        row for row, text in enumerate(cleaned.predictions) if not text and batch.predictions[row].strip()
    ]
    cause = "Some predictions held only marks or reasoning, and are scored as empty"
    fix = "If their reasoning was cut off, let the model write more tokens."
    return counted("emptied", batch, "predictions", rows, cause, fix)


def one_sided_lists(sample: Sample) -> WarningCounts:
    """Find a list or a dict, written as a string, on one side of a row only."""
    text = "".join(sample.predictions + sample.references)
    if not any(opener in text for opener in "[{("):
        return {}
    rows = sample.rows(lambda text, group: _is_saved_list(text) != any(map(_is_saved_list, group)))
    column = "predictions" if rows and _is_saved_list(sample.batch.predictions[rows[0]]) else "references"
    cause = "One side is a list or dict written as a string, and the other is plain text"
    remedy = "If it only wraps the text, parse it first."
    return counted("saved-list", sample.batch, column, rows, cause, remedy)


def _is_saved_list(text: str) -> bool:
    return bool(text.endswith(_CLOSERS) and _SAVED_START.match(text) and _SAVED_END.search(text[-20:]))


def copies(sample: Sample) -> WarningCounts:
    """Find a column that was scored against itself, or a held-out reference that was left in."""
    if len(sample.predictions) < _LEAST_COPIES:
        return {}
    rows = sample.rows(lambda text, group: text in group and len(text) >= _SHORTEST_COPY, 0.8)
    if len({sample.batch.predictions[row] for row in rows}) < _LEAST_COPIES:
        return {}
    cause = "The predictions are copies of their references"
    remedy = "Check that the right columns are scored."
    return counted("copies", sample.batch, "predictions", rows, cause, remedy)


def tokenized_against_raw(sample: Sample, tokenizer: Tokenizer | None) -> WarningCounts:
    """Find rows where only one side was tokenised beforehand. A space before the full stop shows it."""
    if not any(map(_is_tokenized, sample.predictions[:8] + sample.references[:8])):
        return {}

    def is_split_otherwise(text: str) -> bool:
        split = (tokenizer or Tokenizer13a()).split
        return split(text) != split(detokenized(text))

    cause = "were tokenised beforehand and the other side was not, so some words differ"
    if sample.share(_tokenized_prediction) >= 0.5:
        rows = sample.rows(lambda text, _: is_split_otherwise(text), 0.05)
        fix = "Use ", Option("clean", "moses"), "."
        return counted("moses", sample.batch, "predictions", rows, f"The predictions {cause}", *fix)
    if sample.share(_tokenized_references) >= 0.5:
        rows = sample.rows(lambda _, group: any(map(is_split_otherwise, group)), 0.05)
        advice = "Detokenise them, or tokenise both sides alike."
        return counted("moses", sample.batch, "references", rows, f"The references {cause}", advice)
    return {}


def _is_tokenized(text: str) -> bool:
    return text.endswith((" .", " .\n"))


def _is_raw(text: str) -> bool:
    return text.endswith((".", ".\n")) and not _is_tokenized(text)


def _tokenized_prediction(text: str, group: list[str]) -> bool:
    return _is_tokenized(text) and any(map(_is_raw, group)) and not any(map(_is_tokenized, group))


def _tokenized_references(text: str, group: list[str]) -> bool:
    return _is_raw(text) and any(map(_is_tokenized, group)) and not any(map(_is_raw, group))
