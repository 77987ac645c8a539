"""The flags that several commands share, in groups.

A command that is wrapped by `with_groups` takes a group as one argument, and typer sees its fields.
"""

import dataclasses
import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from refscore.catalog import METRICS
from refscore.cli.startup import import_numba
from refscore.errors import InputError
from refscore.io.columns import Columns
from refscore.io.files import FORMATS
from refscore.io.inputs import Inputs, Reading
from refscore.report.output import TABLE_SUFFIXES, check_format, check_target, render, show, write_text
from refscore.report.tables import Table

if TYPE_CHECKING:
    from refscore.cli.selection import Choice

# The flags that take every word up to the next flag.
_LISTS = {"--metrics", "-m", "--predictions", "-p", "--references", "-r"}
_LISTS |= {"--prediction-column", "--reference-column", "--option"}


def flag(panel: str, metavar: str | None, help: str, *names: str) -> Any:
    """Describe an option for typer."""
    return Option(*names, metavar=metavar, help=help, rich_help_panel=panel, show_default=False)


_input = functools.partial(flag, "Input")
_reading = functools.partial(flag, "Columns and formats, if they are not recognised")
_metric = functools.partial(flag, "Metrics")
_output = functools.partial(flag, "Output")
Words = list[str] | None


@dataclass(frozen=True)
class FileFlags:
    files: Annotated[
        Words,
        Argument(
            metavar="FILE",
            help="Predictions, with or without references: text, JSONL, JSON, CSV, TSV, Parquet or xlsx."
            " - is standard input.",
            show_default=False,
        ),
    ] = None
    predictions: Annotated[Words, _input("FILE...", "The same as FILE.", "--predictions", "-p")] = None
    references: Annotated[
        Words, _input("FILE...", "Parallel files, or files joined by id.", "--references", "-r")
    ] = None
    sources: Annotated[str | None, _input("FILE", "Source texts, for COMET.", "--sources", "-s")] = None
    subset: Annotated[
        bool, _input(None, "Leave out ids that have references and no prediction.", "--subset")
    ] = False
    prediction_column: Annotated[Words, _reading("NAME...", "One for each system.")] = None
    source_column: Annotated[str | None, _reading("NAME", "The source text.")] = None
    system_column: Annotated[str | None, _reading("NAME", "Names the system of each row.")] = None

    def open(self, how: "ReadingFlags", human_column: str | None = None) -> Inputs:
        """Open the files. With no predictions named, they are those that are piped in."""
        predictions = [*(self.files or ()), *(self.predictions or ())]
        if not predictions and sys.stdin is not None and not sys.stdin.isatty():
            predictions = ["-"]
        reading = how.reading()
        columns = dataclasses.replace(
            reading.columns,
            prediction=self.prediction_column or (),
            source=self.source_column,
            human=human_column,
            system=self.system_column,
        )
        reading = dataclasses.replace(reading, columns=columns, subset=self.subset)
        return Inputs(predictions, self.references or (), self.sources, reading)


@dataclass(frozen=True)
class ReadingFlags:
    reference_column: Annotated[Words, _reading("NAME...", "One or more.")] = None
    id_column: Annotated[str | None, _reading("NAME", "What joins files; 'none' joins them in order.")] = None
    input_format: Annotated[
        str | None, _reading("FORMAT", f"Where the name does not tell: {', '.join(FORMATS)}.")
    ] = None
    encoding: Annotated[str | None, _reading("NAME", "For files that are not Unicode, such as cp949.")] = None
    sheet: Annotated[str | None, _reading("NAME", "The sheet of a workbook.")] = None

    def reading(self) -> Reading:
        columns = Columns(reference=self.reference_column or (), id=self.id_column)
        return Reading(columns, self.input_format, self.encoding, self.sheet)


@dataclass(frozen=True)
class OptionFlags:
    variant: Annotated[str | None, _metric("NAME", "Such as coco or sacrebleu.")] = None
    lang: Annotated[str | None, _metric("CODE", "The language of the texts, such as zh, ja or ko.")] = None
    tokenizer: Annotated[str | None, _metric("NAME", "Such as 13a, intl, char, ptb or none.")] = None
    option: Annotated[
        Words, _metric("NAME=VALUE", "For each metric that has it; METRIC.NAME=VALUE is for one. Repeatable.")
    ] = None

    def choose(self, metrics: Sequence[str], suite: str | None = None) -> "Choice":
        import_numba()
        from refscore.cli.selection import choose

        named = [f"{name}={value}" for name in ("lang", "tokenizer") if (value := getattr(self, name))]
        return choose(metrics, suite, self.variant, [*named, *(self.option or ())])


