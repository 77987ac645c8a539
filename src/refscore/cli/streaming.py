"""Scoring files a block of rows at a time, so that memory does not grow with their length."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from refscore.cli.selection import Choice
from refscore.cli.terminal import progress
from refscore.io.corpus import check_rows, naming_lines, noting_repeats
from refscore.io.inputs import Inputs
from refscore.io.rows import Row
from refscore.report.segments import SegmentWriter
from refscore.scorers.base import Scorer
from refscore.scorers.result import Result
from refscore.scorers.statistics import Statistics
from refscore.text.batch import Batch

BLOCK_ROWS = Scorer.block_rows


class Block(NamedTuple):
    """Consecutive rows, and a checked batch of them for each system."""

    rows: list[Row]
    batches: dict[str, Batch]


def score_files(
    inputs: Inputs, choice: Choice, writer: SegmentWriter | None, *, keep_rows: bool
) -> dict[str, dict[str, Result]]:
    """Return the results by system and key. They hold segment scores and details only with `keep_rows`.

    Input of more than one block is read twice: first to find any bad row, and for CIDEr to count document
    frequencies; then to score.
    """
    blocks = _blocks(noting_repeats(inputs.rows()), choice)
    first = next(blocks)
    choice.try_out(*first)
    total, scorers = len(first.rows), choice.scorers
    parts: dict[str, list[list[Statistics]]] = {system: [[] for _ in scorers] for system in first.batches}
    blocks = chain([first], blocks)
    del first
    if total == BLOCK_ROWS:
        total, scorers = _first_pass(blocks, scorers)
        blocks = _blocks(inputs.rows(), choice)

    with progress("Scoring", total * len(parts)) as bar:
        for rows, batches in blocks:
            for system, by_metric in parts.items():
                batch = batches.pop(system)
                with naming_lines(rows, system):
                    measured = [scorer.measure(batch) for scorer in scorers]
                if writer:
                    writer.add(rows, system, choice.by_key(map(Result, scorers, measured)))
                for scorer, so_far, statistics in zip(scorers, by_metric, measured, strict=True):
                    so_far.append(statistics if keep_rows or _reports_rows(scorer) else statistics.summed())
                bar.update(len(rows))
    return {
        system: choice.by_key(map(_result, choice.scorers, scorers, by_metric))
        for system, by_metric in parts.items()
    }


def _blocks(rows: Iterator[Row], choice: Choice) -> Iterator[Block]:
    systems: list[str] = []
    while block := list(islice(rows, BLOCK_ROWS)):
        systems = systems or list(block[0].predictions)
        yield Block(block, check_rows(block, systems, with_sources=choice.uses_sources))


def _first_pass(blocks: Iterator[Block], scorers: list[Scorer[Any]]) -> tuple[int, list[Scorer[Any]]]:
    """Count the rows, and give CIDEr the document frequencies that it would have found in memory."""
    total = 0

    def references() -> Iterator[list[str]]:
        nonlocal total
        with progress("Checking") as bar:
            for block in blocks:
                yield from (row.references for row in block.rows)
                total += len(block.rows)
                bar.update(len(block.rows))

    stream = references()
    fitted = [
        _with_table(scorer, stream) if getattr(scorer, "idf", False) is None else scorer for scorer in scorers
    ]
    deque(stream, maxlen=0)
    return total, fitted


def _with_table(cider: Any, references: Iterator[list[str]]) -> Scorer[Any]:
    fitted: Scorer[Any] = cider.with_options(idf=cider.fit_idf(references))
    return fitted


def _reports_rows(scorer: Scorer[Any]) -> bool:
    """Whether the module's default result lists every segment's score."""
    return scorer.name == "comet" or not getattr(scorer.options, "use_aggregator", True)


def _result(chosen: Scorer[Any], used: Any, parts: list[Statistics]) -> Result:
    statistics = Statistics.merge(parts)
    if used is not chosen:  # The table was that of the references being scored, and the signature says so.
        statistics = replace(statistics, settings=statistics.settings.replace(used.idf.digest, "references"))
    return chosen.result(statistics)
