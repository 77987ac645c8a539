"""Writing results. A file appears whole or not at all."""

import json
import math
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from refscore._runtime.errors import InputError
from refscore._runtime.storage import atomic_path
from refscore.analysis.comparison.results import Comparison
from refscore.report.groups import Grouped, summarise_groups
from refscore.report.printable import printable_json
from refscore.report.summaries import summarise_comparison
from refscore.report.tables import Summary, as_csv, as_latex, as_markdown, for_terminal


def as_json(value: object) -> str:
    """Return one line of strict JSON, which has null for NaN."""
    return printable_json(json.dumps(_finite(value), ensure_ascii=False, default=str)) + "\n"


def _finite(value: Any) -> object:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


RENDERERS: dict[str, Callable[[Summary], str]] = {
    "table": for_terminal,
    "json": lambda summary: as_json(summary.document),
    "csv": as_csv,
    "markdown": as_markdown,
    "latex": as_latex,
}
TABLE_SUFFIXES = {".txt": "table", ".json": "json", ".csv": "csv", ".md": "markdown", ".tex": "latex"}
REPORT_SUFFIXES = (".html", ".htm")


def check_target(path: Path, suffixes: Iterable[str] | None, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, a path that could not be written or that is also being read."""
    target = Path(os.path.expanduser(path)).resolve()
    if suffixes is not None and path.suffix.lower() not in suffixes:
        raise InputError(
            f"Cannot tell what to write to {path}. End its name in one of: {', '.join(suffixes)}."
        )
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file.")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"Cannot write {path}: the folder {target.parent} is read-only.")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(f"Cannot write {path}: the file is read-only.")
    if _is_standard_input(target) or any(_is_part_of(target, other) for other in inputs):
        raise InputError(f"Cannot write {path}: this command also reads it, or writes something else to it.")


def _is_standard_input(target: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(target.stat(), os.fstat(0))
    return False


def _is_part_of(target: Path, other: Path) -> bool:
    """Whether `target` is the file `other` under any name, or is inside the folder `other`."""
    other = Path(os.path.expanduser(other)).resolve()
    if target.exists() and other.exists():
        return any(map(other.samefile, [target, *target.parents]))
    return target == other


def write_text(path: Path, text: str) -> None:
    """Write UTF-8, whatever the locale."""
    with atomic_path(path) as temporary:
        temporary.write_bytes(text.encode(errors="backslashreplace"))


def write_summary(path: Path, summary: Summary) -> None:
    """Write the tables in the format that the file's name asks for, with any warnings."""
    if summary.warnings:
        added, document = {"warnings": list(summary.warnings)}, summary.document
        # Where the keys are the systems' names, one more would pass for a system.
        is_keyed = all(isinstance(each, dict) for each in document.values())
        document = {key: each | added for key, each in document.items()} if is_keyed else document | added
        summary = summary._replace(document=document)
    write_text(path, RENDERERS[TABLE_SUFFIXES[path.suffix.lower()]](summary))


def write_comparison(
    comparison: Comparison,
    path: str | os.PathLike[str],
    *,
    percent: bool = False,
    ranks: bool = False,
    all_pairs: bool = False,
    digits: int | None = None,
) -> None:
    """Write what `compare` found, in the format that the name's ending says.

    That is .html for the report, or .tex, .md, .csv, .json or .txt for the table.
    `percent` multiplies the scores by 100, except in JSON and CSV. `ranks` and `all_pairs` add to a table
    what the report always has: rank clusters, and the test of every pair. `digits` sets the decimal places.
    """
    target = Path(path)
    check_target(target, [*REPORT_SUFFIXES, *TABLE_SUFFIXES])
    summarise = partial(summarise_comparison, percent=percent, ranks=ranks, all_pairs=all_pairs)
    rows = {label: part.rows for label, part in comparison.groups.items()}
    found = Grouped(comparison.groups, rows, comparison, None if rows else comparison)
    summary = summarise_groups(found, summarise).with_digits(digits)
    if target.suffix.lower() in REPORT_SUFFIXES:
        write_report(target, found, percent=percent, digits=digits)
    else:
        write_summary(target, summary._replace(warnings=list(map(str, comparison.warnings))))


def write_report(path: Path, found: Grouped, *, percent: bool, digits: int | None, **about: Any) -> None:
    """Write the web page of some comparisons. It ranks the systems by their average if not by all rows."""
    from refscore.report.page import render_report

    if (headline := found.whole or found.average) is None:
        raise InputError(
            "A report ranks the systems, and none has every language. Write one for each language."
        )
    summarise = partial(summarise_comparison, percent=percent, ranks=False, all_pairs=False)
    table = summarise_groups(found, summarise).with_digits(digits).tables[0] if found.groups else None
    write_text(path, render_report(headline, percent=percent, digits=digits, by_group=table, **about))
