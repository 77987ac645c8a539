"""The ROUGE demo. Run this file to serve it."""

from refscore._runtime.messages import Option
from refscore.demo.definition import Demo
from refscore.demo.form import Form
from refscore.metrics.rouge.explain import VIEW
from refscore.scorers.rouge.scorer import RougeScorer

DEMO = Demo(
    RougeScorer,
    VIEW,
    summary="How many words, word pairs and words in order a summary shares with its reference.",
    scale="from 0 to 1",
    variants={
        "unicode": "rouge-score's, keeping every script",
        "google": "rouge-score's, which drops letters beyond ASCII",
        "coco": "ROUGE-L as captioning papers report it",
        "perl": "ROUGE-1.5.5's, averaged over the references, with its own stemmer",
    },
    switches={"Match English words by their stems": Option("use_stemmer", True)},
    examples={
        "English": Form(
            "The council voted to reopen the old bridge to cyclists next spring.",
            "Next spring the old bridge will reopen to cyclists and walkers, the council said.",
        ),
        "한국어": Form(
            "시의회는 내년 봄에 낡은 다리를 자전거에 다시 개방하기로 했다.",
            "낡은 다리가 내년 봄 자전거와 보행자에게 다시 개방된다고 시의회가 밝혔다.",
        ),
        "COCO's ROUGE-L": Form(
            "A boy flies a red kite on the beach.",
            "A child flies a kite.\nA boy in a blue coat flies a big red kite on a windy beach.",
            variant="coco",
        ),
    },
)

if __name__ == "__main__":
    from refscore.demo.page import launch

    launch([DEMO], "metrics/rouge")
