"""The warnings of a comparison, each of which says whose it is."""

from collections.abc import Iterator, Mapping

from refscore._runtime.errors import RefscoreWarning
from refscore._runtime.messages import Place, count_of
from refscore.core.result import Result
from refscore.text.batch import Batch

#: Below this, resampling the rows understates the uncertainty by much.
FEW_ROWS = 20


def system_warnings(
    results: Mapping[str, Mapping[str, Result]], batches: Mapping[str, Batch]
) -> tuple[RefscoreWarning, ...]:
    """Return each distinct warning of these results and texts."""
    return tuple({str(each): each for each in _warnings(results, batches)}.values())


def _warnings(
    results: Mapping[str, Mapping[str, Result]], batches: Mapping[str, Batch]
) -> Iterator[RefscoreWarning]:
    for system in batches:
        whose = Place("predictions", system=system)
        for result in dict.fromkeys(results[system].values()):
            # A counted warning has its place already. One about the score itself has none.
            unnamed = {each.kind for each in result.score_warnings} if len(batches) > 1 else set()
            for each in result.warnings:
                yield (
                    RefscoreWarning(whose, ": ", *each.parts, kind=each.kind)
                    if each.kind in unnamed
                    else each
                )
    if (rows := len(batches[system])) < FEW_ROWS:
        yield RefscoreWarning(
            f"With only {count_of(rows, 'row')}, the bootstrap is overconfident."
            f" Compare on at least {FEW_ROWS}.",
            kind="few-rows",
        )
