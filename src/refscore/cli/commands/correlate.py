"""`refscore correlate`."""

from refscore.analysis.rated import correlate_outputs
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
from refscore.cli.selection import metric_flags, scorers_of
from refscore.cli.terminal import Terminal
from refscore.io.ratings import Rated
from refscore.report.summaries import correlation_table


def run(parser: Parser, terminal: Terminal) -> None:
    add = input_flags(parser, "rated.jsonl --metrics bleu meteor")
    add("--human-column", "COLUMN", "The ratings, in which higher means better.")
    gap = "Relative ranking skips pairs rated less than this apart (WMT: 25)."
    add("--threshold", "GAP", gap, type=float, default=0.0)
    metric_flags(parser)
    resampling_flags(parser)
    output_flags(parser, of_segments=False)
    flags = parser.read()

    scorers, inputs = scorers_of(flags), open_inputs(flags)
    check_outputs(flags, inputs)
    rated = Rated(inputs)
    with terminal.working_on(rated, "Scoring and correlating"):
        found = correlate_outputs(
            rated.predictions,
            rated.references,
            {aspect or rated.column: ratings for aspect, ratings in rated.ratings.items()},
            scorers,
            sources=rated.sources,
            systems=rated.systems,
            items=rated.items,
            threshold=flags.threshold,
            **resampling_of(flags),
        )
    by_aspect = dict(zip(rated.ratings, found.values(), strict=True))
    write_table(flags, correlation_table(by_aspect, percent=flags.percent))
