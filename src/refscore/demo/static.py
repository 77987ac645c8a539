"""A demo's examples as plain HTML, for a Space that runs no server."""

from importlib.resources import files

from refscore.demo.answer import shown
from refscore.demo.definition import Demo
from refscore.demo.scoring import Scoring
from refscore.report.explain.markup import Html, note, tag
from refscore.report.explain.style import STYLE as _VIEWS

STYLE = _VIEWS + files(__package__).joinpath("answer.css").read_text("utf-8")


def worked_examples(demo: Demo, module: str | None = None) -> Html:
    """Score and explain each example. `module` is what their code gives to `evaluate.load`."""
    parts = [tag("h1", demo.title), tag("p", demo.summary)]
    if len(variants := demo.offered_variants()) > 1:
        parts += [tag("h2", "Variants"), tag("ul", *(tag("li", label) for label in variants))]
    for label, form in demo.examples.items():
        variant = note(f"Variant: {form.variant or demo.default_variant}.") if len(variants) > 1 else ""
        outcome = shown(Scoring(demo, form, None), module)
        parts.append(tag("section", tag("h2", f"Example: {label}"), variant, outcome))
    return tag("div", *parts, class_="refscore")
