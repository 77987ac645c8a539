"""The server's reply to Score: a table of the metrics, and the chosen one's explanation or a download."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from refscore._runtime.errors import RefscoreError
from refscore._runtime.messages import Option
from refscore.demo.answer import explanation, scores, warnings_of, worded
from refscore.demo.controls import as_control
from refscore.demo.definition import Demo
from refscore.demo.exports import command, report, scores_csv
from refscore.demo.fields import button, form_of
from refscore.demo.form import Form
from refscore.demo.limits import OVER_LIMIT, Limits, OutOfTimeError
from refscore.demo.scoring import READY, Scoring, options_of
from refscore.demo.texts import Texts
from refscore.report.explain.markup import Html, alert, join, note, table, tag


class Request:
    """`values` are those of the controls, by name. `paths` are the three groups of uploads."""

    def __init__(
        self,
        demos: Sequence[Demo],
        values: Mapping[str, str],
        paths: Sequence[Sequence[str]] = ((), (), ()),
        module: str | None = None,
        limits: Limits | None = None,
    ) -> None:
        self.demos, self.values, self.module, self.limits = demos, values, module, limits
        self.forms = {demo.name: form_of(demo, values, paths) for demo in demos}
        self.chosen = next((demo for demo in demos if demo.name == values.get("metric")), demos[0])
        self.texts: Texts | None = None
        #: The table's cells of the metrics that have no score.
        self.remarks = {demo.name: "Choose it to run it" for demo in demos if demo.on_request}

    def reply(self) -> dict[str, str]:
        """Return the HTML of "table" and "explanation", and the text of any "download"."""
        try:
            return self.limits.in_time(self._reply) if self.limits else self._reply(lambda: None)
        except Exception as error:  # A page has nowhere else to report it.
            return {"table": self.table({}, ""), "explanation": self._failure(self.chosen, error)}

    def table(self, scorings: Mapping[str, Scoring], system: str) -> Html:
        """Return a row for each metric, with the button that chooses it."""

        def cell(demo: Demo) -> Html:
            if not (scoring := scorings.get(demo.name)):
                return tag("span", self.remarks.get(demo.name, ""), class_="quiet")
            remarks = {
                scoring.form.variant: bool(scoring.form.variant),
                "lower is better": not scoring.scorer.higher_is_better,
                "⚠ read its warning": bool(warnings_of(scoring)),
            }
            return join([scores(scoring, system), tag("small", ", ".join(filter(remarks.get, remarks)))], " ")

        rows = ([button(demo.title, metric=demo.name), cell(demo)] for demo in self.demos)
        return table(["Metric", f"Score of {system}" if system else "Score"], rows, "metrics")

    def _reply(self, check_time: Callable[[], None]) -> dict[str, str]:
        form = self.forms[self.chosen.name]
        shared = Form(form.predictions, form.references, form.sources, form.by_line, form.files)
        self.texts, kept = _remembered(shared, self.limits)
        scorings, shown = {}, Html()
        for demo in self.demos:
            try:
                if (found := kept.get(demo.name)) and found.form == self.forms[demo.name]:
                    scorings[demo.name] = found
                elif demo is self.chosen or not demo.on_request:
                    found = Scoring(demo, self.forms[demo.name], self.texts, self.limits, check_time)
                    scorings[demo.name] = kept[demo.name] = found
            except OutOfTimeError:
                raise
            except Exception as error:  # The other metrics may still apply.
                self.remarks[demo.name] = "No score. Choose it to see why"
                failure = self._failure(demo, error)
                if demo is self.chosen:
                    shown, self.remarks[demo.name] = failure, "No score"
        if not scorings:
            return {"table": self.table({}, ""), "explanation": shown}
        done = list(scorings.values())
        leader = scorings.get(self.chosen.name, done[0])
        system = self.values.get("system", "")
        system = system if system in leader.results else next(iter(leader.results))
        if not shown:
            shown = explanation(leader, system, self.module, check_time)
        downloads = [button("Download every row's scores (CSV)", download="scores.csv")]
        if len(leader.results) > 1:
            downloads.append(button("Download the report (HTML)", download="report.html"))
            shown = join([*_systems(done, leader, system), shown])
        reply = {"table": join([self.table(scorings, system), tag("p", *downloads)]), "explanation": shown}
        check_time()
        if self.values.get("download") == "scores.csv":
            return {**reply, "download": scores_csv(done)}
        if self.values.get("download") == "report.html":
            return {**reply, "download": report(done, [text for each in done for text in warnings_of(each)])}
        return dict(reply)

    def _failure(self, demo: Demo, error: Exception) -> Html:
        form = self.forms[demo.name]
        variant, message = form.variant or demo.default_variant, str(error) or type(error).__name__
        if isinstance(error, OutOfTimeError):
            if (demo.name, variant) not in READY:
                load = demo.loads.get(variant, "the scorer")
                return alert(f"The page is still loading {load}. Press Score again in a minute.")
            return self._refusal(demo, "Scoring this takes longer than this public page allows.")
        if isinstance(error, RefscoreError):
            message = worded(error, demo, form, self.texts)
            if self.limits and error.kind == OVER_LIMIT:
                return self._refusal(demo, message)
            options = [part for part in error.parts if isinstance(part, Option)]
            if form.variant and not all(as_control(demo, variant, option) for option in options):
                message += " On this page, choose another variant."
        elif not isinstance(error, ImportError | OSError | MemoryError):  # Those: a model cannot be had.
            logging.getLogger(__name__).error("The %s demo failed.", demo.name, exc_info=error)
            message = f"Scoring failed with {type(error).__name__}. The server's log has more."
        if isinstance(error, OSError) and (variable := demo.host_variables(variant).get("model")):
            message += f" Whoever runs this page chooses the model with the variable {variable}."
        return alert(message, "error")

    def _refusal(self, demo: Demo, message: str) -> Html:
        form, options = self.forms[demo.name], {}
        with suppress(RefscoreError):
            options = options_of(demo, form)
        if self.texts and self.texts.is_korean and demo.takes("lang"):
            options.setdefault("lang", "ko")
        advice = "On your own machine, install refscore and run this command, or refscore demo for this page."
        return join([alert(f"{message} {advice}", "error"), tag("pre", command(demo, form, options))])


@lru_cache(maxsize=4)
def _remembered(form: Form, limits: Limits | None) -> tuple[Texts, dict[str, Scoring]]:
    """Keep the latest inputs and their scorings, so that choosing a metric or a system scores nothing again."""
    return Texts(form, limits), {}


def _systems(scorings: Sequence[Scoring], leader: Scoring, chosen: str) -> Iterator[Html]:
    titles = [each.scorer.title_of(each.scorer.keys[0]) for each in scorings]
    rows = (
        [
            button(system, system=system, pressed=system == chosen),
            *(tag("output", f"{each.results[system].score:.4f}") for each in scorings),
        ]
        for system in leader.results
    )
    yield table(["System", *titles], rows, "stacking systems")
    yield note(
        f"The best by {titles[scorings.index(leader)]} is first. Choose a system to have it explained."
    )
