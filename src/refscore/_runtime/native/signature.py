"""A kernel's annotations as types, and its arguments as the block of 8-byte slots that it reads."""

import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np
from numpy import ndarray

_SCALARS = {int: np.int64, float: np.float64, bool: np.bool_}
# An array's slot points past Python's header, at the fields that NumPy's C interface fixes.
_HEADER = object.__basicsize__


class Parameter(NamedTuple):
    """A scalar, which has 0 dimensions, an array, or a named tuple of parameters."""

    name: str
    dtype: Any
    dimensions: int = 0
    tuple_type: Any = None
    members: tuple["Parameter", ...] = ()

    def leaves(self) -> Iterator["Parameter"]:
        """Yield the scalars and arrays that it consists of."""
        for member in self.members:
            yield from member.leaves()
        if not self.members:
            yield self


class Signature:
    """Machine code would misread anything but the annotated types, so every call is checked."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name, code = function.__name__, function.__code__
        hints = get_type_hints(function, include_extras=True)
        self.parameters = tuple(_parse(name, hints[name]) for name in code.co_varnames[: code.co_argcount])
        self.result = None if hints["return"] is type(None) else _parse("result", hints["return"])
        if self.result and (self.result.dimensions or self.result.members):
            raise TypeError(f"The kernel {self._name} must return a number or None. Is it a subkernel?")
        self._leaves = leaves = [leaf for parameter in self.parameters for leaf in parameter.leaves()]
        self._has_tuples = any(parameter.members for parameter in self.parameters)
        self._arrays = [
            (at, leaf.dtype, leaf.dimensions) for at, leaf in enumerate(leaves) if leaf.dimensions
        ]
        self._pack = struct.Struct("".join(f"{'P' if x.dimensions else x.dtype.char}0q" for x in leaves)).pack

    def pack(self, arguments: Sequence[Any]) -> bytes:
        """Return the block. It holds the arrays' addresses, so `arguments` must outlive it."""
        try:
            slots = _flatten(self.parameters, arguments) if self._has_tuples else list(arguments)
            for at, dtype, dimensions in self._arrays:
                array = slots[at]
                if not (
                    isinstance(array, ndarray)
                    and (array.dtype is dtype or array.dtype == dtype)
                    and array.ndim == dimensions
                    and array.flags.c_contiguous
                ):
                    wanted = f"contiguous, {dimensions}-D and {dtype}"
                    raise TypeError(f"{self._leaves[at].name} must be {wanted}: {array!r:.200}")
                slots[at] = id(array) + _HEADER
            return self._pack(*slots)
        except (TypeError, ValueError, LookupError, OverflowError, struct.error) as error:
            raise TypeError(f"Wrong arguments for the kernel {self._name}: {error}") from None


def _flatten(parameters: Sequence[Parameter], values: Sequence[Any]) -> list[Any]:
    leaves = []
    for parameter, value in zip(parameters, values, strict=True):
        if not parameter.members:
            leaves.append(value)
        elif isinstance(value, parameter.tuple_type):
            leaves += _flatten(parameter.members, value)
        else:
            raise TypeError(f"{parameter.name} must be a {parameter.tuple_type.__name__}")
    return leaves


def _parse(name: str, hint: Any) -> Parameter:
    dimensions = 1
    if get_origin(hint) is Annotated:
        hint, dimensions = get_args(hint)
    if hasattr(hint, "_fields"):
        hints = get_type_hints(hint, include_extras=True)
        return Parameter(name, None, 0, hint, tuple(_parse(field, hints[field]) for field in hint._fields))
    if not get_args(hint):
        dimensions = 0
    while get_args(hint):  # The scalar type is the innermost of ndarray[shape, dtype[scalar]].
        hint = get_args(hint)[-1]
    scalar = _SCALARS.get(hint, hint)
    if not (isinstance(scalar, type) and issubclass(scalar, np.generic)):
        raise TypeError(f"A kernel cannot take {name}: {hint}.")
    return Parameter(name, np.dtype(scalar), dimensions)
