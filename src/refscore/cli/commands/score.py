"""`refscore score`."""

from typing import Annotated

from refscore.cli.commands.compare import run_comparison
from refscore.cli.flags import (
    FileFlags,
    MetricFlags,
    OptionFlags,
    OutputFlags,
    ReadingFlags,
    Report,
    Segments,
    flag,
)
from refscore.errors import InputError
from refscore.report.output import REPORT_SUFFIXES, write_comparison
from refscore.report.segments import SEGMENT_SUFFIXES, segment_writer
from refscore.report.summaries import score_table

Details = Annotated[
    bool,
    flag("Output", None, "Add signatures, segment scores and each metric's extras to JSON.", "--details"),
]


def score(
    files: FileFlags,
    metrics: MetricFlags,
    options: OptionFlags,
    output: OutputFlags,
    reading: ReadingFlags,
    details: Details = False,
    segments: Segments = None,
    report: Report = None,
) -> None:
    """Score predictions against references.

    For example: refscore score captions.jsonl --metrics bleu rouge cider_d
    """
    from refscore.cli.streaming import score_files

    choice = metrics.choose(options)
    inputs = files.open(reading)
    output.check(inputs, (segments, SEGMENT_SUFFIXES), (report, REPORT_SUFFIXES))
    if details and not output.has_json:
        raise InputError("--details adds to JSON only. Pass --json too, or --segments for a file of scores.")
    with segment_writer(segments) as writer:
        if report:
            comparison = run_comparison(inputs, choice, writer, split=False)
            write_comparison(comparison, report, percent=output.percent)
            results = {system: choice.by_key(row.values()) for system, row in comparison.results.items()}
        else:
            results = score_files(inputs, choice, writer, keep_rows=details)
    output.write(score_table(results, details=details, percent=output.percent))
