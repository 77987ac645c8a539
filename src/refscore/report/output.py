"""Writing results. A file appears whole or not at all."""

import json
import math
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from refscore._runtime.errors import InputError
from refscore._runtime.storage import atomic_path
from refscore.analysis.comparison.results import Comparison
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
    """Write the tables in the format that the file's name asks for."""
    write_text(path, RENDERERS[TABLE_SUFFIXES[path.suffix.lower()]](summary))


def write_comparison(
    comparison: Comparison,
    path: str | os.PathLike[str],
    *,
    percent: bool = False,
    ranks: bool = False,
    all_pairs: bool = False,
) -> None:
    """Write what `compare` found, in the format that the name's ending says.

    That is .html for the report, or .tex, .md, .csv, .json or .txt for the table.
    `percent` multiplies the scores by 100, except in JSON and CSV. `ranks` and `all_pairs` add to a table
    what the report always has: rank clusters, and the test of every pair.
    """
    target = Path(path)
    check_target(target, [*REPORT_SUFFIXES, *TABLE_SUFFIXES])
    if target.suffix.lower() in REPORT_SUFFIXES:
        from refscore.report.page import render_report

        write_text(target, render_report(comparison, percent=percent))
    else:
        summary = summarise_comparison(comparison, percent=percent, ranks=ranks, all_pairs=all_pairs)
        write_summary(target, summary)
