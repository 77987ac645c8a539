"""The flags that several commands share, in groups, and what each group opens or writes."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from refscore._runtime.errors import InputError, unknown_name
from refscore.cli.parser import Parser
from refscore.io.corpus import CorpusReader
from refscore.io.languages import LanguageReader
from refscore.io.paths import without_folders
from refscore.io.reading import FORMATS, Reading
from refscore.report.output import RENDERERS, REPORT_SUFFIXES, TABLE_SUFFIXES, check_target, write_summary
from refscore.report.segments import SEGMENT_SUFFIXES
from refscore.report.tables import Summary, for_terminal

#: Adds one more flag to a group.
Add = Callable[..., None]


def input_flags(parser: Parser, example: str) -> Add:
    """Add the files of predictions, references and sources."""
    about = "FILE has predictions, with or without references. - is standard input. Put files before flags."
    parser.files("FILE...", about, example)
    add = parser.group("input")
    add("--predictions -p", "FILE...", "The same as FILE.")
    add("--references -r", "FILE...", "Parallel files, or files joined by id.")
    add("--sources -s", "FILE", "Source texts, for metrics that read them.", action="append", default=[])
    add("--subset", None, "Leave out ids that have references and no prediction.")
    add("--names", "SYSTEM...", "What to call the systems, in order. By default, their files' names.")
    column = reading_flags(parser)
    column("--prediction-column", "COLUMN...", "One for each system.")
    column("--source-column", "COLUMN", "The source text.")
    column("--system-column", "COLUMN", "Names the system of each row; 'none' pools them.")
    column("--lang-column", "COLUMN", "Each row's language or pair, such as en-de; 'none' pools them.")
    return add


def reading_flags(parser: Parser) -> Add:
    """Add what says how to read any file."""
    add = parser.group(
        "formats and columns (a name, a dotted path or a position), if they are not recognised"
    )
    add("--input-format", "FORMAT", f"Where the name does not tell: {', '.join(FORMATS)}.")
    add("--encoding", "NAME", "For files that are not Unicode, such as cp949.")
    add("--sheet", "NAME", "The sheet of a workbook.")
    add("--split", "NAME", "Read only this split of a data set, or these: train,restval.")
    add("--id-column", "COLUMN", "What joins files; 'none' joins them in order.")
    add("--reference-column", "COLUMN...", "One or more.")
    add("--reference-separator", "TEXT", "What separates several references in one cell: |||, or 'none'.")
    return add


def reading_of(flags: Namespace, **more: Any) -> Reading:
    """Return how to read the files. Each field comes from the flag of the same name."""
    return Reading(
        **{each.name: getattr(flags, each.name) for each in fields(Reading) if each.name in flags}, **more
    )


def open_inputs(flags: Namespace, *extra_columns: str | None) -> CorpusReader:
    """Open the files as one corpus."""
    reading = reading_of(flags, extra_columns=list(filter(None, extra_columns)))
    if flags.sources[1:]:
        raise InputError("--sources takes one file.")
    sources = next(iter(flags.sources), None)
    return CorpusReader(_predictions(flags), flags.references, sources, reading, names=flags.names)


def open_languages(flags: Namespace, *extra_columns: str | None) -> LanguageReader:
    """Open the files as a corpus for each language."""
    reading = reading_of(flags, extra_columns=list(filter(None, extra_columns)))
    return LanguageReader(_predictions(flags), flags.references, flags.sources, reading, flags.names)


def _predictions(flags: Namespace) -> list[str]:
    """With no predictions named, they are those that are piped in."""
    is_piped = sys.stdin is not None and not sys.stdin.isatty()
    return [*flags.files, *flags.predictions] or ["-"] * is_piped


def analysis_flags(parser: Parser) -> Add:
    """Add what `compare` and `correlate` share: scores that were made elsewhere, and the bootstrap."""
    add = parser.group("your own scores")
    add("--score-column", "COLUMN...", "Such as a judge's, beside the metrics; alone with --metrics none.")
    add("--lower-is-better", "COLUMN...", "Those of your columns that count errors.")
    add = parser.group("resampling")
    add("--resamples", "N", "How many times to resample the rows: 1000.", type=int, default=1000)
    add("--confidence", "LEVEL", "Of the intervals: 0.95.", type=float, default=0.95)
    add("--seed", "N", "The same seed gives the same numbers: 12345.", type=int, default=12345)
    return add


def analysis_settings(flags: Namespace) -> dict[str, Any]:
    """Return those flags as arguments of `compare` and `correlate_outputs`."""
    return {name: vars(flags)[name] for name in ("resamples", "confidence", "seed", "lower_is_better")}


def output_flags(parser: Parser, *, of_segments: bool = True) -> Add:
    """Add the table's formats, and the files that explain it."""
    add = parser.group("output")
    add("--json", None, "Print JSON, as --format json does.")
    add("--format", "FORMAT", "What to print: table, json, csv, markdown or latex.")
    also = f"Also write the table: {', '.join(TABLE_SUFFIXES)}. Repeatable."
    add("--output -o", "FILE", also, type=Path, action="append", default=[])
    add("--percent", None, "Multiply by 100, except in JSON and CSV.")
    add("--digits", "N", "Decimal places: 4, or 2 with --percent.", type=int, choices=range(16))
    parser.set_defaults(segments=None, report=None)
    if of_segments:
        add(
            "--group-by",
            "COLUMN",
            "Score each group of rows that have one value in this column, and average.",
        )
        add("--segments", "FILE", "Write each segment's scores: .jsonl, .csv or .tsv.", type=Path)
        add("--report", "FILE", "Write a self-contained .html page.", type=Path)
    return add


def files_read(flags: Namespace, inputs: CorpusReader | LanguageReader) -> list[Path]:
    """Return the input files, and those that options name, such as an IDF table."""
    values = [flags.tokenizer or "", *(option.partition("=")[2] for option in flags.option)]
    return [*inputs.paths, *(Path(value) for value in values if os.path.isfile(os.path.expanduser(value)))]


def check_outputs(flags: Namespace, inputs: CorpusReader | LanguageReader) -> None:
    """Settle the format, and refuse now what could not be written after the long work."""
    if flags.json and flags.format not in (None, "table", "json"):
        raise InputError(f"Give --json or --format {flags.format}, not both.")
    flags.format = "json" if flags.json else flags.format or "table"
    if flags.format not in RENDERERS:
        raise InputError(unknown_name("format", flags.format, RENDERERS))
    targets: list[tuple[Path | None, Iterable[str]]] = [(path, TABLE_SUFFIXES) for path in flags.output]
    taken = files_read(flags, inputs)
    for path, suffixes in (*targets, (flags.segments, SEGMENT_SUFFIXES), (flags.report, REPORT_SUFFIXES)):
        if path is not None:
            check_target(path, suffixes, taken)
            taken.append(path)


def show(flags: Namespace, summary: Summary, warnings: Sequence[str]) -> None:
    """Write the tables to the files of --output, and print them."""
    summary = summary.with_digits(flags.digits)._replace(warnings=list(map(without_folders, warnings)))
    for path in flags.output:
        write_summary(path, summary)
    if flags.format == "table":  # They were shown just above.
        summary = summary._replace(warnings=())
    in_colour = flags.format == "table" and sys.stdout.isatty()
    text = for_terminal(summary, colour=True) if in_colour else RENDERERS[flags.format](summary)
    sys.stdout.write(text.replace("\r\n", "\n") if flags.format == "csv" else text)
