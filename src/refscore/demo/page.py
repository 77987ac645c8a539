"""The Gradio page that every demo is shown on."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from refscore.demo.answer import answer
from refscore.demo.browser import CSS, READ_FILE
from refscore.demo.definition import Demo
from refscore.demo.form import MOST_CHARACTERS, MOST_REFERENCES, SEPARATOR, Form
from refscore.extras import require
from refscore.report.explain.markup import note, tag

gr = require("gradio", "demo")

_MOST_WAITING = 32
_IDF_CHOICES = [("Built-in captions", "built-in"), ("The references above", "references")]


def launch(
    demos: Sequence[Demo], module: str | None = None, host: str | None = None, port: int | None = None
) -> None:
    """Serve a page with these demos until the process is interrupted.

    `module` is the name that the page's code gives to `evaluate.load`. Without `host` and `port`, Gradio
    takes GRADIO_SERVER_NAME and GRADIO_SERVER_PORT, or else the first free port from 7860 on localhost.
    """
    with gr.Blocks(title=demos[0].title if len(demos) == 1 else "refscore", analytics_enabled=False) as page:
        if len(demos) == 1:
            _add_demo(demos[0], module)
        else:
            for demo in demos:
                with gr.Tab(demo.title):
                    _add_demo(demo, module)
    # System fonts, so that the page fetches nothing from another site.
    theme = gr.themes.Default(
        primary_hue="emerald", font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]
    ).set(block_info_text_color="*neutral_500", block_title_text_color="*body_text_color")
    page.queue(max_size=_MOST_WAITING).launch(
        server_name=host,
        server_port=port,
        theme=theme,
        css=CSS,
        footer_links=[],
        ssr_mode=False,
        enable_monitoring=False,
        max_file_size=1,  # Gradio's upload route cannot be turned off, and this page does not use it.
    )


def _add_demo(demo: Demo, module: str | None) -> None:
    gr.Markdown(f"# {demo.title}\n{demo.summary}")
    with gr.Row():
        with gr.Column(scale=2, min_width=340):
            with gr.Row(elem_classes="examples"):
                gr.Markdown("Examples:")
                examples = [(gr.Button(label, size="sm"), form) for label, form in demo.examples.items()]
            fields, uploads = _add_fields(demo)
            submit = gr.Button("Score", variant="primary")
        with gr.Column(scale=3, min_width=340):
            scores = gr.HTML(
                tag("div", note("Press Score, or choose an example."), class_="refscore"),
                elem_classes="outcome",
            )
            why = gr.HTML(elem_classes="why")
            code = gr.Code(
                label="The same in Python",
                language="python",
                interactive=False,
                max_lines=16,
                show_line_numbers=False,
            )

    def score(*values: Any) -> tuple[str, ...]:
        form = Form(**{name: str(value or "") for name, value in zip(fields, values, strict=True)})
        return tuple(map(str, answer(demo, form, module)))

    boxes = list(fields.values())
    # One queue for all of a metric's buttons: requests that run side by side only compete for its model.
    scoring = {
        "inputs": boxes,
        "outputs": [scores, why, code],
        "concurrency_id": demo.name,
        "show_progress_on": scores,
    }
    submit.click(score, api_name=demo.name, **scoring)
    for button, form in examples:
        fill = partial(_values, demo, form, list(fields))
        filled = button.click(fill, outputs=boxes, api_visibility="undocumented", show_progress="hidden")
        filled.then(score, api_visibility="undocumented", **scoring)
    for button, box in uploads:
        button.click(None, [box, scores], [box, scores], js=READ_FILE)


def _add_fields(demo: Demo) -> tuple[dict[str, Any], list[tuple[Any, Any]]]:
    """Add the form. Return its fields by their names in `Form`, and each upload button with its box."""
    first = next(iter(demo.examples.values()))
    fields: dict[str, Any] = {}
    uploads = []

    def add_box(name: str, label: str, info: str, lines: int) -> None:
        with gr.Group():
            fields[name] = gr.Textbox(getattr(first, name), label=label, info=info, lines=lines, max_lines=8)
            uploads.append((gr.Button(f"Upload {name}", size="sm"), fields[name]))

    if demo.scorer_class.uses_sources:
        add_box("sources", "Sources", "The text that was translated: one line for each prediction.", 2)
    limits = f"One to a line. At most {demo.most_rows} lines of {MOST_CHARACTERS:,} characters."
    add_box("predictions", "Predictions", limits, 2)
    layout = (
        f"One line for each prediction, with `{SEPARATOR}` between up to {MOST_REFERENCES} references."
        " For a single prediction, each line is a reference."
    )
    add_box("references", "References", layout, 3)
    if len(variants := demo.offered_variants()) > 1:
        fields["variant"] = gr.Radio(variants, value=variants[0], label="Variant")
    if demo.languages:
        fields["lang"] = gr.Dropdown(list(demo.languages.items()), value=first.lang, label="Language")
    if demo.corpora:
        fields["idf"] = gr.Radio(_IDF_CHOICES, value=first.idf, label="IDF corpus")
        with gr.Accordion("Or give your own corpus", open=False):
            add_box(
                "corpus", "Your corpus", f"One image to a line, with `{SEPARATOR}` between its captions.", 3
            )
    return fields, uploads


def _values(demo: Demo, form: Form, names: list[str]) -> list[str]:
    form = form._replace(variant=form.variant or demo.offered_variants()[0])
    return [getattr(form, name) for name in names]
