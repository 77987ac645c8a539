"""The COMET demo. Run this file to serve it."""

from refscore.demo.definition import Demo
from refscore.demo.form import Form
from refscore.metrics.comet.explain import VIEW
from refscore.scorers.comet.scorer import CometScorer

DEMO = Demo(
    CometScorer,
    VIEW,
    summary="A trained model's estimate of a translation's quality, from its source and reference.",
    scale="on the model's own scale, where higher is better",
    loads={"default": "the model, which is a download of 2 GB or more"},
    on_request=True,
    host_options=("model", "revision", "device", "dtype"),
    examples={
        "Into English": Form(
            predictions="The cat sat on the bank in the garden.",
            references="The cat was sitting on the bench in the garden.",
            sources="Die Katze saß auf der Bank im Garten.",
        ),
        "한국어": Form(
            predictions="고양이가 정원의 은행에 앉아 있었다.",
            references="고양이가 정원 벤치에 앉아 있었다.",
            sources="The cat was sitting on the bench in the garden.",
        ),
    },
)

if __name__ == "__main__":
    from refscore.demo.page import launch

    launch([DEMO], "metrics/comet")
