"""Checking columns of numbers and names: scores, ratings with gaps, systems and items."""

import math
import numbers
from collections.abc import Hashable, Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError, refuse_other_release
from refscore._runtime.kernels import Floats, Offsets
from refscore._runtime.messages import Place
from refscore.core.groups import is_missing, one_per_row
from refscore.text.checks import as_list


def named_columns(columns: Any, argument: str) -> dict[str, Any]:
    """Check a mapping or a data frame of named columns."""
    if columns is None:
        return {}
    if not isinstance(columns, Mapping) and not hasattr(columns, "columns"):
        raise InputTypeError(f"{argument} must map names to columns, not be a {type(columns).__name__}.")
    found = {}
    for name, column in columns.items():
        if not isinstance(name, str):
            raise InputTypeError(f"A name in {argument} must be a string, not {name!r:.80}.")
        if name in found:
            raise InputError(f"{argument} has two columns named {name!r}.")
        found[name] = column
    return found


def check_numbers(column: object, name: str) -> Floats:
    """Return a column of scores, with NaN for one that is missing."""
    refuse_other_release(column)
    return np.array([_number(each, name, row) for row, each in enumerate(as_list(column, name))], np.float64)


def check_ratings(column: object, rows: int, name: str = "human") -> list[list[float]]:
    """Return each row's ratings, without the missing ones."""
    ratings = []
    for row, given in enumerate(one_per_row(column, name, rows, "scores")):
        if isinstance(given, Iterable) and not isinstance(given, str):
            values = [
                _number(each, name, row, at) for at, each in enumerate(as_list(given, Place(name, row)))
            ]
        else:
            values = [_number(given, name, row)]
        ratings.append([value for value in values if not math.isnan(value)])
    return ratings


def number_labels(column: object, name: str, rows: int, kept: Iterable[int]) -> Offsets:
    """Check a column of names, and number those of the kept rows from 0, in order of appearance."""
    labels = one_per_row(column, name, rows, "scores")
    for row, label in enumerate(labels):
        if not isinstance(label, Hashable) or is_missing(label):
            raise InputTypeError(Place(name, row), f" must be a name or a number, not {label!r:.80}.")
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(labels[row], len(seen)) for row in kept], np.int64)


def _number(value: object, name: str, row: int, item: int | None = None) -> float:
    if is_missing(value):
        return math.nan
    if not isinstance(value, numbers.Real | Decimal | np.bool_):
        raise InputTypeError(Place(name, row, item), f" must be a number, not {value!r:.80}.")
    if math.isinf(value):
        raise InputError(Place(name, row, item), " is infinite.")
    return float(value)
