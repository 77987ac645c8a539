"""The CIDEr-D demo. Run this file to serve it."""

from refscore._runtime.messages import Option
from refscore.demo.definition import Demo
from refscore.demo.form import Form
from refscore.metrics.cider_d.captions import ENGLISH_CAPTIONS, KOREAN_CAPTIONS
from refscore.metrics.cider_d.explain import VIEW
from refscore.scorers.cider_d.scorer import CiderDScorer

DEMO = Demo(
    CiderDScorer,
    VIEW,
    summary="How well a caption agrees with all of an image's references. Rare n-grams count most.",
    scale="from 0 to 10",
    variants={
        "coco": "CIDEr-D, as captioning papers report it",
        "paper": "plain CIDEr: stemmed, with no clipping or length penalty",
    },
    switches={"No length penalty": Option("sigma", None)},
    # The length penalty's warning needs many rows.
    piece_characters=300_000,
    corpora={"en": ENGLISH_CAPTIONS, "ko": KOREAN_CAPTIONS},
    examples={
        "English": Form(
            "A boy flies a red kite on the beach.",
            "A child flies a red kite on a windy beach.\nA boy runs along the sand with a red kite.\n"
            "A kid is flying a kite near the sea.",
        ),
        "한국어": Form(
            "소년이 해변에서 빨간 연을 날리고 있다.",
            "아이가 바람 부는 해변에서 빨간 연을 날린다.\n소년이 빨간 연을 들고 모래 위를 달린다.\n"
            "바닷가에서 한 아이가 연을 날리고 있다.",
        ),
        "Three images": Form(
            "A boy flies a red kite.\nTwo dogs are playing in a park.\nA man is standing in a room.",
            "A child flies a red kite. ||| A boy with a kite on a beach.\n"
            "Two dogs chase a ball. ||| Dogs are playing with a ball in a park.\n"
            "A baker takes bread out of an oven. ||| A man is baking bread in a kitchen.",
            by_line=True,
        ),
    },
)

if __name__ == "__main__":
    from refscore.demo.page import launch

    launch([DEMO], "metrics/cider_d")
