"""`refscore correlate`."""

from refscore._runtime.errors import InputError, unknown_name
from refscore.analysis.correlation.correlate import correlate_outputs
from refscore.analysis.correlation.results import TITLES
from refscore.cli.flags import (
    analysis_flags,
    analysis_settings,
    check_outputs,
    input_flags,
    open_inputs,
    output_flags,
    show,
)
from refscore.cli.grouping import scorers_for
from refscore.cli.parser import Parser
from refscore.cli.selection import metric_flags, scorers_of
from refscore.cli.terminal import Terminal
from refscore.io.language_column import OR_AS_ONE
from refscore.io.ratings import Rated
from refscore.report.agreement import summarise_agreement
from refscore.text.languages import target_language


def run(parser: Parser, terminal: Terminal) -> None:
    add = input_flags(parser, "rated.jsonl --metrics bleu meteor")
    add("--human-column", "COLUMN", "The ratings, in which higher means better.")
    gap = "Relative ranking skips pairs rated less than this apart (WMT: 25)."
    add("--threshold", "GAP", gap, type=float, default=0.0)
    metric_flags(parser)
    add = analysis_flags(parser)
    add("--compare-by", "MEASURE", "Test each pair of metrics in a measure, such as tau_b.", default="")
    output_flags(parser, of_segments=False)
    flags = parser.read()

    if flags.compare_by and flags.compare_by not in TITLES:
        raise InputError(unknown_name("measure", flags.compare_by, TITLES))
    if flags.compare_by and flags.resamples < 2:
        raise InputError("--compare-by needs resamples. Leave out --resamples, or raise it.")
    scorers, inputs = scorers_of(flags), open_inputs(flags, *flags.score_column)
    check_outputs(flags, inputs)
    rated = Rated(inputs)
    terminal.say("Read", inputs.summary(rated.rows_read))
    language, *others = sorted(set(map(target_language, rated.languages or ()))) or [""]
    if others and scorers:
        message = f"The rows are in {language}, {', '.join(others)}. Correlate one language at a time."
        raise InputError(message, *OR_AS_ONE)
    with terminal.working_on(rated, "Scoring and correlating"):
        found = correlate_outputs(
            rated.systems[""],
            rated.references,
            {aspect or rated.heading: ratings for aspect, ratings in rated.human.items()},
            scorers_for(scorers, language or None),
            sources=rated.sources,
            systems=rated.authors,
            items=rated.items,
            scores={name: rated.numbers(name, "") for name in flags.score_column},
            threshold=flags.threshold,
            **analysis_settings(flags),
        )
    by_aspect = dict(zip(rated.human, found.values(), strict=True))
    summary = summarise_agreement(by_aspect, percent=flags.percent, tested=flags.compare_by)
    show(flags, summary, terminal.warnings)
