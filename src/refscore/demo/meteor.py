"""The METEOR demo."""

from refscore.demo.definition import Demo
from refscore.demo.form import Form
from refscore.report.explain.meteor import explain_meteor
from refscore.scorers.meteor.scorer import MeteorScorer

METEOR = Demo(
    title="METEOR",
    summary="Aligns a text with its reference by word, stem and synonym, and rewards matches in order.",
    scale="from 0 to 1",
    scorer_class=MeteorScorer,
    explain=explain_meteor,
    # The language also chooses the stemmer.
    languages={
        "English": "", "Korean": "ko", "Chinese": "zh", "Japanese": "ja", "French": "fr", "German": "de",
        "Russian": "ru", "Spanish": "es", "Symbols, split at spaces": "other",
    },
    examples={
        "English": Form(
            "Yesterday a quick dog was chasing the kid.", "A fast dog chased the child yesterday."
        ),
        "한국어": Form("어제 큰 개가 아이들을 쫓아갔다.", "커다란 개가 어제 아이들을 뒤쫓았다.", lang="ko"),
        "Word order": Form(
            "the harbour at dawn the boats left", "the boats left the harbour at dawn", variant="paper"
        ),
    },
)  # fmt: skip
