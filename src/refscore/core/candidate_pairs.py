"""Scoring each of an input's candidates against each of its references, for minimum Bayes risk."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from refscore._runtime.kernels import Floats
from refscore._runtime.messages import CountedWarning, Place
from refscore.core.groups import errors_moved
from refscore.core.scorer import BLOCK_ROWS, Scorer
from refscore.text.batch import Batch
from refscore.text.tokens import offsets_of


class Pool(NamedTuple):
    """One input's cleaned texts. Neither list is empty or has repeats."""

    candidates: list[str]
    #: Often the candidates again.
    references: list[str]
    source: str | None
    #: Which input it is.
    row: int

    @property
    def pairs(self) -> int:
        return len(self.candidates) * len(self.references)


class PoolScores(NamedTuple):
    """Each pool's segment scores, by candidate and then by reference, and warnings about them.

    A model that reads no reference gives one column.
    """

    scores: list[Floats]
    warnings: dict[CountedWarning, int]


class Pairs(Batch):
    """A row for each pair of texts. It is never split into blocks, which would tokenise each text again."""

    def blocks(self, rows: int) -> Iterator[Batch]:
        yield self


@runtime_checkable
class PoolScorer(Protocol):
    """A scorer that has a faster way to score pools than to measure each pair as a row."""

    def score_pools(self, pools: Sequence[Pool]) -> PoolScores | None:
        """Score every pair, or return None if the options or the texts rule out the faster way."""


def score_pools(scorer: Scorer[Any], pools: Sequence[Pool]) -> PoolScores:
    """Score every pair of each pool."""
    if isinstance(scorer, PoolScorer) and (found := scorer.score_pools(pools)) is not None:
        return found
    scores: list[Floats] = []
    warnings: Counter[CountedWarning] = Counter()
    for group in grouped(pools, BLOCK_ROWS):
        found = _score_as_rows(scorer, group)
        scores += found.scores
        warnings.update(found.warnings)
    return PoolScores(scores, warnings)


def grouped(pools: Sequence[Pool], pairs: int) -> Iterator[Sequence[Pool]]:
    """Yield runs of pools with about this many pairs. A text counts as 25 pairs, for its memory."""
    start = size = 0
    for stop, pool in enumerate(pools, 1):
        size += pool.pairs + 25 * (len(pool.candidates) + len(pool.references))
        if size >= pairs or stop == len(pools):
            yield pools[start:stop]
            start, size = stop, 0


def _score_as_rows(scorer: Scorer[Any], pools: Sequence[Pool]) -> PoolScores:
    offsets = offsets_of(pool.pairs for pool in pools)
    sources = [pool.source for pool in pools if pool.source is not None for _ in range(pool.pairs)]
    batch = Pairs(
        list(
            chain.from_iterable(
                repeat(text, len(pool.references)) for pool in pools for text in pool.candidates
            )
        ),
        list(chain.from_iterable(pool.references * len(pool.candidates) for pool in pools)),
        np.arange(offsets[-1] + 1, dtype=np.int64),
        sources or None,
        is_inspected=True,
    )

    def input_of(place: Place) -> Place:
        pool = pools[int(offsets.searchsorted(place.row or 0, "right")) - 1]
        is_candidate = place.column == "predictions" or (
            place.column == "references" and pool.references == pool.candidates
        )
        return Place("candidates" if is_candidate else place.column, pool.row)

    with errors_moved(input_of):
        statistics = scorer.measure(batch)
    scores = scorer.formulas(statistics.columns, segments=True)[scorer.keys[0]]
    parts = zip(pools, np.split(scores, offsets[1:-1]), strict=True)
    return PoolScores(
        [part.reshape(len(pool.candidates), -1) for pool, part in parts],
        {warning.moved(input_of): count for warning, count in statistics.warnings.items()},
    )
