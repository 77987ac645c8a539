"""The warnings about input that is scored correctly, but probably not as the user meant."""

from collections import defaultdict

from refscore._runtime.messages import CountedWarning, Option, Part
from refscore.text.batch import Batch
from refscore.text.cleaning.markdown import has_markdown
from refscore.text.cleaning.preamble import has_preamble
from refscore.text.inspection.sample import Sample, WarningCounts, counted
from refscore.text.inspection.scripts import scripts
from refscore.text.inspection.shapes import copies, one_sided_lists, tokenized_against_raw
from refscore.text.mistaken_references import MISTAKES, mistakes
from refscore.text.repairs import without_marks_in
from refscore.text.tokenizers.base import Tokenizer


def inspect(batch: Batch, tokenizer: Tokenizer | None, *, is_chosen: bool = True) -> WarningCounts:
    """Return each warning that the rows call for, and the number of rows that it is about.

    `is_chosen` is false if the metric has a `tokenizer` option and the user did not set it.
    """
    sample = Sample(batch)
    return (
        _preambles(sample)
        | tokenized_against_raw(sample, tokenizer)
        | one_sided_lists(sample)
        | copies(sample)
        | scripts(sample, tokenizer, is_chosen)
    )


def markdown(batch: Batch, suspect_rows: list[int]) -> WarningCounts:
    """Find Markdown in predictions whose references have none."""
    rows = [row for row in suspect_rows if has_markdown(batch.predictions[row])]
    groups = batch.reference_groups() if rows else []
    rows = [row for row in rows if not any(map(has_markdown, groups[row]))]
    cause, fix = "Code fences or Markdown marks are scored as words", ("Use ", Option("clean", "llm"), ".")
    return counted("markdown", batch, "predictions", rows, cause, *fix)


def unrepaired(batch: Batch, *fix: Part) -> WarningCounts:
    """Warn of what a scorer would repair or refuse. This is for code that scores text as it is given."""
    _, repairs, suspect_rows = without_marks_in(batch)
    warnings = {
        CountedWarning(each.kind, "The official scorer keeps", *each.parts[1:], " ", *fix): rows
        for each, rows in repairs.items()
    }
    mistaken = defaultdict(list)
    for kind, row in mistakes(batch, suspect_rows):
        mistaken[kind].append(row)
    for kind, rows in mistaken.items():
        cause, remedy = MISTAKES[kind]
        warnings |= counted(kind, batch, "references", rows, f"A row of references {cause}", remedy)
    groups = batch.reference_groups() if batch.has_empty_references else []
    padded = [row for row, group in enumerate(groups) if len({not text.strip() for text in group}) > 1]
    cause = "Empty references count as real ones, as in the official scorer"
    remedy = "If they are padding, leave them out."
    return warnings | counted("padding", batch, "references", padded, cause, remedy)


def _preambles(sample: Sample) -> WarningCounts:
    rows = sample.rows(lambda text, group: has_preamble(text) and not any(map(has_preamble, group)))
    cause = 'A chat preamble or sign-off, such as "Sure! Here is the caption:", is scored as words'
    return counted("preamble", sample.batch, "predictions", rows, cause, "Use ", Option("clean", "llm"), ".")
