"""Scoring each of an input's candidates against each of its references, for minimum Bayes risk."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from refscore.compiled import Floats


class Pool(NamedTuple):
    """One input's cleaned texts. Neither list is empty or has repeats."""

    candidates: list[str]
    #: Often the candidates again.
    references: list[str]
    source: str | None


@runtime_checkable
class ScoresPools(Protocol):
    """A scorer that has a faster way than to measure each pair as a row."""

    def score_pools(self, pools: Sequence[Pool]) -> list[Floats] | None:
        """Return each pool's segment scores, by candidate and then by reference.

        A model that reads no reference returns one column. None says that this scorer's options allow no
        faster way.
        """
