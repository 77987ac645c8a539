"""The metrics of a usual results table, by the table's name."""

from collections.abc import Iterable, Mapping
from typing import Any

from refscore._runtime.errors import InputError, unknown_name
from refscore.catalog import SUITES, scorer_class
from refscore.core.driver import score_blocks
from refscore.core.options import share_out
from refscore.core.scorer import References, Scorer
from refscore.scorers.bleu.scorer import BleuByOrder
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


def suite(name: str, **options: Any) -> Suite:
    """Return the scorers of "coco" or "wmt". Each option goes to those of them that have it."""
    members = members_of(name)
    shares = share_out(options, [scorer.option_types() for scorer in members], f"{name} suite")
    pairs = zip(members.items(), shares, strict=True)
    return Suite(scorer(**{"variant": variant, **share}) for (scorer, variant), share in pairs)


def members_of(name: str) -> Mapping[type[Scorer[Any]], str | None]:
    """Return a suite's scorer classes, and the variant of each."""
    if name not in SUITES:
        raise InputError(unknown_name("suite", name, SUITES))
    return {
        # COCO's table has a column for each order.
        BleuByOrder if (name, metric) == ("coco", "bleu") else scorer_class(metric): variant
        for metric, variant in SUITES[name].items()
    }
