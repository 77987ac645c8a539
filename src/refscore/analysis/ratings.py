"""Checking the columns of `correlate`: scores, ratings with gaps, and the names of systems and items."""

import math
import numbers
from collections.abc import Hashable, Iterable
from decimal import Decimal
from typing import Any

import numpy as np

from refscore.compiled import Floats, Offsets
from refscore.errors import InputError, InputTypeError
from refscore.text.checks import as_list


def check_scores(column: object) -> Floats:
    """Return the metric's scores, with NaN for one that is missing."""
    scores = enumerate(as_list(column, "scores"))
    return np.array([_number(score, f"scores[{row}]") for row, score in scores], np.float64)


def check_ratings(column: object, rows: int) -> list[list[float]]:
    """Return each row's ratings, without the missing ones."""
    ratings = []
    for row, given in enumerate(_one_per_row(column, "human", rows)):
        place = f"human[{row}]"
        if isinstance(given, Iterable) and not isinstance(given, str):
            values = [_number(value, f"{place}[{at}]") for at, value in enumerate(as_list(given, place))]
        else:
            values = [_number(given, place)]
        ratings.append([value for value in values if not math.isnan(value)])
    return ratings


def number_labels(column: object, name: str, rows: int, kept: Iterable[int]) -> Offsets:
    """Check a column of names, and number those of the kept rows from 0, in order of appearance."""
    labels = _one_per_row(column, name, rows)
    for row, label in enumerate(labels):
        if not isinstance(label, Hashable) or _is_missing(label):
            raise InputTypeError(f"{name}[{row}] must be a name or a number, not {label!r:.80}.")
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(labels[row], len(seen)) for row in kept], np.int64)


def _one_per_row(column: object, name: str, rows: int) -> list[Any]:
    items = as_list(column, name)
    if len(items) != rows:
        raise InputError(f"scores has {rows} rows and {name} has {len(items)}; they must be equally long.")
    return items


def _is_missing(value: object) -> bool:
    # pandas' NA is told by its name, so that pandas need not be imported.
    is_nan = isinstance(value, float | np.floating) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"


def _number(value: object, place: str) -> float:
    if _is_missing(value):
        return math.nan
    if not isinstance(value, numbers.Real | Decimal | np.bool_):
        raise InputTypeError(f"{place} must be a number, or None if it is missing, not {value!r:.80}.")
    if math.isinf(value):
        raise InputError(f"{place} is infinite.")
    return float(value)
