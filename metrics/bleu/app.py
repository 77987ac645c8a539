"""The BLEU demo. Run this file to serve it."""

from refscore._runtime.messages import Option
from refscore.demo.definition import Demo
from refscore.demo.form import Form
from refscore.metrics.bleu.explain import VIEW
from refscore.scorers.bleu.scorer import BleuScorer

DEMO = Demo(
    BleuScorer,
    VIEW,
    summary="How many of a translation's n-grams its references have, with a penalty for being too short.",
    scale="from 0 to 1",
    variants={
        "paper": "the 2002 paper's, unsmoothed",
        "sacrebleu": "as translation papers report it, smoothed",
        "hf": "the stock evaluate module's",
        "coco": "as captioning papers report it, without case or punctuation",
        "soft": "also credits n-grams of similar meaning",
    },
    switches={
        "Ignore case": Option("lowercase", True),
        "Skip n-grams longer than the text": Option("effective_order", True),
        **{f"Longest n-gram: {order}": Option("max_order", order) for order in (1, 2, 3)},
    },
    loads={"soft": "a text encoder"},
    encoder_variants={"soft": ("model",)},
    examples={
        "English": Form(
            "The night train to Busan leaves from platform four at ten.",
            "The night train to Busan departs from platform four at ten o'clock.\n"
            "At ten, the overnight train for Busan leaves platform four.",
        ),
        "한국어": Form(
            "부산행 야간 열차는 열 시에 4번 승강장에서 떠납니다.",
            "부산행 야간 열차는 열 시에 4번 승강장에서 출발합니다.\n"
            "부산으로 가는 밤 기차가 4번 승강장에서 열 시에 떠나요.",
        ),
        "Why a zero?": Form(
            "A brown dog catches a frisbee in the park.",
            "A dog jumps to catch a frisbee.\nA brown dog plays with a frisbee in a park.\n"
            "The dog is catching a toy on the grass.",
        ),
        "Three segments": Form(
            "The library is closed on Mondays in winter.\nShe forgot her umbrella on the bus again.\n"
            "Prices rose faster than was expected.",
            "In winter the library is closed on Mondays. ||| The library closes on Mondays in winter.\n"
            "She left her umbrella on the bus again.\nPrices went up faster than expected.",
            variant="sacrebleu",
            by_line=True,
        ),
    },
)

if __name__ == "__main__":
    from refscore.demo.page import launch

    launch([DEMO], "metrics/bleu")
