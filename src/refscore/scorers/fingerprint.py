"""Telling users' functions apart, so that their scores get different signatures."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType

_PLAIN = (str, bytes, int, float, re.Pattern, type(None))
_DEPTH = 5


def fingerprint(functions: Iterable[object]) -> str:
    """Return a digest of the functions' code and of the plain values that they use, equal in every process.

    Pickling them would also take in caches and handles, which differ between workers that score alike.
    """
    described = ascii([_describe(function, _DEPTH) for function in functions])
    return hashlib.sha256(described.encode()).hexdigest()[:8]


def _describe(value: object, depth: int) -> object:
    if isinstance(value, _PLAIN):
        return (value.pattern, value.flags) if isinstance(value, re.Pattern) else value
    if not depth:
        return None
    inner = partial(_describe, depth=depth - 1)
    if isinstance(value, list | tuple):
        return list(map(inner, value))
    if isinstance(value, Set | dict):
        items = value.items() if isinstance(value, dict) else value
        return sorted(ascii(_describe(item, depth)) for item in items)
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_describe(constant, depth) for constant in value.co_consts]
    if isinstance(value, FunctionType):
        return inner(value.__code__), [inner(used) for used in _used_by(value, is_given=depth == _DEPTH)]
    if isinstance(value, MethodType):
        return value.__name__, inner(value.__self__)
    if isinstance(value, partial):
        return _describe(value.func, depth), inner(value.args), inner(value.keywords)
    if isinstance(owner := getattr(value, "__self__", None), _PLAIN) and owner is not None:
        return getattr(value, "__name__", None), inner(owner)  # Such as a pattern's findall.
    if hasattr(value, "__wrapped__"):
        return _describe(value.__wrapped__, depth - 1)
    name = getattr(value, "__qualname__", None) or getattr(value, "__name__", None)
    return name or (type(value).__qualname__, inner(_settings_of(value)))


def _used_by(function: FunctionType, *, is_given: bool) -> list[object]:
    cells = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            cells.append(cell.cell_contents)
    # The globals of the functions that it calls are mostly those of libraries.
    names = _names_in(function.__code__) if is_given else []
    return [function.__defaults__, function.__kwdefaults__, *cells, *map(function.__globals__.get, names)]


def _names_in(code: CodeType) -> list[str]:
    nested = [name for each in code.co_consts if isinstance(each, CodeType) for name in _names_in(each)]
    return [*code.co_names, *nested]


def _settings_of(instance: object) -> Mapping[str, object]:
    """An object's lists, dicts and private attributes are left out: libraries keep their caches there."""
    return {
        name: value
        for name, value in getattr(instance, "__dict__", {}).items()
        if isinstance(value, (*_PLAIN, tuple, Set, FunctionType)) and not name.startswith("_")
    }
