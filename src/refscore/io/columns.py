"""Finding each role's column: the one that the user names, that a known layout has, or with a usual name."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option
from refscore.io.cells import value_at
from refscore.io.names import (
    ANY_TEXT,
    KIND,
    NUMBERED,
    USUAL_NAMES,
    count_known,
    is_sentence,
    language_of,
    plain_name,
    without_language,
)
from refscore.io.source import InputFile

# The layouts of known tools and data sets: the columns that identify each, and the column for each role. The
# first match is used, and a role that it leaves out is found by the usual names. Columns are dotted paths, in
# which `*` stands for a language, and `a[b]` for the items of `a` at the positions in `b`.
_LAYOUTS: dict[str, tuple[str, dict[str, str]]] = {
    "lm-eval": ("doc_id filtered_resps", {"id": "doc_id", "system": "filter"}),
    "lighteval": (
        "doc.gold_index model_response.text_post_processed",
        {"prediction": "model_response.text_post_processed", "reference": "doc.choices[doc.gold_index]"},
    ),
    "lighteval, unprocessed": (
        "doc.gold_index model_response.text",
        {"prediction": "model_response.text", "reference": "doc.choices[doc.gold_index]"},
    ),
    "OpenAI's batches": ("custom_id response.body", {"prediction": "response.body.choices.0.message"}),
    "WMT and OPUS": ("translation.*", {"reference": "translation.*", "source": "translation.*"}),
    "XM3600": ("image/key *.caption", {"reference": "*.caption", "id": "image/key"}),
    "arXiv and PubMed": ("article abstract", {"reference": "abstract"}),
    # Here `id` numbers the captions.
    "COCO": ("image_id caption", {"id": "image_id"}),
    "MSR-VTT": ("video_id caption", {"id": "video_id"}),
    "audio captions": ("audio_id caption", {"id": "audio_id"}),
}
_TEXTS = ("prediction", "reference")
# One column per system, such as pred_large and pred_small, but not a fact about one, such as pred_score.
_FACT = "id|len|length|score|time|token|(log_?)?prob|confidence|lang|text"
_SYSTEM = re.compile(rf"(?i)(predictions?|pred|hypothesis|hyp)[ _.-](?!({_FACT})s?$).+")


class Columns:
    """The roles of one record's columns. `place` names the record in messages."""

    def __init__(self, record: dict[str, Any], file: InputFile, place: str) -> None:
        self._record, self._file, self._place, self._reading = record, file, place, file.reading
        layouts = (roles for paths, roles in _LAYOUTS.values() if all(map(self._paths, paths.split())))
        self._layout = next(layouts, {})
        given = (*file.reading.prediction_column, *file.reading.reference_column)
        #: A column that has one role is not also found for another.
        self._taken = {name for each in given for name in self._find(each)}
        self.roles = roles = {file.roles[0]: ["text"]} if list(record) == ["text"] else self._roles()
        self._taken.update(*roles.values())
        if not file.columns:
            self._check_rivals()
            file.columns, file.id_column = roles, plain_name("".join(roles.get("id", ())[:1]))
        for role in file.columns.keys() & _TEXTS:
            # References may come and go by number, but no other column stands in for them.
            if plain_name(roles.get(role, [""])[0])[:3] != plain_name(file.columns[role][0])[:3]:
                raise InputError(f"{place} has no {file.columns[role][0]!r}, unlike the rows before it.")
        predicted = roles.get("prediction", [])
        prefix = r"^" if file.reading.prediction_column else r"^[a-zA-Z]+[ _.-]"
        #: The system of each column of predictions. A lone column names none.
        self.systems = {name: re.sub(prefix, "", name) if predicted[1:] else "" for name in predicted}
        self.facts = {role: names[0] for role, names in roles.items() if role not in _TEXTS}
        others = [name for name in record if name not in (*predicted, *roles.get("reference", ()))]
        if not predicted and self._layout.get("id") and not file.reading.id_column:
            others = [name for name in others if name != "id"]  # It numbers the captions.
        #: The other columns by their plain names, and those that are kept whatever they hold.
        self.others = {plain_name(name): name for name in others + roles.get("id", [])}
        self.extra = {plain_name(of): name for of in file.reading.extra_columns for name in self._find(of)}
        self.nested = {*chain(*roles.values()), *self.extra.values()} - record.keys()

    def _roles(self) -> dict[str, list[str]]:
        self.roles = {}
        for role in (role for role in USUAL_NAMES if role in self._file.roles):
            given = self._reading.named(role)
            found = [name for each in given if each != "none" for name in self._find(each)]
            missing = [each for each in given if role in _TEXTS and not self._find(each)]
            # The files of one run may call their ids differently, so the usual names still count.
            if not given or (role == "id" and not found and given != ["none"]):
                found = self._recognised(role)
            if missing or (not found and role == self._file.roles[0]):
                message = f"{self._place} has no {f'column {missing[0]!r}' if missing else f'{role} column'}."
                message += f" It has {', '.join(f'{name!r:.40}' for name in [*self._record][:30])}."
                raise InputError(message, " Give its path or position with ", Option(f"{role}_column"), ".")
            self.roles |= {role: found} if found else {}
            self._taken.update(found)
        return self.roles

    def _find(self, wanted: str) -> list[str]:
        """Return the column that has this name, path or position, or those of a list with commas."""
        names, letters = list(self._record), plain_name(wanted).replace("_", "")
        if value_at(self._record, wanted) is not None or wanted in names:
            return [wanted]
        if alike := [name for name in names if plain_name(name).replace("_", "") == letters]:
            return alike[:1]
        if re.fullmatch("[1-9][0-9]{0,5}", wanted):
            return names[int(wanted) - 1 : int(wanted)]
        parts = [self._find(part.strip()) for part in wanted.split(",")] if "," in wanted else []
        # Each file need have only one of the ids' names.
        return [*chain(*parts)] if all(parts) or wanted == self._reading.id_column else []

    def _check_rivals(self) -> None:
        """Raise an error if a column has a vague name and another column could be the one to score."""
        free = [name for name in self._record if name not in self._taken and is_sentence(self._record[name])]
        rivals = [name for name in free if name.lower() == "text" or not count_known([name], self._reading)]
        genres = [name for name in free if re.fullmatch(ANY_TEXT[0], plain_name(name))]
        for role in self.roles.keys() & _TEXTS if free and not self._file.is_annotations else ():
            name = plain_name(column := self.roles[role][0])
            is_class = name in ("label", "labels", "target") and not is_sentence(self._record[column])
            vague = ANY_TEXT if role == "prediction" else ANY_TEXT[1:2] * (self._file.roles[0] == role)
            if (is_class or re.fullmatch("|".join(vague), name)) and not self._reading.named(role):
                self._only([column, *(genres if name == "target" else rivals)], role)

    def _recognised(self, role: str) -> list[str]:
        usual, is_main = USUAL_NAMES[role], role == self._file.roles[0]
        if role not in _TEXTS:
            found = self._declared(role) or self._named([*usual, *ANY_TEXT * is_main])
            return self._only(found, role) if role == "source" else found[:1]
        if role == "prediction":
            wide = [name for name in self._record if name not in self._taken and _SYSTEM.fullmatch(name)]
            # Systems may be named like languages, as in pred_de and pred_fr.
            if wide and not (self._reading.lang and all(without_language(name)[1] for name in wide)):
                return self._only(self._named(usual[:2]), role) or wide
            found = self._declared(role) or self._in_language(usual, role)
            found = found or ([] if "reference" in self._file.roles else self._declared("reference"))
            return self._only(found or self._in_language(ANY_TEXT, role), role)
        # Beside generated_summary or pred_text, the reference is summary or text.
        made = plain_name("".join(self.roles.get("prediction", ())))
        has_twin = re.fullmatch(USUAL_NAMES["prediction"][1], made) and made != "generated_text"
        twin = f"(?={KIND})({made.replace('_', '|')}){NUMBERED}" if has_twin else "(?!)"
        tiers = [usual[1], twin, *usual[2:4], *ANY_TEXT * is_main, *usual[4:]]
        found = self._in_language(usual[:1], role) or self._declared(role) or self._in_language(tiers, role)
        if len({re.sub(f"{NUMBERED}$|(?<=^ref)[a-d]$", "", without_language(name)[0]) for name in found}) > 1:
            self._only(found, role)
        # By number, because in some metrics the first reference wins a tie.
        return sorted(found, key=lambda name: int("0" + "".join(re.findall("[0-9]{1,9}$", name))))

    def _declared(self, role: str) -> list[str]:
        """Return the column that a known layout has for a role.

        If the layout has two languages, the source is the one that `lang` does not name.
        """
        path = self._layout.get(role, "")
        found = self._paths(path) if path else {}
        if "*" not in path:
            return list(found.values())
        lang = self._reading.lang if self._reading.lang in found else language_of(self._reading.lang)
        wanted = [at for key, at in found.items() if lang in (key, language_of(key)) or at in self._taken]
        if role == "source":
            return [at for at in found.values() if at not in wanted] if len(found) == 2 and wanted else []
        return self._only(wanted or list(found.values()), role, Option("lang"), " or ")

    def _paths(self, path: str) -> dict[str, str]:
        """Return the paths that the record has, by the key that stands for the `*`."""
        start, star, _ = path.partition("*")
        holder = value_at(self._record, start[:-1]) if start else self._record
        keys = (holder if isinstance(holder, dict) else ()) if star else [""]
        paths = {key: path.replace("*", key) for key in keys}
        return {key: each for key, each in paths.items() if value_at(self._record, each) is not None}

    def _named(self, tiers: Sequence[str]) -> list[str]:
        free = [name for name in self._record if name not in self._taken]
        by_tier = ([name for name in free if re.fullmatch(tier, plain_name(name))] for tier in tiers)
        return next(filter(None, by_tier), [])

    def _in_language(self, tiers: Sequence[str], role: str) -> list[str]:
        """Find columns as `_named` does, but allow a language in the name, as in caption_ko."""
        wanted = language_of(self._reading.lang)
        free = {name: without_language(name, wanted) for name in self._record if name not in self._taken}
        for tier in tiers:
            found: dict[str | None, list[str]] = {}
            for name, (kind, language) in free.items():
                if re.fullmatch(tier, kind):
                    found.setdefault(language, []).append(name)
            if wanted and (chosen := found.get(wanted) or found.get(None)):
                return chosen
            self._only([names[0] for names in found.values()], role, Option("lang"), " or ")
            if found and not wanted:
                return found.popitem()[1]
        return []

    def _only(self, found: list[str], role: str, *other_fix: str | Option) -> list[str]:
        if len(found) > 1:
            message = f"{self._place}: {' and '.join(map(repr, found[:20]))} could each be the {role}."
            raise InputError(message, " Choose with ", *other_fix, Option(f"{role}_column"), ".")
        return found
