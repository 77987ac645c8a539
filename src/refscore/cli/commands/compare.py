"""`refscore compare`."""

from argparse import Namespace
from typing import Any

from refscore.analysis.comparison import Comparison, compare
from refscore.cli.flags import (
    check_outputs,
    input_flags,
    open_inputs,
    output_flags,
    resampling_flags,
    resampling_of,
    write_table,
)
from refscore.cli.parser import Parser
from refscore.cli.selection import check_ready, metric_flags, scorers_of
from refscore.cli.terminal import Terminal
from refscore.io.corpus import Corpus
from refscore.report.output import write_comparison
from refscore.report.segments import segment_writer
from refscore.report.summaries import comparison_table
from refscore.scorers.driver import Scorers


def run(parser: Parser, terminal: Terminal) -> None:
    input_flags(parser, "old.txt new.txt --references ref.txt --metrics bleu")
    metric_flags(parser)
    add = resampling_flags(parser)
    add("--baseline", "SYSTEM", "The system, or its file, to test the others against. By default, the first.")
    add(
        "--test",
        "NAME",
        "bootstrap (the default), randomization or sacrebleu-bootstrap.",
        default="bootstrap",
    )
    output_flags(parser)
    flags = parser.read()

    scorers, inputs = scorers_of(flags), open_inputs(flags)
    check_outputs(flags, inputs)
    corpus, baseline = inputs.read(), flags.baseline
    if baseline and baseline not in corpus.systems:
        baseline = corpus.system_in(baseline) or baseline
    test = flags.test.replace("randomisation", "randomization")
    comparison = compare_corpus(
        flags, terminal, scorers, corpus, baseline=baseline, test=test, **resampling_of(flags)
    )
    write_table(flags, comparison_table(comparison, percent=flags.percent))


def compare_corpus(
    flags: Namespace, terminal: Terminal, scorers: Scorers, corpus: Corpus, **settings: Any
) -> Comparison:
    """Compare the systems, and write the segments and the report."""
    with segment_writer(flags.segments) as writer, terminal.working_on(corpus, "Scoring and resampling"):
        block = corpus.batches(with_sources=any(scorer.uses_sources for scorer in scorers))
        check_ready(scorers, next(iter(block.values())))
        found = compare(corpus.systems, corpus.references, scorers, sources=corpus.sources, **settings)
        for system, results in found.results.items():
            if writer:
                writer.add(system, corpus.ids, corpus.systems[system], corpus.references, results.values())
        if flags.report:
            write_comparison(found, flags.report, percent=flags.percent)
    return found
