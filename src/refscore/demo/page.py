"""The page: its layout, and the server behind it."""

import json
import os
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any

from refscore._runtime.extras import require
from refscore.demo.answer import metrics_table
from refscore.demo.controls import LABELS
from refscore.demo.definition import Demo
from refscore.demo.fields import outcome_fields, shared_fields, text_fields, values_of
from refscore.demo.form import Files
from refscore.demo.limits import Limits
from refscore.demo.reply import reply
from refscore.demo.static import STYLE
from refscore.report.explain.markup import Html, tag

gr = require("gradio", "demo")


def launch(
    demos: Sequence[Demo], module: str | None = None, host: str | None = None, port: int | None = None
) -> None:
    """Serve a page with these metrics until the process is interrupted.

    `module` is the name that the page's code gives to `evaluate.load`. Without `host` and `port`, Gradio
    takes GRADIO_SERVER_NAME and GRADIO_SERVER_PORT, or else the first free port from 7860 on localhost.
    """
    limits = Limits() if os.environ.get("SPACE_ID") else None  # Hugging Face sets it in a Space.
    title = demos[0].title if len(demos) == 1 else "refscore"
    # A checkout's module loads only from the checkout's folder, and the package loads from any.
    demos = [demo if module == f"metrics/{demo.name}" else replace(demo, module=module) for demo in demos]
    columns = ["predictions", "references"] + ["sources"] * any(d.scorer_class.uses_sources for d in demos)

    def score(values: str, predictions: Any, references: Any, source: Any) -> str:
        uploaded = Files(tuple(predictions or ()), tuple(references or ()), source)
        return json.dumps(reply(demos, json.loads(values), uploaded, limits))

    # Every ten minutes, the uploads that are an hour old are deleted.
    with gr.Blocks(title=title, analytics_enabled=False, delete_cache=(600, 3600)) as page:
        gr.Markdown(f"# {title}")
        with gr.Row():
            with gr.Column(scale=2, min_width=320, elem_id="inputs"):
                _html(text_fields(demos, columns))
                uploads = [
                    gr.File(label=LABELS[name], file_count="multiple", elem_classes=["uploads", name])
                    for name in columns[:2]
                ]
                uploads.append(gr.File(label="Source", visible="sources" in columns, elem_classes="uploads"))
                submit = gr.Button("Score", variant="primary", elem_id="score")
                _html(shared_fields())
            with gr.Column(scale=3, min_width=320, elem_id="outcome"):
                _html(outcome_fields(demos, metrics_table(demos, {}, "", ())))
        sent, received = gr.Textbox(visible=False), gr.Textbox(visible=False)
        send = "(_, ...uploads) => [refscore.send(), ...uploads]"
        quiet = {"api_visibility": "undocumented", "show_progress": "hidden"}
        scored = submit.click(score, [sent, *uploads], received, js=send, trigger_mode="always_last", **quiet)
        scored.success(None, received, js="(reply) => refscore.receive(JSON.parse(reply))")
        scored.failure(None, js="() => refscore.say('No answer came. Check any uploads, and press Score.')")
        gr.on([upload.change for upload in uploads], None, js="() => refscore.edited()")
    if limits:  # A Space loads its model before the first visitor needs it.
        first = values_of(demos[0], next(iter(demos[0].examples.values())))
        threading.Thread(target=reply, args=(demos, first, Files(()), limits), daemon=True).start()
    # System fonts, so that the page fetches nothing from another site.
    theme = gr.themes.Default(primary_hue="emerald", font=["system-ui"], font_mono=["monospace"])
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    page.queue(max_size=32).launch(
        server_name=host,
        server_port=port,
        theme=theme,
        css=STYLE + style,
        head=f"<script>{script}</script>",
        footer_links=[],
        ssr_mode=False,
        enable_monitoring=False,
        # Above the limit, so that a file just over it is refused by a message that names the command.
        max_file_size=5 * limits.file_bytes if limits else None,
    )


def _html(parts: Iterable[Html]) -> None:
    gr.HTML(str(tag("div", *parts, class_="refscore")), js_on_load="refscore.show()")
