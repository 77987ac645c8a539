"""`refscore compare`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from refscore.cli.flags import (
    FileFlags,
    MetricFlags,
    OptionFlags,
    OutputFlags,
    ReadingFlags,
    Report,
    ResamplingFlags,
    Segments,
    flag,
)
from refscore.cli.terminal import working
from refscore.io.inputs import Inputs
from refscore.report.output import REPORT_SUFFIXES, write_comparison
from refscore.report.segments import SEGMENT_SUFFIXES, SegmentWriter, segment_writer
from refscore.report.summaries import comparison_table

if TYPE_CHECKING:
    from refscore.analysis.comparison import Comparison
    from refscore.cli.selection import Choice

Baseline = Annotated[
    str | None, flag("Resampling", "SYSTEM", "The system to test the others against. By default, the first.")
]
Test = Annotated[
    str, flag("Resampling", "NAME", "bootstrap (the default), randomization or sacrebleu-bootstrap.")
]


def compare(
    files: FileFlags,
    metrics: MetricFlags,
    options: OptionFlags,
    resampling: ResamplingFlags,
    output: OutputFlags,
    reading: ReadingFlags,
    baseline: Baseline = None,
    test: Test = "bootstrap",
    segments: Segments = None,
    report: Report = None,
) -> None:
    """Compare systems, with confidence intervals and paired tests against a baseline.

    For example: refscore compare old.txt new.txt --references ref.txt --metrics bleu
    """
    choice = metrics.choose(options)
    inputs = files.open(reading)
    output.check(inputs, (segments, SEGMENT_SUFFIXES), (report, REPORT_SUFFIXES))
    with segment_writer(segments) as writer:
        test = test.replace("randomisation", "randomization")
        comparison = run_comparison(
            inputs, choice, writer, baseline=baseline, test=test, **asdict(resampling)
        )
        if report:
            write_comparison(comparison, report, percent=output.percent)
    output.write(comparison_table(comparison, percent=output.percent))


def run_comparison(
    inputs: Inputs,
    choice: "Choice",
    writer: SegmentWriter | None,
    *,
    split: bool = True,
    baseline: str | None = None,
    **settings: Any,
) -> "Comparison":
    """Read all the rows, and compare their systems."""
    from refscore.analysis.comparison import compare as compare_systems
    from refscore.io.corpus import Corpus, check_rows, naming_lines, noting_repeats

    rows = list(noting_repeats(inputs.rows(split=split)))
    corpus = Corpus(rows)
    choice.try_out(rows, check_rows(rows, list(corpus.systems), with_sources=choice.uses_sources))
    if baseline and baseline not in corpus.systems:  # It may be given as the path of its file.
        path = Path(baseline).resolve()
        names = [
            name
            for part in rows[0].origins()
            if part.file.path.resolve() == path
            for name in part.predictions
        ]
        baseline = names[0] if len(names) == 1 else baseline
    with naming_lines(rows), working("Scoring and resampling"):
        comparison = compare_systems(
            corpus.systems,
            corpus.references,
            choice.scorers,
            sources=corpus.sources,
            baseline=baseline,
            **settings,
        )
    for system, results in comparison.results.items():
        if writer:
            writer.add(rows, system, choice.by_key(results.values()))
    shown = choice.by_key(next(iter(comparison.results.values())).values())
    estimates = {system: {key: row[key] for key in shown} for system, row in comparison.estimates.items()}
    return replace(comparison, estimates=estimates)
