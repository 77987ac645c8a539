"""METEOR as an evaluate module."""

from typing import Any

from refscore.integrations.evaluate.module import ScorerMetric
from refscore.scorers.meteor.scorer import MeteorScorer

_DESCRIPTION = """\
METEOR aligns words by spelling, stem and meaning, and scores recall, precision and word order.
Three metrics have this name: NLTK's, the 2005 paper's, and the official Meteor 1.5 of captioning papers.
"""

_CITATION = """\
@inproceedings{banerjee-lavie-2005-meteor,
  title = {{METEOR}: An Automatic Metric for {MT} Evaluation with Improved Correlation with Human Judgments},
  author = {Banerjee, Satanjeev and Lavie, Alon},
  booktitle = {Proceedings of the {ACL} Workshop on Intrinsic and Extrinsic Evaluation Measures for Machine
    Translation and/or Summarization},
  pages = {65--72},
  year = {2005}
}
@inproceedings{denkowski-lavie-2014-meteor,
  title = {Meteor Universal: Language Specific Translation Evaluation for Any Target Language},
  author = {Denkowski, Michael and Lavie, Alon},
  booktitle = {Proceedings of the Ninth Workshop on Statistical Machine Translation},
  pages = {376--380},
  year = {2014}
}
"""

_INPUTS = """
Args:
    predictions: one string per row.
    references: one string, or one list of strings, per row.
    variant: "nltk" (default), "paper", "1.5" or "coco". Their scores cannot be compared with one another.
    alpha, beta, gamma: the weight of recall, and the shape and size of the penalty for word order.
    lang: a language code, which picks the tokenizer and the stemmer, or "other" for symbol sequences.
    details: also return precision, recall, chunks, each segment's score and alignment, and the signature.
    The model card lists the other options.
Returns:
    meteor (0 to 1).
"""

_REFERENCE_URLS = ["https://aclanthology.org/W05-0909", "https://aclanthology.org/W14-3348"]


class Meteor(ScorerMetric):
    """METEOR, from 0 to 1."""

    scorer_class = MeteorScorer

    def _info(self) -> Any:
        return self.describe(_DESCRIPTION, _CITATION, _INPUTS, _REFERENCE_URLS)
