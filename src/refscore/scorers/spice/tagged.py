"""Reading captions by rules over a tagger's output."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from refscore.scorers.spice.reader import ParsedCaption, PlaceOf, SceneTuple, check_lengths
from refscore.scorers.spice.word_classes import WordClasses
from refscore.text.patterns import unicode_pattern


@dataclass(frozen=True)
class TaggedReader:
    """The `CaptionReader` for a language that is built in."""

    #: A pattern for one letter of the language. A caption without any has no tuples.
    letters: str
    #: Returns the tagger's name and version, or raises the error that says how to install it.
    tagger: Callable[[], str]
    #: Raise this whenever a change to the rules can change a score.
    rules_version: int
    tuples: Callable[[str], list[SceneTuple]]
    classes: WordClasses

    @property
    def signature(self) -> str:
        return f"{self.tagger()}-rules{self.rules_version}"

    def check(self, captions: Sequence[str], place_of: PlaceOf) -> None:
        self.tagger()
        check_lengths(captions, place_of)

    def read(self, captions: Sequence[str], place_of: PlaceOf) -> list[ParsedCaption]:
        self.check(captions, place_of)
        texts = (text if unicode_pattern(self.letters).search(text) else "" for text in captions)
        return [ParsedCaption(text, self.tuples(text) if text else [], self.classes) for text in texts]
