"""Checked rows, with each distinct text held and tokenised once."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any, NamedTuple, cast

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Bytes, Ids, Offsets
from refscore._runtime.locks import cached_property
from refscore._runtime.messages import Place
from refscore.text.checks import (
    MAX_CHARACTERS,
    as_list,
    check_references,
    check_row_count,
    check_texts,
    flattened,
)
from refscore.text.interning import Texts, numbered, numbered_texts
from refscore.text.suspects import MAY_BE_BLANK, MAY_BE_UNSPACED, hints_in
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokens import Tokens, offsets_of
from refscore.text.unspaced import scripts_of_rows

# Fewer rows may be waiting for others to be added. More are measured in blocks, which are joined one by one.
_ROWS_TO_JOIN_AT_ONCE = range(1000, 20_001)


def unpadded(references: list[str]) -> list[str]:
    """Drop one row's empty references. A row that has no other keeps one."""
    return [text for text in references if text.strip()] or references[:1]


class Distinct(NamedTuple):
    """A batch's distinct texts, and which of them each prediction and each reference is."""

    texts: Texts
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
    #: The repairs and the tokens made so far, so that several scorers can share them.
    results: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def check(
        cls, predictions: object, references: object = None, sources: object = None, first_row: int = 0
    ) -> "Batch":
        """Check the user's columns. They may have no rows: it is for the scorer to refuse that."""
        predictions = as_list(predictions, "predictions")
        is_large = sources is None and len(predictions) in _ROWS_TO_JOIN_AT_ONCE
        if is_large and isinstance(references, list) and (flat := flattened(references)):
            check_row_count(len(predictions), references, "references")
            batch = cls(predictions.copy(), *flat, first_row=first_row)
            # Only valid text can be joined for the kernels, so doing that now spares a separate check.
            with suppress(TypeError, UnicodeEncodeError):
                if np.diff(batch.distinct_texts.texts.joined.starts).max() <= MAX_CHARACTERS:
                    return batch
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
        suspects = self._references_that(MAY_BE_UNSPACED)
        return scripts_of_rows(self.references, self.reference_offsets, suspects)

    @cached_property
    def distinct(self) -> Distinct:
        """The predictions and references without repeats. Sources are not among them.

        A text that is in rows of different scripts is there once for each, as its tokens may differ.
        """
        if self.scripts is None:
            return self.distinct_texts
        scripts = self.scripts.tolist() + self.scripts.repeat(self.reference_counts()).tolist()
        pairs, index = numbered(list(zip(self.predictions + self.references, scripts, strict=True)))
        return Distinct(Texts(text for text, _ in pairs), index[: len(self)], index[len(self) :])

    @cached_property
    def hints(self) -> Bytes:
        """What each of `distinct_texts` may hold. Most have no hint, and need no closer look."""
        return hints_in(self.distinct_texts.texts)

    def _references_that(self, hint: int) -> set[str]:
        if not np.count_nonzero(hinted := self.hints & hint):
            return set()
        texts, _, references = self.distinct_texts
        return {texts[at] for at in references[hinted[references] > 0].tolist()}

    @cached_property
    def distinct_texts(self) -> Distinct:
        """The predictions and references with each text only once, whatever its rows' scripts."""
        texts, index = numbered_texts(self.predictions + self.references)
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
        if key not in self.results:
            self.results[key] = tokenizer.encode_by_script(self.distinct.texts, self.distinct_scripts)
        return cast(Tokens, self.results[key])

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
        return not all(map(str.strip, self._references_that(MAY_BE_BLANK)))

    def without_padding(self) -> "Batch":
        """Drop each row's empty references."""
        groups = list(map(unpadded, self.reference_groups()))
        references = list(chain.from_iterable(groups))
        return replace(self, references=references, reference_offsets=offsets_of(map(len, groups)))
