"""Telling users' functions apart, so that their scores get different signatures."""

import dis
import hashlib
import re
from collections.abc import Iterable, Set
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType

_PLAIN = (str, bytes, int, float, re.Pattern, type(None))
_DEPTH = 5
# A larger collection is known by its size.
_MOST_ITEMS = 10_000
_WRITING_METHODS = frozenset(("add", "append", "extend", "setdefault", "update"))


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
    if isinstance(value, list | tuple | Set | dict) and len(value) > _MOST_ITEMS:
        return len(value)
    if isinstance(value, list | tuple):
        return list(map(inner, value))
    if isinstance(value, Set | dict):
        items = value.items() if isinstance(value, dict) else value
        return sorted(ascii(_describe(item, depth)) for item in items)
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_describe(constant, depth) for constant in value.co_consts]
    if isinstance(value, FunctionType):
        used = _used_by(value, is_given=depth == _DEPTH)
        return inner(value.__code__), list(map(inner, _settled(used, value)))
    if isinstance(value, MethodType):
        return value.__qualname__, inner(_settings_of(value.__self__, value.__func__))
    if isinstance(value, partial):
        return _describe(value.func, depth), inner(value.args), inner(value.keywords)
    if isinstance(owner := getattr(value, "__self__", None), _PLAIN) and owner is not None:
        return getattr(value, "__name__", None), inner(owner)  # Such as a pattern's findall.
    if hasattr(value, "__wrapped__"):
        return _describe(value.__wrapped__, depth - 1)
    name = getattr(value, "__qualname__", None) or getattr(value, "__name__", None)
    return name or (type(value).__qualname__, inner(_settings_of(value, type(value).__call__)))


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


def _settled(values: Iterable[object], function: object) -> list[object]:
    """Leave out the collections that a function may be filling, such as its cache."""
    code = getattr(function, "__code__", None)
    writes = code is not None and (
        not _WRITING_METHODS.isdisjoint(_names_in(code))
        or any(step.opname == "STORE_SUBSCR" for step in dis.get_instructions(code))
    )
    return [value for value in values if not (writes and isinstance(value, list | dict | set))]


def _settings_of(instance: object, method: object) -> list[object]:
    """An object's dicts and private attributes are left out: libraries keep their caches there."""
    public = (value for name, value in getattr(instance, "__dict__", {}).items() if not name.startswith("_"))
    return _settled(
        (each for each in public if isinstance(each, (*_PLAIN, tuple, list, Set, FunctionType))), method
    )
