"""A demo's examples as plain HTML, for a Space that runs no server."""

from importlib.resources import files

from refscore.demo.answer import worked_example
from refscore.demo.definition import Demo
from refscore.report.explain.markup import Html, note, tag
from refscore.report.explain.style import STYLE as _VIEWS

STYLE = _VIEWS + files(__package__).joinpath("answer.css").read_text("utf-8")


def worked_examples(demo: Demo, module: str | None = None) -> Html:
    """Score and explain each example. `module` is what their code gives to `evaluate.load`."""
    parts = [tag("h2", "Worked examples", id="worked-examples")]
    for at, (label, form) in enumerate(demo.examples.items()):
        variant = note(f"Variant: {form.variant or demo.default_variant}.") if len(demo.variants) > 1 else ""
        summary, outcome = tag("summary", tag("b", label)), worked_example(demo, form, module)
        parts.append(tag("details", summary, variant, outcome, open=None if at else ""))
    return tag("div", *parts, class_="refscore")
