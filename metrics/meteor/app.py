"""The METEOR demo. Run this file to serve it."""

from refscore.demo.definition import Demo
from refscore.demo.form import Form
from refscore.metrics.meteor.explain import VIEW
from refscore.scorers.meteor.scorer import MeteorScorer

DEMO = Demo(
    MeteorScorer,
    VIEW,
    summary="Aligns a text with its reference by word, stem and synonym, and rewards matches in order.",
    scale="from 0 to 1",
    variants={
        "nltk": "NLTK's and the stock evaluate module's",
        "paper": "the 2005 paper's, which aligns with the fewest crossings",
        "1.5": "Meteor 1.5, with paraphrases and tuned weights",
        "coco": "Meteor 1.5 as captioning papers report it",
    },
    loads={
        **dict.fromkeys(("nltk", "paper"), "WordNet"),
        **dict.fromkeys(("1.5", "coco"), "Meteor's tables, which are a download of 68 MB"),
    },
    examples={
        "English": Form(
            "Yesterday a quick dog was chasing the kid.", "A fast dog chased the child yesterday."
        ),
        "한국어": Form("어제 큰 개가 아이들을 쫓아갔다.", "커다란 개가 어제 아이들을 뒤쫓았다."),
        "Word order": Form(
            "the harbour at dawn the boats left", "the boats left the harbour at dawn", variant="paper"
        ),
    },
)

if __name__ == "__main__":
    from refscore.demo.page import launch

    launch([DEMO], "metrics/meteor")
