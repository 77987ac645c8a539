"""`refscore compare`."""

from argparse import Namespace
from functools import partial
from typing import Any

from refscore.analysis.comparison.compare import Comparison, compare
from refscore.cli.flags import (
    check_outputs,
    input_flags,
    open_inputs,
    output_flags,
    own_score_flags,
    resampling_flags,
    resampling_of,
    write_table,
)
from refscore.cli.parser import Parser
from refscore.cli.selection import check_ready, metric_flags, scorers_of
from refscore.cli.terminal import Terminal
from refscore.core.driver import Scorers, uses_sources
from refscore.io.corpus import Corpus
from refscore.report.output import write_text
from refscore.report.segments import segment_writer
from refscore.report.summaries import comparison_table, with_groups


def run(parser: Parser, terminal: Terminal) -> None:
    input_flags(parser, "old.txt new.txt --references ref.txt --metrics bleu")
    metric_flags(parser)
    own_score_flags(parser)
    add = resampling_flags(parser)
    add("--baseline", "SYSTEM", "The system, or its file, to test the others against. By default, the first.")
    add(
        "--test",
        "NAME",
        "bootstrap (the default), randomization or sacrebleu-bootstrap.",
        default="bootstrap",
    )
    add("--ranks", None, "Give each system its rank. Those that the test cannot tell apart share one.")
    add("--all-pairs", None, "Add a table of every pair's difference and p-value.")
    output_flags(parser)
    flags = parser.read()

    scorers, inputs = scorers_of(flags), open_inputs(flags, flags.group_by, *flags.score_column)
    check_outputs(flags, inputs)
    corpus, baseline = inputs.read(), flags.baseline
    terminal.say("Read", inputs.summary(len(corpus)))
    if baseline and baseline not in corpus.systems:
        baseline = corpus.system_in(baseline) or baseline
    labels = corpus.column(flags.group_by) if flags.group_by else []
    comparison = compare_corpus(
        flags,
        terminal,
        scorers,
        corpus,
        baseline=baseline,
        test=flags.test.replace("randomisation", "randomization"),
        scores={
            name: {each: corpus.numbers(name, each) for each in corpus.systems} for name in flags.score_column
        },
        lower_is_better=flags.lower_is_better,
        **resampling_of(flags),
    )
    tabulate = partial(comparison_table, percent=flags.percent, ranks=flags.ranks, all_pairs=flags.all_pairs)
    table = tabulate(comparison)
    if flags.group_by:
        groups = {label: tabulate(part) for label, part in comparison.by(labels).items()}
        table = with_groups(table, flags.group_by, groups, labels)
    write_table(flags, table)


def compare_corpus(
    flags: Namespace, terminal: Terminal, scorers: Scorers, corpus: Corpus, **settings: Any
) -> Comparison:
    """Compare the systems, and write the segments and the report."""
    with segment_writer(flags.segments) as writer, terminal.working_on(corpus, "Scoring and resampling"):
        block = corpus.batches(with_sources=uses_sources(scorers))
        check_ready(scorers, next(iter(block.values())))
        found = compare(
            corpus.systems, corpus.references, scorers or None, sources=corpus.sources, **settings
        )
        for system, results in found.results.items():
            if writer:
                writer.add(system, corpus.ids, corpus.systems[system], corpus.references, results.values())
        if flags.report:
            from refscore.report.page import render_report

            page = render_report(found, percent=flags.percent, ids=corpus.ids, warnings=terminal.warnings)
            write_text(flags.report, page)
    return found
