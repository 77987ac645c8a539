"""A table of results for a terminal, CSV, Markdown and LaTeX. Users' text stays text in each."""

import csv
import io
import math
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from refscore.report.printable import printable

#: A difference is marked below this p-value.
SIGNIFICANT = 0.05

_BOLD, _DIM = 1, 2
_STYLE = re.compile(r"\x1b\[\dm")
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&$#!@:]")
_LATEX_SPECIAL = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # After the \\ that ends a row, these two would be read as its arguments.
    **{character: "{" + character + "}" for character in "[*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


class Cell(NamedTuple):
    """A number, with its confidence interval and p-value where it has them."""

    value: float
    low: float = math.nan
    high: float = math.nan
    p_value: float | None = None
    rank: int | None = None


@dataclass(frozen=True)
class Table:
    """Named rows of numbers, with the same results in the shapes that programs read."""

    #: The heading over the rows' names, then that of each column.
    headings: list[str]
    rows: dict[str, list[Cell]]
    #: Sentences that say how to read it.
    notes: list[str]
    signatures: list[str]
    #: For JSON.
    document: dict[str, Any]
    #: For CSV: a dictionary per line.
    records: list[dict[str, Any]]
    percent: bool = False
    #: For each column. None where no row is the best.
    higher_is_better: Sequence[bool] | None = None
    #: Further tables, each with a title, to be drawn before the notes.
    more: tuple["Table", ...] = ()
    title: str = ""

    def number(self, value: float) -> str:
        if math.isnan(value):
            return "n/a"
        return f"{100 * value:.2f}" if self.percent else f"{value:.4f}"

    def remarks(self, cell: Cell) -> list[str]:
        """Return what is written after a cell's number: its interval, its p-value and its rank."""
        remarks = [] if math.isnan(cell.low) else [f"[{self.number(cell.low)}, {self.number(cell.high)}]"]
        if cell.p_value is not None:
            chance = f"p={cell.p_value:.3f}" if cell.p_value >= 0.0005 else "p<0.001"
            remarks.append(chance + "*" * (cell.p_value < SIGNIFICANT))
        return remarks + [f"rank {cell.rank}"] * (cell.rank is not None)

    def is_best(self, cell: Cell, column: int) -> bool:
        """Whether a cell is the best of its column, as far as the digits shown can tell."""
        values = [cells[column].value for cells in self.rows.values() if not math.isnan(cells[column].value)]
        if self.higher_is_better is None or len(values) < 2:
            return False
        return self.number(cell.value) == self.number((max if self.higher_is_better[column] else min)(values))


def for_terminal(table: Table, *, colour: bool = False) -> str:
    """Lay the table out for reading, in several parts if it is wider than the terminal."""
    lines = [line for each in (table, *table.more) for line in _grid(each, colour)]
    return "\n".join([*lines, *map(printable, (*table.notes, *table.signatures))]) + "\n"


def _grid(table: Table, colour: bool) -> Iterator[str]:
    def styled(text: str, style: int | None) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour and style else text

    def text_of(cell: Cell, column: int) -> str:
        number = styled(table.number(cell.value), _BOLD if table.is_best(cell, column) else None)
        return " ".join([number, *(styled(remark, _DIM) for remark in table.remarks(cell))])

    rows = [[styled(printable(heading), _BOLD) for heading in table.headings]]
    rows += [[printable(name), *map(text_of, cells, count())] for name, cells in table.rows.items()]
    widths = [max(map(_width, column)) + 3 for column in zip(*rows, strict=True)]
    if table.title:
        yield printable(table.title)
    for part in _parts(widths, shutil.get_terminal_size((110, 0)).columns):
        head, *body = (
            "".join(row[at] + " " * (widths[at] - _width(row[at])) for at in (0, *part)) for row in rows
        )
        yield from map(str.rstrip, [head, "─" * (sum(widths[at] for at in (0, *part)) - 3), *body, ""])


def _width(text: str) -> int:
    text = _STYLE.sub("", text)
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _parts(widths: Sequence[int], room: int) -> list[list[int]]:
    """Share the columns after the first among parts that each fit beside the first."""
    parts: list[list[int]] = [[]]
    for at in range(1, len(widths)):
        if parts[-1] and sum(widths[column] for column in (0, *parts[-1], at)) - 3 > room:
            parts.append([])
        parts[-1].append(at)
    return parts


def spreadsheet_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA_STARTS) or value[:1] in ("\t", "\r")):
        return "'" + value
    return "" if isinstance(value, float) and math.isnan(value) else value


def as_csv(table: Table) -> str:
    """Return the records, with every digit and on the metrics' own scales."""
    output = io.StringIO()
    lines = [list(table.records[0]), *(record.values() for record in table.records)]
    for line in lines:
        cells = (printable(cell) if isinstance(cell, str) else cell for cell in line)
        csv.writer(output).writerow(map(spreadsheet_cell, cells))
    return output.getvalue()


def as_markdown(table: Table) -> str:
    """Return a GitHub table, with the best of each column in bold."""
    parts = [
        part for each in (table, *table.more) for part in (_for_markdown(each.title), _markdown_grid(each))
    ]
    # Indented lines are a code block, in which nothing is markup.
    signatures = "\n".join(f"    {printable(signature)}" for signature in table.signatures)
    return "\n\n".join(filter(None, [*parts, *map(_for_markdown, table.notes), signatures])) + "\n"


def _for_markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text))


def _markdown_grid(table: Table) -> str:
    def text_of(cell: Cell, column: int) -> str:
        stars = "**" * table.is_best(cell, column)
        return " ".join([stars + table.number(cell.value) + stars, *table.remarks(cell)])

    lines = [list(map(_for_markdown, table.headings)), [":--", *["--:"] * (len(table.headings) - 1)]]
    lines += [[_for_markdown(name), *map(text_of, cells, count())] for name, cells in table.rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def as_latex(table: Table) -> str:
    """Return a `tabular` for the booktabs package, with the notes and signatures as comments."""
    notes = [r"Needs \usepackage{booktabs}.", *table.notes, *table.signatures]
    comments = "".join(f"% {printable(note)}\n" for note in notes)
    return comments + "\n".join(map(_tabular, (table, *table.more)))


def for_latex(text: str) -> str:
    """Return text that LaTeX prints as it is."""
    return "".join(_LATEX_SPECIAL.get(character, character) for character in printable(text))


def _tabular(table: Table) -> str:
    def text_of(cell: Cell, column: int) -> str:
        text = table.number(cell.value).replace("-", "$-$")
        text = rf"\textbf{{{text}}}" if table.is_best(cell, column) else text
        if cell.p_value is not None and cell.p_value < SIGNIFICANT:
            text += "$^{*}$"
        if not math.isnan(cell.low):
            text += rf" {{\scriptsize {table.remarks(cell)[0].replace('-', '$-$')}}}"
        return text + f" ({cell.rank})" * (cell.rank is not None)

    def line(cells: Sequence[str]) -> str:
        return " & ".join(cells) + r" \\"

    lines = [
        *([f"% {printable(table.title)}"] if table.title else []),
        rf"\begin{{tabular}}{{l{'r' * (len(table.headings) - 1)}}}",
        r"\toprule",
        line(list(map(for_latex, table.headings))),
        r"\midrule",
        *(line([for_latex(name), *map(text_of, cells, count())]) for name, cells in table.rows.items()),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
