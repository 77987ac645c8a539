"""`refscore score`."""

from collections.abc import Iterator

from refscore.cli.flags import check_outputs, input_flags, open_inputs, output_flags, write_table
from refscore.cli.parser import Parser
from refscore.cli.selection import check_ready, metric_flags, scorers_of
from refscore.cli.terminal import Terminal
from refscore.errors import InputError, warn
from refscore.io.corpus import Corpus
from refscore.io.inputs import Inputs
from refscore.report.segments import SegmentWriter, segment_writer
from refscore.report.summaries import score_table
from refscore.scorers.driver import Block, Measured, Scorers, score_blocks
from refscore.scorers.result import Result


def run(parser: Parser, terminal: Terminal) -> None:
    input_flags(parser, "captions.jsonl --metrics bleu rouge cider_d")
    metric_flags(parser)
    output_flags(parser)(
        "--details", None, "Add signatures, segment scores and each metric's extras to JSON."
    )
    flags = parser.read()

    scorers, inputs = scorers_of(flags), open_inputs(flags)
    check_outputs(flags, inputs)
    if flags.details and flags.format != "json" and ".json" not in (p.suffix.lower() for p in flags.output):
        raise InputError("--details adds to JSON only. Pass --json too, or --segments for a file of scores.")
    if flags.report:
        from refscore.cli.commands.compare import compare_corpus

        comparison = compare_corpus(flags, terminal, scorers, inputs.read(by_system=False))
        results = {system: list(dict.fromkeys(row.values())) for system, row in comparison.results.items()}
    else:
        with segment_writer(flags.segments) as writer, terminal.working_on(inputs, "Reading"):
            results = _score(inputs, scorers, terminal, writer, keep_rows=flags.details)
    write_table(flags, score_table(results, details=flags.details, percent=flags.percent))


def _score(
    inputs: Inputs, scorers: Scorers, terminal: Terminal, writer: SegmentWriter | None, *, keep_rows: bool
) -> dict[str, list[Result]]:
    corpus: Corpus
    total = 0

    def read() -> Iterator[Block]:
        nonlocal corpus, total
        for corpus in inputs.blocks():
            block = corpus.batches(with_sources=any(scorer.uses_sources for scorer in scorers))
            if not total and not corpus.first_row:
                check_ready(scorers, next(iter(block.values())))
                for name in [name for name in block if not any(map(str.strip, block[name].predictions))]:
                    warn(
                        f"The first {len(corpus):,} prediction(s) of {name!r} are all empty. Check the column."
                    )
            row = corpus.first_row + 1
            terminal.status = f"Scoring row {row:,} of {total:,}" if total else f"Checking row {row:,}"
            yield block
        total, terminal.status = corpus.first_row + len(corpus), "Scoring"

    def write(measured: Measured) -> None:
        for system, parts in measured.items():
            if writer:
                results = list(map(Result, scorers, parts))
                writer.add(system, corpus.ids, corpus.systems[system], corpus.references, results)

    return score_blocks(scorers, read, keep_rows=keep_rows, on_block=write)
