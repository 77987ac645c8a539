"""Scoring rows that are spread over the ranks of `torch.distributed`. Only numbers cross the network."""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from refscore._runtime.errors import InputError, InputTypeError, warn
from refscore.catalog import Metrics, make_scorers
from refscore.core.driver import Scorers, count, fit, uses_sources
from refscore.core.groups import split_batch
from refscore.core.scorer import References
from refscore.integrations.distributed.collective import on_every_rank, rank_and_size, require_process_group
from refscore.integrations.distributed.shards import measure_shard, report_shards
from refscore.text.batch import Batch
from refscore.text.checks import as_list, check_row_count

_PADDED = (
    "The last row of the last rank repeats another row, as when a sampler pads the shards to one length."
    " Repeats are scored twice. Pass indices= with each row's index in the dataset, to score each once."
)


class _Outline(NamedTuple):
    """What the other ranks need to know of a rank's call."""

    request: str
    indices: NDArray[np.int64] | None
    #: A checksum of each row's references and source, which a repeat shares even if its prediction differs.
    checksums: NDArray[np.uint32]


def score_across_ranks(
    metrics: Metrics,
    predictions: Iterable[str],
    references: References | None = None,
    sources: Iterable[str] | None = None,
    *,
    indices: Iterable[int] | None = None,
    details: bool = False,
    group: Any = None,
    **options: Any,
) -> dict[str, Any]:
    """Score the rows of all ranks as one corpus. Each rank passes its own rows, and gets the same result.

    The result holds what each metric's `compute` returns. `indices` are the rows' places in the dataset:
    with them, rows that a sampler repeated count once, and per-row results are in the dataset's order.
    `group` is a process group, by default the whole world. An error on one rank is raised on all.
    Other keywords, such as `lang`, are options of the metrics.

    >>> score_across_ranks({"rouge": {"rouge_types": ["rouge1"]}}, ["a cat", "a dog"], ["a cat", "one dog"])
    {'rouge1': 0.75}
    """
    require_process_group(group)
    scorers: Scorers = []
    batch = Batch.check([])

    def outline() -> _Outline:
        nonlocal scorers, batch
        scorers = make_scorers(metrics, **options)
        batch = Batch.check(predictions, references, sources if uses_sources(scorers) else None)
        request = f"{[key for scorer in scorers for key in scorer.keys]} with details={bool(details)}"
        return _Outline(request, _check_indices(indices, len(batch)), _checksums(batch))

    outlines = on_every_rank(outline, group)
    _check_agreement(outlines)
    kept, order = _rows_to_keep(outlines)
    if not (own := kept[rank_and_size(group)[0]]).all():
        (batch,) = split_batch(batch, [np.flatnonzero(own)])
    counts = on_every_rank(lambda: count(scorers, batch), group)
    shards = on_every_rank(lambda: measure_shard(fit(scorers, counts), batch, details), group)
    if order is None and _looks_padded(outlines):
        warn(_PADDED)
    return report_shards(scorers, shards, details, order)


def _check_indices(indices: Iterable[int] | None, rows: int) -> NDArray[np.int64] | None:
    if indices is None:
        return None
    # A list made from a tensor holds tensors.
    numbers = [index.item() if hasattr(index, "item") else index for index in as_list(indices, "indices")]
    check_row_count(rows, numbers, "indices")
    for row, number in enumerate(numbers):
        if type(number) is not int:
            raise InputTypeError(f"indices[{row}] must be a whole number, not {number!r:.80}.")
    return np.array(numbers, np.int64)


def _checksums(batch: Batch) -> NDArray[np.uint32]:
    sources = batch.sources or [""] * len(batch)
    rows = (
        "\0".join([source, *sorted(group)])
        for source, group in zip(sources, batch.reference_groups(), strict=True)
    )
    return np.fromiter((zlib.crc32(row.encode()) for row in rows), np.uint32, len(batch))


def _check_agreement(outlines: Sequence[_Outline]) -> None:
    for rank, outline in enumerate(outlines):
        if outline.request != outlines[0].request:
            raise InputError(f"Rank 0 asks for {outlines[0].request}, and rank {rank} for {outline.request}.")
    if len({outline.indices is None for outline in outlines if len(outline.checksums)}) > 1:
        raise InputError("indices were given on some ranks and not on others.")


def _rows_to_keep(outlines: Sequence[_Outline]) -> tuple[list[NDArray[np.bool_]], NDArray[np.intp] | None]:
    """Mark the first row with each index on each rank, and return the order that sorts the marked rows."""
    given = [outline.indices for outline in outlines if outline.indices is not None and len(outline.indices)]
    if not given:
        return [np.ones(len(outline.checksums), bool) for outline in outlines], None
    indices = np.concatenate(given)
    checksums = np.concatenate([outline.checksums for outline in outlines])
    _, firsts, inverse = np.unique(indices, return_index=True, return_inverse=True)
    for row in np.flatnonzero(checksums != checksums[firsts][inverse]):
        raise InputError(
            f"Two rows have the index {indices[row]} and different references or sources. indices must be"
            " places in the whole dataset, not in a rank's share of it."
        )
    kept = np.zeros(len(indices), bool)
    kept[firsts] = True
    ends = np.cumsum([len(outline.checksums) for outline in outlines])
    return np.split(kept, ends[:-1]), np.argsort(indices[kept])


def _looks_padded(outlines: Sequence[_Outline]) -> bool:
    sizes = {len(outline.checksums) for outline in outlines}
    if len(outlines) == 1 or len(sizes) > 1:
        return False
    checksums = np.concatenate([outline.checksums for outline in outlines])
    return bool(len(checksums) and checksums[-1] in checksums[:-1])