@dataclass(frozen=True)
class MetricFlags:
    metrics: Annotated[
        Words, _metric("NAME...", f"Of {', '.join(METRICS)}. By default, the first three.", "--metrics", "-m")
    ] = None
    suite: Annotated[str | None, _metric("coco", "BLEU-1 to 4, METEOR, ROUGE-L, CIDEr-D and SPICE.")] = None

    def choose(self, options: OptionFlags) -> "Choice":
        return options.choose(self.metrics or (), self.suite)


@dataclass(frozen=True)
class OutputFlags:
    json: Annotated[bool, _output(None, "Print JSON, as --format json does.", "--json")] = False
    format: Annotated[str, _output("FORMAT", "What to print: table, json, csv, markdown or latex.")] = "table"
    output: Annotated[
        list[Path] | None,
        _output("FILE", f"Also write the table: {', '.join(TABLE_SUFFIXES)}. Repeatable.", "--output", "-o"),
    ] = None
    percent: Annotated[bool, _output(None, "Multiply by 100, except in JSON and CSV.", "--percent")] = False

    @property
    def has_json(self) -> bool:
        suffixes = (path.suffix.lower() for path in self.output or ())
        return self.json or self.format == "json" or ".json" in suffixes

    def check(self, inputs: Inputs, *others: tuple[Path | None, Iterable[str]]) -> None:
        """Check these outputs, and `others`, each of which comes with the endings that it may have."""
        check_format(self.format)
        if self.json and self.format not in ("table", "json"):
            raise InputError(f"Give --json or --format {self.format}, not both.")
        taken = [file.path for file in inputs.files]
        for path, suffixes in (*((path, TABLE_SUFFIXES) for path in self.output or ()), *others):
            if path is not None:
                check_target(path, suffixes, taken)
                taken.append(path)

    def write(self, table: Table) -> None:
        for path in self.output or ():
            write_text(path, render(table, path))
        show(table, "json" if self.json else self.format)


_resampling = functools.partial(Option, rich_help_panel="Resampling")


@dataclass(frozen=True)
class ResamplingFlags:
    resamples: Annotated[int, _resampling(metavar="N", help="How many times to resample the rows.")] = 1000
    confidence: Annotated[float, _resampling(metavar="LEVEL", help="Of the intervals.")] = 0.95
    seed: Annotated[int, _resampling(metavar="N", help="The same seed gives the same numbers.")] = 12345


Segments = Annotated[Path | None, _output("FILE", "Write each segment's scores: .jsonl, .csv or .tsv.")]
Report = Annotated[Path | None, _output("FILE", "Write a self-contained .html page.")]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each parameter that is a dataclass by its fields."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation
        for name, each in parameters.items()
        if dataclasses.is_dataclass(each.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def spread_out(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field: values.pop(field) for field in fields[name]})
        command(**values)

    flat = [field for name, each in parameters.items() for field in fields.get(name, {name: each}).values()]
    spread_out.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])  # type: ignore[attr-defined]
    spread_out.__annotations__ = {each.name: each.annotation for each in flat}
    spread_out.__name__, spread_out.__doc__ = command.__name__, command.__doc__
    return spread_out


def repeat_list_flags(arguments: Sequence[str]) -> list[str]:
    """Turn `--metrics bleu rouge` into `--metrics bleu --metrics rouge`, which is what typer can parse."""
    repeated: list[str] = []
    current = None
    for word in arguments:
        if word.startswith("-") and word != "-":
            name = word.partition("=")[0]
            current = name if name in _LISTS else None
        elif current and repeated[-1] != current:
            current = current if _continues(current, word) else None
            repeated += [current] if current else []
        repeated.append(word)
    return repeated


def _continues(name: str, word: str) -> bool:
    """Whether a word is one more value of a flag. A path ends a list of names or options."""
    if name in ("--predictions", "-p", "--references", "-r"):
        return True
    if name == "--option":
        return "=" in word and not os.path.exists(word)
    return not (word == "-" or "/" in word or ("." in word and os.path.exists(word)))
