"""One row of input, and what a scorer finds in it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from refscore.core.driver import count, fit
from refscore.core.result import Result
from refscore.core.scorer import Scorer
from refscore.report.explain.markup import Html, note
from refscore.text.batch import Batch


class Segment(NamedTuple):
    """A prediction with the texts that it is judged by."""

    prediction: str
    references: list[str]
    source: str | None = None
    #: Where each reference stood in the user's row, if padding was dropped from it.
    positions: Sequence[int] = ()

    def result(self, scorer: Scorer[Any]) -> Result:
        """Score this row alone, without repeating the warnings that scoring the corpus gave."""
        references = [self.references] if self.references else None
        sources = None if self.source is None else [self.source]
        return Result(scorer, scorer.statistics([self.prediction], references, sources))

    def labelled_texts(self, *, with_source: bool = False) -> list[tuple[str, str]]:
        """Return the prediction and the references, each after its label."""
        source = [("Source", self.source)] if with_source and self.source is not None else []
        references = [(self.reference_label(index), text) for index, text in enumerate(self.references)]
        return [*source, ("Prediction", self.prediction), *references]

    def reference_label(self, index: int) -> str:
        """Name a reference for a reader, who counts from 1."""
        position = self.positions[index] if self.positions else index
        return f"Reference {position + 1}" if position or len(self.references) > 1 else "Reference"

    def why_shown(self, index: int, rule: str) -> Html:
        """Say by what rule a view shows only this one of several references."""
        if len(self.references) == 1:
            return Html()
        return note(
            f"{self.reference_label(index)} is shown. Of the {len(self.references)} references, {rule}."
        )


def segments_of(batch: Batch) -> Iterator[Segment]:
    """Yield a batch's rows."""
    sources: Sequence[str | None] = batch.sources or [None] * len(batch)
    return map(Segment, batch.predictions, batch.reference_groups(), sources)


def row_scorer(scorer: Scorer[Any], batch: Batch) -> Scorer[Any]:
    """Return a scorer that gives a single row the same score that the row gets within this batch."""
    return fit([scorer], [count([scorer], batch)])[0]


def row_label(row: int, ids: Sequence[object] | None) -> str:
    """Name a row by the id that its file gives it, or else by its number from 1."""
    return f"Segment {row + 1}" if not ids or ids[row] in (None, "") else f"Id {ids[row]}"
