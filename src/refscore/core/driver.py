"""The one way through a corpus, wherever its rows are: fit, measure in blocks, merge.

`score_blocks` takes the three steps in one process. Distributed runs take them one by one, on their workers.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from refscore._runtime.errors import InputError, RefscoreError, issue
from refscore._runtime.messages import Place, in_system
from refscore.core.result import Result
from refscore.core.scorer import BLOCK_ROWS, CorpusCounts, Scorer
from refscore.core.statistics import SharedDetails, Statistics
from refscore.text.batch import Batch
from refscore.text.tokens import offsets_of

Scorers = Sequence[Scorer[Any]]
#: The same rows of each system, by its name. Their references and sources are equal.
Block = Mapping[str, Batch]
#: For each system, the statistics of each scorer.
Measured = dict[str, list[Statistics]]
#: For each scorer, what it counted in some references. None if it needs no pass, or there were no rows.
Counts = list[CorpusCounts | None]


def score_blocks(
    scorers: Scorers,
    read: Callable[[], Iterable[Block]],
    *,
    keep_rows: bool = True,
    on_block: Callable[[Measured], object] = lambda _: None,
) -> dict[str, list[Result]]:
    """Return each system's results. They hold segment scores and details only with `keep_rows`.

    `read` yields the blocks. If there are several, it is called twice, so that a bad row anywhere is found
    before the long work starts.
    """
    blocks = iter(read())
    ahead, fitted = list(islice(blocks, 2)), scorers
    if len(ahead) > 1:
        counts = (count(scorers, next(iter(block.values()))) for block in chain(ahead, blocks))
        fitted, ahead, blocks = fit(scorers, counts), [], iter(read())
    parts = []
    for block in chain(ahead, blocks):
        measured = measure(fitted, block)
        on_block(measured)
        parts.append(measured if keep_rows else _summed(scorers, measured))
    return merge(scorers, parts)


def uses_sources(scorers: Scorers) -> bool:
    """Whether any of the scorers reads the sources. If none does, they are not even checked."""
    return any(scorer.uses_sources for scorer in scorers)


def count(scorers: Scorers, batch: Batch) -> Counts:
    """Count what the scorers need to know of the whole corpus, in some of its rows."""
    return [scorer.count_corpus(batch) if scorer.needs_corpus_pass and batch else None for scorer in scorers]


def fit(scorers: Scorers, counts: Iterable[Counts]) -> Scorers:
    """Return scorers that give any part of the counted corpus the statistics that it has in the whole."""
    pending: list[list[CorpusCounts]] = [[] for _ in scorers]
    for part in counts:
        for stack, counted in zip(pending, part, strict=True):
            if counted is not None:
                push_counts(stack, counted)
    return [
        scorer.with_corpus(total_counts(stack)) if stack else scorer
        for scorer, stack in zip(scorers, pending, strict=True)
    ]


def push_counts(stack: list[Any], counted: CorpusCounts) -> None:
    """Add counts to a stack. Merging only those of similar size keeps the total work near linear."""
    while stack and stack[-1].documents <= counted.documents:
        counted = stack.pop().merge(counted)
    stack.append(counted)


def total_counts(stack: list[Any]) -> Any:
    """Merge all of a stack's counts, and leave it empty."""
    total = stack.pop()
    while stack:
        total = total.merge(stack.pop())
    return total


def measure(scorers: Scorers, block: Block) -> Measured:
    """Measure every system's rows with every scorer."""
    by_scorer = [_measure_systems(scorer, block) for scorer in scorers]
    return dict(zip(block, map(list, zip(*by_scorer, strict=True)), strict=True))


def merge(scorers: Scorers, parts: Sequence[Measured]) -> dict[str, list[Result]]:
    """Join the blocks' statistics into results, and issue each of their warnings once."""
    if not parts:
        raise InputError("There are no rows to score.")
    results = {
        system: [
            Result(scorer, Statistics.merge(pieces))
            for scorer, *pieces in zip(scorers, *(part[system] for part in parts), strict=True)
        ]
        for system in parts[0]
    }
    found = {str(each): each for result in chain(*results.values()) for each in result.warnings}
    for warning in found.values():
        issue(warning)
    return results


def _summed(scorers: Scorers, measured: Measured) -> Measured:
    return {
        system: [
            each if scorer.reports_rows else each.summed() for scorer, each in zip(scorers, row, strict=True)
        ]
        for system, row in measured.items()
    }


def _measure_systems(scorer: Scorer[Any], block: Block) -> list[Statistics]:
    if len(block) == 1:
        return [scorer.measure(batch) for batch in block.values()]
    if scorer.needs_corpus_pass:  # Joined, each reference would be counted once for every system.
        return [_measure_alone(scorer, name, batch) for name, batch in block.items()]
    scorer.check_columns(next(iter(block.values())))
    rows = max(BLOCK_ROWS // len(block), 1)
    pieces = zip(*(batch.blocks(rows) for batch in block.values()), strict=True)
    measured = [_measure_together(scorer, dict(zip(block, piece, strict=True))) for piece in pieces]
    return [Statistics.merge(parts) for parts in zip(*measured, strict=True)]


def _measure_alone(scorer: Scorer[Any], name: str, batch: Batch) -> Statistics:
    owned = partial(in_system, system=name)
    try:
        statistics = scorer.measure(batch)
    except RefscoreError as error:
        error.move(owned)
        raise
    return replace(statistics, warnings={key.moved(owned): n for key, n in statistics.warnings.items()})


def _measure_together(scorer: Scorer[Any], block: Block) -> list[Statistics]:
    """Measure all systems as one batch, in which each distinct text is tokenised, parsed or embedded once."""
    names, first = list(block), next(iter(block.values()))
    rows = len(first)
    inspected = {name: scorer.inspect(batch) for name, batch in block.items()}
    joined = Batch(
        list(chain.from_iterable(batch.predictions for batch in block.values())),
        first.references * len(names),
        offsets_of(first.reference_counts().tolist() * len(names)),
        first.sources and first.sources * len(names),
        is_inspected=True,
    )

    def unjoined(place: Place) -> Place:
        system, row = divmod(place.row or 0, rows)
        return in_system(replace(place, row=first.first_row + row), names[system])

    try:
        whole = scorer.measure(joined)
    except RefscoreError as error:
        error.move(unjoined)
        raise
    pooled = {
        warning.reworded(*warning.moved(unjoined).parts, " That is over all the systems."): rows_with_it
        for warning, rows_with_it in whole.warnings.items()
    }
    details, parts = SharedDetails(whole.details), []
    for start, name in zip(range(0, len(joined), rows), names, strict=True):
        own = {key.moved(partial(in_system, system=name)): n for key, n in inspected[name].items()}
        columns = {key: column[start : start + rows] for key, column in whole.columns.items()}
        share = partial(details.at, range(start, start + rows))
        parts.append(replace(whole, columns=columns, warnings=pooled | own, details=(share,)))
    return parts
