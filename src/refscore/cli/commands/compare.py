"""`refscore compare`."""

from argparse import Namespace
from functools import partial
from typing import Any

from refscore.analysis.comparison.compare import compare
from refscore.analysis.comparison.results import Comparison
from refscore.cli.flags import analysis_flags, analysis_settings, input_flags, open_files, output_flags, show
from refscore.cli.parser import Parser
from refscore.cli.selection import check_ready, metric_flags, scorers_of
from refscore.cli.terminal import Terminal
from refscore.core.driver import Scorers, uses_sources
from refscore.io.corpus import Corpus
from refscore.report.output import write_text
from refscore.report.segments import segment_writer
from refscore.report.summaries import summarise_comparison, with_groups


def run(parser: Parser, terminal: Terminal) -> None:
    input_flags(parser, "old.txt new.txt --references ref.txt --metrics bleu")
    metric_flags(parser)
    add = analysis_flags(parser)
    add("--baseline", "SYSTEM", "The system, or its file, to test the others against. By default, the first.")
    add("--test", "NAME", "bootstrap (default), randomization or sacrebleu-bootstrap.", default="bootstrap")
    add("--ranks", None, "Give each system its rank. Those that the test cannot tell apart share one.")
    add("--all-pairs", None, "Add a table of every pair's difference and p-value.")
    output_flags(parser)
    flags = parser.read()

    scorers, inputs = scorers_of(flags), open_files(flags, flags.group_by, *flags.score_column)
    corpus, baseline = inputs.read(), flags.baseline
    terminal.say("Read", inputs.summary(len(corpus)))
    if baseline and baseline not in corpus.systems:
        baseline = corpus.system_in(baseline) or baseline
    labels = corpus.column(flags.group_by) if flags.group_by else []
    settings = analysis_settings(flags) | {"test": flags.test.replace("randomisation", "randomization")}
    own = {name: {each: corpus.numbers(name, each) for each in corpus.systems} for name in flags.score_column}
    found = compare_corpus(flags, terminal, scorers, corpus, baseline=baseline, scores=own, **settings)
    summarise = partial(
        summarise_comparison, percent=flags.percent, ranks=flags.ranks, all_pairs=flags.all_pairs
    )
    summary = summarise(found)
    if flags.group_by:
        groups = {label: summarise(part) for label, part in found.by(labels).items()}
        summary = with_groups(summary, flags.group_by, groups, labels)
    show(flags, summary)


def compare_corpus(
    flags: Namespace, terminal: Terminal, scorers: Scorers, corpus: Corpus, **settings: Any
) -> Comparison:
    """Compare the systems, and write the segments and the report."""
    with segment_writer(flags.segments) as write, terminal.working_on(corpus, "Scoring and resampling"):
        block = corpus.batches(with_sources=uses_sources(scorers))
        check_ready(scorers, next(iter(block.values())))
        texts = corpus.systems, corpus.references
        found = compare(*texts, scorers, sources=corpus.sources, ids=corpus.ids, **settings)
        write(corpus, {system: row.values() for system, row in found.results.items()})
        if flags.report:
            from refscore.report.page import render_report

            write_text(flags.report, render_report(found, percent=flags.percent, warnings=terminal.warnings))
    return found
