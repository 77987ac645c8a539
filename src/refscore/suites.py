"""The metrics of a usual results table, by the table's name."""

from collections.abc import Iterable
from typing import Any

from refscore.catalog import Metrics, choices_in_suite, make_scorers
from refscore.core.average import scores_by_group
from refscore.core.driver import score_blocks
from refscore.core.languages import score_languages
from refscore.core.scorer import References, Scorer
from refscore.text.batch import Batch
from refscore.text.checks import as_list


class Suite(list[Scorer[Any]]):
    """A list of scorers, which goes wherever several metrics do."""

    def score(
        self,
        predictions: Iterable[str],
        references: References,
        sources: Iterable[str] | None = None,
        *,
        lang: str | Iterable[str] | None = None,
    ) -> dict[str, float]:
        """Return the table's row. With a `lang` for each row, it has averages, and keys like "bleu/de"."""
        batch = Batch.check(predictions, references, sources)
        if lang is None:
            (results,) = score_blocks(self, lambda: [{"": batch}]).values()
        else:
            lang = lang if isinstance(lang, str) else as_list(lang, "lang")
            results = [score_languages(scorer, batch, lang) for scorer in self]
        row = {key: result.values[key] for result in results for key in result.scorer.table_keys}
        return row | {key: score for result in results for key, score in scores_by_group(result).items()}


def suite(name: str, metrics: Metrics | None = None, **options: Any) -> Suite:
    """Return the scorers of "coco" or "wmt". Each option goes to those of them that have it.

    `metrics` replaces the suite's list. Those of them that the suite has keep its variant.
    """
    return Suite(make_scorers(choices_in_suite(name, metrics), **options))
