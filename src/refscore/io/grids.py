"""Records from a grid of cells, as CSV files and spreadsheets have: a header near the top, then rows."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from refscore.errors import InputError, warn
from refscore.io.columns import Columns, Layout, plain_name
from refscore.io.files import InputFile, Record

#: A row's number and its cells.
Cells = tuple[int, list[str]]
#: How far down the header is looked for.
HEAD_ROWS = 30

_TOTAL = re.compile(r"((grand )?totals?|sum|average|mean|overall):?", re.IGNORECASE)
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# JSON's and Python's lists have commas. NumPy's, which `datasets` writes, have none. Nulls are padding.
_LIST = re.compile(rf"\[\s*(?:(?:{_STRING}|None|null|nan|NaN)\s*(?:,\s*)?)*\]")
_LIST_START = re.compile(r"""\[\s*['"]""")


class Converted(str):
    """A workbook's cell that Excel shows as other text, such as 0.5 for 50%, or a date for 3/4."""


def find_header(head: Sequence[Cells], columns: Columns) -> tuple[int, int]:
    """Return how many known names the likeliest header has, and its position among these rows."""
    ranks = [(columns.count_known(cells), len(cells)) for _, cells in head]
    known, _ = best = max(ranks, default=(0, 0))
    if known:
        return known, ranks.index(best)
    return 0, next((at for at, (_, cells) in enumerate(head) if any(map(str.strip, cells))), len(head))


def grid_records(
    file: InputFile, rows: Iterable[Cells], columns: Columns, roles: Sequence[str]
) -> Iterator[Record]:
    """Yield the rows below the header, without the blank ones."""
    rows = iter(rows)
    head = list(islice(rows, HEAD_ROWS))
    _, start = find_header(head, columns)
    if start == len(head):
        return
    header_number, header = head[start]
    names = _distinct_names(header)
    layout = columns.layout(names, roles, file, file.place(header_number))
    needed = max(map(names.index, [*layout.predictions.values(), *layout.references[:1]]), default=0) + 1
    converted = []
    for number, cells in chain(head[start + 1 :], rows):
        # A lone empty cell is how a file of one column holds an empty text.
        if not any(map(str.strip, cells)) and not (len(names) == 1 and cells == [""]):
            continue
        if len(cells) < needed or any(map(str.strip, cells[len(names) :])):
            raise InputError(
                f"{file.place(number)} has {len(cells)} cell(s) and the header has {len(names)}: it starts"
                f" {cells[0][:30]!r}. A text that holds the separator or a line break needs double quotes."
            )
        record = dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
        if _is_remark(record, layout):
            warn(f"{file.place(number)} has no text to score, and was left out as a row of totals or notes.")
        elif cells == header:
            warn(f"{file.place(number)} repeats the header, and was left out.")
        else:
            texts = (record[name] for name in (*layout.predictions.values(), *layout.references))
            converted += [(number, text) for text in texts if isinstance(text, Converted)]
            lists = {name: _references(file, number, name, record[name]) for name in layout.references}
            yield number, record | lists
    if converted:
        number, text = converted[0]
        warn(
            f"{len(converted):,} text(s) are stored as a date, a formatted number or an error, and may not be"
            f" what was typed. The first is in {file.place(number)}, read as {text!r:.60}."
        )


def _distinct_names(header: list[str]) -> list[str]:
    """Number the repeats of a name, so that two columns called "reference" are both read."""
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        name = cell.strip() or f"column {position}"
        if name in names and not plain_name(name).startswith("ref"):
            name += " " * position  # It still reads as the same name, which makes a role ambiguous.
        names.append(f"{name} {position}" if name in names else name)
    return names


def _is_remark(record: dict[str, str], layout: Layout) -> bool:
    """Whether the row holds totals or units, which people put around the data."""
    if any(record[name].strip() for name in layout.references):
        return False
    texts = [
        text for name in (*layout.predictions.values(), layout.source) if name and (text := record[name])
    ]
    if layout.id:
        label = record[layout.id].strip()
        return not texts and (not label or bool(_TOTAL.fullmatch(label)))
    return bool(layout.predictions and layout.references) and all(map(_TOTAL.fullmatch, texts))


def _references(file: InputFile, number: int, name: str, cell: str) -> str | list[str]:
    """Read a cell that holds a whole list, if the column's name says that it may."""
    text = cell.strip()
    if not (text.startswith("[") and plain_name(name).endswith(("s", "list"))):
        return cell
    if _LIST.fullmatch(text):
        with suppress(ValueError):
            return [item for item in json.loads(text) if isinstance(item, str)]
        with suppress(SyntaxError, ValueError):
            return [ast.literal_eval(item) for item in re.findall(_STRING, text)]
    if _LIST_START.match(text):
        raise InputError(f"{file.place(number)}: the list of references {cell!r:.80} cannot be read.")
    return cell
