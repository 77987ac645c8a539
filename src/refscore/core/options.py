"""Declaring a scorer's options, and checking them against the annotations of their dataclass."""

import dataclasses
import math
import numbers
import types
from collections.abc import Container, Iterable, Mapping, Sequence, Set
from functools import cache
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError, unknown_name

Options = TypeVar("Options")
_Value = TypeVar("_Value")

_HIGHEST_ORDER = 20
_WRONG = object()
_ONE_LANGUAGE = (
    "lang must be one code here. Give a code for each row along with the rows, as in"
    " score(..., lang=codes), or name a reward's lang_column."
)
_TYPE_NAMES = {bool: "True or False", int: "a whole number", float: "a finite number", str: "a string"}


def variant_only(default: _Value) -> _Value:
    """Declare an option that only a variant can set. Users cannot give it, and no message lists it."""
    return dataclasses.field(default=default, metadata={"variant_only": True})


def replacing(other: str, *, default: _Value) -> _Value:
    """Declare an option that says the same as `other`, so that `with_options` drops an earlier `other`."""
    return dataclasses.field(default=default, metadata={"replaces": other})


@cache
def option_types(options_class: Any) -> dict[str, Any]:
    """Return the type of each option that users can give."""
    hints = get_type_hints(options_class)
    fields = dataclasses.fields(options_class)
    return {field.name: hints[field.name] for field in fields if "variant_only" not in field.metadata}


def given_options(options_class: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out the options that are None, unless an option allows None and has another default."""
    known = option_types(options_class)
    return {
        name: value
        for name, value in options.items()
        if value is not None
        or (type(None) in get_args(known.get(name)) and getattr(options_class, name) is not None)
    }


def replaced_by(options_class: Any, names: Iterable[str]) -> list[str | None]:
    """Return the options that these options replace."""
    fields = dataclasses.fields(options_class)
    return [field.metadata.get("replaces") for field in fields if field.name in names]


def build_options(
    options_class: type[Options], metric: str, preset: Mapping[str, object], options: Mapping[str, object]
) -> Options:
    """Fill the dataclass with a variant's values and then the user's, refusing unknown names and wrong types.

    Sequences become tuples.
    """
    known = option_types(options_class)  # type: ignore[arg-type]
    for name in options.keys() - known.keys():
        others = [other for other in ("variant", "clean", "raw", "details") if other != name]
        raise InputTypeError(unknown_name(f"{metric} option", name, [*known, *others]))
    values = {**preset, **given_options(options_class, options)}
    return options_class(
        **{name: check_option(name, value, known.get(name, Any)) for name, value in values.items()}
    )


def check_option(name: str, value: object, kind: Any) -> Any:
    """Return the value as this type, or refuse it."""
    checked = _convert(value, kind)
    if checked is _WRONG:
        if name == "lang" and isinstance(value, Iterable):
            raise InputTypeError(_ONE_LANGUAGE)
        choices = _choices(kind)
        if choices and isinstance(value, str):
            raise InputError(unknown_name(name, value, choices))
        raise InputTypeError(f"{name} must be {_describe(kind)}, not {value!r:.80}.")
    return checked


def share_out(
    options: Mapping[str, Any], takers: Sequence[Iterable[str]], whole: str
) -> list[dict[str, Any]]:
    """Give each of several scorers the options that it takes. Refuse an option that none of them takes."""
    known = dict.fromkeys(name for names in takers for name in names)
    for name in options.keys() - known.keys():
        raise InputTypeError(unknown_name(f"{whole} option", name, known))
    return [{name: options[name] for name in names if name in options} for names in takers]


def ngram_weights(
    weights: Sequence[float] | None, orders: int, order_option: str, given: Container[str]
) -> tuple[float, ...]:
    """Return one weight for each n-gram order: the given ones, or equal ones.

    If the user gave weights and no highest order, there are as many orders as weights.
    """
    if weights and order_option not in given:
        orders = len(weights)
    if not 1 <= orders <= _HIGHEST_ORDER:
        raise InputError(f"{order_option} must be from 1 to {_HIGHEST_ORDER}, not {orders}.")
    if weights is None:
        return (1 / orders,) * orders
    if len(weights) != orders:
        raise InputError(
            f"weights has {len(weights)} values and {order_option} is {orders}; they must agree."
        )
    # Loose enough for the customary (0.33, 0.33, 0.33).
    if min(weights) < 0 or abs(sum(weights) - 1) > 0.0101:
        raise InputError(f"weights must not be negative and must add up to 1, unlike {list(weights)}.")
    return tuple(weights)


def _is_union(kind: Any) -> bool:
    return get_origin(kind) in (Union, types.UnionType)


def _convert(value: Any, kind: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    is_flag = isinstance(value, bool | np.bool_)
    if kind is Any or kind is object:
        return value
    if _is_union(kind):
        attempts = (_convert(value, member) for member in arguments)
        return next((attempt for attempt in attempts if attempt is not _WRONG), _WRONG)
    if origin is Literal:
        return value if isinstance(value, str | int) and value in arguments else _WRONG
    if kind is bool:
        return bool(value) if is_flag or (type(value) is int and value in (0, 1)) else _WRONG
    if kind is int:
        return int(value) if isinstance(value, numbers.Integral) and not is_flag else _WRONG
    if kind is float:
        is_number = isinstance(value, numbers.Real) and not is_flag
        return float(value) if is_number and math.isfinite(value) else _WRONG
    if origin in (Sequence, tuple):
        if isinstance(value, str | bytes | Mapping | Set) or not isinstance(value, Iterable):
            return _WRONG
        items = tuple(_convert(item, arguments[0]) for item in value)
        return _WRONG if any(item is _WRONG for item in items) else items
    return value if isinstance(value, origin or kind) else _WRONG


def _choices(kind: Any) -> list[str]:
    if _is_union(kind):
        return [choice for member in get_args(kind) for choice in _choices(member)]
    return list(map(str, get_args(kind))) if get_origin(kind) is Literal else []


def _describe(kind: Any) -> str:
    if _is_union(kind):
        return " or ".join(_describe(member) for member in get_args(kind) if member is not type(None))
    if get_origin(kind) is Literal:
        return f"one of {', '.join(map(repr, get_args(kind)))}"
    if get_origin(kind) in (Sequence, tuple):
        return f"a list, each item {_describe(get_args(kind)[0])}"
    return _TYPE_NAMES.get(kind) or f"a {(get_origin(kind) or kind).__name__}"
