"""The metrics of a usual results table, by the table's name."""

from collections.abc import Iterable
from typing import Any

from refscore.catalog import Metrics, choices_in_suite, make_scorers
from refscore.core.driver import score_blocks
from refscore.core.scorer import References, Scorer
from refscore.text.batch import Batch


class Suite(list[Scorer[Any]]):
    """A list of scorers, which goes wherever several metrics do."""

    def score(
        self, predictions: Iterable[str], references: References, sources: Iterable[str] | None = None
    ) -> dict[str, float]:
        """Return the table's row."""
        batch = Batch.check(predictions, references, sources)
        (results,) = score_blocks(self, lambda: [{"": batch}]).values()
        return {key: result.values[key] for result in results for key in result.scorer.table_keys}


def suite(name: str, metrics: Metrics | None = None, **options: Any) -> Suite:
    """Return the scorers of "coco" or "wmt". Each option goes to those of them that have it.

    `metrics` replaces the suite's list. Those of them that the suite has keep its variant.
    """
    return Suite(make_scorers(choices_in_suite(name, metrics), **options))
