"""`refscore correlate`."""

from dataclasses import asdict
from typing import Annotated

from refscore.cli.flags import (
    FileFlags,
    MetricFlags,
    OptionFlags,
    OutputFlags,
    ReadingFlags,
    ResamplingFlags,
    flag,
)
from refscore.cli.terminal import progress
from refscore.report.summaries import correlation_table

HumanColumn = Annotated[str | None, flag("Input", "NAME", "The ratings, in which higher must be better.")]
Threshold = Annotated[
    float, flag("Input", "GAP", "Relative ranking skips pairs rated less than this apart (WMT: 25).")
]


def correlate(
    files: FileFlags,
    metrics: MetricFlags,
    options: OptionFlags,
    resampling: ResamplingFlags,
    output: OutputFlags,
    reading: ReadingFlags,
    human_column: HumanColumn = None,
    threshold: Threshold = 0.0,
) -> None:
    """Measure how well metrics agree with human ratings.

    For example: refscore correlate rated.jsonl --metrics bleu meteor
    """
    from refscore.analysis.correlation import correlate as correlate_scores
    from refscore.analysis.resampling import check_resampling
    from refscore.cli.rated import RatedOutputs

    check_resampling(**asdict(resampling), least_resamples=0)
    choice = metrics.choose(options)
    inputs = files.open(reading, human_column)
    output.check(inputs)
    rated = RatedOutputs(inputs)
    results = rated.score(choice)
    found = []
    with progress("Correlating", len(results) * len(rated.ratings), "scores") as bar:
        for aspect, human in rated.ratings.items():
            for key, result in results.items():
                correlation = correlate_scores(
                    result,
                    human,
                    systems=rated.systems,
                    items=rated.items,
                    key=key,
                    threshold=threshold,
                    **asdict(resampling),
                )
                found.append((key, aspect, result, correlation))
                bar.update()
    output.write(correlation_table(found, percent=output.percent))
