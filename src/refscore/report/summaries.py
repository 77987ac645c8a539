"""Scores and comparisons as tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from refscore.analysis.comparison.results import Comparison
from refscore.analysis.comparison.significance import RANKS_NOTE, SIGNIFICANT
from refscore.analysis.resampling import describe_intervals
from refscore.core.result import Result
from refscore.report.tables import Cell, Summary, Table

_TESTS = {
    "bootstrap": "paired bootstrap",
    "randomization": "approximate randomisation",
    "sacrebleu-bootstrap": "sacreBLEU's paired bootstrap",
}
MARKS = f"* marks p below {SIGNIFICANT}."
PERCENT = "Numbers are multiplied by 100."


def summarise_scores(results: Mapping[str, Sequence[Result]], *, details: bool, percent: bool) -> Summary:
    """Tabulate each system's results."""
    first = by_key(next(iter(results.values())))
    scores = {name: {key: r.values[key] for key, r in by_key(row).items()} for name, row in results.items()}
    table = Table(
        ["System", *(result.scorer.title_of(key) for key, result in first.items())],
        {system: list(map(Cell, row.values())) for system, row in scores.items()},
        percent,
        [result.scorer.higher_is_better for result in first.values()],
    )
    documents = {name: _flat(row, details) | scores[name] for name, row in results.items()}
    document = documents if len(documents) > 1 else next(iter(documents.values()))
    signatures = {f"{result.scorer.name}_signature": result.signature for result in first.values()}
    records = [{"system": system, **row, **signatures} for system, row in scores.items()]
    return Summary([table], [PERCENT] * percent, list(signatures.values()), document, records)


def by_key(results: Iterable[Result]) -> dict[str, Result]:
    """Return the results under the keys that tables show."""
    return {key: result for result in results for key in result.scorer.table_keys}


def _flat(results: Sequence[Result], details: bool) -> dict[str, Any]:
    """Put the results in one object. A key that several have, such as "score", would not say whose it is."""
    reports = [result.to_dict(details) for result in results]
    counts = Counter(key for report in reports for key in report)
    return {key: value for report in reports for key, value in report.items() if counts[key] == 1}


def comparison_table(found: Comparison, percent: bool, ranks: bool = False) -> Table:
    """Tabulate the scores with their intervals and p-values, and their ranks if asked."""
    rank_of = {key: found.ranks(key) if ranks else {} for key in found.keys}
    rows = {
        system: [Cell(e.score, e.low, e.high, e.p_value, rank_of[key].get(system)) for key, e in row.items()]
        for system, row in found.estimates.items()
    }
    return Table(["System", *found.titles.values()], rows, percent, list(found.higher_is_better.values()))


def summarise_comparison(found: Comparison, *, percent: bool, ranks: bool, all_pairs: bool) -> Summary:
    """Return the comparison's table, followed if asked by the test of every pair under each key."""
    tables, records = [comparison_table(found, percent, ranks)], []
    for key, title in found.titles.items() if all_pairs else ():
        scores = {system: row[key].score for system, row in found.estimates.items()}
        tables.append(differences(title, scores, partial(found.p_value, key=key), percent))
    for system, cells in tables[0].rows.items():
        for key, cell in zip(found.keys, cells, strict=True):
            record = {"system": system, "metric": key, **asdict(found.estimates[system][key])}
            record |= {"rank": cell.rank} if ranks else {}
            for other in found.estimates if all_pairs else ():
                record[f"p_{other}"] = None if other == system else found.p_value(system, other, key)
            records.append(record | {"signature": found.results[system][key].signature})
    notes = [describe_intervals(found.resamples, found.confidence, found.seed)]
    if found.baseline is not None:
        notes.append(f"p is for the difference from {found.baseline}, by {_TESTS[found.test]}; {MARKS}")
    notes += [RANKS_NOTE] * ranks + [PERCENT] * percent
    return Summary(tables, notes, list(found.signatures), found.to_dict(ranks or all_pairs), records)


def differences(
    title: str,
    values: Mapping[str, float],
    p_value: Callable[[str, str], float],
    percent: bool,
    label: Callable[[str], str] = str,
) -> Table:
    """Tabulate the difference between each two values, with its test."""
    rows = {
        label(a): [Cell(values[a] - values[b], p_value=None if a == b else p_value(a, b)) for b in values]
        for a in values
    }
    return Table(["Row minus column", *rows], rows, percent, title=title)
