"""Each row's statistics and marked tuples, and the scores that follow from the statistics."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from refscore._runtime.kernels import Floats
from refscore.core.statistics import RowDetails, Sums, divide
from refscore.scorers.spice.reader import ParsedRow
from refscore.scorers.spice.scene import CATEGORIES, ConceptTuple, count_matches, find_matches, merge_tuples


def count_columns(rows: Sequence[ParsedRow]) -> dict[str, Floats]:
    """Return each row's statistics, for "all" tuples and for each category.

    They are `<category>_tp`, `_fp`, `_fn`, `_precision`, `_recall` and `_f`, and `<category>_rows`, which is
    1 where the references have a tuple of that category and else 0.
    """
    counts = np.array([count_matches(*_graphs(row), row[0].classes) for row in rows], np.float64)
    by_category = counts.reshape(len(rows), 3, len(CATEGORIES)).T
    columns: dict[str, Floats] = {}
    # Every tuple is an object, an attribute or a relation.
    for category, (tp, own, others) in zip(
        ("all", *CATEGORIES), (by_category[:3].sum(axis=0), *by_category), strict=True
    ):
        # Matching is not one-to-one, so as in the official scorer `fn` can be negative.
        tp, fp, fn = tp.copy(), own - tp, others - tp
        precision, recall = divide(tp, tp + fp), divide(tp, tp + fn)
        statistics = {
            "tp": tp,
            "fp": fp,
            "fn": fn,
            "precision": precision,
            "recall": recall,
            "f": divide(2 * precision * recall, precision + recall),
            "rows": (tp + fn > 0).astype(np.float64),
        }
        columns |= {f"{category}_{name}": column for name, column in statistics.items()}
    return columns


def mean_scores(sums: Sums) -> dict[str, Floats]:
    """Average over the rows. A category skips rows whose references lack it, and is NaN if all do."""
    scores = {
        "spice": sums["all_f"] / sums["rows"],
        "spice_precision": sums["all_precision"] / sums["rows"],
        "spice_recall": sums["all_recall"] / sums["rows"],
    }
    for category in CATEGORIES:
        rows = sums[f"{category}_rows"]
        scores[f"spice_{category}"] = np.where(rows > 0, divide(sums[f"{category}_f"], rows), np.nan)
    return scores


def tuple_details(rows: Sequence[ParsedRow], more: RowDetails | None = None) -> dict[str, list[Any]]:
    """Return both graphs of each row, with each tuple marked "matched", "extra" or "missed"."""
    return {
        "spice_tuples": [
            {"prediction": _marked(own, others, "extra"), "references": _marked(others, own, "missed")}
            for own, others in map(_graphs, rows)
        ],
        **(more() if more else {}),
    }


def _graphs(row: ParsedRow) -> tuple[list[ConceptTuple], list[ConceptTuple]]:
    """Return a row's two graphs. All its references go into one."""
    prediction, references = row
    others = chain(*(other.tuples for other in references))
    return merge_tuples(prediction.tuples, prediction.classes), merge_tuples(others, prediction.classes)


def _marked(tuples: list[ConceptTuple], others: list[ConceptTuple], unmatched: str) -> list[dict[str, Any]]:
    return [
        {"tuple": [concept.label for concept in found], "status": "matched" if matched else unmatched}
        for found, matched in zip(tuples, find_matches(tuples, others), strict=True)
    ]
