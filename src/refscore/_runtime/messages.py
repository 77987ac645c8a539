"""What errors and warnings are made of, so that each front end can word them for its own users.

A message is a sequence of parts. Python shows `Option("lang", "ko")` as lang='ko', the command line as a
flag, and the demo as one of its controls; a `Place` may become a file's line. Nothing parses the text.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias


@dataclass(frozen=True)
class Option:
    """An option that the user could give. With no value, the option as such is meant."""

    name: str
    value: object = ...

    def __str__(self) -> str:
        return f"{self.name}=" if self.value is ... else f"{self.name}={self.value!r}"


@dataclass(frozen=True)
class Place:
    """Somewhere in the user's input, counted from 0, as in references[12][1]."""

    column: str
    row: int | None = None
    #: Which of the row's references.
    item: int | None = None
    #: Whose predictions, where there are several systems.
    system: str | None = None

    def __str__(self) -> str:
        name = self.column if self.system is None else f"systems[{self.system!r}]"
        return name + "".join(f"[{index}]" for index in (self.row, self.item) if index is not None)


@dataclass(frozen=True)
class Plural:
    """In a warning, words that depend on how often it applies, which is known only once all rows are in.

    `{}` stands for that number: `Plural("{} row is", "{} rows are")`.
    """

    one: str
    several: str

    def worded(self, count: int) -> str:
        return (self.one if count == 1 else self.several).format(f"{count:,}")


ROWS = Plural("{} row", "{} rows")


def count_of(count: int, noun: str) -> str:
    """Return "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


Part: TypeAlias = str | Option | Place
#: A front end's wording of the parts that are not plain text.
Wording: TypeAlias = Callable[[Option | Place], str]


def render(parts: Iterable[Part], wording: Wording = str) -> str:
    """Return a message's text."""
    return "".join(part if isinstance(part, str) else wording(part) for part in parts)


class CountedWarning:
    """A warning that is counted over all rows, and issued once with the result.

    Two warnings that differ only in their row and column are equal, so counting them keeps the first place.
    `signature` is a field and a value to add to the result's signature, such as ("repaired", "reasoning").
    With a `least_share`, the warning is issued only if it applies to that share of the rows, and to several.
    """

    def __init__(
        self,
        kind: str,
        *parts: Part | Plural,
        signature: tuple[str, str] | None = None,
        least_share: float = 0,
    ) -> None:
        self.least_share = least_share
        self.kind = kind
        self.signature = signature
        self.parts = parts
        self._key = kind, *((part.system,) if isinstance(part, Place) else part for part in parts)

    def applies(self, count: int, rows: float) -> bool:
        """Tell whether to issue the warning, given its count and the number of rows."""
        return not self.least_share or count >= max(2, self.least_share * rows)

    def worded(self, count: int) -> list[Part]:
        """Return the parts, with the count filled in."""
        return [part.worded(count) if isinstance(part, Plural) else part for part in self.parts]

    def moved(self, move: Callable[[Place], Place]) -> "CountedWarning":
        """Return the same warning about another place."""
        return self.reworded(*(move(part) if isinstance(part, Place) else part for part in self.parts))

    def reworded(self, *parts: Part | Plural) -> "CountedWarning":
        """Return the same warning with another message."""
        return CountedWarning(self.kind, *parts, signature=self.signature, least_share=self.least_share)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CountedWarning) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"CountedWarning({self.kind!r})"


def in_system(place: Place, system: str) -> Place:
    """Add the system's name to a place in its predictions. Other inputs belong to no system."""
    return replace(place, system=system) if place.column == "predictions" else place
