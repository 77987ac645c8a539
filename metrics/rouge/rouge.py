"""ROUGE as an evaluate module."""

from typing import Any

from refscore.integrations.evaluate.module import ScorerMetric
from refscore.scorers.rouge.scorer import RougeScorer

_DESCRIPTION = """\
ROUGE measures the n-grams and the longest subsequence that a summary shares with a reference.
The default variant gives rouge-score's numbers on ASCII text and keeps every other script.
"""

_CITATION = """\
@inproceedings{lin-2004-rouge,
  title = {{ROUGE}: A Package for Automatic Evaluation of Summaries},
  author = {Lin, Chin-Yew},
  booktitle = {Text Summarization Branches Out},
  pages = {74--81},
  year = {2004}
}
"""

_INPUTS = """
Args:
    predictions: one string per row.
    references: one string, or one list of strings, per row.
    variant: "unicode" (default), "google", "coco" or "perl".
    rouge_types: any of "rouge1" to "rouge9", "rougeL" and "rougeLsum".
    use_stemmer: match English words by their Porter stems.
    lang: a language code; "ko" and "ja" score morphemes.
    details: also return precision, recall, each segment's score and the signature.
    The model card lists the other options.
Returns:
    rouge1, rouge2, rougeL, rougeLsum: the mean F over the rows, from 0 to 1.
"""


class Rouge(ScorerMetric):
    """ROUGE, from 0 to 1."""

    scorer_class = RougeScorer

    def _info(self) -> Any:
        return self.describe(_DESCRIPTION, _CITATION, _INPUTS, ["https://aclanthology.org/W04-1013"])
