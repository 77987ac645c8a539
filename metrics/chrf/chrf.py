"""chrF as an evaluate module."""

from typing import Any

from refscore.integrations.evaluate.module import ScorerMetric
from refscore.scorers.chrf.scorer import ChrfScorer

_DESCRIPTION = """\
chrF is the F-score of character n-grams, so it needs no tokenizer and credits near misses in inflection.
chrF++ adds word n-grams. Both give sacreBLEU's numbers.
"""

_CITATION = """\
@inproceedings{popovic-2015-chrf,
  title = {chr{F}: character n-gram {F}-score for automatic {MT} evaluation},
  author = {Popovi{\\'c}, Maja},
  booktitle = {Proceedings of the Tenth Workshop on Statistical Machine Translation},
  pages = {392--395},
  year = {2015}
}
"""

_INPUTS = """
Args:
    predictions: one string per row.
    references: one string, or one list of strings, per row.
    word_order: 0 (default) for chrF, 2 for chrF++.
    details: also return precision, recall, each segment's score and the signature.
    The model card lists the other options.
Returns:
    chrf (0 to 1), score (0 to 100), char_order, word_order, beta.
"""


class Chrf(ScorerMetric):
    """chrF, from 0 to 1."""

    scorer_class = ChrfScorer

    def _info(self) -> Any:
        papers = ["https://aclanthology.org/W15-3049", "https://aclanthology.org/W17-4770"]
        return self.describe(_DESCRIPTION, _CITATION, _INPUTS, papers)
