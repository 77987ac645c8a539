"""Columns that were put together wrongly: lists as strings, tokens as references, copies, padding."""

import re

from refscore.messages import COUNT, Notice, Option
from refscore.text.batch import Batch
from refscore.text.cleaning.pipelines import detokenized
from refscore.text.inspection.sample import Notices, Sample, counted
from refscore.text.mteval import Tokenizer13a
from refscore.text.tokenizer import Tokenizer

# How str() and JSON start and end a list, an array, a tuple or a dict of strings.
_SAVED_START = re.compile(r"""\s*(?:[\[{][\s\[{]*|\((?=.*['"],(?: ['"]|\))))['"]""", re.DOTALL)
_SAVED_END = re.compile(r"""['"][\s,]*[\]})]+\s*\Z""")
_CLOSERS = tuple("]})\n ")
_LEAST_COPIES, _SHORTEST_COPY = 3, 15

_PADDING_DROPPED = Notice(
    "padding", "Dropped ", COUNT, " empty reference(s) as padding. Rows may have different numbers of them."
)
_EMPTY_KEPT = Notice(
    "padding",
    COUNT,
    " empty reference(s) counted as real ones, as in the official scorer, which can change the score."
    " If they are padding, leave them out: rows may have different numbers of references.",
)
_ONLY_EMPTY = Notice(
    "empty-reference", COUNT, " row(s) have only an empty reference. Check the data, or leave those rows out."
)


def empty_references(batch: Batch, are_kept: bool) -> Notices:
    """Say what becomes of empty references."""
    if not batch.has_empty_references:
        return {}
    unpadded = batch.without_padding().references
    counts = {
        _EMPTY_KEPT if are_kept else _PADDING_DROPPED: len(batch.references) - len(unpadded),
        _ONLY_EMPTY: sum(not text.strip() for text in unpadded),
    }
    return {notice: count for notice, count in counts.items() if count}


def emptied(batch: Batch, cleaned: Batch) -> Notices:
    """Find the predictions of which cleaning left nothing."""
    if cleaned is batch or all(cleaned.predictions):
        return {}
    rows = [
        row for row, text in enumerate(cleaned.predictions) if not text and batch.predictions[row].strip()
    ]
    sign = "Cleaning left nothing of some predictions, which are scored as empty"
    fix = "If their reasoning was cut off, let the model write more tokens."
    return counted("emptied", batch, "predictions", rows, sign, fix) if rows else {}


def saved_lists(sample: Sample) -> Notices:
    """Find texts such as "['a', 'b']", as a CSV file or a data frame makes of a list."""
    if any(map(_is_saved_list, sample.references)):
        column, rows = "references", sample.rows(lambda _, group: any(map(_is_saved_list, group)))
    elif any(map(_is_saved_list, sample.predictions)):
        column, rows = "predictions", sample.rows(lambda text, _: _is_saved_list(text))
    else:
        return {}
    sign = "A list or dict saved as a string, such as \"['a', 'b']\", is scored as one text"
    return sample.report("saved-list", column, rows, sign, "Parse it first.")


def _is_saved_list(text: str) -> bool:
    return bool(text.endswith(_CLOSERS) and _SAVED_START.match(text) and _SAVED_END.search(text[-20:]))


def token_lists(sample: Sample) -> Notices:
    """Find rows whose references are the tokens of one text, as NLTK's functions take them."""
    if all(" " in text for text in sample.references[:3]):
        return {}
    sign = "The references look like the tokens of one text, and each is scored as a whole reference"
    fix = "Join a token list with spaces."
    return sample.report("token-list", "references", sample.rows(_has_token_list, 0.5), sign, fix)


def _has_token_list(prediction: str, group: list[str]) -> bool:
    # Ten people's one-word answers to a question mostly repeat, and are about as long as the prediction.
    varied = len(set(group)) >= max(3, min(0.8 * len(group), 6), len(group) / 3)
    if not varied or any(" " in text for text in group):
        return False
    return len(prediction) > 2 * max(map(len, group)) or len(prediction.split()) >= 3


def copies(sample: Sample) -> Notices:
    """Find a column that was scored against itself, or a held-out reference that was left in."""
    if len(sample.predictions) < _LEAST_COPIES:
        return {}
    rows = sample.rows(lambda text, group: text in group and len(text) >= _SHORTEST_COPY, 0.8)
    if len({sample.batch.predictions[row] for row in rows}) < _LEAST_COPIES:
        return {}
    sign = "The predictions are copies of their references"
    return sample.report("copies", "predictions", rows, sign, "Check that the right columns are scored.")


def tokenized_against_raw(sample: Sample, tokenizer: Tokenizer | None) -> Notices:
    """Find one side that was tokenised beforehand, by its detached full stops, where that changes tokens."""
    if not any(map(_is_tokenized, sample.predictions[:8] + sample.references[:8])):
        return {}

    def is_split_otherwise(text: str) -> bool:
        split = (tokenizer or Tokenizer13a()).split
        return split(text) != split(detokenized(text))

    sign = "were tokenised beforehand and the other side was not, so some words differ"
    if sample.share(_tokenized_prediction) >= 0.5:
        rows = sample.rows(lambda text, _: is_split_otherwise(text), 0.05)
        fix = "Use ", Option("clean", "moses"), "."
        return sample.report("moses", "predictions", rows, f"The predictions {sign}", *fix)
    if sample.share(_tokenized_references) >= 0.5:
        rows = sample.rows(lambda _, group: any(map(is_split_otherwise, group)), 0.05)
        advice = "Detokenise them, or tokenise both sides alike."
        return sample.report("moses", "references", rows, f"The references {sign}", advice)
    return {}


def _is_tokenized(text: str) -> bool:
    return text.endswith((" .", " .\n"))


def _is_raw(text: str) -> bool:
    return text.endswith((".", ".\n")) and not _is_tokenized(text)


def _tokenized_prediction(text: str, group: list[str]) -> bool:
    return _is_tokenized(text) and any(map(_is_raw, group)) and not any(map(_is_tokenized, group))


def _tokenized_references(text: str, group: list[str]) -> bool:
    return _is_raw(text) and any(map(_is_tokenized, group)) and not any(map(_is_raw, group))
