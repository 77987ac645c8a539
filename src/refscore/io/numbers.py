"""Scores and human ratings, from the shapes in which files hold them."""

import math
import re
import unicodedata
from numbers import Number
from typing import Any

from refscore.errors import InputError
from refscore.io.rows import Row

_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def ratings_of(row: Row, system: str) -> dict[str, list[float]]:
    """Return one system's ratings of a row by aspect, such as "fluency". A lone aspect is under ""."""
    origin = next(part for part in row.origins if system in part.predictions)
    given = origin.human
    if isinstance(given, dict) and (len(origin.predictions) > 1 or system in given):
        given = given.get(system)
    elif given is not None and len(origin.predictions) > 1:
        raise InputError(
            f"{origin.place} has several systems, so its rating must map each system's name to a number."
            " In a table, give each system a row of its own, with its name in a column 'system'."
        )
    aspects = given if isinstance(given, dict) else {"": given}
    found = {aspect: _numbers(value, origin) for aspect, value in aspects.items()}
    return {aspect: numbers for aspect, numbers in found.items() if numbers}


def _numbers(value: Any, row: Row) -> list[float]:
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        value = re.split(r"[,\s]+", value[1:-1])
    numbers = (number_of(item, row, "rating") for item in (value if isinstance(value, list) else [value]))
    return [number for number in numbers if not math.isnan(number)]


def number_of(value: Any, row: Row, what: str) -> float:
    """Read a cell's number however it is spelt. A missing one is NaN."""
    text = unicodedata.normalize("NFKC", str(value)).strip().replace("−", "-")
    if text.lower() in _MISSING:
        return math.nan
    if _THOUSANDS.fullmatch(text):
        raise InputError(f"{row.place}: the comma in the {what} {value!r} may mark decimals or thousands.")
    try:
        is_number = isinstance(value, Number)
        number = float(
            value if is_number else text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text
        )
    except (ValueError, OverflowError):
        number = math.inf
    if math.isinf(number):
        raise InputError(f"{row.place}: the {what} must be a finite number, not {value!r:.80}.")
    return number
