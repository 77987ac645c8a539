"""The page's controls, and the `Form` that their values make.

They are plain HTML, which keeps the keyboard's focus where Gradio's menus lose it. page.js holds their values
by name. An empty value is the default, and a metric's own controls are named "<metric>.<option>".
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from refscore.demo.controls import CLEANING, FORMAT_LABELS, LABELS, LANGUAGES, MORE_LABELS, TOKENIZERS
from refscore.demo.definition import Demo
from refscore.demo.form import SEPARATOR, Files, Form
from refscore.io.reading import FORMATS, Reading
from refscore.report.explain.markup import Html, tag

#: The controls' values by name.
Values = Mapping[str, str]
_ONE_TEXT_HINTS = {
    "predictions": "What the model wrote, line breaks and all.",
    "references": f"One to a line. If a reference has line breaks, end each reference with {SEPARATOR}",
    "sources": "What was translated. Only some metrics read it.",
}


def form_of(demo: Demo, values: Values, files: Files) -> Form:
    """Return what the controls hold for one metric."""
    own = {name.removeprefix(f"{demo.name}."): str(value) for name, value in values.items() if value}
    names = "predictions", "references", "sources", "variant", "lang", "tokenizer", "clean", "corpus"
    texts: dict[str, Any] = {name: own[name] for name in names if name in own}
    switches = tuple(label for label in demo.switches if own.get(label.partition(": ")[0]) == label)
    form = Form(**texts, by_line=own.get("origin") == "lines", raw="raw" in own, switches=switches)
    if own.get("origin") != "files":
        return form
    reading: dict[str, Any] = {key: own[key].strip() for key in (*FORMAT_LABELS, "lang") if key in own}
    reading |= {key: (reading[key],) for key in reading.keys() & {"prediction_column", "reference_column"}}
    reading["subset"] = "subset" in own
    return form._replace(files=files._replace(reading=Reading(**reading)))


def values_of(demo: Demo, form: Form) -> dict[str, str]:
    """Return the values that show an example."""
    texts = {name: getattr(form, name) for name in (*_ONE_TEXT_HINTS, "lang")}
    return texts | {"origin": "lines" * form.by_line, f"{demo.name}.variant": form.variant}


def text_fields(demos: Sequence[Demo], columns: Sequence[str]) -> Iterator[Html]:
    """Yield the examples, the choice of input, and the text boxes."""
    for demo in demos:
        examples = {label: json.dumps(values_of(demo, form)) for label, form in demo.examples.items()}
        buttons = (tag("button", label, data_example=each) for label, each in examples.items())
        yield tag(
            "p", "Examples: ", *buttons, tag("button", "My text", data_example="{}"), data_for=demo.name
        )
    yield _radios("origin", "Input", {"": "One text", "lines": LABELS["by_line"], "files": "Upload files"})
    yield tag("p", f"Each line is a row. Put {SEPARATOR} between a row's references.", class_="lines")
    for name in columns:
        hint = tag("small", _ONE_TEXT_HINTS[name], class_="one")
        box = tag("textarea", name=name, dir="auto", rows=3)
        yield tag("label", tag("b", LABELS[name]), hint, box, class_="typed")
    yield tag("p", "Add a file for each system: text, JSON, CSV, Excel, COCO and more.", class_="uploads")


def shared_fields() -> Iterator[Html]:
    """Yield the settings that hold for every metric."""
    typed = [name for name in FORMAT_LABELS if name not in ("input_format", "subset")]
    boxes = (tag("label", FORMAT_LABELS[key], tag("input", name=key, placeholder="Detect")) for key in typed)
    formats = _menu("input_format", "Format", {"": "Detect"} | {key: key for key in FORMATS})
    subset = _checkbox("subset", FORMAT_LABELS["subset"])
    yield tag("details", tag("summary", "Columns and formats"), *boxes, formats, subset, class_="uploads")
    languages = {"": "Detect"} | dict(sorted(LANGUAGES.items(), key=lambda item: item[1]))
    language, clean = _menu("lang", "Language", languages), _radios("clean", "Clean", CLEANING)
    yield tag(
        "details",
        tag("summary", "Language and cleaning"),
        language,
        clean,
        _checkbox("raw", MORE_LABELS["raw"]),
    )


def outcome_fields(demos: Sequence[Demo], table: Html) -> Iterator[Html]:
    """Yield the places that page.js fills, and each metric's summary and options."""
    options = (tag("div", *_metric_fields(demo), data_for=demo.name) for demo in demos)
    yield tag("p", "Press Score, or choose an example.", id="status", role="status")
    yield tag("div", tag("div", table, id="table"), tag("div", *options, id="options"), class_="columns")
    yield tag("div", id="explanation")


def _metric_fields(demo: Demo) -> Iterator[Html]:
    yield tag("p", tag("b", f"{demo.title}. "), demo.summary)
    if len(variants := demo.offered_variants()) > 1:
        choices = {"" if name == demo.default_variant else name: label for label, name in variants.items()}
        yield _radios(f"{demo.name}.variant", LABELS["variant"], choices)
    for name, group in groupby(demo.switches, lambda label: label.partition(": ")[0]):
        menu = {"": "The variant's"} | {label: label.partition(": ")[2] for label in group}
        key = f"{demo.name}.{name}"
        yield _checkbox(key, name) if name in menu else _menu(key, name, menu)
    if demo.takes("tokenizer"):
        choices = {"": "The variant's or the language's"} | {name: name for name in TOKENIZERS}
        yield _menu(f"{demo.name}.tokenizer", LABELS["tokenizer"], choices)
    if demo.corpora:
        hint = tag("small", f"One image to a line, with {SEPARATOR} between its captions.")
        yield tag("label", LABELS["idf"], hint, tag("textarea", name=f"{demo.name}.corpus"))


def _radios(name: str, label: str, choices: Mapping[str, str]) -> Html:
    inputs = (tag("label", tag("input", type="radio", name=name, value=key), choices[key]) for key in choices)
    return tag("fieldset", tag("legend", label), *inputs, class_=name)


def _menu(name: str, label: str, choices: Mapping[str, str]) -> Html:
    options = (tag("option", text, value=value) for value, text in choices.items())
    return tag("label", label, tag("select", *options, name=name))


def _checkbox(name: str, label: str) -> Html:
    return tag("label", tag("input", type="checkbox", name=name, value=label), label)
