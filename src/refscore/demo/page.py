"""The page: its layout, and what its buttons do."""

import threading
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from refscore.demo.answer import answer, waiting
from refscore.demo.definition import Demo
from refscore.demo.fields import Fields, add_language, add_options, add_texts, form_of, gr, values_of
from refscore.demo.limits import Limits, limits_here
from refscore.demo.static import STYLE
from refscore.report.explain.markup import Html, note, tag

_MOST_WAITING = 32
#: How often uploads are looked at, and the age at which they are deleted, in seconds.
_KEEP_UPLOADS = (600, 3600)
_OUTDATED = tag("p", "The input has changed. Press Score for its score.", class_="reason outdated")


def launch(
    demos: Sequence[Demo], module: str | None = None, host: str | None = None, port: int | None = None
) -> None:
    """Serve a page with these demos until the process is interrupted.

    `module` is the name that the page's code gives to `evaluate.load`. Without `host` and `port`, Gradio
    takes GRADIO_SERVER_NAME and GRADIO_SERVER_PORT, or else the first free port from 7860 on localhost.
    """
    limits = limits_here()
    title = demos[0].title if len(demos) == 1 else "refscore"
    with gr.Blocks(title=title, analytics_enabled=False, delete_cache=_KEEP_UPLOADS) as page:
        with gr.Row(elem_classes="masthead"):
            gr.Markdown(f"# {title}")
            shared = {"lang": add_language()} if any(demo.takes("lang") for demo in demos) else {}
        if len(demos) == 1:
            _add_demo(demos[0], shared, module, limits)
        else:
            for demo in demos:
                with gr.Tab(demo.title):
                    _add_demo(demo, shared if demo.takes("lang") else {}, module, limits)
    if limits:  # A Space loads its model before the first visitor needs it.
        first = next(iter(demos[0].examples.values()))
        threading.Thread(target=answer, args=(demos[0], first, module, limits), daemon=True).start()
    # System fonts, so that the page fetches nothing from another site.
    theme = gr.themes.Default(
        primary_hue="emerald", font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]
    ).set(block_info_text_color="*neutral_500", block_title_text_color="*body_text_color")
    page.queue(max_size=_MOST_WAITING).launch(
        server_name=host,
        server_port=port,
        theme=theme,
        css=STYLE + _asset("page.css"),
        head=f"<script>{_asset('page.js')}</script>",
        footer_links=[],
        ssr_mode=False,
        enable_monitoring=False,
        # Above the limit, so that a file just over it is refused by a message that names the command.
        max_file_size=5 * limits.file_bytes if limits else None,
    )


def _add_demo(demo: Demo, shared: Fields, module: str | None, limits: Limits | None) -> None:
    gr.Markdown(demo.summary)
    with gr.Row():
        with gr.Column(scale=2, min_width=340, elem_classes="inputs"):
            with gr.Row(elem_classes="examples"):
                gr.Markdown("Examples:")
                examples = [(gr.Button(label, size="sm"), form) for label, form in demo.examples.items()]
            fields = shared | add_texts(demo)
            submit = gr.Button("Score", variant="primary")
            fields |= add_options(demo)
        with gr.Column(scale=3, min_width=340):
            start = _styled(note("Press Score, or choose an example."))
            outcome = gr.HTML(start, elem_id=f"outcome-{demo.name}", elem_classes="outcome")
    stamp, controls = gr.Textbox(visible=False), list(fields.values())

    def score(stamp: str, *values: Any) -> str:
        found = answer(demo, form_of(dict(zip(fields, values, strict=True))), module, limits)
        return _styled(_OUTDATED, tag("div", found, class_="answer"), data_stamp=stamp)

    quiet = {"api_visibility": "undocumented", "show_progress": "hidden"}
    # Gradio passes a script the values of an event's outputs too, after those of its inputs.
    stamped = f"refscore.stamp('{demo.name}', values.slice(0, {len(controls)}))"
    reveal = f"() => refscore.reveal('{demo.name}')"

    def score_after(listen: Any) -> None:
        waited = listen(
            lambda variant: _styled(waiting(demo, variant)), fields["variant"], outcome, queue=False, **quiet
        )
        waited.then(None, js=reveal)
        scored = waited.then(
            score,
            [stamp, *controls],
            outcome,
            js=f"(_, ...values) => [{stamped}, ...values]",
            # One queue for a metric's buttons: requests that run side by side only compete for its model.
            concurrency_id=demo.name,
            trigger_mode="always_last",
            **quiet,
        )
        scored.then(None, js=reveal)

    score_after(submit.click)
    for button, form in examples:
        values = {fields[name]: value for name, value in values_of(demo, form).items() if name in fields}
        score_after(button.click(values.copy, outputs=list(values), queue=False, **quiet).then)
    gr.on([control.change for control in controls], None, controls, js=f"(...values) => void {stamped}")


def _styled(*parts: Html, **attributes: object) -> str:
    return str(tag("div", *parts, class_="refscore", **attributes))


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
