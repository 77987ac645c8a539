"""The SPICE demo. Run this file to serve it."""

from refscore.demo.definition import Demo
from refscore.demo.form import Form
from refscore.metrics.spice.explain import VIEW
from refscore.scorers.spice.scorer import SpiceScorer

DEMO = Demo(
    SpiceScorer,
    VIEW,
    summary="Compares the objects, attributes and relations in an English caption and its references.",
    scale="from 0 to 1",
    variants={
        "coco": "as captioning papers report it. Its parser repeats the Java scorer's mistakes:"
        " “A man rides a horse” has the object “ride”",
        "paper": "the rules as the paper describes them, on Stanza's parse",
        "soft": "also credits tuples of similar meaning",
    },
    loads={"coco": "its parser", "paper": "a parser", "soft": "a parser and a text encoder"},
    on_request=True,
    host_options=("parser", "model", "model_dir", "device"),
    encoder_variants={"soft": ("encoder",)},
    # Visitors' captions are not kept on the server's disk.
    default_options={"cache": False, "progress_bar": False},
    examples={
        "English": Form(
            "A young boy flies a red kite on a sunny beach.",
            "A young boy flies a red kite.\nA boy in a blue coat stands on a sandy beach.",
        ),
        "Swapped roles": Form("A black dog chases a white cat.", "A black cat chases a white dog."),
    },
)

if __name__ == "__main__":
    from refscore.demo.page import launch

    launch([DEMO], "metrics/spice")
