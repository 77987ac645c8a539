"""Several candidates for each input, of which minimum Bayes risk decoding picks one."""

from typing import Any, NamedTuple

from refscore.errors import InputError
from refscore.io.corpus import Corpus
from refscore.io.inputs import Inputs
from refscore.io.rows import Row
from refscore.io.saved_lists import saved_list
from refscore.messages import Option
from refscore.text.checks import check_references

_MOST_PER_INPUT = 1_000_000


class Candidates(NamedTuple):
    candidates: list[list[str]]
    sources: list[str] | None
    references: list[list[str]] | None
    ids: list[Any]
    #: Its `locate` and `naming_lines` take any place but a reference or a source for the input's row.
    corpus: Corpus


def read_candidates(inputs: Inputs, per_input: int | None = None) -> Candidates:
    """Read a list in each row, or a system for each candidate, or `per_input` consecutive rows an input."""
    if per_input is not None and not 1 <= per_input <= _MOST_PER_INPUT:
        raise InputError(Option("num_samples"), f" must be from 1 to {_MOST_PER_INPUT:,}, not {per_input}.")
    rows = list(inputs.rows(by_system=per_input is None, per_input=per_input))
    corpus = Corpus(rows)
    candidates = [[text for cell in row.predictions.values() for text in _texts(cell, row)] for row in rows]
    if [] in candidates:
        raise InputError(f"{rows[candidates.index([])].place} has no candidates.")
    with corpus.naming_lines():
        check_references(candidates, "predictions")
        check_references(corpus.references or [], "references")
    return Candidates(candidates, corpus.sources, corpus.references, corpus.ids, corpus)


def _texts(cell: Any, row: Row) -> list[Any]:
    if isinstance(cell, list):
        return [text for item in cell for text in (item if isinstance(item, list) else [item])]
    return (isinstance(cell, str) and row.file.format != "text" and saved_list(cell)) or [cell]
