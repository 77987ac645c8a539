"""A demo's examples as plain HTML, for a Space that runs no server."""

from refscore.demo.answer import work_out
from refscore.demo.browser import CSS as STYLE
from refscore.demo.definition import Demo
from refscore.report.explain.markup import Html, tag

__all__ = ["STYLE", "worked_examples"]


def worked_examples(demo: Demo, module: str | None = None) -> Html:
    """Score and explain each example. `module` is what their code gives to `evaluate.load`."""
    parts = [tag("h1", demo.title), tag("p", demo.summary)]
    for label, form in demo.examples.items():
        scores, why, code = work_out(demo, form, module)
        parts.append(tag("section", tag("h2", f"Example: {label}"), scores, why, tag("pre", code)))
    return tag("div", *parts, class_="refscore")
