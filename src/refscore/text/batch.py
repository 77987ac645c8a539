"""Checked rows, with each distinct text held and tokenised once."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Bytes, Ids, Offsets
from refscore._runtime.locks import cached_property
from refscore._runtime.messages import Place
from refscore.text.checks import as_list, check_references, check_row_count, check_texts
from refscore.text.strings import locate
from refscore.text.suspects import BEYOND_LATIN, classes_of
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokens import Tokens, offsets_of
from refscore.text.unspaced import scripts_of_rows

_Item = TypeVar("_Item")


def unpadded(references: list[str]) -> list[str]:
    """Drop one row's empty references. A row that has no other keeps one."""
    return [text for text in references if text.strip()] or references[:1]


class Distinct(NamedTuple):
    """A batch's distinct texts, and which of them each prediction and each reference is."""

    texts: list[str]
    predictions: Ids
    references: Ids


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows that have passed the checker.

    Row i has the references `references[reference_offsets[i]:reference_offsets[i + 1]]`. Either every
    row has at least one, or no references were given and `references` is empty.
    """

    predictions: list[str]
    references: list[str]
    reference_offsets: Offsets
    sources: list[str] | None = None
    #: The number of the first row in the user's input, for error messages.
    first_row: int = 0
    #: True for a batch that was put together from others, whose inspection would be repeated.
    is_inspected: bool = False
    _tokens: dict[Hashable, Tokens] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def check(
        cls, predictions: object, references: object = None, sources: object = None, first_row: int = 0
    ) -> "Batch":
        """Check the user's columns. They may have no rows: it is for the scorer to refuse that."""
        checked = check_texts(predictions, "predictions", first_row)
        if references is None:
            texts: list[str] = []
            offsets = np.zeros(len(checked) + 1, np.int64)
        else:
            references = as_list(references, "references")
            check_row_count(len(checked), references, "references")
            texts, offsets = check_references(references, "references", first_row)
        if sources is not None:
            sources = check_texts(sources, "sources", first_row)
            check_row_count(len(checked), sources, "sources")
        return cls(checked, texts, offsets, sources, first_row)

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> "Batch":
        """Put batches end to end."""
        batches = [batch for batch in batches if len(batch)]
        if len(batches) == 1:
            return batches[0]
        for batch in batches[1:]:
            batch.check_joinable(batches[0])
        return cls(
            list(chain.from_iterable(batch.predictions for batch in batches)),
            list(chain.from_iterable(batch.references for batch in batches)),
            offsets_of(chain.from_iterable(batch.reference_counts().tolist() for batch in batches)),
            list(chain.from_iterable(batch.sources or () for batch in batches)) or None,
        )

    def __len__(self) -> int:
        return len(self.predictions)

    def check_joinable(self, other: "Batch") -> None:
        """Refuse a batch that has other columns than this one."""
        for name in ("references", "sources"):
            if bool(getattr(self, name)) != bool(getattr(other, name)):
                raise InputError(f"{name} were given for some rows and not for others.")

    def reference_counts(self) -> Offsets:
        """Return the number of references in each row."""
        return self.reference_offsets[1:] - self.reference_offsets[:-1]

    def reference_groups(self) -> list[list[str]]:
        """Return one list of references per row."""
        return [self.references[start:stop] for start, stop in pairwise(self.reference_offsets.tolist())]

    def blocks(self, rows: int) -> Iterator["Batch"]:
        """Yield the rows in batches of at most this size."""
        if len(self) <= rows:
            yield self
            return
        for start in range(0, len(self), rows):
            offsets = self.reference_offsets[start : start + rows + 1]
            yield Batch(
                self.predictions[start : start + rows],
                self.references[offsets[0] : offsets[-1]],
                offsets - offsets[0],
                self.sources and self.sources[start : start + rows],
                self.first_row + start,
                is_inspected=self.is_inspected,
            )

    @cached_property
    def scripts(self) -> Bytes | None:
        """Each row's `Script`. None if no row is written without spaces."""
        texts, _, references = self.distinct_texts
        suspects = set(references[self.character_classes[references] & BEYOND_LATIN > 0].tolist())
        return scripts_of_rows(self.references, self.reference_offsets, [texts[at] for at in suspects])

    @cached_property
    def distinct(self) -> Distinct:
        """The predictions and references without repeats. Sources are not among them.

        A text that is in rows of different scripts is there once for each, as its tokens may differ.
        """
        if self.scripts is None:
            return self.distinct_texts
        scripts = self.scripts.tolist() + self.scripts.repeat(self.reference_counts()).tolist()
        pairs, index = _numbered(zip(self.predictions + self.references, scripts, strict=True))
        return Distinct([text for text, _ in pairs], index[: len(self)], index[len(self) :])

    @cached_property
    def character_classes(self) -> Bytes:
        """What kinds of character each of `distinct_texts` may have, so that most need no closer look."""
        return classes_of(self.distinct_texts.texts)

    @cached_property
    def distinct_texts(self) -> Distinct:
        """The predictions and references with each text only once, whatever its rows' scripts."""
        texts = self.predictions + self.references
        if strings := locate(texts):
            firsts = strings.first_positions()
            is_first = firsts == np.arange(len(texts))
            index = (is_first.cumsum(dtype=np.int32) - 1).take(firsts)
            texts = list(compress(texts, is_first.tobytes()))
        else:
            texts, index = _numbered(texts)
        return Distinct(texts, index[: len(self)], index[len(self) :])

    @cached_property
    def distinct_scripts(self) -> Bytes | None:
        """The script of the rows that each of `distinct.texts` is in."""
        if self.scripts is None:
            return None
        scripts = np.empty(len(self.distinct.texts), np.uint8)
        scripts[self.distinct.predictions] = self.scripts
        scripts[self.distinct.references] = self.scripts.repeat(self.reference_counts())
        return scripts

    def tokens(self, tokenizer: Tokenizer) -> Tokens:
        """Tokenise `distinct.texts`, once however many scorers ask."""
        others = () if self.scripts is None else tokenizer.by_script.values()
        key = tokenizer.key, *(other.key for other in others)
        if key not in self._tokens:
            self._tokens[key] = tokenizer.encode_by_script(self.distinct.texts, self.distinct_scripts)
        return self._tokens[key]

    def place_of(self, text: str) -> Place:
        """Return the first place that holds `text`."""
        if text in self.predictions:
            return Place("predictions", self.first_row + self.predictions.index(text))
        if self.sources and text in self.sources:
            return Place("sources", self.first_row + self.sources.index(text))
        return self.reference_place(self.references.index(text))

    def reference_place(self, at: int) -> Place:
        """Return the place of `references[at]`."""
        row = int(np.searchsorted(self.reference_offsets, at, side="right")) - 1
        return Place("references", self.first_row + row, at - int(self.reference_offsets[row]))

    @cached_property
    def has_empty_references(self) -> bool:
        """Whether any reference is empty or only white space."""
        return not all(self.references) or any(map(str.isspace, self.references))

    def without_padding(self) -> "Batch":
        """Drop each row's empty references."""
        groups = list(map(unpadded, self.reference_groups()))
        references = list(chain.from_iterable(groups))
        return replace(self, references=references, reference_offsets=offsets_of(map(len, groups)))


def _numbered(items: Iterable[_Item]) -> tuple[list[_Item], Ids]:
    """Return the items without repeats, and which of those each item is."""
    numbers: dict[_Item, int] = {}
    index = np.array([numbers.setdefault(item, len(numbers)) for item in items], np.int32)
    return list(numbers), index
