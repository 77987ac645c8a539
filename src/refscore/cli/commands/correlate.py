"""`refscore correlate`."""

from refscore._runtime.errors import InputError
from refscore.analysis.correlation.rated import correlate_outputs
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
from refscore.cli.selection import metric_flags, scorers_of
from refscore.cli.terminal import Terminal
from refscore.io.ratings import Rated
from refscore.report.agreement import check_measure, correlation_table


def run(parser: Parser, terminal: Terminal) -> None:
    add = input_flags(parser, "rated.jsonl --metrics bleu meteor")
    add("--human-column", "COLUMN", "The ratings, in which higher means better.")
    gap = "Relative ranking skips pairs rated less than this apart (WMT: 25)."
    add("--threshold", "GAP", gap, type=float, default=0.0)
    metric_flags(parser)
    own_score_flags(parser)
    add = resampling_flags(parser)
    add("--compare-by", "MEASURE", "Test each pair of metrics in a measure, such as tau_b or pearson.")
    output_flags(parser, of_segments=False)
    flags = parser.read()

    if flags.compare_by:
        check_measure(flags.compare_by)
        if flags.resamples < 2:
            raise InputError("--compare-by needs resamples. Leave out --resamples, or raise it.")
    scorers, inputs = scorers_of(flags), open_inputs(flags, *flags.score_column)
    check_outputs(flags, inputs)
    rated = Rated(inputs)
    terminal.say("Read", inputs.summary(rated.rows_read))
    with terminal.working_on(rated, "Scoring and correlating"):
        found = correlate_outputs(
            rated.systems[""],
            rated.references,
            {aspect or rated.heading: ratings for aspect, ratings in rated.human.items()},
            scorers,
            sources=rated.sources,
            systems=rated.authors,
            items=rated.items,
            scores={name: rated.numbers(name, "") for name in flags.score_column},
            lower_is_better=flags.lower_is_better,
            threshold=flags.threshold,
            **resampling_of(flags),
        )
    by_aspect = dict(zip(rated.human, found.values(), strict=True))
    write_table(flags, correlation_table(by_aspect, percent=flags.percent, tested=flags.compare_by))
