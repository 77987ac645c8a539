"""The repairs that scorers make by default. What happens to a row depends on that row alone."""

from collections import defaultdict
from collections.abc import Container, Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from refscore._runtime.messages import ROWS, CountedWarning, Place, Plural
from refscore.text.batch import Batch
from refscore.text.checks import check_texts
from refscore.text.cleaning.chat import BARE_CONVERSATION, last_answer
from refscore.text.cleaning.cleaner import Cleaner, unmarked
from refscore.text.cleaning.pipelines import unescaped_like
from refscore.text.mistaken_references import refuse_mistakes
from refscore.text.normal_form import composed, differ_in_form
from refscore.text.suspects import suspects

#: What each repair does, and to what, by its name in the signature.
_DONE = {
    "reasoning": ("Removed", "reasoning blocks or answer tags, such as <think>"),
    "special-tokens": ("Removed", "special tokens or chat headers, such as </s> or <|im_end|>"),
    "subwords": ("Joined", "subword pieces, marked by @@, ##, ▁ or Ġ"),
    "sentence-marks": ("Made line breaks of", "sentence marks, such as <n>"),
    "moses": ("Undid", "Moses escapes, such as &apos; or @-@"),
    "normal-form": ("Composed", "text whose sides differ in Unicode normal form"),
}
_KELVIN = "\u212a"
_PADDING = CountedWarning(
    "padding",
    Plural("Dropped {} empty reference", "Dropped {} empty references"),
    " as padding.",
    signature=("repaired", "padding"),
)


class Repaired(NamedTuple):
    """Rows as they are scored, and what was done to them."""

    batch: Batch
    warnings: dict[CountedWarning, int]
    #: The rows that may have had a mark. Only these can have Markdown or a saved list.
    suspect_rows: list[int]


_NO_CLEANER = Cleaner(None)


def repair(batch: Batch, cleaner: Cleaner = _NO_CLEANER, *, always_composes: bool = False) -> Repaired:
    """Refuse meaningless references, remove marks from both sides, clean, and drop padding."""
    # Scorers with equal steps share the result. A user's callable, such as a dataclass, may be unhashable.
    steps = cleaner.steps if all(isinstance(step, Hashable) for step in cleaner.steps) else cleaner
    key = "repair", steps, always_composes
    if key not in batch.results:
        repaired, warnings, rows = without_marks_in(batch, cleaner.names, always_composes=always_composes)
        if not batch.is_inspected:
            refuse_mistakes(repaired, rows)
        repaired, padding, _ = unpadded(cleaned(repaired, cleaner))
        # A batch that held itself would be freed only by the garbage collector.
        batch.results[key] = None if repaired is batch else repaired, warnings | padding, rows
    changed, warnings, rows = batch.results[key]
    return Repaired(changed or batch, warnings, rows)


def unpadded(batch: Batch) -> Repaired:
    """Drop the empty references that stand beside real ones."""
    kept = batch.without_padding() if batch.has_empty_references else batch
    dropped = len(batch.references) - len(kept.references)
    return Repaired(kept, {_PADDING: dropped}, []) if dropped else Repaired(batch, {}, [])


def cleaned(batch: Batch, cleaner: Cleaner) -> Batch:
    """Return the batch with `clean=` applied to its predictions."""
    if not cleaner.steps:
        return batch
    texts = list(map(cleaner, batch.predictions, batch.reference_groups()))
    return replace(batch, predictions=check_texts(texts, "cleaned predictions", batch.first_row))


def without_marks_in(batch: Batch, asked: Container[str] = (), *, always_composes: bool = False) -> Repaired:
    """Remove the marks that are never content, and bring each row into one normal form.

    There is no warning for a repair of the predictions that the user `asked` for.
    """
    distinct = batch.distinct_texts
    if not (positions := suspects(distinct.texts, batch.hints)):
        return Repaired(batch, {}, [])
    texts = {distinct.texts[at]: unmarked(distinct.texts[at]) for at in positions}
    is_suspect = np.zeros(len(distinct.texts), bool)
    is_suspect[positions] = True
    rows_of_references = np.arange(len(batch)).repeat(batch.reference_counts())
    by_reference = rows_of_references[is_suspect[distinct.references]].tolist()
    rows = sorted({*np.flatnonzero(is_suspect[distinct.predictions]).tolist(), *by_reference})
    predictions, references = batch.predictions.copy(), batch.references.copy()
    places: defaultdict[str, list[Place]] = defaultdict(list)
    for row in rows:
        span = slice(*batch.reference_offsets[row : row + 2])
        found = [texts.get(text, (text, [])) for text in (predictions[row], *references[span])]
        (predictions[row], *references[span]), columns = _repaired_row(found, always_composes)
        for kind, column in columns.items():
            if kind not in asked or column == "references":
                places[kind].append(Place(column, batch.first_row + row))
    warnings = {_warning(kind, found[0]): len(found) for kind, found in places.items()}
    if (predictions, references) != (batch.predictions, batch.references):
        batch = replace(batch, predictions=predictions, references=references)
    return Repaired(batch, warnings, rows)


def _warning(kind: str, first: Place) -> CountedWarning:
    verb, marks = _DONE[kind]
    return CountedWarning(
        kind, verb, f" {marks} (", ROWS, ", first ", first, ").", signature=("repaired", kind)
    )


def _repaired_row(
    found: list[tuple[str, list[str]]], always_composes: bool
) -> tuple[list[str], dict[str, str]]:
    """Return the prediction and then the references, and for each repair the first column that needed it."""
    (prediction, own), *others = found
    group = [text for text, _ in others]
    columns = {kind: "references" for _, kinds in others for kind in kinds}
    columns |= dict.fromkeys(own, "predictions")
    # Role names and escapes can be real text, so they are removed only if the references have none.
    if (answer := last_answer(prediction)) != prediction and not any(map(BARE_CONVERSATION.match, group)):
        prediction, columns["special-tokens"] = answer, "predictions"
    if (plain := unescaped_like(prediction, group)) != prediction:
        prediction, columns["moses"] = plain, "predictions"
    texts = [prediction, *group]
    # Composing would make a letter of the Kelvin sign, which ROUGE's Perl script drops.
    in_nfc = [_KELVIN.join(map(composed, text.split(_KELVIN))) for text in texts]
    if in_nfc != texts and (always_composes or differ_in_form(prediction, group)):
        texts, columns["normal-form"] = in_nfc, "references" if in_nfc[0] == prediction else "predictions"
    return texts, columns
