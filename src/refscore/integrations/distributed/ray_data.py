"""Scoring a Ray Data dataset on Ray's workers. Only numbers come back to the driver."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from refscore._runtime.errors import InputError, InputTypeError, unknown_name
from refscore._runtime.extras import require
from refscore.catalog import Metrics, make_scorers
from refscore.core.driver import Scorers, count, fit, uses_sources
from refscore.integrations.distributed.shards import measure_shard, report_shards
from refscore.text.batch import Batch

#: The most rows that a worker reads at a time.
_PIECE_ROWS = 5_000


class _Piece(NamedTuple):
    """Some rows of one block of the dataset."""

    #: Ray's reference to an Arrow table.
    block: Any
    start: int
    rows: int
    #: The first row's number in the whole dataset.
    first_row: int
    #: The columns of predictions, references and sources. None for those that are not read.
    columns: Sequence[str | None]

    def read(self) -> Batch:
        rows = require("ray", "ray").get(self.block).slice(self.start, self.rows)
        predictions, references, sources = (rows[name] if name else None for name in self.columns)
        return Batch.check(predictions, references, sources, self.first_row)


def score_ray_dataset(
    metrics: Metrics,
    dataset: Any,
    *,
    prediction_column: str = "prediction",
    reference_column: str | None = "references",
    source_column: str | None = "source",
    details: bool = False,
    workers: int | None = None,
    gpus_per_worker: float = 0,
    **options: Any,
) -> dict[str, Any]:
    """Score a `ray.data.Dataset` as one corpus, and return what each metric's `compute` would.

    The dataset is executed once. Sources are read only for COMET; set a column to None to go without it.
    By default there is a worker for each of the cluster's CPUs, or as many as its GPUs allow.
    Other keywords, such as `lang`, are options of the metrics.
    """
    ray = require("ray", "ray")
    scorers: Scorers = make_scorers(metrics, **options)
    if not isinstance(dataset, require("ray.data", "ray").Dataset):
        raise InputTypeError(f"dataset must be a ray.data.Dataset, not {type(dataset).__name__}.")
    workers = _count_workers(ray.cluster_resources(), workers, gpus_per_worker)
    columns = [prediction_column, reference_column, source_column if uses_sources(scorers) else None]
    try:
        pieces = _cut(ray, _materialize(dataset), columns, workers)
        if any(scorer.needs_corpus_pass for scorer in scorers):
            scorers = fit(scorers, _map(ray, partial(count, scorers), pieces, workers, 0))
        shards = _map(ray, partial(measure_shard, scorers, details=details), pieces, workers, gpus_per_worker)
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, ValueError | TypeError):  # Bad input reads as it does on one machine.
            raise error.cause from None
        raise
    return report_shards(scorers, shards, details)


def _count_workers(resources: dict[str, float], workers: int | None, gpus_per_worker: float) -> int:
    if gpus_per_worker < 0 or (workers is not None and workers < 1):
        raise InputError("workers must be at least 1, and gpus_per_worker must not be negative.")
    if workers is not None:
        return workers
    room = resources.get("CPU", 0)
    if gpus_per_worker:
        room = min(room, resources.get("GPU", 0) / gpus_per_worker)
    if room < 1:
        raise InputError(
            f"The cluster has no room for a worker with one CPU and {gpus_per_worker:g} GPU(s). If it scales"
            " up on demand, say how many to ask for with workers=."
        )
    return int(room)


def _materialize(dataset: Any) -> list[Any]:
    """Execute the dataset, and return its blocks in order, as references to Arrow tables.

    CIDEr reads the rows twice, and a pipeline that samples from a model would not give the same ones again.
    """
    copy = type(dataset).copy(dataset, _deep_copy=True)  # So that the user's settings stay as they are.
    copy.context.execution_options.preserve_order = True
    blocks: list[Any] = copy.materialize().to_arrow_refs()
    return blocks


def _cut(ray: Any, blocks: list[Any], columns: list[str | None], workers: int) -> list[_Piece]:
    outline = ray.remote(lambda table: (table.num_rows, table.column_names))
    outlines = ray.get(list(map(outline.remote, blocks)))
    size = min(_PIECE_ROWS, max(1, math.ceil(sum(rows for rows, _ in outlines) / workers)))
    pieces, rows_before = [], 0
    for block, (rows, names) in zip(blocks, outlines, strict=True):
        for name in columns:
            if rows and name and name not in names:
                raise InputError(
                    f"{unknown_name('column', name, names)} Name the columns with prediction_column,"
                    " reference_column and source_column."
                )
        for start in range(0, rows, size):
            pieces.append(_Piece(block, start, size, rows_before + start, columns))
        rows_before += rows
    return pieces


def _map(ray: Any, step: Callable[[Batch], Any], pieces: list[_Piece], workers: int, gpus: float) -> Any:
    """Return `step` of each piece, in order. Each worker gets one task, so that it loads a model once."""
    task = ray.remote(num_gpus=gpus)(lambda step, share: [step(piece.read()) for piece in share])
    shared = ray.put(step)
    running = [task.remote(shared, pieces[first::workers]) for first in range(min(workers, len(pieces)))]
    try:
        shares = ray.get(running)
    finally:
        for each in running:
            ray.cancel(each)
    return [shares[at % workers][at // workers] for at in range(len(pieces))]
