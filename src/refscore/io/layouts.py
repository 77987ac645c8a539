"""Layouts that tools and data sets declare. To add one, add a line here and an example to the tests.

Columns are dotted paths. `*` stands for a language, and `a[b]` for the items of `a` at the positions in `b`.
A role that a layout leaves out is found by the usual names.
"""

#: For each layout: the columns that identify it, and the column for each role. The first match is used.
LAYOUTS: dict[str, tuple[str, dict[str, str]]] = {
    "lm-eval": ("doc_id filtered_resps", {"id": "doc_id", "system": "filter"}),
    "lighteval": (
        "doc.gold_index model_response.text_post_processed",
        {"prediction": "model_response.text_post_processed", "reference": "doc.choices[doc.gold_index]"},
    ),
    "lighteval, unprocessed": (
        "doc.gold_index model_response.text",
        {"prediction": "model_response.text", "reference": "doc.choices[doc.gold_index]"},
    ),
    "OpenAI's batches": ("custom_id response.body", {"prediction": "response.body.choices.0.message"}),
    "WMT and OPUS": ("translation.*", {"reference": "translation.*", "source": "translation.*"}),
    "XM3600": ("image/key *.caption", {"reference": "*.caption", "id": "image/key"}),
    "arXiv and PubMed": ("article abstract", {"reference": "abstract"}),
    # Here `id` numbers the captions.
    "COCO": ("image_id caption", {"id": "image_id"}),
    "MSR-VTT": ("video_id caption", {"id": "video_id"}),
    "audio captions": ("audio_id caption", {"id": "audio_id"}),
}
