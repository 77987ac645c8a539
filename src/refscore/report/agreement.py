"""Correlations with human ratings as tables."""

import math
from collections.abc import Mapping
from functools import partial

from refscore._runtime.errors import InputError
from refscore.analysis.correlation.results import TITLES, Correlations
from refscore.report.summaries import MARKS, PERCENT, differences
from refscore.report.tables import Cell, Summary, Table

#: These are the first table's columns, for segments and for systems. The others have a row per metric.
_USUAL = ("tau_b", "tau_c", "relative_ranking", "pearson", "spearman", "pairwise_accuracy")


def summarise_agreement(found: Mapping[str, Correlations], *, percent: bool, tested: str) -> Summary:
    """Tabulate the correlations with each aspect that was rated. A single aspect has the name "".

    `tested` names a measure in which to test each pair of metrics, or is empty.
    """
    usual: dict[str, dict[str, list[Cell]]] = {"segment": {}, "system": {}}
    others: dict[str, dict[str, Cell]] = {}
    document, records, negated, tests = {}, [], [], []
    for aspect, metrics in found.items():
        titles = {key: result.scorer.title_of(key) for key, result in metrics.results.items()}
        levels = _levels_with(metrics, tested) if tested else []
        for key, correlation in metrics.items():
            name, signature = "/".join(filter(None, [key, aspect])), metrics.results[key].signature
            label = ", ".join(filter(None, [titles[key], aspect]))
            document[name] = {**correlation.to_dict(), "signature": signature}
            negated += [titles[key]] * correlation.negated
            for record in correlation.records():
                records.append({"metric": name, **record, "signature": signature})
                level, measure, *numbers = record.values()
                if level in usual and measure in _USUAL:
                    usual[level].setdefault(f"{label}, {level}s", []).append(Cell(*numbers))
                else:
                    heading = TITLES[measure] + " per item" * (level == "item")
                    others.setdefault(label, {})[heading] = Cell(*numbers)
            for level in levels:
                chances = {each: metrics.p_value(key, each, tested, level) for each in metrics if each != key}
                document[name].setdefault("p_values", {})[level] = chances
        for level in levels:
            title = ", ".join(filter(None, [TITLES[tested], aspect, f"{level}s"]))
            values = {key: each.levels[level][tested].value for key, each in metrics.items()}
            test = partial(metrics.p_value, measure=tested, level=level)
            tests.append(differences(title, values, test, percent, titles.__getitem__))

    tables = [
        Table(["Metric", *map(TITLES.__getitem__, _USUAL)], usual["segment"] | usual["system"], percent)
    ]
    if headings := dict.fromkeys(heading for row in others.values() for heading in row):
        rows = {label: [row.get(each, Cell(math.nan)) for each in headings] for label, row in others.items()}
        tables.append(Table(["Metric", *headings], rows, percent))
    first = next(iter(next(iter(found.values())).values()))
    notes = first.notes(tables[0].number)
    if percent:  # Before the note on a constant's accuracy, which is multiplied too.
        notes.insert(1 + bool(first.resamples), PERCENT)
    notes += [f"Lower is better in {title}, so it was negated." for title in dict.fromkeys(negated)]
    notes += [f"Differences are tested by paired bootstrap; {MARKS}"] * bool(tested)
    signatures = list(dict.fromkeys(record["signature"] for record in records))
    return Summary(tables + tests, notes, signatures, document, records)


def _levels_with(metrics: Correlations, measure: str) -> list[str]:
    levels = [level for level, found in next(iter(metrics.values())).levels.items() if measure in found]
    if not levels:
        raise InputError(f"{measure} needs several systems' outputs for the same inputs.")
    return levels
