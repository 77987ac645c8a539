"""The BERTScore demo. Run this file to serve it."""

from refscore.demo.definition import Demo
from refscore.demo.form import Form
from refscore.metrics.bertscore.explain import VIEW
from refscore.scorers.bertscore.scorer import BertScorer

DEMO = Demo(
    BertScorer,
    VIEW,
    summary="How close each token is in meaning to a token of the other text, according to a language model.",
    scale="up to 1, and far above 0 even for unrelated texts",
    loads={"default": "the model, which is a download of 700 MB or more"},
    on_request=True,
    # This one model reads every language that the page offers.
    default_options={"model_type": "bert-base-multilingual-cased"},
    host_options=("model_type", "revision", "num_layers", "device", "dtype"),
    examples={
        "English": Form("It is freezing today.", "The weather is cold today."),
        "한국어": Form("오늘은 날씨가 매우 춥다.", "오늘 날씨는 아주 쌀쌀하다."),
    },
)

if __name__ == "__main__":
    from refscore.demo.page import launch

    launch([DEMO], "metrics/bertscore")
