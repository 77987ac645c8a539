"""Reading each row's language from a column."""

from collections.abc import Sequence

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option
from refscore.io.names import language_of
from refscore.io.segments import Segment
from refscore.text.inspection.scripts import LANGUAGES
from refscore.text.languages import language_code, target_language
from refscore.text.patterns import unicode_pattern

OR_AS_ONE = " To score all rows as one language, pass ", Option("lang_column", "none"), "."


class LanguageColumn:
    """A column that was not asked for is passed over if none of its values is the texts' language."""

    def __init__(self) -> None:
        self._labels: dict[str, str | None] = {}
        self._problem = ""

    def read(self, rows: Sequence[Segment]) -> list[str | None]:
        """Return the language or pair of each row in the next block."""
        keys, own = [_cell(row).lower() for row in rows], dict[str, list[Segment]]()
        for key, row in zip(keys, rows, strict=True):
            own.setdefault(key, []).append(row)
        self._labels |= {key: self._label(each) for key, each in own.items() if key not in self._labels}
        file = rows[0].file
        if self._problem and (any(self._labels.values()) or file.reading.lang_column not in (None, "none")):
            raise InputError(self._problem, *OR_AS_ONE)
        if self._problem and len(self._labels) > 1:
            file.warn("languages", f"All rows were scored as one language. {self._problem}")
        return [self._labels[key] for key in keys]

    def _label(self, rows: list[Segment]) -> str | None:
        """Return the language of rows that have the same cell, or note why it is not theirs."""
        cell, reading = _cell(rows[0]), rows[0].file.reading
        label = str(language_of(cell)) if cell.isalpha() else cell
        try:
            code = language_code(target_language(label))
        except InputError:
            cause = f"has {cell!r:.60} for its language" if cell else "has no language"
            cause += ". That must be a code such as de, or a pair such as en-de."
        else:
            name, script = LANGUAGES.get(code, ("", ""))
            texts = (repr((row.references, *row.predictions.values())) for row in rows)
            if reading.lang and language_of(code) != language_of(reading.lang):
                cause = f"is in {cell!r}, and {reading.lang!r} was given for all rows."
            elif script and not reading.lang_column and not any(map(unicode_pattern(script).search, texts)):
                cause = f"has {cell!r} for its language, but no {name} in its prediction or references."
            else:
                return label
        self._problem = self._problem or f"{rows[0].place} {cause}"
        return None


def _cell(row: Segment) -> str:
    return str(row.roles.get("lang") or "").strip()
