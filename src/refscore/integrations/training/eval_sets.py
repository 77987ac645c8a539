"""Pairing a Trainer's rows with the raw references and sources that the user gave.

The Trainer says neither which dataset it is evaluating nor in what order. The labels do, because each is
made from one of its row's references, though perhaps cut short or missing some characters.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from refscore._runtime.errors import InputError
from refscore._runtime.locks import cached_property
from refscore.text.batch import Batch
from refscore.text.checks import as_list, check_references, check_texts

_FIXES = (
    " For several datasets (predict included), give references and sources as dicts with an entry for each."
    " If the labels are not made from the references, pass check_labels=False to pair rows by position."
)
_UNCHECKED = (
    "Without references=, nothing shows which prediction each source belongs to."
    " Pass references= too, or check_labels=False if the evaluation keeps the dataset's order."
)


class RawRow(NamedTuple):
    references: tuple[str, ...]
    source: str | None


class EvalSet:
    """The raw rows of one dataset. `round_trip` returns texts as the tokenizer would decode them."""

    def __init__(
        self, suffix: str, references: Any, sources: Any, round_trip: Callable[[list[str]], list[str]]
    ) -> None:
        self.name = f"{'sources' if references is None else 'references'}{suffix}"
        self._round_trip = round_trip
        groups = None if references is None else _groups(references, f"references{suffix}")
        texts = None if sources is None else check_texts(sources, f"sources{suffix}")
        if groups is not None and texts is not None and len(groups) != len(texts):
            raise InputError(f"{self.name} has {len(groups)} rows and sources{suffix} has {len(texts)}.")
        count = len(groups or texts or ())
        if not count:
            raise InputError(f"{self.name} is empty (or a used-up generator).")
        self.rows = [
            RawRow(groups[at] if groups else (), texts[at] if texts else None) for at in range(count)
        ]

    def first_mismatch(self, labels: Sequence[str]) -> int | None:
        """Return the first label that does not fit the row in its place. Further labels must be padding."""
        for at, label in enumerate(labels):
            # A distributed sampler fills the last batch with the first rows again.
            row = at % len(self.rows)
            if not _fits(label, self._raw_forms[row]) and not _fits(label, self._decoded_forms[row]):
                return at
        return None

    def rearranged(self, labels: Sequence[str]) -> list[RawRow] | None:
        """Return the rows in the labels' order, if there is just one way to do so."""
        forms = sorted({(form, at) for at, row in enumerate(self._decoded_forms) for form in row})
        found: list[RawRow] = []
        for label in labels:
            start = bisect_left(forms, (label, 0))
            whole = forms[start : bisect_left(forms, (label, len(self.rows)))]
            cut_short = whole or forms[start : bisect_left(forms, (label + "\U0010ffff", 0))]
            candidates = {self.rows[at] for _, at in cut_short}
            if len(candidates) != 1:
                return None
            found += candidates
        return found if Counter(found) == Counter(self.rows) else None

    @cached_property
    def _raw_forms(self) -> list[list[str]]:
        return [[_squash(text) for text in row.references] for row in self.rows]

    @cached_property
    def _decoded_forms(self) -> list[list[str]]:
        decoded = iter(self._round_trip([text for row in self.rows for text in row.references]))
        return [[_squash(next(decoded)) for _ in row.references] for row in self.rows]


def read_eval_sets(
    references: Any, sources: Any, round_trip: Callable[[list[str]], list[str]]
) -> list[EvalSet]:
    """Check the user's columns, each a list for one dataset or a dict of lists for several."""
    given = [column for column in (references, sources) if column is not None]
    names = [set(column) if isinstance(column, Mapping) else None for column in given]
    if names[1:] and names[0] != names[1]:
        raise InputError("references and sources must both be lists, or both be dicts with the same keys.")
    if not given or names[0] is None:
        return [EvalSet("", references, sources, round_trip)] if given else []
    if not names[0]:
        raise InputError("The dict of references or sources has no entry.")
    return [
        EvalSet(f"[{name!r}]", references and references[name], sources and sources[name], round_trip)
        for name in given[0]
    ]


def pair_rows(sets: Sequence[EvalSet], labels: Sequence[str], check_labels: bool) -> list[RawRow]:
    """Return the raw row of each decoded label. Labels beyond those are a sampler's padding."""
    if check_labels:
        if not sets[0].rows[0].references:
            raise InputError(_UNCHECKED)
        matches = _pair_by_labels(sets, labels)
    else:
        matches = [each.rows for each in sets if len(each.rows) == len(labels)]
    if not matches:
        raise InputError(_describe_mismatch(sets, labels))
    if any(rows != matches[0] for rows in matches):
        raise InputError(
            f"The {len(labels)} rows being evaluated fit more than one of the datasets given. Make a"
            " compute_metrics for each, and set trainer.compute_metrics before each evaluation."
        )
    return matches[0]


def _pair_by_labels(sets: Sequence[EvalSet], labels: Sequence[str]) -> list[list[RawRow]]:
    forms = list(map(_squash, labels))
    same_size = [each for each in sets if len(each.rows) == len(labels)]
    smaller = [each for each in sets if len(each.rows) < len(labels)]
    return (
        [each.rows for each in same_size if each.first_mismatch(forms) is None]
        or [rows for each in same_size if (rows := each.rearranged(forms))]
        or [each.rows for each in smaller if any(forms) and each.first_mismatch(forms) is None]
        # One label for all rows is a placeholder, which says nothing of the dataset or its order.
        or [each.rows for each in same_size if len(forms) > 1 and len(set(forms)) == 1]
    )


def _describe_mismatch(sets: Sequence[EvalSet], labels: Sequence[str]) -> str:
    for each in sets:
        row = each.first_mismatch(list(map(_squash, labels))) if len(each.rows) == len(labels) else None
        if row is not None:
            return (
                f"The label of row {row} is {labels[row]!r:.80}, which is not made from {each.name}[{row}],"
                f" {each.rows[row].references[0]!r:.80}. Either this is other data, or the rows are in"
                f" another order (as with group_by_length) and their labels do not tell them apart.{_FIXES}"
            )
    sizes = ", ".join(f"{each.name} has {len(each.rows)}" for each in sets)
    return f"The evaluation has {len(labels)} rows, and {sizes}.{_FIXES}"


def _groups(references: Any, name: str) -> list[tuple[str, ...]]:
    rows = as_list(references, name)
    return list(map(tuple, Batch([""] * len(rows), *check_references(rows, name)).reference_groups()))


def _squash(text: str) -> str:
    """Keep what survives tokenisation: letters and digits, without case or spaces."""
    return "".join(filter(str.isalnum, text.casefold()))


def _fits(label: str, forms: Sequence[str]) -> bool:
    """Whether a label is one of these references, cut short or wrapped in a template."""
    return any(label in form or (form and form in label) for form in forms)
