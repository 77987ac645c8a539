"""`refscore score`."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any

from refscore._runtime.errors import InputError
from refscore.cli.flags import input_flags, open_files, output_flags, show
from refscore.cli.parser import Parser
from refscore.cli.selection import check_ready, metric_flags, scorers_of
from refscore.cli.terminal import Terminal
from refscore.core.driver import Block, Measured, Scorers, score_blocks, uses_sources
from refscore.core.result import Result
from refscore.io.corpus import Corpus, CorpusReader
from refscore.report.printable import printable
from refscore.report.segments import segment_writer
from refscore.report.summaries import summarise_scores, with_groups


def run(parser: Parser, terminal: Terminal) -> None:
    input_flags(parser, "captions.jsonl --metrics bleu rouge cider_d")
    metric_flags(parser)
    add = output_flags(parser)
    add("--details", None, "Add signatures, segment scores and each metric's extras to JSON.")
    add("--dry-run", None, "Show what was read and the first rows as they were paired, and score nothing.")
    flags = parser.read()

    scorers, inputs = scorers_of(flags), open_files(flags, flags.group_by)
    if flags.details and flags.format != "json" and ".json" not in (p.suffix.lower() for p in flags.output):
        raise InputError("--details adds to JSON only. Pass --json too, or --segments for a file of scores.")
    if flags.dry_run:
        _show_first_rows(terminal, inputs)
        return
    if flags.report:
        from refscore.cli.commands.compare import compare_corpus

        corpus = inputs.read(by_system=False)
        terminal.say("Read", inputs.summary(len(corpus)))
        labels = corpus.column(flags.group_by) if flags.group_by else []
        comparison = compare_corpus(flags, terminal, scorers, corpus)
        results = {system: list(dict.fromkeys(row.values())) for system, row in comparison.results.items()}
    else:
        results, labels = _score(flags, terminal, scorers, inputs)

    summarise = partial(summarise_scores, details=flags.details, percent=flags.percent)
    summary = summarise(results)
    if flags.group_by:
        parts = {system: [result.by(labels) for result in row] for system, row in results.items()}
        groups = {
            label: summarise({system: [each[label] for each in row] for system, row in parts.items()})
            for label in next(iter(parts.values()))[0]
        }
        summary = with_groups(summary, flags.group_by, groups, labels)
    show(flags, summary)


def _show_first_rows(terminal: Terminal, inputs: CorpusReader, count: int = 3) -> None:
    lines, rows = [], 0
    for corpus in inputs.blocks():
        corpus.batches()
        for at in range(min(count - rows, len(corpus))):
            texts = [("id", corpus.ids[at]), ("source", corpus.sources and corpus.sources[at])]
            texts += [(f"prediction ({name})", each[at]) for name, each in corpus.systems.items()]
            texts += [("reference", text) for text in (corpus.references[at] if corpus.references else ())]
            lines += [
                f"Row {at + 1}",
                *(f"  {what}: {text!r:.200}" for what, text in texts if text is not None),
            ]
        rows += len(corpus)
    terminal.say("Read", inputs.summary(rows))
    print(*map(printable, lines), sep="\n")


def _score(
    flags: Namespace, terminal: Terminal, scorers: Scorers, inputs: CorpusReader
) -> tuple[dict[str, list[Result]], list[Any]]:
    """Return each system's results, and each row's group."""
    corpus: Corpus
    total, labels = 0, []

    def read() -> Iterator[Block]:
        nonlocal corpus, total
        for corpus in inputs.blocks():
            block = corpus.batches(with_sources=uses_sources(scorers))
            if not total and flags.group_by:
                labels.extend(corpus.column(flags.group_by))
            if not total and not corpus.first_row:
                check_ready(scorers, next(iter(block.values())))
            row = corpus.first_row + 1
            terminal.status = f"Scoring row {row:,} of {total:,}" if total else f"Checking row {row:,}"
            yield block
        if not total:
            terminal.say("Read", inputs.summary(corpus.first_row + len(corpus)))
        total, terminal.status = corpus.first_row + len(corpus), "Scoring"

    def write_block(measured: Measured) -> None:
        write(corpus, {system: map(Result, scorers, parts) for system, parts in measured.items()})

    keep_rows = flags.details or bool(flags.group_by)
    with segment_writer(flags.segments) as write, terminal.working_on(inputs, "Reading"):
        return score_blocks(scorers, read, keep_rows=keep_rows, on_block=write_block), labels
