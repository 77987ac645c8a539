"""The project's errors and its warning. Programs read their fields; their text is for people."""

import difflib
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType

from refscore._runtime.messages import CountedWarning, Part, Place, Wording, render

# A module from the Hub has its own copy of the package, named with a digest.
_OWN_MODULE = re.compile(r"refscore(_[0-9a-f]{12})?[.]")
_RECORDS: "ContextVar[tuple[list[RefscoreWarning], ...]]" = ContextVar("records", default=())


class WordedException(Exception):
    """What errors and warnings share: a message in parts, and the fields that follow from it."""

    def __init__(self, *parts: Part, kind: str | None = None) -> None:
        super().__init__(render(parts))
        self.parts = parts
        #: A short name for this sort of error or warning, such as "special-tokens".
        self.kind = kind

    @property
    def place(self) -> Place | None:
        """The first place that the message names."""
        return next((part for part in self.parts if isinstance(part, Place)), None)

    @property
    def row(self) -> int | None:
        """The first row concerned, counted from 0."""
        return None if self.place is None else self.place.row

    @property
    def column(self) -> str | None:
        """The input concerned, such as "predictions"."""
        return None if self.place is None else self.place.column

    def worded(self, wording: Wording) -> str:
        """Return the message, with its options and places as a front end calls them."""
        return render(self.parts, wording)

    def move(self, move: Callable[[Place], Part]) -> None:
        """Replace each place in the message, for example by the row's line in a file."""
        self.parts = tuple(move(part) if isinstance(part, Place) else part for part in self.parts)
        self.args = (render(self.parts),)


class RefscoreError(WordedException):
    """An error that the user can put right. Any other exception is a bug or comes from the system."""


class InputError(RefscoreError, ValueError):
    """A text, a file or an option cannot be used."""


class InputTypeError(RefscoreError, TypeError):
    """An argument has the wrong type, or an unknown name."""


class MissingExtraError(RefscoreError, ModuleNotFoundError):
    """An optional package is needed."""


class NonFiniteScoreError(RefscoreError, FloatingPointError):
    """A model gave NaN or infinity."""


class RefscoreWarning(WordedException, UserWarning):
    """The score is correct for the text that was given, but may not be what the user meant to measure."""

    #: How many rows or texts it applies to, where they were counted.
    count: int | None = None

    @classmethod
    def of(cls, counted: CountedWarning, count: int = 1) -> "RefscoreWarning":
        """Return the warning to issue for one that was counted this many times."""
        warning = cls(*counted.worded(count), kind=counted.kind)
        warning.count = count
        return warning

    @classmethod
    def all_of(cls, counts: Mapping[CountedWarning, int], rows: float) -> list["RefscoreWarning"]:
        """Return the warnings to issue for what was counted in this many rows."""
        return [cls.of(counted, count) for counted, count in counts.items() if counted.applies(count, rows)]


def warn(*parts: Part, kind: str | None = None) -> None:
    """Issue a `RefscoreWarning` with this message."""
    issue(RefscoreWarning(*parts, kind=kind))


def issue(warning: RefscoreWarning) -> None:
    """Issue a warning against the nearest caller outside the package."""
    for record in _RECORDS.get():
        record.append(warning)
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and _OWN_MODULE.match(frame.f_globals.get("__name__", "")):
        frame = frame.f_back
        level += 1
    warnings.warn(warning, stacklevel=level)


@contextmanager
def recorded() -> Iterator[list[RefscoreWarning]]:
    """Collect the warnings that this thread issues in the block. They are issued all the same."""
    found: list[RefscoreWarning] = []
    token = _RECORDS.set((*_RECORDS.get(), found))
    try:
        yield found
    finally:
        _RECORDS.reset(token)


def refuse_other_release(value: object) -> None:
    """Raise an error if `value` was made by another release of refscore, such as a Hub module's copy."""
    modules = [kind.__module__ for kind in type(value).__mro__]
    packages = {module.partition(".")[0] for module in modules if _OWN_MODULE.match(module)}
    if packages - {__name__.partition(".")[0]}:
        raise InputTypeError(
            f"This {type(value).__name__} was made by another release of refscore. Install the release that"
            " the module from the Hub has, or load the module with refscore.load."
        )


def unknown_name(kind: str, name: object, known: Iterable[str]) -> str:
    """Return the message for a name that is not among `known`, suggesting the nearest."""
    choices = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices)}."
