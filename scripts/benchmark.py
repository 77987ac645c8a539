"""Time refscore against its peers, check that the scores agree, and write the tables of docs/performance.md.

It needs what .ci/run installs, the real data (see CONTRIBUTING.md) and an otherwise idle machine.
"""

import argparse
import importlib
import json
import os
import subprocess
import sys
import time
import warnings
from dataclasses import asdict

from benchmarks import harness
from benchmarks.harness import DATA
from benchmarks.page import write_tables

SECTIONS = (
    "start",
    "core",
    "coco",
    "meteor",
    "translation",
    "rewards",
    "spice",
    "comet",
    "neural",
    "commands",
    "scale",
    "degenerate",
)


def send_rows(section: str) -> None:
    """Print a section's rows as JSON, and on standard error whatever the peers print."""
    with open(os.dup(1), "w") as rows:
        os.dup2(2, 1)
        warnings.simplefilter("ignore")
        for row in importlib.import_module(f"benchmarks.{section}").run():
            print(json.dumps([type(row).__name__, asdict(row)]), file=rows, flush=True)


def run_section(section: str) -> list[harness.Row] | None:
    """Return a section's rows, or None if it failed. A process of its own inherits no memory or models."""
    print(f"\n{section}", flush=True)
    rows, start = [], time.perf_counter()
    command = [sys.executable, __file__, "--rows-of", section]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for kind, fields in map(json.loads, process.stdout):
            rows.append(row := getattr(harness, kind)(**fields))
            print(" ", " | ".join(filter(None, [*row.cells(), row.shortfall()])), flush=True)
    print(f"  ({time.perf_counter() - start:.0f} s)", flush=True)
    return None if process.returncode else rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--write", action="store_true", help="update the page's tables and its plot")
    parser.add_argument("--rows-of", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.rows_of:
        send_rows(arguments.rows_of)
        return
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"unknown section {min(unknown)!r}; choose from {', '.join(SECTIONS)}")
    if not DATA.is_dir():
        parser.error(f"there is no data in {DATA}; set REFSCORE_SHARED to the folder that holds data/")

    failed = []
    for section in arguments.sections or SECTIONS:
        rows = run_section(section)
        if rows is None:
            failed.append(section)
        elif arguments.write:
            write_tables(section, rows)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
