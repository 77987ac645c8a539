"""Scores, comparisons and correlations as tables."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from refscore.report.tables import SIGNIFICANT, Cell, Table

if TYPE_CHECKING:
    from refscore.analysis.comparison import Comparison
    from refscore.analysis.correlation import Correlation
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
    results: Mapping[str, Mapping[str, "Result"]], *, details: bool = False, percent: bool = False
) -> Table:
    """Tabulate results, which are by system and then by the key to show."""
    first = next(iter(results.values()))
    scores = {system: {key: row[key].values[key] for key in row} for system, row in results.items()}
    documents: dict[str, dict[str, Any]] = {system: {} for system in results}
    for system, row in results.items():
        for result in dict.fromkeys(row.values()):
            documents[system] |= result.to_dict(details)
        documents[system] |= {
            key: score for key, score in scores[system].items() if key not in documents[system]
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


def correlation_table(
    found: Sequence[tuple[str, str, "Result", "Correlation"]], *, percent: bool = False
) -> Table:
    """Tabulate correlations, each given after its key, the aspect that was rated, and the result."""
    by_level: dict[str, dict[str, list[Cell]]] = {"segment": {}, "system": {}}
    document, records = {}, []
    for key, aspect, result, correlation in found:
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
    first = found[0][3]
    of_systems = f" of {first.systems} systems" if first.systems > 1 else ""
    notes = [f"{first.ratings:,} ratings of {first.rows:,} outputs{of_systems}."]
    return Table(
        ["Metric", *_MEASURES.values()],
        by_level["segment"] | by_level["system"],
        notes + [_intervals(first)] * bool(first.resamples) + [_PERCENT] * percent,
        list(dict.fromkeys(result.signature for _, _, result, _ in found)),
        document,
        records,
        percent,
    )


def _intervals(found: "Comparison | Correlation") -> str:
    return (
        f"Brackets hold {100 * found.confidence:g}% confidence intervals, from {found.resamples:,} resamples"
        f" with seed {found.seed}."
    )
