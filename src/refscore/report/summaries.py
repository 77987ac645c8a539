"""Scores and comparisons as tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from refscore.analysis.comparison.significance import RANKS_NOTE
from refscore.analysis.resampling import describe_intervals
from refscore.core.groups import rows_by_label
from refscore.report.tables import SIGNIFICANT, Cell, Table

if TYPE_CHECKING:
    from refscore.analysis.comparison.compare import Comparison
    from refscore.core.result import Result

_TESTS = {
    "bootstrap": "paired bootstrap",
    "randomization": "approximate randomisation",
    "sacrebleu-bootstrap": "sacreBLEU's paired bootstrap",
}
MARKS = f"* marks p below {SIGNIFICANT}."
PERCENT = "Numbers are multiplied by 100."


def score_table(
    results: Mapping[str, Sequence["Result"]], *, details: bool = False, percent: bool = False
) -> Table:
    """Tabulate each system's results."""
    first = by_key(next(iter(results.values())))
    scores = {
        name: {key: each.values[key] for key, each in by_key(row).items()} for name, row in results.items()
    }
    documents = {name: _flat(row, details) | scores[name] for name, row in results.items()}
    signatures = {f"{result.scorer.name}_signature": result.signature for result in first.values()}
    return Table(
        ["System", *(result.scorer.title_of(key) for key, result in first.items())],
        {system: list(map(Cell, row.values())) for system, row in scores.items()},
        [PERCENT] * percent,
        list(signatures.values()),
        documents if len(documents) > 1 else next(iter(documents.values())),
        [{"system": system, **row, **signatures} for system, row in scores.items()],
        percent,
        [result.scorer.higher_is_better for result in first.values()],
    )


def by_key(results: Iterable["Result"]) -> dict[str, "Result"]:
    """Return the results under the keys that tables show."""
    return {key: result for result in results for key in result.scorer.table_keys}


def _flat(results: Sequence["Result"], details: bool) -> dict[str, Any]:
    """Put the results in one object. A key that several have, such as "score", would not say whose it is."""
    reports = [result.to_dict(details) for result in results]
    counts = Counter(key for report in reports for key in report)
    return {key: value for report in reports for key, value in report.items() if counts[key] == 1}


def comparison_table(
    comparison: "Comparison", *, percent: bool = False, ranks: bool = False, all_pairs: bool = False
) -> Table:
    """Tabulate scores with their intervals and p-values, and if asked, ranks and every pair's test."""
    first = next(iter(comparison.results.values()))
    titles = {key: first[key].scorer.title_of(key) for key in comparison.keys}
    clusters = {key: comparison.ranks(key) if ranks else {} for key in titles}
    notes = [describe_intervals(comparison.resamples, comparison.confidence, comparison.seed)]
    if comparison.baseline is not None:
        notes.append(
            f"p is for the difference from {comparison.baseline}, by {_TESTS[comparison.test]}; {MARKS}"
        )
    if ranks:
        notes.append(RANKS_NOTE.format(level=SIGNIFICANT))

    def record(system: str, key: str) -> dict[str, Any]:
        others = comparison.estimates if all_pairs else {}
        return {
            "system": system,
            "metric": key,
            **asdict(comparison.estimates[system][key]),
            **({"rank": clusters[key][system]} if ranks else {}),
            **{
                f"p_{each}": None if each == system else comparison.p_value(system, each, key)
                for each in others
            },
            "signature": first[key].signature,
        }

    def pairs(key: str) -> Table:
        scores = {system: row[key].score for system, row in comparison.estimates.items()}
        return differences(titles[key], scores, partial(comparison.p_value, key=key), percent)

    return Table(
        ["System", *titles.values()],
        {
            system: [
                Cell(each.score, each.low, each.high, each.p_value, clusters[key].get(system))
                for key, each in row.items()
            ]
            for system, row in comparison.estimates.items()
        },
        notes + [PERCENT] * percent,
        list(comparison.signatures),
        comparison.to_dict(details=ranks or all_pairs),
        [record(system, key) for system in comparison.estimates for key in titles],
        percent,
        [first[key].scorer.higher_is_better for key in titles],
        tuple(map(pairs, titles)) if all_pairs else (),
    )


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
    return Table(["Row minus column", *rows], rows, [], [], {}, [], percent, title=title)


def with_groups(whole: Table, column: str, groups: Mapping[Any, Table], labels: Sequence[Any]) -> Table:
    """Add the table of each group of rows. Those of a single system become the rows of one table."""
    sizes = {label: len(rows) for label, rows in rows_by_label(labels, len(labels)).items()}
    names = {label: f"{'(none)' if label is None else label} (n={sizes[label]:,})" for label in groups}
    if len(whole.rows) == 1:
        rows = {names[label]: cells for label, table in groups.items() for cells in table.rows.values()}
        more = [replace(whole, headings=[column, *whole.headings[1:]], rows=rows, higher_is_better=None)]
    else:
        more = [
            replace(each, title=", ".join(filter(None, [f"{column}: {names[label]}", each.title])))
            for label, table in groups.items()
            for each in (table, *table.more)
        ]
    documents = [{"group": label, "rows": sizes[label], "result": groups[label].document} for label in groups]
    parts = [("(all)", len(labels), whole), *((label, sizes[label], groups[label]) for label in groups)]
    return replace(
        whole,
        document={"all": whole.document, "groups": documents},
        records=[
            {"group": label, "rows": size, **each} for label, size, table in parts for each in table.records
        ],
        more=(*whole.more, *more),
    )
