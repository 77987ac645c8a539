"""Correlations with human ratings as tables."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from refscore._runtime.errors import InputError, unknown_name
from refscore.analysis.correlation.agreement import TITLES, Correlations
from refscore.analysis.resampling import describe_intervals
from refscore.report.summaries import MARKS, PERCENT, differences
from refscore.report.tables import Cell, Table

#: These are the first table's columns, for segments and for systems. The others have a row per metric.
_USUAL = ("tau_b", "tau_c", "relative_ranking", "pearson", "spearman", "pairwise_accuracy")


def correlation_table(
    found: Mapping[str, Correlations], *, percent: bool = False, tested: str | None = None
) -> Table:
    """Tabulate the correlations with each aspect that was rated. A lone aspect is under "".

    `tested` is a measure in which to test each pair of metrics.
    """
    by_level: dict[str, dict[str, list[Cell]]] = {"segment": {}, "system": {}}
    others: dict[str, dict[str, Cell]] = {}
    document, records, negated = {}, [], {}
    for aspect, metrics in found.items():
        for key, correlation in metrics.items():
            name, signature = "/".join(filter(None, [key, aspect])), metrics.results[key].signature
            label = ", ".join(filter(None, [_title(metrics, key), aspect]))
            document[name] = {**correlation.to_dict(), "signature": signature}
            negated[_title(metrics, key)] = correlation.negated
            for level, coefficients in correlation.levels.items():
                for measure, each in coefficients.items():
                    about = {"metric": name, "level": level, "measure": measure}
                    records.append({**about, **asdict(each), "signature": signature})
                    if level in by_level and measure in _USUAL:
                        by_level[level].setdefault(f"{label}, {level}s", []).append(Cell(**asdict(each)))
                    else:
                        heading = TITLES[measure] + " per item" * (level == "item")
                        others.setdefault(label, {})[heading] = Cell(**asdict(each))
            if tested:
                document[name]["p_values"] = _p_values(metrics, key, tested)

    first = next(iter(next(iter(found.values())).values()))
    of_systems = f" of {first.systems} systems" if first.systems > 1 else ""
    notes = [f"{first.ratings:,} ratings of {first.rows:,} outputs{of_systems}."]
    if first.resamples:
        notes.append(describe_intervals(first.resamples, first.confidence, first.seed))
    table = Table(
        ["Metric", *(TITLES[measure] for measure in _USUAL)],
        by_level["segment"] | by_level["system"],
        notes + [PERCENT] * percent,
        list(dict.fromkeys(record["signature"] for record in records)),
        document,
        records,
        percent,
    )
    more = [_further(table, others)] if others else []
    if first.constant_accuracy is not None:
        table.notes.append(
            f"A constant has a calibrated accuracy of {table.number(first.constant_accuracy)}."
        )
    table.notes.extend(
        f"Lower is better in {title}, so it was negated." for title in negated if negated[title]
    )
    if tested:
        more += _tests(found, tested, percent)
        table.notes.append(f"Differences are tested by paired bootstrap; {MARKS}")
    return replace(table, more=tuple(more))


def check_measure(name: str) -> None:
    """Refuse a name that is no measure of agreement."""
    if name not in TITLES:
        raise InputError(unknown_name("measure", name, TITLES))


def _title(metrics: Correlations, key: str) -> str:
    return metrics.results[key].scorer.title_of(key)


def _further(table: Table, cells: Mapping[str, Mapping[str, Cell]]) -> Table:
    headings = dict.fromkeys(heading for row in cells.values() for heading in row)
    rows = {label: [row.get(each, Cell(float("nan"))) for each in headings] for label, row in cells.items()}
    return replace(table, headings=["Metric", *headings], rows=rows)


def _levels(metrics: Correlations, measure: str) -> list[str]:
    levels = [level for level, found in next(iter(metrics.values())).levels.items() if measure in found]
    if not levels:
        raise InputError(f"{measure} needs several systems' outputs for the same inputs.")
    return levels


def _p_values(metrics: Correlations, key: str, measure: str) -> dict[str, Any]:
    return {
        level: {other: metrics.p_value(key, other, measure, level) for other in metrics if other != key}
        for level in _levels(metrics, measure)
    }


def _tests(found: Mapping[str, Correlations], measure: str, percent: bool) -> Iterator[Table]:
    for aspect, metrics in found.items():
        for level in _levels(metrics, measure):
            yield differences(
                ", ".join(filter(None, [TITLES[measure], aspect, f"{level}s"])),
                {key: each.levels[level][measure].value for key, each in metrics.items()},
                partial(metrics.p_value, measure=measure, level=level),
                percent,
                partial(_title, metrics),
            )
