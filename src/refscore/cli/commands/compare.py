"""`refscore compare`."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from refscore.analysis.comparison.compare import compare
from refscore.analysis.comparison.results import Comparison, macro_average, shared_systems
from refscore.cli.flags import (
    analysis_flags,
    analysis_settings,
    check_outputs,
    input_flags,
    open_languages,
    output_flags,
    show,
)
from refscore.cli.grouping import grouped, labels_of, scorers_for
from refscore.cli.parser import Parser
from refscore.cli.selection import check_ready, metric_flags, scorers_of
from refscore.cli.terminal import Terminal
from refscore.core.driver import Scorers, uses_sources
from refscore.io.corpus import Corpus
from refscore.io.languages import LanguageReader
from refscore.report.groups import Grouped, summarise_groups
from refscore.report.output import write_report
from refscore.report.segments import segment_writer
from refscore.report.summaries import summarise_comparison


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

    scorers, inputs = scorers_of(flags), open_languages(flags, flags.group_by, *flags.score_column)
    check_outputs(flags, inputs)
    settings = analysis_settings(flags) | {"test": flags.test.replace("randomisation", "randomization")}
    _, found = compare_corpora(
        flags,
        terminal,
        scorers,
        inputs,
        inputs.read(by_system=True),
        flags.baseline,
        flags.score_column,
        **settings,
    )
    summarise = partial(
        summarise_comparison, percent=flags.percent, ranks=flags.ranks, all_pairs=flags.all_pairs
    )
    show(flags, summarise_groups(found, summarise), terminal.warnings)


def compare_corpora(
    flags: Namespace,
    terminal: Terminal,
    scorers: Scorers,
    inputs: LanguageReader,
    corpora: Mapping[str | None, Corpus],
    baseline: str | None = None,
    score_columns: Sequence[str] = (),
    **settings: Any,
) -> tuple[dict[str | None, Comparison], Grouped]:
    """Compare the systems in each language and in each group, and write the segments and the report."""
    terminal.say("Read", inputs.summary())
    shared = shared_systems([corpus.systems for corpus in corpora.values()])
    if baseline and baseline not in shared:
        baseline = next(filter(None, (each.system_in(baseline) for each in corpora.values())), baseline)
    settings["baseline"] = baseline or next(iter(shared), None)
    labels = {language: labels_of(corpus, flags.group_by) for language, corpus in corpora.items()}
    found = {}
    with segment_writer(flags.segments) as write:
        for language, corpus in corpora.items():
            terminal.language = language if len(corpora) > 1 else None
            with terminal.working_on(corpus, "Scoring and resampling"):
                found[language] = _compare(scorers_for(scorers, language), corpus, score_columns, settings)
            write(corpus, {system: row.values() for system, row in found[language].results.items()})
        terminal.language = None
        split = Comparison.by if flags.group_by else None
        groups = grouped(found, labels, split, macro_average if shared else lambda _: None)
        if flags.report:
            about = {"warnings": terminal.warnings, "files": [file.name for file in inputs.files]}
            write_report(flags.report, groups, percent=flags.percent, digits=flags.digits, **about)
    return found, groups


def _compare(
    scorers: Scorers, corpus: Corpus, columns: Sequence[str], settings: Mapping[str, Any]
) -> Comparison:
    own = {name: {each: corpus.numbers(name, each) for each in corpus.systems} for name in columns}
    check_ready(scorers, next(iter(corpus.batches(with_sources=uses_sources(scorers)).values())))
    texts = corpus.systems, corpus.references
    return compare(*texts, scorers, sources=corpus.sources, ids=corpus.ids, scores=own, **settings)
