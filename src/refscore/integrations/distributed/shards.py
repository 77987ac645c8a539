"""Measuring a share of the rows on a worker, and joining the shares into one report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refscore._runtime.errors import InputError
from refscore.core.driver import Scorers
from refscore.core.statistics import Statistics, join_details
from refscore.text.batch import Batch


@dataclass(frozen=True)
class Shard:
    """What a worker sends back. It holds no text unless details were asked for."""

    #: One for each scorer.
    statistics: list[Statistics]
    #: The per-row lists of `details=True`, such as alignments.
    details: dict[str, list[Any]]


def measure_shard(scorers: Scorers, batch: Batch, details: bool) -> Shard | None:
    """Measure a worker's rows, if it has any."""
    if not len(batch):
        return None
    measured = [scorer.measure(batch) for scorer in scorers]
    rows = join_details(block for statistics in measured for block in statistics.details if details)
    return Shard([replace(statistics, details=()) for statistics in measured], rows)


def report_shards(
    scorers: Scorers, shards: Sequence[Shard | None], details: bool, order: NDArray[np.intp] | None = None
) -> dict[str, Any]:
    """Return what each metric's `compute` would for all rows. `order` rearranges the joined rows."""
    filled = [shard for shard in shards if shard is not None]
    if not filled:
        raise InputError("There are no rows to score on any worker.")
    report: dict[str, Any] = {}
    for scorer, *parts in zip(scorers, *(shard.statistics for shard in filled), strict=True):
        statistics = Statistics.merge(parts)
        if order is not None:
            columns = {name: column[order] for name, column in statistics.columns.items()}
            statistics = replace(statistics, columns=columns)
        report |= scorer.result(statistics).to_dict(details)
    for key, rows in join_details(shard.details.copy for shard in filled).items():
        report[key] = rows if order is None else [rows[row] for row in order]
    return report
