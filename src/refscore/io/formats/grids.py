"""Records from a grid of cells, as CSV files and spreadsheets have: a header near the top, then rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from refscore.errors import InputError
from refscore.io.columns import Layout, layout_of
from refscore.io.files import InputFile, Record
from refscore.io.names import count_known, plain_name

#: A row's number and its cells.
Cells = tuple[int, list[str]]
#: How far down the header is looked for.
HEAD_ROWS = 30

_TOTAL = re.compile(r"((grand )?totals?|sum|average|mean|overall):?", re.IGNORECASE)
_NOTES = {
    "totals": "{first} has no text to score, and was left out as a row of totals or notes.{more}",
    "repeated-header": "{first} repeats the header, and was left out.{more}",
    "converted": "{count:,} text(s) are stored as a date, a formatted number or an error, and may not be what"
    " was typed. The first is in {first}, read as {example!r:.60}.",
}


class Converted(str):
    """A workbook's cell that Excel shows as other text, such as 0.5 for 50%, or a date for 3/4."""


def find_header(head: Sequence[Cells], file: InputFile) -> tuple[int, int]:
    """Return how many known names the likeliest header has, and its position among these rows."""
    ranks = [(count_known(cells, file.reading), len(cells)) for _, cells in head]
    known, _ = best = max(ranks, default=(0, 0))
    if known:
        return known, ranks.index(best)
    return 0, next((at for at, (_, cells) in enumerate(head) if any(map(str.strip, cells))), len(head))


def grid_records(file: InputFile, rows: Iterable[Cells]) -> Iterator[Record]:
    """Yield the rows below the header, without the blank ones."""
    rows = iter(rows)
    head = list(islice(rows, HEAD_ROWS))
    _, start = find_header(head, file)
    if start == len(head):
        return
    header_number, header = head[start]
    names = _distinct_names(header)
    layout = layout_of(names, file, file.place(header_number))
    needed = max(map(names.index, [*layout.predictions.values(), *layout.references[:1]]), default=0) + 1
    noted: dict[str, list[int]] = {kind: [] for kind in _NOTES}
    example = ""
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
            noted["totals"].append(number)
        elif cells == header:
            noted["repeated-header"].append(number)
        else:
            for name in (*layout.predictions.values(), *layout.references):
                if isinstance(record[name], Converted):
                    noted["converted"].append(number)
                    example = example or record[name]
            yield number, record
    for kind, numbers in noted.items():
        if numbers:
            first = file.place(numbers[0])
            more = f" So were {len(numbers) - 1:,} more." * (len(numbers) > 1)
            file.warn(kind, _NOTES[kind].format(count=len(numbers), first=first, more=more, example=example))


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
