"""The one inspection of the input: signs that rows will not be scored as they were meant."""

from refscore.text.batch import Batch
from refscore.text.inspection.marks import marks
from refscore.text.inspection.sample import Notices, Sample
from refscore.text.inspection.scripts import scripts
from refscore.text.inspection.shapes import (
    copies,
    empty_references,
    saved_lists,
    token_lists,
    tokenized_against_raw,
)
from refscore.text.tokenizer import Tokenizer


def inspect(
    batch: Batch, tokenizer: Tokenizer | None, *, is_chosen: bool = True, keeps_empty_references: bool = True
) -> Notices:
    """Return each kind of sign that was found, and in how many rows.

    `is_chosen` is false if the user could have named a language or a tokenizer, and did not.
    """
    sample = Sample(batch)
    notices = marks(sample)
    if not any(notice.kind in ("moses", "subwords") for notice in notices):
        notices |= tokenized_against_raw(sample, tokenizer)
    return (
        notices
        | saved_lists(sample)
        | token_lists(sample)
        | copies(sample)
        | scripts(sample, tokenizer, is_chosen)
        | empty_references(batch, keeps_empty_references)
    )
