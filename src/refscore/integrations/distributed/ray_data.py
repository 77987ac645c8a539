"""Scoring a Ray Data dataset on Ray's workers. Only numbers come back to the driver."""

import math
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from refscore._runtime.errors import InputError, InputTypeError, unknown_name
from refscore._runtime.extras import require
from refscore.catalog import make_scorers
from refscore.core.driver import Counts, Scorers, count, fit, uses_sources
from refscore.integrations.distributed.shards import Shard, measure_shard, report_shards
from refscore.text.batch import Batch

if TYPE_CHECKING:
    from refscore.catalog import Metrics

#: The most rows in one task: few enough to share a slow model's work out evenly.
_PIECE_ROWS = 5_000


class _Piece(NamedTuple):
    """Some rows of one block of the dataset."""

    block: int
    start: int
    rows: int
    #: The first row's number in the whole dataset.
    first_row: int
    #: The columns of predictions, references and sources. None for those that are not read.
    columns: Sequence[str | None]

    def read(self, table: Any) -> Batch:
        rows = table.slice(self.start, self.rows)
        predictions, references, sources = (rows[name] if name else None for name in self.columns)
        return Batch.check(predictions, references, sources, self.first_row)


class _Worker:
    """A Ray actor. Its scorers live as long as it does, so each loads its model once."""

    def __init__(self, scorers: Scorers, details: bool) -> None:
        self.scorers = scorers
        self.details = details

    def ready(self) -> None:
        """Return once the actor has been given its resources."""

    def measure(self, table: Any, piece: _Piece) -> Shard | None:
        return measure_shard(self.scorers, piece.read(table), self.details)


def score_ray_dataset(
    metrics: "Metrics",
    dataset: Any,
    *,
    prediction_column: str = "prediction",
    reference_column: str | None = "references",
    source_column: str | None = "source",
    details: bool = False,
    workers: int | None = None,
    gpus_per_worker: float = 0,
) -> dict[str, Any]:
    """Score a `ray.data.Dataset` as one corpus, and return what each metric's `compute` would.

    The dataset is executed once. Sources are read only for COMET; set a column to None to go without it.
    By default there is a worker for each of the cluster's CPUs, or as many as its GPUs allow.
    """
    ray = require("ray", "ray")
    scorers: Scorers = make_scorers(metrics)
    if not isinstance(dataset, require("ray.data", "ray").Dataset):
        raise InputTypeError(f"dataset must be a ray.data.Dataset, not {type(dataset).__name__}.")
    workers = _count_workers(ray.cluster_resources(), workers, gpus_per_worker)
    columns = [prediction_column, reference_column, source_column if uses_sources(scorers) else None]
    try:
        blocks = _materialize(dataset)
        pieces = _cut(ray.get(list(map(ray.remote(_outline).remote, blocks))), columns, workers)
        if any(scorer.needs_corpus_pass for scorer in scorers):
            task, shared = ray.remote(_count), ray.put(scorers)
            counts = ray.get([task.remote(shared, blocks[piece.block], piece) for piece in pieces])
            scorers = fit(scorers, counts)
        # An actor that is lost with its machine starts again, and repeats the piece that it had.
        actor = ray.remote(num_cpus=1, num_gpus=gpus_per_worker, max_restarts=2, max_task_retries=2)(_Worker)
        shared = ray.put(scorers)
        actors = [actor.remote(shared, details) for _ in range(min(workers, len(pieces)))]
        try:
            shards = _measure_pieces(ray, actors, blocks, pieces)
        finally:
            for each in actors:
                ray.kill(each)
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


def _outline(table: Any) -> tuple[int, list[str]]:
    return table.num_rows, table.column_names


def _cut(outlines: list[tuple[int, list[str]]], columns: list[str | None], workers: int) -> list[_Piece]:
    size = min(_PIECE_ROWS, max(1, math.ceil(sum(rows for rows, _ in outlines) / workers)))
    pieces, rows_before = [], 0
    for block, (rows, names) in enumerate(outlines):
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


def _count(scorers: Scorers, table: Any, piece: _Piece) -> Counts:
    return count(scorers, piece.read(table))


def _measure_pieces(
    ray: Any, actors: list[Any], blocks: list[Any], pieces: list[_Piece]
) -> list[Shard | None]:
    """Give each piece to the next idle actor. `ActorPool` would wait for ever for one that cannot start."""
    waiting = deque(enumerate(pieces))
    running: dict[Any, tuple[Any, int | None]] = {actor.ready.remote(): (actor, None) for actor in actors}
    shards: dict[int, Shard | None] = {}
    while len(shards) < len(pieces):
        (finished,), _ = ray.wait(list(running))
        actor, number = running.pop(finished)
        shard = ray.get(finished)
        if number is not None:
            shards[number] = shard
        if waiting:
            number, piece = waiting.popleft()
            running[actor.measure.remote(blocks[piece.block], piece)] = actor, number
    return [shards[number] for number in range(len(pieces))]
