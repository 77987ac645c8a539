"""The pages' arithmetic is the scorers'."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refscore import ChrfScorer, TerScorer
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import view_of
from tests.strategies import sentences

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")


def explained(scorer, prediction, references):
    page = view_of(scorer).explain(scorer, Segment(prediction, references))
    return html.unescape(re.sub("<[^>]*>", "", page))


def test_ter_names_each_edit_of_the_papers_example():
    text = explained(
        TerScorer(),
        "this week the saudis denied information published in the new york times",
        ["saudi arabia denied this week information published in the american new york times"],
    )
    assert "shifts + substitutions + deletions + insertions = 1 + 2 + 0 + 1 = 4" in text
    assert "4 / 13 = 0.3077" in text


@given(sentences(), st.lists(sentences(), min_size=1, max_size=2))
def test_ters_edits_account_for_the_lengths(prediction, references):
    scorer = TerScorer()
    text = explained(scorer, prediction, references)
    shifts, _, deleted, inserted, edits = map(
        int, re.search(r"(-?\d+) \+ (\d+) \+ (\d+) \+ (\d+) = (\d+)", text).groups()
    )
    assert len(prediction.split()) - deleted + inserted in [len(each.split()) for each in references]
    assert (shifts > 0) == ("Shifted" in text)
    assert shifts >= 0
    assert edits == scorer.score([prediction], [references]).sums["edits"]


def test_chrf_shows_the_best_reference_and_its_counts():
    text = explained(ChrfScorer(char_order=2, beta=1), "night", ["day", "nacht"])
    assert "Reference 2nacht" in text
    assert "day" not in text
    assert "character 1-grams3 / 53 / 5character 2-grams1 / 41 / 4" in text
    assert "2 × 0.4250 × 0.4250 / (1 × 0.4250 + 0.4250) = 0.4250" in text
