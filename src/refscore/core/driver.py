"""Scoring a corpus in three steps: count what depends on all rows, measure block by block, and merge.

`score_blocks` takes the three steps in one process. Distributed runs take them one by one, on their workers.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat
from typing import Any, NamedTuple, TypeVar

from refscore._runtime.errors import InputError, issue
from refscore._runtime.messages import Place, in_system
from refscore.core.groups import errors_moved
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
_Label = TypeVar("_Label")
_Counted = TypeVar("_Counted", bound=CorpusCounts)


class Counts(NamedTuple):
    """What each of several scorers counted in the same rows. It is None for one that needs no counts."""

    by_scorer: list[Any]
    documents: int

    def merge(self, other: "Counts") -> "Counts":
        pairs = zip(self.by_scorer, other.by_scorer, strict=True)
        merged = [None if ours is None else ours.merge(theirs) for ours, theirs in pairs]
        return Counts(merged, self.documents + other.documents)


def score_blocks(
    scorers: Scorers, read: Callable[[], Iterable[Block]], *, keep_rows: bool = True
) -> dict[str, list[Result]]:
    """Return each system's results on the blocks that `read` yields, and issue their warnings."""
    found = score_corpora(lambda _: scorers, lambda: zip(repeat(None), read()), keep_rows=keep_rows)[None]
    issue_warnings(found)
    return found


def score_corpora(
    scorers_of: Callable[[_Label], Scorers],
    read: Callable[[], Iterable[tuple[_Label, Block]]],
    *,
    keep_rows: bool = True,
    on_block: Callable[[Measured], object] = lambda _: None,
) -> dict[_Label, dict[str, list[Result]]]:
    """Return each system's results on each corpus. Only with `keep_rows` do they hold segment scores.

    `read` yields the blocks, each with the label of its corpus. If there are several, it is called twice, so
    that a bad row anywhere is found before the long work starts.
    """
    blocks = iter(read())
    ahead = list(islice(blocks, 2))
    if not ahead:
        raise InputError("There are no rows to score.")
    counts: dict[_Label, list[Counts]] = {ahead[0][0]: []}
    if len(ahead) > 1:
        for label, block in chain(ahead, blocks):
            _stack(counts.setdefault(label, []), count(scorers_of(label), next(iter(block.values()))))
        ahead, blocks = [], iter(read())
    fitted = {label: fit(scorers_of(label), counts.pop(label)) for label in list(counts)}
    parts: dict[_Label, list[Measured]] = {label: [] for label in fitted}
    for label, block in chain(ahead, blocks):
        measured = measure(fitted[label], block)
        on_block(measured)
        if not keep_rows:
            measured = {name: list(map(_summed, fitted[label], row)) for name, row in measured.items()}
        parts[label].append(measured)
    return {label: _merged(scorers_of(label), own) for label, own in parts.items()}


def issue_warnings(results: Mapping[str, Sequence[Result]]) -> None:
    """Issue each warning once, however many scorers or systems have it."""
    warnings = {str(each): each for result in chain(*results.values()) for each in result.warnings}
    for warning in warnings.values():
        issue(warning)


def uses_sources(scorers: Scorers) -> bool:
    """Whether any of the scorers reads the sources. If none does, they are not even checked."""
    return any(scorer.uses_sources for scorer in scorers)


def count(scorers: Scorers, batch: Batch) -> Counts:
    """Count what the scorers need to know of the whole corpus, in some of its rows."""
    counted = [each.count_corpus(batch) if each.needs_corpus_pass and batch else None for each in scorers]
    return Counts(counted, len(batch))


def fit(scorers: Scorers, counts: Iterable[Counts]) -> Scorers:
    """Return scorers that give any part of the counted corpus the statistics that it has in the whole."""
    if (total := total_of(part for part in counts if part.documents)) is None:
        return scorers
    pairs = zip(scorers, total.by_scorer, strict=True)
    return [scorer if counted is None else scorer.with_corpus(counted) for scorer, counted in pairs]


def total_of(parts: Iterable[_Counted]) -> _Counted | None:
    """Merge counts as they come. Merging only those of similar size keeps the total work near linear."""
    stack: list[Any] = []
    for part in parts:
        _stack(stack, part)
    while len(stack) > 1:
        stack.append(stack.pop().merge(stack.pop()))
    return stack[0] if stack else None


def measure(scorers: Scorers, block: Block) -> Measured:
    """Measure every system's rows with every scorer."""
    by_scorer = [_measure_systems(scorer, block) for scorer in scorers]
    return dict(zip(block, map(list, zip(*by_scorer, strict=True)), strict=True))


def _stack(stack: list[Any], part: CorpusCounts) -> None:
    while stack and stack[-1].documents <= part.documents:
        part = stack.pop().merge(part)
    stack.append(part)


def _merged(scorers: Scorers, parts: Sequence[Measured]) -> dict[str, list[Result]]:
    return {
        system: [
            Result(scorer, Statistics.merge(pieces))
            for scorer, *pieces in zip(scorers, *(part[system] for part in parts), strict=True)
        ]
        for system in parts[0]
    }


def _summed(scorer: Scorer[Any], statistics: Statistics) -> Statistics:
    return statistics if scorer.reports_rows else statistics.summed()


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
    with errors_moved(owned):
        statistics = scorer.measure(batch)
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

    with errors_moved(unjoined):
        whole = scorer.measure(joined)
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
