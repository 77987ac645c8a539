"""The warnings of a comparison, each of which says whose it is."""

from collections.abc import Iterator, Mapping

from refscore.errors import RefscoreWarning
from refscore.messages import Place
from refscore.scorers.result import Result
from refscore.text.batch import Batch

#: Below this, resampling the rows understates the uncertainty by much.
FEW_ROWS = 20


def cautions(
    results: Mapping[str, Mapping[str, Result]], batches: Mapping[str, Batch]
) -> tuple[RefscoreWarning, ...]:
    """Return each distinct warning of these results and texts."""
    return tuple({str(each): each for each in _cautions(results, batches)}.values())


def _cautions(
    results: Mapping[str, Mapping[str, Result]], batches: Mapping[str, Batch]
) -> Iterator[RefscoreWarning]:
    for system, batch in batches.items():
        whose = Place("predictions", system=system)
        if not any(map(str.strip, batch.predictions)):
            yield RefscoreWarning(
                "Every text of ", whose, " is empty. Check the column.", kind="empty-system"
            )
        for result in dict.fromkeys(results[system].values()):
            for warning in result.warnings:
                # A counted notice has its place already. One about the score itself has none.
                is_unnamed = len(batches) > 1 and not result.statistics.notices
                yield (
                    RefscoreWarning(whose, ": ", *warning.parts, kind=warning.kind) if is_unnamed else warning
                )
    if (rows := len(batch)) < FEW_ROWS:
        yield RefscoreWarning(
            f"With only {rows} row(s), the bootstrap is overconfident. Compare on at least {FEW_ROWS}.",
            kind="few-rows",
        )
