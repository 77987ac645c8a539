"""One file's records as segments: predictions, references and what goes with them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option
from refscore.io.cells import key_of, references_in, texts_in, value_at
from refscore.io.columns import Columns
from refscore.io.formats.records import read_records
from refscore.io.names import MEDIA_FILE, USUAL_NAMES, holds_text, is_sentence, plain_name
from refscore.io.source import InputFile
from refscore.text.checks import MAX_CHARACTERS

#: How R, pandas, Excel and SQL write a missing cell.
_MISSING = frozenset({"", "NA", "nan", "NaN", "<NA>", "N/A", "n/a", "#N/A", "NULL"})
_OBJECT = r"""\[?\{["'][\w-]+["']:"""
# VizWiz marks spam, and the stock caption for a poor photo. Its own tools leave both out.
_REJECTED = {"is_rejected", "is_precanned"}


class Segment(NamedTuple):
    """One row as it was read. Its texts have not been checked yet."""

    file: InputFile
    number: int
    #: By system. A file that names no system has its prediction under "".
    predictions: dict[str, Any]
    references: list[Any]
    #: The value of each other role that it has, such as "id" and "source".
    roles: dict[str, Any]
    #: The columns beside the predictions and references, by their plain names.
    cells: Mapping[str, Any]
    #: The segments that this one was put together from, if any.
    parts: tuple["Segment", ...] = ()

    @property
    def place(self) -> str:
        return self.file.place(self.number)

    @property
    def origins(self) -> tuple["Segment", ...]:
        return self.parts or (self,)

    def key(self, column: str | None = None) -> str | None:
        """Return the id, or another column, in the form by which files are joined."""
        return key_of(self.roles.get("id") if column is None else self.cells.get(column))


def peek(segments: Iterator[Segment], count: int = 100) -> tuple[list[Segment], Iterator[Segment]]:
    """Return the first segments, and all of them."""
    head = list(islice(segments, count))
    return head, chain(head, segments)


def read_segments(file: InputFile) -> Iterator[Segment]:
    """Return a file's segments, of which there is at least one."""
    head, segments = peek(_segments(file))
    if not head:
        raise InputError(f"{file.name} has no rows of data.")
    for system in head[0].predictions:
        _check_texts(file, "prediction", [each.predictions.get(system) for each in head])
    _check_texts(file, "reference", [each.references[0] for each in head if each.references])
    return segments


def _segments(file: InputFile) -> Iterator[Segment]:
    known: dict[tuple[str, ...], Columns] = {}
    for number, record in read_records(file):
        if (columns := known.get(names := tuple(record))) is None:
            columns = known[names] = Columns(record, file, file.place(number))
        for path in columns.nested:
            record[path] = value_at(record, path)
        predictions: dict[str, Any] = {}
        references: list[Any] = []
        for name, system in columns.systems.items():
            text = record[name] if file.format == "text" else texts_in(record[name])
            predictions.update(text if type(text) is dict and text and not system else {system: text})
        for at, name in enumerate(columns.roles.get("reference", ())):
            if not at or (record[name] is not None and str(record[name]).strip() not in _MISSING):
                references += references_in(record[name], name, file, number)
        if references[1:] and references[0] == "" and columns.roles["reference"][1:]:
            del references[0]
        # The checker would refuse it too, but only once a whole block of such rows is in memory.
        for text in (*predictions.values(), *references):
            if type(text) is str and len(text) > MAX_CHARACTERS:
                role = "reference" if text in references else "prediction"
                size = f"{len(text):,} characters; the limit is {MAX_CHARACTERS:,}"
                raise InputError(f"{file.place(number)}: the {role} has {size}.")
        roles = {role: record[name] for role, name in columns.facts.items() if record[name] is not None}
        cells = {plain: _brief(record[name]) for plain, name in columns.others.items()}
        for plain, name in columns.extra.items():
            cells[plain] = record[name]
        if cells and not predictions and {"true", "1"} & {str(cells.get(at)).lower() for at in _REJECTED}:
            file.rejected_ids.add(key_of(roles.get("id")))
        else:
            yield Segment(file, number, predictions, references, roles, cells)


def _check_texts(file: InputFile, role: str, sample: Sequence[object]) -> None:
    """Raise an error if a column's first values are plainly not texts to score, such as ids or JSON."""
    texts = [text.strip() for text in sample if isinstance(text, str) and text.strip()]
    lost = [text for text in texts if "??" in text and text.count("?") > sum(map(str.isalpha, text))]
    is_from_excel = file.format in ("csv", "tsv") and file.head.isascii()
    is_lost = len(lost) > len(texts) / 2 or (is_from_excel and any(text.count("?") > 3 for text in lost))
    if is_lost and not file.reading.encoding:
        message = f"{file.name} has question marks for letters, as in {lost[0]!r:.60}. Save the original"
        raise InputError(message, " as UTF-8. If they are the text, pass ", Option("encoding", "utf-8"), ".")
    is_lines, is_table = file.format == "text", file.format in ("csv", "tsv", "xlsx")
    if not texts or (file.reading.input_format if is_lines else file.reading.named(role)):
        return
    name, distinct = plain_name(file.columns[role][0]), len(set(texts))
    is_vague = role == "reference" and not is_lines and not re.fullmatch(USUAL_NAMES[role][0], name)
    is_repeated = distinct < len(texts) or holds_text(texts[0], file.reading)
    is_class = is_repeated and (name in ("label", "labels") or (distinct == 1 and texts[0].isascii()))
    findings = {
        "are ids": _mostly(rf"{MEDIA_FILE}(#\d+)?$", texts),
        "are a class or a placeholder": is_vague and is_class and not any(map(is_sentence, texts)),
        "hold a tab, and a table needs a header": is_lines and _mostly(r".*\t", texts),
        "are JSON": is_lines and _mostly(r'\{\s*".*\}$', texts),
        "are objects that a table saved as text": is_vague and is_table and _mostly(_OBJECT, texts),
        "start with a header": is_lines and len(texts[0]) > 2 and holds_text(texts[0], file.reading),
    }
    if found := next(filter(findings.get, findings), None):
        message = f"The first {role}s in {file.name} {found}: {texts[0]!r:.60}. To say what to score, pass "
        fix = Option("input_format", "text") if is_lines else Option(f"{role}_column")
        raise InputError(message, fix, ".")
    if _mostly(r"[-+]?\d+([.,]\d+)?(e-\d+)?$", texts):
        file.warn(f"odd-{role}s", f"The first {role}s in {file.name} are numbers, and were scored as text.")


def check_joined_references(file: InputFile, head: list[Segment]) -> None:
    """Raise an error if cells may hold several references, unless predictions have the separator too."""
    cells = [part.references for each in head for part in each.origins if part.file is file]
    texts = [str(cell[0]) if len(cell) == 1 else "" for cell in cells if cell]
    predicted = [str(text) for each in head for text in each.predictions.values()]
    patterns = {"|": r".* \| ", ",": r"""\[[^][{('"](?=[^]]*, )[^]]*\]$"""}
    # Under a name such as summary or output, several lines are one text.
    name = plain_name("".join(file.columns.get("reference", ())))
    if re.fullmatch(r"\w*((ref|reference|caption|truth|gold)s?|answers|targets)", name):
        patterns |= {"\\n": r"\s*\S[^\n]*\n\s*\S", "|": r".*\|\s*\S"}
    for separator, pattern in patterns.items():
        if _mostly(pattern, texts) and not _mostly(pattern, predicted):
            message = f"The cells of {file.name} may hold several references, as in {max(texts)!r:.80}."
            fix = Option("reference_separator", separator), ", and if not, "
            raise InputError(message, " If so, pass ", *fix, Option("reference_separator", "none"), ".")


def _mostly(pattern: str, texts: list[str]) -> bool:
    return sum(bool(re.match(pattern, text, re.DOTALL)) for text in texts) > len(texts) / 2


def _brief(value: object) -> object:
    """Shorten a cell to what joining and grouping need, so that documents and images are not kept."""
    if isinstance(value, str):
        return value if len(value) <= 1000 else f"{value[:60]}... ({hash(value):x})"
    return None if type(value) in (list, dict, bytes) else value
