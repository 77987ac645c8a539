"""The default repairs reach COMET's rows, its pairs and its explanation."""

import pytest

from refscore import CometScorer, mbr
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import view_of
from tests.support import close

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

PLAIN = ["the cat sat on a mat and der Hund ist nicht da", "a dog was in it", "the dog sat"]
MARKED = [f"<think>hm</think>{text}</s>" for text in PLAIN]
SOURCES = ["die Katze"] * 3


def test_rows(models):
    scorer = CometScorer(model=models["regression"])
    expected = close(scorer.score(PLAIN, PLAIN[::-1], SOURCES).scores)
    assert scorer.score(MARKED, MARKED[::-1], SOURCES).scores == expected
    assert scorer.with_options(raw=True).score(MARKED, MARKED[::-1], SOURCES).scores != expected


@pytest.mark.parametrize("kind", ["regression", "kiwi"])
def test_pairs(models, kind):
    scorer = CometScorer(model=models[kind])
    expected = close(mbr([PLAIN], scorer, sources=SOURCES[:1]).utilities[0])
    assert mbr([MARKED], scorer, sources=SOURCES[:1]).utilities[0] == expected
    assert mbr([MARKED], scorer, sources=SOURCES[:1], raw=True).utilities[0] != expected


def test_errors_are_underlined_in_the_text_that_was_scored(models):
    scorer = CometScorer(model=models["xcomet"])
    plain, marked = (
        view_of(scorer).explain(scorer, Segment(texts[0], PLAIN[1:2], SOURCES[0]))
        for texts in (PLAIN, MARKED)
    )
    assert "<mark" in str(plain)
    assert marked == plain
