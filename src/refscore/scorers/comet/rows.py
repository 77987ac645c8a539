"""What passes between the scorer and a backend: rows in, scores and error spans out."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypedDict

from refscore.scorers.comet.settings import Inputs


class Row(NamedTuple):
    """One translation and the texts that the model reads with it. What it does not read is None."""

    translation: str
    source: str | None
    reference: str | None


class ErrorSpan(TypedDict):
    """A stretch of a translation that the model marks as wrong. Offsets count characters."""

    text: str
    start: int
    end: int
    severity: str
    confidence: float


class RowScore(NamedTuple):
    score: float
    truncated: bool
    error_spans: list[ErrorSpan] | None = None
    """None from a model that does not mark errors."""


class Model(Protocol):
    """A loaded COMET model. `predict` may be called from several threads."""

    encoder_digest: str
    """A digest of the tokenizer and the encoder's config, which are not in the checkpoint."""
    inputs: Inputs
    max_tokens: int
    layer_transformation: str

    def predict(self, rows: Sequence[Row], *, batch_tokens: int | None, progress_bar: bool) -> list[RowScore]:
        """Score each row."""
