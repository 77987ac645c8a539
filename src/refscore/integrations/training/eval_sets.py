"""Pairing a Trainer's rows with the raw references and sources that the user gave.

The Trainer says neither which dataset it is evaluating nor in what order. The labels do, because each is one
of its row's references as the tokenizer encodes it.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from refscore._runtime.errors import InputError
from refscore._runtime.locks import cached_property
from refscore.text.batch import Batch
from refscore.text.checks import as_list, check_references, check_texts

_FIXES = (
    " For several datasets (predict included), give references and sources as dicts with an entry for each."
    " If the labels are not the references, and the evaluation keeps the dataset's order, pass"
    " check_labels=False to pair the rows by position."
)
_UNCHECKED = (
    "Nothing shows which prediction each raw text belongs to, because {}. If the evaluation keeps the"
    " dataset's order (group_by_length does not), pass check_labels=False to pair the rows by position."
)


class Example(NamedTuple):
    references: tuple[str, ...]
    source: str | None
    lang: str | None


class Label(NamedTuple):
    text: str
    #: Truncation cuts labels at one length, so only the longest can be less than a whole reference.
    may_be_truncated: bool


class EvalSet:
    """The raw texts of one dataset. `suffix` is its key in the user's dicts, for messages."""

    def __init__(self, suffix: str, tokenizer: Any, references: Any, sources: Any, lang: Any) -> None:
        self._tokenizer = tokenizer
        columns: dict[str, list[Any]] = {}
        for name, column, check in (
            ("references", references, _groups),
            ("sources", sources, check_texts),
            ("lang", None if isinstance(lang, str) else lang, as_list),
        ):
            if column is not None:
                columns[name] = check(column, name + suffix)
        if not columns:
            raise InputError(f"To tell which dataset lang{suffix} is for, give references{suffix} too.")
        first, rows = next((name, len(column)) for name, column in columns.items())
        self.name = first + suffix
        for name, column in columns.items():
            if len(column) != rows:
                raise InputError(f"{self.name} has {rows} rows and {name}{suffix} has {len(column)}.")
        if not rows:
            raise InputError(f"{self.name} is empty (or a used-up generator).")
        absent: dict[str, list[Any]] = {"references": [()], "sources": [None], "lang": [lang]}
        self.examples = list(map(Example, *(columns.get(name) or absent[name] * rows for name in absent)))

    def pair(self, labels: Sequence[Label]) -> list[Example] | str:
        """Return the examples in the order of the labels, or else the reason why they cannot be paired."""
        size = len(self.examples)
        places = {label: self._places(label) for label in set(labels)}
        # A distributed sampler fills the last batch with the first rows again.
        row = next((at for at, label in enumerate(labels) if at % size not in places[label]), None)
        if row is None and len(labels) >= size:
            return self.examples
        if row is None or len(labels) != size:
            return f"The evaluation has {len(labels)} rows, and {self.name} has {size}."
        owners = {label: {self.examples[at] for at in found} for label, found in places.items()}
        if all(len(found) == 1 for found in owners.values()):
            reordered = [example for label in labels for example in owners[label]]
            if Counter(reordered) == Counter(self.examples):
                return reordered
        return (
            f"The label of row {row} is {labels[row].text!r:.80}, which is not made from {self.name}[{row}],"
            f" {self.examples[row].references[0]!r:.80}. Either this is other data, or the rows are in"
            " another order (as with group_by_length) and their labels do not tell them apart."
        )

    def _places(self, label: Label) -> set[int]:
        """Return the rows that have this label among their references."""
        first = last = _without_spaces(label.text)
        if label.may_be_truncated:
            first = first.rstrip("\ufffd")  # A cut between the bytes of a character decodes to this.
            last = first + "\U0010ffff"
        start, stop = (bisect_left(self._decoded, key) for key in ((first, 0), (last, len(self.examples))))
        return {row for _, row in self._decoded[start:stop]}

    @cached_property
    def _decoded(self) -> list[tuple[str, int]]:
        """Each reference as it would be decoded from a label, with its row, sorted for look-up."""
        texts = [text for example in self.examples for text in example.references]
        rows = [row for row, example in enumerate(self.examples) for _ in example.references]
        # Some translation models have another vocabulary for the target side.
        ids = self._tokenizer(text_target=texts, add_special_tokens=False, verbose=False)["input_ids"]
        decoded = self._tokenizer.batch_decode(ids, skip_special_tokens=True)
        return sorted(zip(map(_without_spaces, decoded), rows, strict=True))


def read_eval_sets(references: Any, sources: Any, lang: Any, tokenizer: Any) -> list[EvalSet]:
    """Check the user's columns, each a list for one dataset or a dict of lists for several."""
    columns = references, sources, lang
    given = [column for column in columns if column is not None]
    names = [set(column) if isinstance(column, Mapping) else None for column in given]
    if any(each != names[0] for each in names):
        raise InputError(
            "references, sources and lang must all be lists, or all be dicts with the same keys."
        )
    if not given or names[0] is None:
        return [EvalSet("", tokenizer, *columns)] if given else []
    if not names[0]:
        raise InputError("The dict of references or sources has no entry.")
    return [
        EvalSet(f"[{name!r}]", tokenizer, *(each and each[name] for each in columns)) for name in given[0]
    ]


def pair_examples(sets: Sequence[EvalSet], labels: Sequence[Label], check_labels: bool) -> list[Example]:
    """Return the example of each label. Labels beyond those are a sampler's padding."""
    outcomes: list[list[Example] | str]
    if not check_labels:
        wrong_size = f"The evaluation has {len(labels)} rows, and no dataset that was given has as many."
        outcomes = [each.examples for each in sets if len(each.examples) == len(labels)] or [wrong_size]
    elif not sets[0].examples[0].references:
        raise InputError(_UNCHECKED.format("there are no references= to compare the labels with"))
    elif len({label.text for label in labels}) == 1 and all(len(set(each.examples)) > 1 for each in sets):
        raise InputError(_UNCHECKED.format("the labels are missing or all the same"))
    else:
        outcomes = [each.pair(labels) for each in sets]
    matches = [outcome for outcome in outcomes if isinstance(outcome, list)]
    if not matches:
        raise InputError(" ".join(map(str, outcomes)) + _FIXES)
    if any(examples != matches[0] for examples in matches):
        raise InputError(
            f"The {len(labels)} rows being evaluated fit more than one of the datasets given. Make a"
            " compute_metrics for each, and set trainer.compute_metrics before each evaluation."
        )
    return matches[0]


def _groups(references: Any, name: str) -> list[tuple[str, ...]]:
    rows = as_list(references, name)
    return list(map(tuple, Batch([""] * len(rows), *check_references(rows, name)).reference_groups()))


def _without_spaces(text: str) -> str:
    return "".join(text.split())
