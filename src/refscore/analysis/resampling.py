"""Resamples as weights on the rows, and the intervals that follow from them."""

import math
import numbers
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError
from refscore._runtime.kernels import Floats
from refscore.core.statistics import Statistics, Sums

#: sacreBLEU's seed. With it, the bootstrap draws the same resamples as sacreBLEU's.
DEFAULT_SEED = 12345
# Resamples are drawn in blocks of about this many weights, so memory does not grow with their number.
_BLOCK_WEIGHTS = 1 << 21
_MOST_RESAMPLES = 1_000_000


def check_resampling(resamples: int, confidence: float, seed: int, *, least_resamples: int) -> None:
    """Refuse settings with which no interval can be drawn."""
    for name, value, least in (("resamples", resamples, least_resamples), ("seed", seed, 0)):
        if isinstance(value, bool) or not isinstance(value, numbers.Integral):
            raise InputTypeError(f"{name} must be a whole number, not {value!r:.80}.")
        if value < least:
            raise InputError(f"{name} must be at least {least}, not {value}.")
    if resamples > _MOST_RESAMPLES:
        raise InputError(f"resamples must be at most {_MOST_RESAMPLES:,}, not {resamples:,}.")
    if not isinstance(confidence, numbers.Real) or not 0 < confidence < 1:
        raise InputError(f"confidence must be between 0 and 1, such as 0.95, not {confidence!r:.80}.")


def bootstrap_weights(rows: int, resamples: int, seed: int | Sequence[int]) -> Iterator[Floats]:
    """Yield blocks of resamples. A resample holds the number of times that each row was drawn."""
    generator = np.random.default_rng(seed)
    for size in _block_sizes(rows, resamples):
        drawn = generator.integers(rows, size=(size, rows))
        drawn += np.arange(size)[:, None] * rows
        yield np.bincount(drawn.ravel(), minlength=size * rows).reshape(size, rows).astype(np.float64)


def coin_flips(rows: int, resamples: int, seed: int | Sequence[int]) -> Iterator[Floats]:
    """Yield blocks of resamples that give each row a weight of 0 or 1, with equal chances.

    sacreBLEU draws all flips in one call. NumPy makes 32 at a time and drops what a call leaves over, so we
    ask for multiples of 32 and keep the spare ones for the next block.
    """
    generator, spare = np.random.default_rng(seed), np.zeros(0, bool)
    for size in _block_sizes(rows, resamples):
        drawn = generator.integers(2, size=32 * math.ceil((size * rows - len(spare)) / 32), dtype=bool)
        flips, spare = np.split(np.concatenate([spare, drawn]), [size * rows])
        yield flips.reshape(size, rows).astype(np.float64)


def weighted_sums(parts: Sequence[Statistics], blocks: Iterable[Floats]) -> list[Sums]:
    """Return each part's sums under every resample. All get the same weights, which pairs them."""
    sums: list[dict[str, list[Floats]]] = [{name: [] for name in part.columns} for part in parts]
    for weights in blocks:
        for part, found in zip(parts, sums, strict=True):
            for name, column in part.columns.items():
                # Not `@`: BLAS starts threads that make products this small slower on a busy machine.
                found[name].append(np.einsum("ij,j->i", weights, column))
    return [{name: np.concatenate(pieces) for name, pieces in found.items()} for found in sums]


def percentile_interval(values: Floats, confidence: float) -> tuple[float, float]:
    """Return the range of the middle `confidence` of the values that are defined, or NaNs if none is."""
    ordered = np.sort(values[~np.isnan(values)])
    if not len(ordered):
        return math.nan, math.nan
    outside = math.floor(round(len(ordered) * (1 - confidence) / 2, 6))
    return float(ordered[outside]), float(ordered[-outside - 1])


def describe_intervals(resamples: int, confidence: float, seed: int) -> str:
    """Return the note that goes under a table of intervals."""
    return (
        f"Brackets hold {100 * confidence:g}% confidence intervals, from {resamples:,} resamples"
        f" with seed {seed}."
    )


def _block_sizes(rows: int, resamples: int) -> Iterator[int]:
    size = max(_BLOCK_WEIGHTS // rows, 1)
    return (min(size, resamples - start) for start in range(0, resamples, size))
