"""The server's reply to Score: a table of the metrics, and the chosen one's explanation or a download."""

import logging
from collections.abc import Callable, Sequence
from functools import lru_cache

from refscore._runtime.errors import RefscoreError
from refscore.demo.answer import explanation, metrics_table, systems_table
from refscore.demo.controls import worded
from refscore.demo.definition import Demo
from refscore.demo.exports import DOWNLOADS
from refscore.demo.fields import Values, form_of
from refscore.demo.form import Files, Form, Texts
from refscore.demo.limits import OVER_LIMIT, Limits, OutOfTimeError
from refscore.demo.scoring import Scoring
from refscore.report.explain.markup import Html, alert, join


def reply(demos: Sequence[Demo], values: Values, files: Files, limits: Limits | None) -> dict[str, str]:
    """Return "table", "explanation" and any "download", given the controls' values and the uploads."""
    chosen = next((demo for demo in demos if demo.name == values.get("metric")), demos[0])
    form = form_of(chosen, values, files)
    shared = Form(form.predictions, form.references, form.sources, form.by_line, form.files)

    def work(check_time: Callable[[], None] = lambda: None) -> dict[str, str]:
        texts, kept = _remembered(shared, limits)
        scorings, failures = {}, {}
        for demo in demos:
            own = form_of(demo, values, files)
            try:
                if demo.name in kept and kept[demo.name].form == own:
                    scorings[demo.name] = kept[demo.name]
                elif demo is chosen or not demo.on_request:
                    scorings[demo.name] = kept[demo.name] = Scoring(demo, own, texts, check_time)
            except Exception as error:  # The other metrics may still apply.
                failures[demo.name] = _failure(error, demo, own, texts)
        if not (done := list(scorings.values())):
            return {"table": metrics_table(demos, {}, "", failures), "explanation": failures[chosen.name]}
        leader = scorings.get(chosen.name, done[0])
        system = values["system"] if values.get("system") in leader.results else next(iter(leader.results))
        shown = failures.get(chosen.name) or explanation(leader, system, check_time)
        write = DOWNLOADS.get(values.get("download", ""))
        return {
            "table": metrics_table(demos, scorings, system, failures),
            "explanation": join([systems_table(done, leader), shown]),
            "download": write(done) if write else "",
        }

    try:
        return limits.in_time(work) if limits else work()
    except Exception as error:  # A page has nowhere else to report it.
        return {"table": metrics_table(demos, {}, "", {}), "explanation": _failure(error, chosen, form, None)}


@lru_cache(maxsize=4)
def _remembered(form: Form, limits: Limits | None) -> tuple[Texts, dict[str, Scoring]]:
    """Keep the latest inputs and their scorings, so that choosing a metric or a system is quick."""
    return Texts(form, limits), {}


def _failure(error: Exception, demo: Demo, form: Form, texts: Texts | None) -> Html:
    variant, message = form.variant or demo.default_variant, str(error) or type(error).__name__
    elsewhere = " On your own machine, refscore demo and refscore score have no such limit."
    if isinstance(error, OutOfTimeError):
        message = f"Scoring took longer than this public page allows.{elsewhere} If the page has just"
        message += f" started, it is still loading {demo.loads.get(variant, 'the scorer')}: try in a minute."
    elif isinstance(error, RefscoreError):
        message = worded(error, demo, form, texts) + elsewhere * (error.kind == OVER_LIMIT)
    elif not isinstance(error, ImportError | OSError | MemoryError):  # A library or a model cannot be had.
        logging.getLogger(__name__).error("The %s demo failed.", demo.name, exc_info=error)
        message = f"Scoring failed with {type(error).__name__}. The server's log has more."
    if isinstance(error, OSError) and (variables := demo.host_variables(variant).values()):
        message += f" Whoever runs this page can set {', '.join(variables)}."
    return alert(message, "error")
