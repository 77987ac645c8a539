"""The controls of one metric's form, and the `Form` that their values make."""

from collections.abc import Mapping
from typing import Any

from refscore._runtime.extras import require
from refscore.demo.controls import LABELS, MORE, MORE_LABELS, READING, READING_LABELS, TOKENIZERS
from refscore.demo.definition import Demo
from refscore.demo.form import SEPARATOR, Files, Form
from refscore.demo.language import LANGUAGES
from refscore.io.reading import FORMATS
from refscore.text.cleaning.cleaner import REPAIRS

gr = require("gradio", "demo")

#: Gradio's components, by the names in `Form` and `Reading`, and "<column>_files" for uploads.
Fields = dict[str, Any]

_SEVERAL_COLUMNS = ("prediction_column", "reference_column")


def add_language() -> Any:
    """Add the one choice of language that all tabs share."""
    label, names = LABELS["lang"], [("detect", ""), *sorted((name, code) for code, name in LANGUAGES.items())]
    choices = [(f"{label}: {name}", code) for name, code in names]
    return gr.Dropdown(
        choices, value="", label=label, container=False, filterable=False, scale=0, min_width=200
    )


def add_texts(demo: Demo) -> Fields:
    """Add the text boxes and the uploads, and the choice between them."""
    columns = ["sources"] * demo.scorer_class.uses_sources + ["predictions", "references"]
    origins = [("Type or paste", "typed"), ("Upload files", "files")]
    fields = {
        "origin": gr.Radio(origins, value="typed", label="Input", container=False, elem_classes="origin")
    }
    hints = {
        "sources": "The text that was translated: one line for each prediction.",
        "predictions": "What the model wrote, one text to a line.",
        "references": "What people wrote. For one prediction, each line is a reference. For several, give"
        f" a line to each prediction, with `{SEPARATOR}` between its references.",
    }
    first = next(iter(demo.examples.values()))
    with gr.Column(elem_classes="typed"):
        for name in columns:
            fields[name] = gr.Textbox(
                getattr(first, name), label=LABELS[name], info=hints[name], lines=2, max_lines=8
            )
    with gr.Column(elem_classes="uploads"):
        gr.Markdown(
            "Text, JSON, JSONL, CSV, TSV, Excel, Parquet, COCO, WMT and more, read as `refscore score` reads"
            " them. The predictions' file may hold the references too. If not, add one or more files of them."
        )
        for name in columns:
            count = "multiple" if name == "references" else "single"
            fields[f"{name}_files"] = gr.File(
                label=LABELS[name], file_count=count, elem_classes=f"{name}-files"
            )
        with gr.Accordion(READING, open=False):
            fields |= {name: _add_reading(name, label) for name, label in READING_LABELS.items()}
    return fields


def _add_reading(name: str, label: str) -> Any:
    if name == "subset":
        return gr.Checkbox(label=label)
    if name == "input_format":
        return gr.Dropdown([("Detect", ""), *FORMATS], value="", label=label, filterable=False)
    several = "Detect. For several, put commas between them" if name in _SEVERAL_COLUMNS else "Detect"
    return gr.Textbox(label=label, placeholder=several, max_lines=1)


def add_options(demo: Demo) -> Fields:
    """Add the variants and the other options."""
    variants = demo.offered_variants()
    first = next(iter(demo.examples.values()))
    fields = {
        "variant": gr.Radio(
            list(variants.items()),
            value=first.variant or demo.default_variant,
            label=LABELS["variant"],
            visible=len(variants) > 1,
            elem_classes="variants",
        )
    }
    with gr.Accordion(MORE, open=False):
        hint = "Remove what a model or a pipeline left in the predictions."
        fields["clean"] = gr.CheckboxGroup(list(REPAIRS), value=[], label=MORE_LABELS["clean"], info=hint)
        if demo.switches:
            fields["switches"] = gr.CheckboxGroup(
                list(demo.switches), value=list(first.switches), label="Scoring"
            )
        if demo.takes("tokenizer"):
            choices = [("The variant's or the language's", ""), *TOKENIZERS]
            fields["tokenizer"] = gr.Dropdown(
                choices, value="", label=MORE_LABELS["tokenizer"], filterable=False
            )
        if demo.corpora:
            hint = (
                f"In place of the references. One image to a line, with `{SEPARATOR}` between its captions."
            )
            fields["corpus"] = gr.Textbox(label=MORE_LABELS["idf"], info=hint, lines=3, max_lines=8)
    return fields


def form_of(values: Mapping[str, Any]) -> Form:
    """Return the form that the fields' values make."""
    given = {name: value for name, value in values.items() if value}
    form = Form(**{name: given[name] for name in Form._fields if name in given})
    if given.get("origin") != "files":
        return form
    reading = {name: given[name] for name in READING_LABELS if name in given}
    for name in reading.keys() & _SEVERAL_COLUMNS:
        reading[name] = [reading[name].strip()]
    paths = given.get("predictions_files"), given.get("references_files", ()), given.get("sources_files")
    return form._replace(files=Files(*paths, reading))


def values_of(demo: Demo, form: Form) -> dict[str, Any]:
    """Return the values that put an example in the fields."""
    values = {
        name: list(value) if isinstance(value, tuple) else value for name, value in form._asdict().items()
    }
    return values | {"variant": form.variant or demo.default_variant, "origin": "typed"}
