"""The interface between SPICE's two halves: parsing captions, and matching tuples.

A `CaptionReader` turns captions into tuples, and knows all about their language and parser. The other half
(`scene`, `measures` and `soft`) merges and matches tuples, and sees only `ParsedCaption`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Part
from refscore.scorers.spice.word_classes import ENGLISH, WordClasses

MAX_CHARACTERS = 10_000

#: Says where a caption is in the user's input, for an error message.
PlaceOf = Callable[[str], Part]
#: (object,), (object, attribute) or (subject, relation, object).
SceneTuple = tuple[str, ...]


class ParsedCaption(NamedTuple):
    """A caption as running text, and its tuples. The text is empty if the caption has no words to read."""

    text: str
    tuples: list[SceneTuple]
    classes: WordClasses = ENGLISH


#: A prediction and its references.
ParsedRow = tuple[ParsedCaption, list[ParsedCaption]]


class CaptionReader(Protocol):
    """Finds the objects, attributes and relations in captions."""

    @property
    def signature(self) -> str:
        """The name and version of the parser and its model."""

    def check(self, captions: Sequence[str], place_of: PlaceOf) -> None:
        """Refuse any caption that `read` would refuse, without loading a model."""

    def read(self, captions: Sequence[str], place_of: PlaceOf) -> list[ParsedCaption]:
        """Parse each caption."""


def check_lengths(captions: Sequence[str], place_of: PlaceOf) -> None:
    """Refuse a text that is far longer than any caption."""
    for caption in captions:
        if len(caption) > MAX_CHARACTERS:
            cause = f" has {len(caption):,} characters, and SPICE's limit is {MAX_CHARACTERS:,}."
            raise InputError(place_of(caption), cause)
