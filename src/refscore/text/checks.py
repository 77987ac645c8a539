"""The one input checker: it looks at every row, and its errors name the place."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from functools import reduce
from itertools import chain, islice
from operator import iadd
from typing import Any

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError
from refscore._runtime.kernels import Offsets
from refscore._runtime.messages import Part, Place
from refscore.text.tokens import offsets_of

MAX_CHARACTERS = 200_000


def as_list(column: object, name: Part) -> list[Any]:
    """Return the items of any ordered collection, as Python objects."""
    if isinstance(column, list):
        return column
    if isinstance(column, str):
        raise InputTypeError(name, " must be a list with one item per row, not a bare string. Write [text].")
    # A mapping or a data frame would yield its keys, and a set has no order.
    unordered = isinstance(column, bytes | Mapping | Set) or hasattr(column, "columns")
    if not unordered and isinstance(column, Iterable):
        for method in ("to_pylist", "tolist"):
            if hasattr(column, method):
                return as_list(getattr(column, method)(), name)
        return list(column)
    raise InputTypeError(name, f" must be a list, not {_describe(column)}.")


def in_pieces(column: object, name: str, size: int) -> Iterator[list[Any]]:
    """Yield a column's items in lists of this size, without holding all that a generator yields."""
    is_stream = isinstance(column, Iterable) and not hasattr(column, "__len__")
    items = iter(column if is_stream else as_list(column, name))  # type: ignore[call-overload]
    while piece := list(islice(items, size)):
        yield piece


def check_texts(column: object, name: str, first_row: int = 0) -> list[str]:
    """Return a new list of the column's texts. Errors count rows from `first_row`."""
    texts = as_list(column, name)
    if _all_plain(texts):
        return texts.copy()
    return [_check_text(text, Place(name, row)) for row, text in enumerate(texts, first_row)]


def check_references(column: object, name: str, first_row: int = 0) -> tuple[list[str], Offsets]:
    """Return the references of all rows end to end, and where each row's start."""
    rows = as_list(column, name)
    if (flat := flattened(rows)) and _all_plain(flat[0]):
        return flat
    groups = [_check_group(group, Place(name, row)) for row, group in enumerate(rows, first_row)]
    return list(chain.from_iterable(groups)), offsets_of(map(len, groups))


def flattened(rows: list[Any]) -> tuple[list[Any], Offsets] | None:
    """Return what `check_references` does if the rows have a usual shape. The texts are not checked."""
    kinds = set(map(type, rows))
    if kinds == {str}:
        return rows.copy(), np.arange(len(rows) + 1, dtype=np.int64)
    if kinds <= {list, tuple} and all(rows):
        return reduce(iadd, rows, []), offsets_of(map(len, rows))
    return None


def check_row_count(predictions: int, column: list[Any], name: str) -> None:
    """Refuse a column that does not have one item per prediction."""
    if len(column) == predictions:
        return
    message = f"predictions has {predictions} rows and {name} has {len(column)}; they must be equally long."
    lengths = {len(row) if isinstance(row, list | tuple | np.ndarray) else None for row in column}
    if name == "references" and lengths == {predictions}:
        message += (
            " The references look transposed (one list per reference set, as sacreBLEU takes them):"
            " give one list per prediction, such as list(zip(*references))."
        )
    elif name == "references" and predictions == 1 and lengths == {None}:
        message += " For several references to one prediction, write [[first, second]]."
    raise InputError(message)


def _all_plain(texts: list[Any]) -> bool:
    """Whether `_check_text` would accept every item, found without looking at each in Python."""
    try:
        # A piece at a time, so that the copy stays in the processor's cache.
        for start in range(0, len(texts), 512):
            piece = texts[start : start + 512]
            joined = "".join(piece)
            if len(joined) > MAX_CHARACTERS and max(map(len, piece)) > MAX_CHARACTERS:
                return False
            if not joined.isascii():
                joined.encode("utf-16")
    except (TypeError, UnicodeEncodeError):
        return False
    return True


def _check_group(group: object, place: Place) -> list[str]:
    if isinstance(group, str):
        return [_check_text(group, place)]
    if not isinstance(group, Iterable):
        raise InputTypeError(place, f" must be a string or a list of strings, not {_describe(group)}.")
    items = enumerate(as_list(group, place))
    # sacreBLEU, and data sets made for it, pad a row's references with None.
    texts = [_check_text(text, replace(place, item=i)) for i, text in items if text is not None]
    if not texts:
        raise InputError(place, " has no references; every row needs at least one.")
    return texts


def _check_text(text: object, place: Place) -> str:
    if not isinstance(text, str):
        hint = " Join the tokens with spaces, or decode the ids." if isinstance(text, list | tuple) else ""
        raise InputTypeError(place, f" must be a string, not {_describe(text)}.{hint}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(place, f" has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            place,
            f" is not valid Unicode: it has the lone surrogate U+{ord(text[error.start]):04X} at"
            f" character {error.start}. Was it decoded with the wrong encoding?",
        ) from None
    return text


def _describe(value: object) -> str:
    if value is None:
        return "None"
    if isinstance(value, float) and value != value:
        return "NaN (a missing value)"
    return f"{type(value).__name__} ({value!r})" if isinstance(value, int | float) else type(value).__name__
