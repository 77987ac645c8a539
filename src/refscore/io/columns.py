"""Which column is which: the usual names, and the user's word over them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from refscore.errors import InputError, warn
from refscore.io.files import InputFile

# Each role has tiers of names. A later tier is tried only if a file has no name of an earlier one.
_PREDICTION = (
    "predictions?|preds?|hypothes[ie]s|hyps?|candidates?|cands?|mt|predict|predicted",
    "(generated|predicted|prediction|pred|candidate)_?(text|caption|summary|translation|answer)"
    "|generated|generations?|(system|model)_?outputs?",
    "outputs?|responses?|completions?",
)
_NUMBERED = r"(_?\d+|_[a-z])?"
_REFERENCE = (
    rf"(references?|refs?)(_?(text|caption|summary|summaries|translation|answer)s?)?{_NUMBERED}|ref[a-d]",
    rf"(target|tgt|gold|ground_?truth|gt)s?(_?(text|caption|summary|translation|answer)s?)?{_NUMBERED}",
    rf"(caption|label|answer)s?{_NUMBERED}",
)
# These say only that there is text, so they serve a file that is given for one role.
_ANY_TEXT = ("captions?|translations?|summary|summaries|highlights", "texts?|sentences?")
_SOURCE = ("sources?|src|(source|src)_?(text|sentence)", "inputs?|input_text")
_ID = ("id", "image_?id|img_?id", "(segment|seg|sample|example|item|question|video|audio)_?id")
_HUMAN = ("human|human_?(score|rating)s?", "ratings?|mqm|mqm_score")
_SYSTEM = ("system|system_?(name|id)", "model|model_name")
# These may name a segment, but too often repeat to join files unasked. They show when a join is wrong.
_LABEL = re.compile(
    "|".join(_ID[1:])
    + "|(image|img|video|audio|file)_?(name|path|file)?|(doc|file|utt|sent|sentence)_?id"
    + "|key|uid|uuid|guid|qid|idx|index|path|url"
)
# One column per system, such as pred_large and pred_small, but not a fact about one, such as pred_score.
_SYSTEM_PREFIX = re.compile(
    r"(?:predictions?|pred|hypothesis|hyp)[ _.-]"
    r"(?!(?:id|len|length|score|time|token|(?:log_?)?prob|confidence|lang)s?$)(.+)",
    re.IGNORECASE,
)
# As references, these are as often a document or its class.
_VAGUE_REFERENCE = re.compile("labels?|texts?|sentences?")
_TEXT = re.compile("|".join((*_PREDICTION, *_REFERENCE, *_ANY_TEXT)))
_KNOWN = re.compile("|".join((_TEXT.pattern, *_SOURCE, *_ID, *_HUMAN, *_SYSTEM)))


class Layout(NamedTuple):
    """The columns of one kind of record that are read."""

    #: The column of each system, by the system's name. A usual name, which names no system, is under "".
    predictions: dict[str, str]
    references: list[str]
    source: str | None
    id: str | None
    human: str | None
    system: str | None
    #: The columns by which to check a join, by their plain names. The source is under "source".
    labels: Mapping[str, str] = {}

    def used(self) -> set[str | None]:
        """Return the names of all these columns."""
        single = (self.source, self.id, self.human, self.system)
        return {*self.predictions.values(), *self.references, *single, *self.labels.values()}


def plain_name(name: object) -> str:
    """Return a column's name without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", str(name)).casefold()).strip("_")


def is_usual_id(name: str) -> bool:
    """Whether a plain name is one that files are joined by unasked."""
    return any(re.fullmatch(tier, name) for tier in _ID)


