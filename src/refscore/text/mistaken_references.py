"""Finding references that would give a meaningless score: lists saved as strings, and lists of tokens."""

import re
from collections.abc import Iterator
from itertools import pairwise

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option, Place
from refscore.text.batch import Batch
from refscore.text.saved_lists import saved_list
from refscore.text.suspects import MAY_BE_ONE_WORD

#: For each kind, what is wrong and how to put it right.
MISTAKES = {
    "saved-list": (
        "is a list saved as a string, which would be scored as one text",
        "Parse it first, with json.loads or ast.literal_eval.",
    ),
    "token-list": (
        "holds the tokens of one text, each of which would be scored as a whole reference",
        "Join them with spaces.",
    ),
}
# Scripts from Thai upwards may have no spaces, so each of their letters counts as a word.
_WORD = r"[^\W\u0e00-\uffff]+|\w"
_WORD_OR_SEPARATOR = rf"{_WORD}|[,;，、；\n]"
# None of these is an answer by itself, so as a reference it suggests a list of tokens.
_GLUE = {"the", "a", "an", "is", "of", "and", "in", "on", "with", ".", ",", "。", "，", "的"}
_FEWEST_TOKENS, _FIRST_TOKENS = 4, 200


def refuse_mistakes(batch: Batch, suspect_rows: list[int]) -> None:
    """Refuse the first row whose references are a saved list, or one text's tokens."""
    for kind, row in mistakes(batch, suspect_rows):
        cause, fix = MISTAKES[kind]
        raise InputError(
            Place("references", batch.first_row + row),
            f" {cause}. {fix} If it is meant as it stands, use ",
            Option("raw", True),
            ".",
            kind=kind,
        )


def mistakes(batch: Batch, suspect_rows: list[int]) -> Iterator[tuple[str, int]]:
    """Yield the kind and the row of each mistake. Saved lists are looked for only in `suspect_rows`."""
    references, offsets = batch.references, batch.reference_offsets
    if not references:
        return
    rows = (batch.reference_counts() >= _FEWEST_TOKENS).nonzero()[0]
    firsts = batch.distinct_texts.references[offsets[rows]]
    for row in sorted({*suspect_rows, *rows[batch.hints[firsts] & MAY_BE_ONE_WORD > 0].tolist()}):
        group = list(filter(None, map(str.strip, references[offsets[row] : offsets[row + 1]])))
        if group and _is_saved_list(group[0], batch.predictions[row]):
            yield "saved-list", row
        elif _are_tokens(list(map(str.lower, group)), batch.predictions[row].lower()):
            yield "token-list", row


def _is_saved_list(reference: str, prediction: str) -> bool:
    """Whether the reference is a saved list by mistake. If the task asks for lists, the prediction is one."""
    items = saved_list(reference)
    if not items or re.search(r"""[\[{(]\s*['"\]}]|\A\s*(?:[\[{]|```|\Z)""", prediction):
        return False
    if not re.match(r'\s*\[\s*"', reference):
        return True
    # A model that should answer with a JSON list of names may fail to, and that row just scores badly.
    return prediction.strip() in items or any(len(re.findall(_WORD, item)) > 3 for item in items)


def _are_tokens(group: list[str], prediction: str) -> bool:
    """Whether the references read as one sentence. One-word answers and keywords do not."""
    group = group[:_FIRST_TOKENS]
    if any(" " in text for text in group) or len(set(group)) < max(_FEWEST_TOKENS, min(0.7 * len(group), 11)):
        return False
    said = f" {' '.join(re.findall(_WORD_OR_SEPARATOR, prediction))} "
    words = [" ".join(re.findall(_WORD, text)) for text in group]
    in_sequence = {pair for pair in pairwise(words) if all(pair) and f" {' '.join(pair)} " in said}
    return len(in_sequence) + len(_GLUE.intersection(group)) >= 2
