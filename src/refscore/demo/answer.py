"""What the page shows of a metric's results: scores, warnings, explanations and code."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from refscore._runtime.messages import count_of
from refscore.demo.definition import Demo
from refscore.demo.exports import command, python_code
from refscore.demo.form import Form, Texts
from refscore.demo.scoring import Scoring
from refscore.report.explain.markup import Html, alert, excerpt, join, note, table, tag
from refscore.report.explain.segment import row_label, row_scorer, segments_of

_MOST_EXPLAINED = 10


def worked_example(demo: Demo, form: Form, module: str | None = None) -> Html:
    """Return an example's answer, for a page with no server."""
    scoring = Scoring(replace(demo, module=module), form, Texts(form, None), lambda: None)
    return join([tag("p", "Score: ", *_scores(scoring, "")), explanation(scoring, "", lambda: None)])


def metrics_table(
    demos: Sequence[Demo], scorings: Mapping[str, Scoring], system: str, failed: Collection[str]
) -> Html:
    """Return a row for each metric, and the download of all rows. page.js acts on the buttons' data."""
    rows = []
    for demo in demos:
        remark = "No score. Choose it to see why" if demo.name in failed else "Choose it to run it"
        found = _scores(scorings[demo.name], system) if demo.name in scorings else [tag("small", remark)]
        rows.append([tag("button", demo.title, data_metric=demo.name), join(found)])
    download = tag("button", "Download every row's scores (CSV)", data_download="scores.csv")
    head = ["Metric", f"Score of {system}" if system else "Score"]
    return join([table(head, rows, "metrics"), download if scorings else ""])


def systems_table(scorings: Sequence[Scoring], leader: Scoring) -> Html:
    """If there are several systems, return a row for each, sorted by one metric, and the report."""
    titles, rows = [each.scorer.title_of(each.scorer.keys[0]) for each in scorings], []
    for system in leader.results:
        scores = (tag("output", f"{each.results[system].score:.4f}") for each in scorings)
        rows.append([tag("button", system, data_system=system), *scores])
    order = note(f"The best by {titles[scorings.index(leader)]} is first. Choose one to have it explained.")
    download = tag("button", "Download the report (HTML)", data_download="report.html")
    return join([table(["System", *titles], rows, "stacking systems"), order, download] if rows[1:] else [])


def explanation(scoring: Scoring, system: str, check_time: Callable[[], None]) -> Html:
    """Return the warnings, how a system's score is made, and how to get it again."""
    if scoring.form.files and "idf" not in scoring.options:
        title, code = "The same as a command, in your files' folder", command(scoring, scoring.form.files)
    else:
        title, code = "The same in Python", python_code(scoring, system)
    extent = f"For {count_of(len(scoring.texts.first), 'segment')}, {scoring.demo.scale}. {scoring.choices}"
    signature = tag("code", scoring.results[system].signature, class_="signature")
    why = tag("div", *_why(scoring, system, check_time), note(extent), class_="why")
    again = tag("details", tag("summary", title), tag("pre", code), class_="code")
    return join([*map(alert, scoring.warnings), why, note("Signature, to report: ", signature), again])


def _scores(scoring: Scoring, system: str) -> Iterator[Html]:
    scorer = scoring.scorer
    for key in scorer.table_keys:
        name = tag("small", scorer.title_of(key), " ") if scorer.table_keys[1:] else ""
        yield tag("span", name, tag("output", f"{scoring.results[system].values[key]:.4f}"), class_="score")
    remarks = "lower is better" * (not scorer.higher_is_better), "⚠ see its warning" * bool(scoring.warnings)
    yield tag("small", ", ".join(filter(None, (scoring.form.variant, *remarks))))


def _why(scoring: Scoring, system: str, check_time: Callable[[], None]) -> Iterator[Html]:
    view, batch, result = scoring.demo.view, scoring.texts.batches[system], scoring.results[system]
    scorer, segments = row_scorer(scoring.scorer, batch), list(islice(segments_of(batch), _MOST_EXPLAINED))
    yield tag("h3", f"How the {scoring.demo.title} score{system and f' of {system}'} is made")
    check_time()
    if len(batch) == 1:
        yield view.explain(scorer, segments[0])
        return
    yield view.corpus(result)
    yield tag("h3", "Each segment" if len(batch) == len(segments) else f"The first {len(segments)} segments")
    for row, (segment, score) in enumerate(zip(segments, result.scores, strict=False)):
        check_time()
        title = tag("b", f"{row_label(row, scoring.texts.ids)} · {score:.4f}")
        summary = tag("summary", title, " ", excerpt(segment.prediction))
        yield tag("details", summary, view.explain(scorer, segment), open="" if row == 0 else None)