@dataclass(frozen=True)
class Columns:
    """The column names that the user gave. The usual names stand in for the others."""

    prediction: Sequence[str] = ()
    reference: Sequence[str] = ()
    source: str | None = None
    id: str | None = None
    human: str | None = None
    system: str | None = None

    def count_known(self, cells: Sequence[object]) -> int:
        """Count the cells that look like column names, to tell the header from a title."""
        given = [*self.prediction, *self.reference, self.source, self.id, self.human, self.system]
        wanted = {plain_name(name) for name in given if name}
        names = [plain_name(cell) for cell in cells if isinstance(cell, str) and len(cell) < 200]
        return sum(name in wanted or bool(_KNOWN.fullmatch(name)) for name in names)

    def holds_text(self, name: str) -> bool:
        """Whether a column of this name could have predictions or references."""
        return name in (*self.prediction, *self.reference) or bool(_TEXT.fullmatch(plain_name(name)))

    def index_is_id(self, index: Sequence[object], names: Iterable[str]) -> bool:
        """Whether a data frame's index says which segment a row is better than its columns do."""
        plain = list(map(plain_name, names))
        if not index or any(is_usual_id(name) or name == plain_name(self.id or "id") for name in plain):
            return False
        is_row_number = all(str(label) == str(row) for row, label in enumerate(index))
        return not (is_row_number and any(map(_LABEL.fullmatch, plain)))

    def layout(self, names: Sequence[str], roles: Sequence[str], file: InputFile, place: str) -> Layout:
        """Find the columns of a file that is read for `roles`. It must have those of the first role."""
        finder = _Finder(list(names), file, place)
        predictions, references, source = {}, [], None
        # A column that the user gave one role is not also found for another.
        finder.taken = {plain_name(name) for name in (*self.prediction, *self.reference, self.source or "")}
        if "prediction" in roles:
            predictions = self._predictions(finder)
            finder.taken |= set(map(plain_name, predictions.values()))
        if "reference" in roles:
            tiers = [*_REFERENCE, *(_ANY_TEXT if roles[0] == "reference" else ())]
            references = [finder.named(name) for name in self.reference] or finder.family(tiers)
        if "source" in roles:
            tiers = [*_SOURCE, *(_ANY_TEXT if roles[0] == "source" else ())]
            source = finder.find(self.source) if self.source else finder.one(tiers, "source")
        if not {"prediction": predictions, "reference": references, "source": source}[roles[0]]:
            raise InputError(
                f"{place} has no {roles[0]} column. It has {finder.listed()}."
                f" Name the right one with --{roles[0]}-column."
            )
        texts = [*predictions.values(), *references]
        human = system = None
        if "prediction" in roles:
            finder.taken |= set(map(plain_name, texts))
            human = finder.find(self.human) if self.human else finder.first(_HUMAN)
            system = finder.named(self.system) if self.system else finder.first(_SYSTEM)
        labels = {} if self.id == "none" else finder.labels()
        layout = Layout(predictions, references, source, self._id(finder, texts), human, system, labels)
        is_guess = roles[0] == "reference" and not self.reference and set(names) - layout.used()
        if is_guess and _VAGUE_REFERENCE.fullmatch(plain_name(references[0])):
            finder.note_guess(references[0], "reference")
        return layout

    def _predictions(self, finder: "_Finder") -> dict[str, str]:
        if len(self.prediction) == 1:
            return {"": finder.named(self.prediction[0])}
        if self.prediction:
            return {name: finder.named(name) for name in self.prediction}
        if usual := finder.one(_PREDICTION[:2], "prediction"):
            return {"": usual}
        prefixed = {match[1]: name for name in finder.names if (match := _SYSTEM_PREFIX.fullmatch(name))}
        vague = None if prefixed else finder.one((*_PREDICTION[2:], *_ANY_TEXT), "prediction")
        if vague is None:
            return prefixed
        if self.count_known(finder.names) < len(finder.names):
            finder.note_guess(vague, "prediction")
        return {"": vague}

    def _id(self, finder: "_Finder", texts: list[str]) -> str | None:
        if self.id:
            # The files of one run may call it differently, so the usual names still count.
            return None if self.id == "none" else finder.find(self.id) or finder.first(_ID)
        # In COCO's files, id numbers the captions and image_id is what joins them.
        is_coco = list(map(plain_name, texts)) == ["caption"]
        return finder.first((_ID[1], *_ID) if is_coco else _ID)


class _Finder:
    """Looks names up among the columns of one record."""

    def __init__(self, names: list[str], file: InputFile, place: str) -> None:
        self.names = names
        self.file = file
        self.place = place
        self.taken: set[str] = set()

    def listed(self) -> str:
        return ", ".join(f"{name!r:.40}" for name in self.names[:20]) or "no columns"

    def find(self, wanted: str) -> str | None:
        alike = (name for name in self.names if plain_name(name) == plain_name(wanted))
        return wanted if wanted in self.names else next(alike, None)

    def named(self, wanted: str) -> str:
        found = self.find(wanted)
        if found is None:
            raise InputError(f"{self.place} has no column {wanted!r}. It has {self.listed()}.")
        return found

    def first(self, tiers: Sequence[str]) -> str | None:
        return next(iter(self._matches(tiers)), None)

    def one(self, tiers: Sequence[str], role: str) -> str | None:
        found = self._matches(tiers)
        if len(found) > 1:
            raise self._ambiguous(found, role)
        return found[0] if found else None

    def family(self, tiers: Sequence[str]) -> list[str]:
        """Return reference columns, which belong together if they differ only in their numbering."""
        found = self._matches(tiers)
        if len({re.sub(f"{_NUMBERED}$|(?<=^ref)[a-d]$", "", plain_name(name)) for name in found}) > 1:
            raise self._ambiguous(found, "reference")
        return found

    def labels(self) -> dict[str, str]:
        found = {plain_name(name): name for name in self.names if _LABEL.fullmatch(plain_name(name))}
        source = self.first(_SOURCE[:1])
        return {**found, "source": source} if source else found

    def note_guess(self, name: str, role: str) -> None:
        warn(
            f"{self.file.name}: of {self.listed()}, took {name!r} for the {role}."
            f" --{role}-column names another, or confirms it."
        )

    def _matches(self, tiers: Sequence[str]) -> list[str]:
        free = [name for name in self.names if plain_name(name) not in self.taken]
        by_tier = ([name for name in free if re.fullmatch(tier, plain_name(name))] for tier in tiers)
        return next(filter(None, by_tier), [])

    def _ambiguous(self, found: list[str], role: str) -> ValueError:
        return InputError(
            f"{self.place}: {' and '.join(map(repr, found))} could each be the {role}."
            f" Choose with --{role}-column."
        )
