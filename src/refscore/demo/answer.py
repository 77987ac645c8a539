"""What the page shows of a metric's results: scores, warnings, explanations and code."""

from collections.abc import Callable, Iterator
from itertools import islice

from refscore._runtime.errors import WordedException
from refscore._runtime.messages import Option, Place, count_of
from refscore.demo.controls import as_control, as_flag, as_line
from refscore.demo.definition import Demo
from refscore.demo.exports import command, python_code
from refscore.demo.form import Form
from refscore.demo.scoring import Scoring
from refscore.demo.texts import Texts
from refscore.report.explain.markup import Html, alert, excerpt, join, note, tag
from refscore.report.explain.segment import row_label, row_scorer, segments_of

_MOST_EXPLAINED = 10


def worked_example(demo: Demo, form: Form, module: str | None = None) -> Html:
    """Return an example's answer, for a page with no server."""
    scoring = Scoring(demo, form, Texts(form, None), None, lambda: None)
    score = tag("p", f"{demo.title}: " * (len(scoring.scorer.table_keys) == 1), scores(scoring, ""))
    return join([score, explanation(scoring, "", module, lambda: None)])


def worded(message: WordedException, demo: Demo, form: Form, texts: Texts | None) -> str:
    """Return a message that names the page's controls, and the lines of its boxes or files."""

    def wording(part: Option | Place) -> str:
        if isinstance(part, Option):
            return as_control(demo, form.variant, part) or f"{' '.join(as_flag(part))} (on the command line)"
        return (texts and texts.reader and texts.reader.locate(part)) or as_line(part, form.by_line)

    return message.worded(wording)


def warnings_of(scoring: Scoring) -> list[str]:
    """Return the warnings about the input and about this metric."""
    found = [*scoring.texts.warnings, *scoring.warnings]
    return list(dict.fromkeys(worded(each, scoring.demo, scoring.form, scoring.texts) for each in found))


def scores(scoring: Scoring, system: str) -> Html:
    """Return a system's score, or each of several under its name."""
    scorer, values = scoring.scorer, scoring.results[system].values
    keys = scorer.table_keys
    names = [tag("small", scorer.title_of(key), " ") if keys[1:] else "" for key in keys]
    numbers = zip(names, (tag("output", f"{values[key]:.4f}") for key in keys), strict=True)
    return join((tag("span", *pair, class_="score") for pair in numbers), " ")


def explanation(scoring: Scoring, system: str, module: str | None, check_time: Callable[[], None]) -> Html:
    """Return the warnings, how a system's score is made, and how to get it again."""
    demo = scoring.demo
    if scoring.form.files and "idf" not in scoring.options:
        title = "The same on the command line, in your files' folder"
        code = command(demo, scoring.form, scoring.options)
    else:
        title, code = "The same in Python", python_code(scoring, system, module)
    extent = f"For {count_of(len(scoring.texts.first), 'segment')}, {demo.scale}."
    signature = tag("code", scoring.results[system].signature, class_="signature")
    return join(
        [
            *map(alert, warnings_of(scoring)),
            tag("div", *_why(scoring, system, check_time), class_="why"),
            note(" ".join([extent, *scoring.choices])),
            note("Signature, to report with the score: ", signature),
            tag("details", tag("summary", title), tag("pre", code), class_="code"),
        ]
    )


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
