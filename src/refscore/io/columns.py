"""Which column is which: the usual names, and the user's word over them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from refscore.errors import InputError
from refscore.io.files import InputFile
from refscore.io.names import (
    ANY_TEXT,
    HUMAN,
    ID,
    NUMBERED,
    PREDICTION,
    REFERENCE,
    SOURCE,
    SYSTEM,
    count_known,
    looks_like_id,
    plain_name,
    wanted_language,
    without_language,
)
from refscore.messages import Option

# One column per system, such as pred_large and pred_small, but not a fact about one, such as pred_score.
_SYSTEM_PREFIX = re.compile(
    r"(?:predictions?|pred|hypothesis|hyp)[ _.-]"
    r"(?!(?:id|len|length|score|time|token|(?:log_?)?prob|confidence|lang)s?$)(.+)",
    re.IGNORECASE,
)
# As references, these are as often a document or its class.
_VAGUE_REFERENCE = re.compile("labels?|texts?|sentences?")


class Layout(NamedTuple):
    """The columns of one kind of record."""

    #: The column of each system, by the system's name. A usual name, which names no system, is under "".
    predictions: dict[str, str]
    references: list[str]
    source: str | None = None
    id: str | None = None
    human: str | None = None
    system: str | None = None
    #: All but the predictions and references, with their plain names. The source's is "source".
    others: Sequence[tuple[str, str]] = ()


def layout_of(names: Sequence[str], file: InputFile, place: str) -> Layout:
    """Find the columns of a record, which `place` names."""
    role, reading = file.roles[0], file.reading
    if list(names) == ["text"]:
        predictions = {"": "text"} if role == "prediction" else {}
        return Layout(predictions, ["text"] * (role == "reference"), "text" if role == "source" else None)
    finder = _Finder(list(names), file, place)
    predictions = finder.predictions() if role == "prediction" else {}
    finder.taken |= set(map(plain_name, predictions.values()))
    references = finder.references() if "reference" in file.roles else []
    source = finder.source() if "source" in file.roles else None
    if not {"prediction": predictions, "reference": references, "source": source}[role]:
        problem = f"{place} has no {role} column. It has {finder.listed()}."
        raise InputError(problem, " Name the right one with ", Option(f"{role}_column"), ".")
    texts = [*predictions.values(), *references]
    finder.taken |= set(map(plain_name, texts))
    human = system = None
    if role == "prediction":
        human = finder.find(reading.human_column) if reading.human_column else finder.first(HUMAN)
        system = finder.named(reading.system_column) if reading.system_column else finder.first(SYSTEM)
    id = finder.id(texts)
    others = {name: plain_name(name) for name in names if name not in texts}
    if usual_source := finder.first(SOURCE[:1]):
        others[usual_source] = "source"
    if role == "reference" and id and plain_name(id) != "id" and not reading.id_column:
        others.pop(finder.find("id") or "", None)  # It numbers the captions.
    is_guess = role == "reference" and not reading.reference_column and finder.has_unknown_names()
    if is_guess and _VAGUE_REFERENCE.fullmatch(plain_name(references[0])):
        finder.note_guess(references[0], "reference")
    return Layout(predictions, references, source, id, human, system, list(others.items()))


class _Finder:
    """Looks roles up among the columns of one record."""

    def __init__(self, names: list[str], file: InputFile, place: str) -> None:
        self.names, self.file, self.place, self.reading = names, file, place, file.reading
        given = (*self.reading.prediction_column, *self.reading.reference_column, self.reading.source_column)
        #: A column that has one role is not also found for another.
        self.taken = {plain_name(name) for name in given if name}

    def predictions(self) -> dict[str, str]:
        if given := self.reading.prediction_column:
            return {name if len(given) > 1 else "": self.named(name) for name in given}
        prefixed = {match[1]: name for name in self.names if (match := _SYSTEM_PREFIX.fullmatch(name))}
        # Systems may be named like languages, as in pred_de and pred_fr.
        is_wide = prefixed and not (self.reading.lang and all(without_language(name)[1] for name in prefixed))
        usual = self._matches(PREDICTION[:2]) if is_wide else self._in_language(PREDICTION[:2], "prediction")
        if usual or prefixed:
            return {"": self._only(usual, "prediction")} if usual else prefixed
        vague = self._in_language((*PREDICTION[2:], *ANY_TEXT), "prediction")
        if len(vague) == 1 and self.has_unknown_names():
            self.note_guess(vague[0], "prediction")
        return {"": self._only(vague, "prediction")} if vague else {}

    def references(self) -> list[str]:
        """Return columns that differ only in their numbering."""
        if given := self.reading.reference_column:
            return list(map(self.named, given))
        tiers = [*REFERENCE, *(ANY_TEXT if self.file.roles[0] == "reference" else ())]
        found = self._in_language(tiers, "reference")
        if len({re.sub(f"{NUMBERED}$|(?<=^ref)[a-d]$", "", without_language(name)[0]) for name in found}) > 1:
            self._only(found, "reference")
        # By number, because in some metrics the first reference wins a tie.
        numbers = [re.search(r"\d{1,9}$", name) for name in found]
        ranks = {name: int(number[0]) for name, number in zip(found, numbers, strict=True) if number}
        return sorted(found, key=ranks.__getitem__) if len(ranks) == len(found) else found

    def source(self) -> str | None:
        if self.reading.source_column:
            return self.find(self.reading.source_column)
        found = self._matches([*SOURCE, *(ANY_TEXT if self.file.roles[0] == "source" else ())])
        return self._only(found, "source") if found else None

    def id(self, texts: list[str]) -> str | None:
        if given := self.reading.id_column:
            # The files of one run may call it differently, so the usual names still count.
            return None if given == "none" else self.find(given) or self.first(ID)
        kinds = [without_language(name)[0] for name in texts]
        if "filtered_resps" in kinds:  # lm-eval's samples.
            return self.first(("doc_id", *ID))
        # In COCO's files, id numbers the captions and image_id is what joins them.
        return self.first((ID[1], "(video|audio)_?id", *ID) if kinds == ["caption"] else ID)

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

    def has_unknown_names(self) -> bool:
        """Whether a column that we cannot place might be the text. Data sets have many that are not."""
        return count_known(self.names, self.reading) < len(self.names) and not self.file.is_annotations

    def note_guess(self, name: str, role: str) -> None:
        problem = f"{self.file.name}: of {self.listed()}, took {name!r} for the {role}. "
        self.file.warn(
            f"guessed-{role}", problem, Option(f"{role}_column"), " names another, or confirms it."
        )

    def _matches(self, tiers: Sequence[str]) -> list[str]:
        free = [name for name in self.names if plain_name(name) not in self.taken]
        by_tier = ([name for name in free if re.fullmatch(tier, plain_name(name))] for tier in tiers)
        return next(filter(None, by_tier), [])

    def _in_language(self, tiers: Sequence[str], role: str) -> list[str]:
        """As `_matches`, where a name may also say its language, as caption_ko does."""
        wanted = wanted_language(self.reading)
        free = {
            name: without_language(name, wanted) for name in self.names if plain_name(name) not in self.taken
        }
        for tier in tiers:
            found: dict[str | None, list[str]] = {}
            for name, (kind, language) in free.items():
                if re.fullmatch(tier, kind):
                    found.setdefault(language, []).append(name)
            if wanted and (chosen := found.get(wanted) or found.get(None)):
                return chosen
            if len(found) > 1 and None in found and tier in (PREDICTION[0], REFERENCE[0]):
                self.note_guess(found[None][0], role)
                return found[None]
            if len(found) > 1:
                raise self._ambiguous([names[0] for names in found.values()], role, Option("lang"), " or ")
            if found and not wanted:
                language, names = found.popitem()
                # The other may be in a language that we do not know by that name.
                others = (name for name in free if name not in names and not looks_like_id(plain_name(name)))
                if language and any(free[names[0]][0] in plain_name(name).split("_") for name in others):
                    self.note_guess(names[0], role)
                return names
        return []

    def _only(self, found: list[str], role: str) -> str:
        if len(found) > 1:
            raise self._ambiguous(found, role)
        return found[0]

    def _ambiguous(self, found: list[str], role: str, *other_fix: str | Option) -> InputError:
        problem = f"{self.place}: {' and '.join(map(repr, found))} could each be the {role}."
        return InputError(problem, " Choose with ", *other_fix, Option(f"{role}_column"), ".")
