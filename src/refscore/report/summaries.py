"""Scores, comparisons and correlations as tables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from refscore.report.tables import SIGNIFICANT, Cell, Table

if TYPE_CHECKING:
    from refscore.analysis.comparison import Comparison
    from refscore.analysis.correlation import Correlation, Correlations
    from refscore.scorers.result import Result

_TESTS = {
    "bootstrap": "paired bootstrap",
    "randomization": "approximate randomisation",
    "sacrebleu-bootstrap": "sacreBLEU's paired bootstrap",
}
_MEASURES = {
    "tau_b": "Tau-b",
    "tau_c": "Tau-c",
    "relative_ranking": "Relative ranking",
    "pearson": "Pearson",
    "spearman": "Spearman",
    "pairwise_accuracy": "Pairwise accuracy",
}
_PERCENT = "Numbers are multiplied by 100."


def score_table(
    results: Mapping[str, Sequence["Result"]], *, details: bool = False, percent: bool = False
) -> Table:
    """Tabulate each system's results."""
    first = by_key(next(iter(results.values())))
    scores = {
        name: {key: each.values[key] for key, each in by_key(row).items()} for name, row in results.items()
    }
    documents = {
        name: {key: value for result in row for key, value in result.to_dict(details).items()} | scores[name]
        for name, row in results.items()
    }
    signatures = {f"{result.scorer.name}_signature": result.signature for result in first.values()}
    return Table(
        ["System", *(result.scorer.title_of(key) for key, result in first.items())],
        {system: list(map(Cell, row.values())) for system, row in scores.items()},
        [_PERCENT] * percent,
        list(signatures.values()),
        documents if len(documents) > 1 else next(iter(documents.values())),
        [{"system": system, **row, **signatures} for system, row in scores.items()],
        percent,
        [result.scorer.higher_is_better for result in first.values()],
    )


def by_key(results: Iterable["Result"]) -> dict[str, "Result"]:
    """Return the results under the keys that tables show."""
    return {key: result for result in results for key in result.scorer.table_keys}


def comparison_table(comparison: "Comparison", *, percent: bool = False) -> Table:
    """Tabulate scores with their intervals and p-values."""
    first = next(iter(comparison.results.values()))
    notes = [_intervals(comparison)]
    if comparison.baseline is not None:
        notes.append(
            f"p is for the difference from {comparison.baseline}, by {_TESTS[comparison.test]};"
            f" * marks p below {SIGNIFICANT}."
        )
    return Table(
        ["System", *(first[key].scorer.title_of(key) for key in comparison.keys)],
        {
            system: [Cell(each.score, each.low, each.high, each.p_value) for each in row.values()]
            for system, row in comparison.estimates.items()
        },
        notes + [_PERCENT] * percent,
        list(comparison.signatures),
        comparison.to_dict(),
        [
            {"system": system, "metric": key, **asdict(estimate), "signature": first[key].signature}
            for system, row in comparison.estimates.items()
            for key, estimate in row.items()
        ],
        percent,
        [first[key].scorer.higher_is_better for key in comparison.keys],
    )


def correlation_table(found: Mapping[str, "Correlations"], *, percent: bool = False) -> Table:
    """Tabulate the correlations with each aspect that was rated. A lone aspect is under ""."""
    by_level: dict[str, dict[str, list[Cell]]] = {"segment": {}, "system": {}}
    document, records = {}, []
    entries = [(key, aspect, each.results[key], each[key]) for aspect, each in found.items() for key in each]
    for key, aspect, result, correlation in entries:
        name = f"{key}/{aspect}" if aspect else key
        document[name] = {**correlation.to_dict(), "signature": result.signature}
        for level, coefficients in (("segment", correlation.segment), ("system", correlation.system)):
            if coefficients:
                label = ", ".join(filter(None, [result.scorer.title_of(key), aspect, f"{level}s"]))
                by_level[level][label] = [Cell(**asdict(coefficients[measure])) for measure in _MEASURES]
            records += [
                {
                    "metric": name,
                    "level": level,
                    "measure": measure,
                    **asdict(each),
                    "signature": result.signature,
                }
                for measure, each in coefficients.items()
            ]
    first = entries[0][3]
    of_systems = f" of {first.systems} systems" if first.systems > 1 else ""
    notes = [f"{first.ratings:,} ratings of {first.rows:,} outputs{of_systems}."]
    return Table(
        ["Metric", *_MEASURES.values()],
        by_level["segment"] | by_level["system"],
        notes + [_intervals(first)] * bool(first.resamples) + [_PERCENT] * percent,
        list(dict.fromkeys(result.signature for _, _, result, _ in entries)),
        document,
        records,
        percent,
    )


def _intervals(found: "Comparison | Correlation") -> str:
    return (
        f"Brackets hold {100 * found.confidence:g}% confidence intervals, from {found.resamples:,} resamples"
        f" with seed {found.seed}."
    )
