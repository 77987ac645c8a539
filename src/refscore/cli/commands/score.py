"""`refscore score`."""

from argparse import Namespace
from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Any

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Place
from refscore.analysis.comparison.results import shared_systems
from refscore.cli.flags import check_outputs, input_flags, open_languages, output_flags, show
from refscore.cli.grouping import grouped, labels_of, scorers_for
from refscore.cli.parser import Parser
from refscore.cli.selection import check_ready, metric_flags, scorers_of
from refscore.cli.terminal import Terminal
from refscore.core.average import Average
from refscore.core.driver import Block, Measured, Scorers, issue_warnings, score_corpora, uses_sources
from refscore.core.result import Result
from refscore.io.corpus import Corpus
from refscore.io.languages import LanguageReader
from refscore.report.groups import summarise_groups
from refscore.report.printable import printable
from refscore.report.segments import segment_writer
from refscore.report.summaries import summarise_scores

#: Each system's result for each metric.
Results = dict[str, list[Result]]


def run(parser: Parser, terminal: Terminal) -> None:
    input_flags(parser, "captions.jsonl --metrics bleu rouge cider_d")
    metric_flags(parser)
    add = output_flags(parser)
    add("--details", None, "Add signatures, segment scores and each metric's extras to JSON.")
    add("--dry-run", None, "Show what was read and the first rows as they were paired, and score nothing.")
    flags = parser.read()

    scorers, inputs = scorers_of(flags), open_languages(flags, flags.group_by)
    check_outputs(flags, inputs)
    if flags.details and flags.format != "json" and ".json" not in (p.suffix.lower() for p in flags.output):
        raise InputError("--details adds to JSON only. Pass --json too, or --segments for a file of scores.")
    if flags.dry_run:
        _show_first_rows(terminal, inputs)
        return
    if flags.report:
        from refscore.cli.commands.compare import compare_corpora

        corpora = inputs.read(by_system=False)
        labels = {language: labels_of(corpus, flags.group_by) for language, corpus in corpora.items()}
        results = {
            language: {system: list(dict.fromkeys(row.values())) for system, row in found.results.items()}
            for language, found in compare_corpora(flags, terminal, scorers, inputs, corpora)[0].items()
        }
    else:
        results, labels = _score(flags, terminal, scorers, inputs)

    groups = grouped(results, labels, _split if flags.group_by else None, _average)
    summarise = partial(summarise_scores, details=flags.details, percent=flags.percent)
    show(flags, summarise_groups(groups, summarise), terminal.warnings)


def _split(results: Results, labels: list[Any]) -> dict[Any, Results]:
    parts = {system: [result.by(labels) for result in row] for system, row in results.items()}
    return {
        label: {system: [each[label] for each in row] for system, row in parts.items()}
        for label in next(iter(parts.values()))[0]
    }


def _average(groups: Mapping[Any, Results]) -> Results | None:
    """Average each metric over the groups, for the systems that have them all."""
    averages: Results = {}
    for system in shared_systems(list(groups.values())):
        by_metric = zip(*(results[system] for results in groups.values()), strict=True)
        averages[system] = [Average(dict(zip(groups, column, strict=True))) for column in by_metric]
    return averages or None


def _show_first_rows(terminal: Terminal, inputs: LanguageReader, count: int = 3) -> None:
    lines, rows = [], 0
    for corpus in inputs.blocks():
        corpus.batches()
        for at in range(min(count - rows, len(corpus))):
            texts = [
                ("id", corpus.ids[at]),
                ("language", corpus.language),
                ("source", corpus.sources and corpus.sources[at]),
            ]
            texts += [(f"prediction ({name})", each[at]) for name, each in corpus.systems.items()]
            texts += [("reference", text) for text in (corpus.references[at] if corpus.references else ())]
            lines += [
                f"Row {corpus.positions[at] + 1}",
                *(f"  {what}: {text!r:.200}" for what, text in texts if text is not None),
            ]
        rows += len(corpus)
    terminal.say("Read", inputs.summary())
    print(*map(printable, lines), sep="\n")


def _score(
    flags: Namespace, terminal: Terminal, scorers: Scorers, inputs: LanguageReader
) -> tuple[dict[str | None, Results], dict[str | None, list[Any]]]:
    """Return each language's results, and the group of each of its rows."""
    corpus: Corpus
    total, labels = 0, dict[str | None, list[Any]]()
    scorers_in = cache(partial(scorers_for, scorers))

    def read() -> Iterator[tuple[str | None, Block]]:
        nonlocal corpus, total
        for corpus in inputs.blocks():
            block = corpus.batches(with_sources=uses_sources(scorers))
            if corpus.language not in labels:
                check_ready(scorers_in(corpus.language), next(iter(block.values())))
            if not total:
                labels.setdefault(corpus.language, []).extend(labels_of(corpus, flags.group_by))
            row = corpus.first_row + 1
            terminal.status = f"Scoring row {row:,} of {total:,}" if total else f"Checking row {row:,}"
            yield corpus.language, block
        if not total:
            terminal.say("Read", inputs.summary())
        total, terminal.status = corpus.first_row + len(corpus), "Scoring"

    def write_block(measured: Measured) -> None:
        own = scorers_in(corpus.language)
        write(corpus, {system: map(Result, own, parts) for system, parts in measured.items()})
        # Finding the warnings' lines now spares reading the files again for each.
        for warning in (each for parts in measured.values() for part in parts for each in part.warnings):
            for place in (part for part in warning.parts if isinstance(part, Place)):
                inputs.find(place)

    keep_rows = flags.details or bool(flags.group_by)
    with segment_writer(flags.segments) as write, terminal.working_on(inputs, "Reading"):
        found = score_corpora(scorers_in, read, keep_rows=keep_rows, on_block=write_block)
        for language, results in found.items():
            terminal.language = language if len(found) > 1 else None
            issue_warnings(results)
    terminal.language = None
    return found, labels
