"""Records from rows of cells, as CSV files and spreadsheets have: any titles, a header, then data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from refscore._runtime.errors import InputError
from refscore._runtime.messages import count_of
from refscore.io.names import count_known, holds_text, is_sentence, plain_name
from refscore.io.source import InputFile, Record

#: A row's number and its cells.
Cells = tuple[int, list[str]]
#: How far down the header is looked for.
HEAD_ROWS = 30

_TOTAL = re.compile(r"((grand )?totals?|sum|average|mean|overall):?", re.IGNORECASE)


class Converted(str):
    """A workbook's cell that Excel shows as other text, such as 0.5 for 50%, or a date for 3/4."""


def find_header(head: Sequence[Cells], file: InputFile) -> tuple[int, list[str]]:
    """Return where the data starts among these rows, and the header. Without one, columns are numbered.

    The header is the first row that names a text and another column, or is as wide as the table.
    """
    widths = [_width(cells) for _, cells in head]
    usual = max(Counter(filter(None, widths)).items(), key=lambda each: each[::-1], default=(1, 0))[0]
    named = [any(holds_text(cell, file.reading) for cell in cells) for _, cells in head]
    after_gap = [at for at in range(1, len(head)) if named[at] and not widths[at - 1]]
    for at, (_, cells) in enumerate(head):
        known = count_known(cells, file.reading)
        # A title may be wide too, but then a blank row parts it from the header.
        is_title = not named[at] and any(each > at for each in after_gap)
        if (named[at] and known > 1) or (widths[at] >= usual and not is_title):
            is_data = any(map(is_sentence, cells)) or (usual == 1 and cells[0][-1:] in ("", ".", "。"))
            if known or not is_data:
                return at + 1, cells
            start = next(start for start, width in enumerate(widths) if width)
            return start, [str(position) for position in range(1, usual + 1)]
    return len(head), []


def table_records(file: InputFile, rows: Iterable[Cells]) -> Iterator[Record]:
    """Yield the rows below the header, without blank ones, totals and repeats of the header."""
    rows = iter(rows)
    head = list(islice(rows, HEAD_ROWS))
    start, header = find_header(head, file)
    # A first row of short texts looks like a header. With columns chosen by position, it would be lost.
    given = (*file.reading.prediction_column, *file.reading.reference_column)
    is_unknown = start and header is head[start - 1][1] and not count_known(header, file.reading)
    stands_out = header[1:] and any(is_sentence(cell) for _, cells in head[start:] for cell in cells)
    if is_unknown and any(map(str.isdigit, given)) and not stands_out:
        message = f"{file.place(head[start - 1][0])} could be a header or data: {', '.join(header)!r:.80}."
        raise InputError(f"{message} Give the columns by their names, or add a header.")
    names = ["text"] if header == ["1"] else _distinct_names(header)
    texts = [at for at, name in enumerate(names) if holds_text(name, file.reading)]
    # A row may be too short for its second and later references.
    needed = max([at for at in texts if not names[at][-1].isdigit()] + texts[:1], default=0) + 1
    left_out = []
    for number, cells in chain(head[start:], rows):
        if not any(map(str.strip, cells)) and not (len(names) == 1 and cells == [""]):
            continue
        if len(cells) < needed or any(map(str.strip, cells[len(names) :])):
            raise InputError(
                f"{file.place(number)} does not have the table's {count_of(len(names), 'column')}: it starts"
                f" {cells[0][:30]!r}. A text that holds the separator or a line break needs double quotes."
            )
        cells = cells + [""] * (len(names) - len(cells))
        if cells == header or _is_total(cells, texts):
            left_out.append(number)
            continue
        for at in texts:
            if type(cells[at]) is Converted:
                message = f"{file.place(number)} stores a text as a date, a formatted number or an error."
                file.warn("converted", f"{message} It was read as {cells[at]!r:.60}.")
        yield number, dict(zip(names, cells, strict=False))
    if left_out:
        message = f"Left out rows that hold totals or repeat the header: {len(left_out):,}"
        file.warn("totals", f"{message}, first {file.place(left_out[0])}.")


def _width(cells: list[str]) -> int:
    """Count the cells up to the last filled one. A lone empty cell counts, since it is an empty text."""
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=int(cells == [""]))


def _distinct_names(header: list[str]) -> list[str]:
    """Number the repeats of a name, so that two columns called "reference" are both read."""
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        name = cell.strip() or f"column {position}"
        if name in names and not plain_name(name).startswith("ref"):
            name += " " * position  # It still reads as the same name, which makes a role ambiguous.
        names.append(f"{name} {position}" if name in names else name)
    return names


def _is_total(cells: list[str], texts: list[int]) -> bool:
    """Whether the row starts with a word such as "Total", and has nothing else to score."""
    first = next((at for at, cell in enumerate(cells) if cell.strip()), 0)
    is_labelled = _TOTAL.fullmatch(cells[first].strip()) and texts not in ([], [first])
    return bool(is_labelled) and not any(cells[at].strip() for at in texts if at != first)
