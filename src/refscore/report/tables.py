"""A table of results for a terminal, CSV, Markdown and LaTeX. Users' text stays text in each."""

import csv
import io
import math
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option
from refscore.analysis.comparison.significance import SIGNIFICANT
from refscore.report.printable import printable

_MOST_DIGITS = 15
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
    #: Decimal places. By default 4, or 2 for percentages.
    digits: int | None = None
    #: For each column, a heading that it shares with its neighbours, such as the metric over each group.
    spans: Sequence[str] = ()

    def number(self, value: float) -> str:
        if math.isnan(value):
            return "n/a"
        digits = (2 if self.percent else 4) if self.digits is None else self.digits
        return f"{100 * value if self.percent else value:.{digits}f}"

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
        spanned = zip_longest(["", *self.spans], self.headings)
        return [[escape(" ".join(filter(None, pair))) for pair in spanned]] + [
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
    #: Notes that a reader of the saved table needs, having not seen the run.
    warnings: Sequence[str] = ()

    def with_digits(self, digits: int | None) -> "Summary":
        if digits not in (None, *range(_MOST_DIGITS + 1)):
            raise InputError(
                Option("digits"), f" must be a whole number from 0 to {_MOST_DIGITS}, not {digits!r}."
            )
        return self._replace(tables=[replace(table, digits=digits) for table in self.tables])

    def warning_notes(self) -> list[str]:
        return [f"Warning: {' '.join(warning.split())}" for warning in self.warnings]


def for_terminal(summary: Summary, *, colour: bool = False) -> str:
    """Lay the tables out for reading. One that is wider than the terminal is drawn in several parts."""
    lines = [line for table in summary.tables for line in _grid(table, colour)]
    notes = summary.warning_notes() + summary.notes + summary.signatures
    return "\n".join([*lines, *map(printable, notes)]) + "\n"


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
    notes = map(_for_markdown, summary.warning_notes() + summary.notes)
    return "\n\n".join(filter(None, [*parts, *notes, signatures])) + "\n"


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
    """Return a `tabular` for the booktabs package. Warnings go under it, and other notes in comments."""
    notes = [r"Needs \usepackage{booktabs}.", *summary.notes, *summary.signatures]
    comments = "".join(f"% {printable(note)}\n" for note in notes)
    # A warning may quote text in a script that the document has no font for.
    quoted = (note.encode("ascii", "backslashreplace").decode() for note in summary.warning_notes())
    warnings = "".join(rf"\par{{\footnotesize {for_latex(note)}\par}}" + "\n" for note in quoted)
    return comments + "\n".join(map(_tabular, summary.tables)) + warnings.replace("--", "-{}-")


def for_latex(text: str) -> str:
    """Return text that LaTeX prints as it is."""
    return "".join(_LATEX_SPECIAL.get(character, character) for character in printable(text))


def _tabular(table: Table) -> str:
    def write(cell: Cell, is_best: bool) -> str:
        text = table.number(cell.value).replace("-", "$-$")
        text = rf"\textbf{{{text}}}" if is_best else text
        if cell.p_value is not None and cell.p_value < SIGNIFICANT:
            text += "$^{*}$"
        if table.spans and (remarks := table.remarks(cell)):  # Side by side, they would not fit a page.
            small = (each.rstrip("*").replace("-", "$-$").replace("<", "$<$") for each in remarks)
            lines = r" \\ ".join([text, *(rf"{{\scriptsize {each}}}" for each in small)])
            return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{lines}\end{{tabular}}"
        if not math.isnan(cell.low):
            text += rf" {{\scriptsize {table.remarks(cell)[0].replace('-', '$-$')}}}"
        return text + f" ({cell.rank})" * (cell.rank is not None)

    title = f"% {printable(table.title)}\n" if table.title else ""
    rows = table.texts(for_latex, write)
    if table.spans:
        rows[0] = list(map(for_latex, table.headings))
    return title + booktabs(rows, "l" + "r" * (len(table.headings) - 1), table.spans) + "\n"


def booktabs(rows: Sequence[Sequence[str]], alignment: str, spans: Sequence[str] = ()) -> str:
    """Return a `tabular` of cells that are LaTeX already. The first row holds the headings."""
    head, *body = (" & ".join(row) + r" \\" for row in rows)
    start = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", *(_spanning_row(spans) if spans else ())]
    return "\n".join([*start, head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"])


def _spanning_row(spans: Sequence[str]) -> tuple[str, str]:
    """Return a row of headings that each stand over several columns, and the rules under them."""
    cells, rules = "", ""
    for span, run in groupby(enumerate(spans, 2), lambda column: column[1]):
        columns = [number for number, _ in run]
        cells += rf" & \multicolumn{{{len(columns)}}}{{c}}{{{for_latex(span)}}}"
        rules += rf"\cmidrule(lr){{{columns[0]}-{columns[-1]}}}"
    return cells + r" \\", rules
