"""A table of results for a terminal, CSV, Markdown and LaTeX. Users' text stays text in each."""

import csv
import io
import math
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from refscore.analysis.comparison.significance import SIGNIFICANT
from refscore.report.printable import printable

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
    """Named rows of numbers."""

    #: The heading over the rows' names, then that of each column.
    headings: list[str]
    rows: dict[str, list[Cell]]
    percent: bool
    #: For each column. None where no row is the best.
    higher_is_better: Sequence[bool] | None = None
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

    def texts(self, escape: Callable[[str], str], write: Callable[[Cell, bool], str]) -> list[list[str]]:
        """Return the headings and the rows as text. `write` takes a cell and whether it is the best."""
        return [list(map(escape, self.headings))] + [
            [escape(name), *(write(cell, self.is_best(cell, at)) for at, cell in enumerate(cells))]
            for name, cells in self.rows.items()
        ]


class Summary(NamedTuple):
    """A command's findings: as tables for people, and in the shapes that programs read."""

    tables: list[Table]
    #: Sentences that say how to read the tables.
    notes: list[str]
    signatures: list[str]
    #: What JSON output holds.
    document: dict[str, Any]
    #: The lines of CSV output.
    records: list[dict[str, Any]]


def for_terminal(summary: Summary, *, colour: bool = False) -> str:
    """Lay the tables out for reading. One that is wider than the terminal is drawn in several parts."""
    lines = [line for table in summary.tables for line in _grid(table, colour)]
    return "\n".join([*lines, *map(printable, summary.notes + summary.signatures)]) + "\n"


def _grid(table: Table, colour: bool) -> Iterator[str]:
    def styled(text: str, style: int) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour and style else text

    def write(cell: Cell, is_best: bool) -> str:
        number = styled(table.number(cell.value), _BOLD * is_best)
        return " ".join([number, *(styled(remark, _DIM) for remark in table.remarks(cell))])

    rows = table.texts(printable, write)
    rows[0] = [styled(heading, _BOLD) for heading in rows[0]]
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


def as_csv(summary: Summary) -> str:
    """Return the records, with every digit and on the metrics' own scales."""
    output = io.StringIO()
    for line in (summary.records[0], *map(dict.values, summary.records)):
        cells = (printable(cell) if isinstance(cell, str) else cell for cell in line)
        csv.writer(output).writerow(map(spreadsheet_cell, cells))
    return output.getvalue()


def as_markdown(summary: Summary) -> str:
    """Return GitHub tables, with the best of each column in bold."""
    parts = [part for table in summary.tables for part in (_for_markdown(table.title), _markdown_grid(table))]
    # Indented lines are a code block, in which nothing is markup.
    signatures = "\n".join(f"    {printable(signature)}" for signature in summary.signatures)
    return "\n\n".join(filter(None, [*parts, *map(_for_markdown, summary.notes), signatures])) + "\n"


def _for_markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text))


def _markdown_grid(table: Table) -> str:
    def write(cell: Cell, is_best: bool) -> str:
        number = table.number(cell.value)
        return " ".join([f"**{number}**" if is_best else number, *table.remarks(cell)])

    lines = table.texts(_for_markdown, write)
    lines.insert(1, [":--", *["--:"] * (len(table.headings) - 1)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def as_latex(summary: Summary) -> str:
    """Return a `tabular` for the booktabs package, with the notes and signatures as comments."""
    notes = [r"Needs \usepackage{booktabs}.", *summary.notes, *summary.signatures]
    comments = "".join(f"% {printable(note)}\n" for note in notes)
    return comments + "\n".join(map(_tabular, summary.tables))


def for_latex(text: str) -> str:
    """Return text that LaTeX prints as it is."""
    return "".join(_LATEX_SPECIAL.get(character, character) for character in printable(text))


def _tabular(table: Table) -> str:
    def write(cell: Cell, is_best: bool) -> str:
        text = table.number(cell.value).replace("-", "$-$")
        text = rf"\textbf{{{text}}}" if is_best else text
        if cell.p_value is not None and cell.p_value < SIGNIFICANT:
            text += "$^{*}$"
        if not math.isnan(cell.low):
            text += rf" {{\scriptsize {table.remarks(cell)[0].replace('-', '$-$')}}}"
        return text + f" ({cell.rank})" * (cell.rank is not None)

    title = f"% {printable(table.title)}\n" if table.title else ""
    return title + booktabs(table.texts(for_latex, write), "l" + "r" * (len(table.headings) - 1)) + "\n"


def booktabs(rows: Sequence[Sequence[str]], alignment: str) -> str:
    """Return a `tabular` of cells that are LaTeX already. The first row holds the headings."""
    head, *body = (" & ".join(row) + r" \\" for row in rows)
    start = rf"\begin{{tabular}}{{{alignment}}}"
    return "\n".join([start, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"])
