"""What a demo shows for a filled form: scores, warnings, explanations and the code that reproduces them."""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from refscore._runtime.errors import RefscoreError
from refscore.core.scorer import Scorer
from refscore.demo.definition import Demo
from refscore.demo.form import Form
from refscore.demo.limits import OVER_LIMIT, Limits, OutOfTimeError
from refscore.demo.reproducing import command, python_code
from refscore.demo.scoring import Scoring, is_ready
from refscore.report.explain.markup import Html, alert, excerpt, join, note, table, tag
from refscore.report.explain.segment import row_label, row_scorer, segments_of

_MOST_EXPLAINED = 10


def answer(demo: Demo, form: Form, module: str | None = None, limits: Limits | None = None) -> Html:
    """Score the form, or say what is wrong with it. `module` is what the code gives to `evaluate.load`."""
    scoring = Scoring(demo, form, limits)
    try:
        return limits.in_time(partial(shown, scoring, module)) if limits else shown(scoring, module)
    except OutOfTimeError:
        if not is_ready(demo, form.variant):
            return alert(
                f"The page is still loading {_load(demo, form.variant)}. Press Score again in a minute."
            )
        return _refusal(scoring, "Scoring this takes longer than this public page allows.")
    except RefscoreError as error:
        if limits and error.kind == OVER_LIMIT:
            return _refusal(scoring, scoring.worded(error))
        return join([*_warnings(scoring), alert(scoring.worded(error), "error")])
    except (ImportError, OSError, MemoryError) as error:  # A library or a model cannot be had.
        return alert(str(error) or type(error).__name__, "error")
    except Exception as error:  # A page has nowhere else to report it.
        logging.getLogger(__name__).exception("The %s demo failed.", demo.name)
        return alert(f"Scoring failed with {type(error).__name__}. The server's log has more.", "error")


def worked_example(demo: Demo, form: Form, module: str | None = None) -> Html:
    """Return an example's answer, for a page with no server."""
    return shown(Scoring(demo, form, None), module)


def waiting(demo: Demo, variant: str) -> Html:
    """Return what stands in for the answer until it comes."""
    why = f" The first score takes longer, because it loads {_load(demo, variant)}." * (
        not is_ready(demo, variant)
    )
    return tag("p", f"Scoring…{why}", class_="waiting", role="status")


def shown(scoring: Scoring, module: str | None, check_time: Callable[[], None] = lambda: None) -> Html:
    """Return the answer, or raise what `answer` would have shown."""
    scorer = scoring.run(check_time)
    if scoring.form.files and "idf" not in scoring.options:
        title, code = "The same on the command line", command(scoring)
    else:
        title, code = "The same in Python", python_code(scoring, module)
    signature = tag("code", next(iter(scoring.results.values())).signature, class_="signature")
    return join(
        [
            _scores(scoring, scorer),
            *_warnings(scoring),
            tag("div", *_why(scoring, scorer, check_time), class_="why"),
            note("Signature, to report with the score: ", signature),
            tag("details", tag("summary", title), tag("pre", code), class_="code"),
        ]
    )


def _load(demo: Demo, variant: str) -> str:
    return demo.loads.get(variant or demo.default_variant, "the scorer")


def _refusal(scoring: Scoring, message: str) -> Html:
    advice = (
        "On your own machine, install refscore and run the command below, or refscore demo for this page."
    )
    return join([alert(f"{message} {advice}", "error"), tag("pre", command(scoring))])


def _warnings(scoring: Scoring) -> Iterator[Html]:
    return map(alert, dict.fromkeys(map(scoring.worded, scoring.warnings)))


def _scores(scoring: Scoring, scorer: Scorer[Any]) -> Html:
    titles = list(map(scorer.title_of, scorer.table_keys))
    numbers = {
        system: [tag("output", f"{result.values[key]:.4f}") for key in scorer.table_keys]
        for system, result in scoring.results.items()
    }
    if len(numbers) > 1:
        scores = table(["System", *titles], ([name, *row] for name, row in numbers.items()), "stacking")
    else:
        pairs = zip(titles, *numbers.values(), strict=True)
        cards = (tag("div", tag("span", title), number, class_="score") for title, number in pairs)
        scores = tag("div", *cards, class_="scores")
    rows = len(next(iter(scoring.batches.values())))
    extent = f"For {'one segment' if rows == 1 else f'{rows:,} segments'}, {scoring.demo.scale}."
    if not scorer.higher_is_better and "lower" not in extent.lower():
        extent += " Lower is better."
    return join([scores, note(" ".join([extent, *scoring.choices]))])


def _why(scoring: Scoring, scorer: Scorer[Any], check_time: Callable[[], None]) -> Iterator[Html]:
    view = scoring.demo.view
    (system, batch), *others = scoring.batches.items()
    result, scorer = scoring.results[system], row_scorer(scorer, batch)
    segments = list(islice(segments_of(batch), _MOST_EXPLAINED))
    yield tag("h3", f"How the score of {system} is made" if others else "How the score is made")
    check_time()
    if len(batch) == 1:
        yield view.explain(scorer, segments[0])
        return
    yield view.corpus(result)
    yield tag("h3", "Each segment" if len(batch) == len(segments) else f"The first {len(segments)} segments")
    for row, (segment, score) in enumerate(zip(segments, result.scores, strict=False)):
        check_time()
        title = tag("b", f"{row_label(row, scoring.ids)} · {score:.4f}")
        summary = tag("summary", title, " ", excerpt(segment.prediction))
        yield tag("details", summary, view.explain(scorer, segment), open="" if row == 0 else None)
