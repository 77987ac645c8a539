"""The Python, or the command, that gives the page's number."""

import shlex
from pathlib import Path

from refscore._runtime.messages import Option
from refscore.demo.controls import as_flag
from refscore.demo.form import Files
from refscore.demo.scoring import Scoring


def command(scoring: Scoring) -> str:
    """Return the command for the uploads, or for files that hold the boxes' text."""
    sources = "sources.txt" if scoring.demo.scorer_class.uses_sources else None
    files = scoring.form.files or Files("predictions.txt", ["references.txt"], sources)
    words = ["refscore", "score", _name(files.predictions or "predictions.txt")]
    if files.references:
        words += ["--references", *map(_name, files.references)]
    if files.sources:
        words += ["--sources", _name(files.sources)]
    words += ["--metrics", scoring.demo.name]
    for name, value in {**files.reading, **scoring.options}.items():
        if name != "idf":
            words += as_flag(Option(name, value))
    return shlex.join(words)


def python_code(scoring: Scoring, module: str | None) -> str:
    """`module` is what the code gives to `evaluate.load`. Without one, it uses the installed package."""
    batch = next(iter(scoring.batches.values()))
    columns = {
        "predictions": batch.predictions,
        "references": batch.references and batch.reference_groups(),
        "sources": batch.sources,
        "idf": scoring.options.get("idf"),
    }
    given = {name: rows for name, rows in columns.items() if rows}
    options = {name: repr(value) for name, value in scoring.options.items() if name not in given}
    library = "refscore" if module is None else "evaluate"
    lines = [f"import {library}", "", f"metric = {library}.load({module or scoring.demo.name!r})"]
    for name, rows in given.items():
        lines += [f"{name} = [", *(f"    {row!r}," for row in rows), "]"]
    arguments = [*(f"{name}={name}" for name in given), *map("=".join, options.items())]
    return "\n".join([*lines, f"result = metric.compute({', '.join(arguments)})", "print(result)"])


def _name(path: str) -> str:
    name = Path(path).name
    return f"./{name}" if name.startswith("-") else name
