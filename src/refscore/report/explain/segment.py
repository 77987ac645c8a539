"""One row of input, and what a scorer finds in it."""

from typing import Any, NamedTuple

from refscore.scorers.base import Scorer
from refscore.scorers.result import Result


class Segment(NamedTuple):
    """A prediction with the texts that it is judged by."""

    prediction: str
    references: list[str]
    source: str | None = None

    def result(self, scorer: Scorer[Any]) -> Result:
        """Score this row alone, without repeating the warnings that scoring the corpus gave."""
        references = [self.references] if self.references else None
        sources = None if self.source is None else [self.source]
        return Result(scorer, scorer.statistics([self.prediction], references, sources))

    def labelled_texts(self) -> list[tuple[str, str]]:
        """Return the prediction and the references, each after its label."""
        references = [(self.reference_label(index), text) for index, text in enumerate(self.references)]
        return [("Prediction", self.prediction), *references]

    def reference_label(self, index: int) -> str:
        """Name a reference for a reader, who counts from 1."""
        return f"Reference {index + 1}" if len(self.references) > 1 else "Reference"
