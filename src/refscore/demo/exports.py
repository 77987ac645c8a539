"""What a visitor takes away: every row's scores, the report, and the code that gives the page's number."""

import csv
import io
import json
import shlex
from collections.abc import Sequence

from refscore._runtime.messages import Option
from refscore.analysis.comparison.compare import compare
from refscore.demo.controls import as_flag
from refscore.demo.form import Files, file_names
from refscore.demo.scoring import Scoring
from refscore.report.page import render_report
from refscore.report.tables import spreadsheet_cell


def _scores_csv(scorings: Sequence[Scoring]) -> str:
    """Return a line for each system and row, after the byte order mark by which Excel knows UTF-8."""
    texts, writer = scorings[0].texts, csv.writer(file := io.StringIO())
    keys = [(each, key) for each in scorings for key in each.scorer.table_keys]
    writer.writerow(["id", "system", *(key for _, key in keys), "prediction", "references"])
    for system, batch in texts.batches.items():
        scores = (each.results[system].segment_scores(key) for each, key in keys)
        references = (json.dumps(group, ensure_ascii=False) for group in batch.reference_groups())
        for at, cells in enumerate(zip(*scores, batch.predictions, references, strict=True)):
            id = at + 1 if not texts.ids or texts.ids[at] is None else texts.ids[at]
            writer.writerow(map(spreadsheet_cell, [id, system, *cells]))
    return "\ufeff" + file.getvalue()


def _report(scorings: Sequence[Scoring]) -> str:
    """Return the page that `refscore compare --report` writes."""
    texts, scorers = scorings[0].texts, [each.scorer for each in scorings]
    systems = {system: batch.predictions for system, batch in texts.batches.items()}
    references = texts.first.reference_groups() if texts.first.references else None
    found = compare(systems, references, scorers, sources=texts.first.sources, ids=texts.ids or None)
    files = file_names([str(path) for path in texts.reader.paths] if texts.reader else [])
    return render_report(found, warnings=list(map(str, [*texts.warnings, *found.warnings])), files=files)


DOWNLOADS = {"scores.csv": _scores_csv, "report.html": _report}


def command(scoring: Scoring, files: Files) -> str:
    """Return the command that scores the uploads."""
    sources = [files.sources] if files.sources and scoring.scorer.uses_sources else []
    names = file_names([*files.predictions, *files.references, *sources])
    paths, words = (f"./{name}" if name.startswith("-") else name for name in names), ["refscore"]
    for flag, group in {"score": files.predictions, "-r": files.references, "-s": sources}.items():
        words += [flag, *(next(paths) for _ in group)] if group else []
    reading = {name: value for name, value in vars(files.reading).items() if value}
    if scoring.texts.reader and any("lang" in file.columns for file in scoring.texts.reader.files):
        words += ["--lang-column", "none"]  # The page takes the language from its own control.
    for name, value in {**reading, "metrics": scoring.demo.name, **scoring.options}.items():
        words += as_flag(Option(name, value))
    return shlex.join(words)


def python_code(scoring: Scoring, system: str) -> str:
    """Return a program that holds a system's texts and scores them."""
    batch, module = scoring.texts.batches[system], scoring.demo.module
    columns = {
        "predictions": batch.predictions,
        "references": batch.references and batch.reference_groups(),
        "sources": batch.sources if scoring.scorer.uses_sources else None,
        "idf": scoring.options.get("idf"),
    }
    given = {name: rows for name, rows in columns.items() if rows}
    options = [f"{name}={value!r}" for name, value in scoring.options.items() if name not in given]
    library = "refscore" if module is None else "evaluate"
    lines = [f"import {library}", "", f"metric = {library}.load({module or scoring.demo.name!r})"]
    for name, rows in given.items():
        lines += [f"{name} = [", *(f"    {row!r}," for row in rows), "]"]
    arguments = [*(f"{name}={name}" for name in given), *options]
    return "\n".join([*lines, f"result = metric.compute({', '.join(arguments)})", "print(result)"])
