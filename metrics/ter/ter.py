"""TER as an evaluate module."""

from typing import Any

from refscore.integrations.evaluate.module import ScorerMetric
from refscore.scorers.ter.scorer import TerScorer

_DESCRIPTION = """\
Translation edit rate counts the insertions, deletions, substitutions and phrase shifts that turn a
prediction into its reference, per reference word. Lower is better. It gives sacreBLEU's numbers.
"""

_CITATION = """\
@inproceedings{snover-etal-2006-study,
  title = {A Study of Translation Edit Rate with Targeted Human Annotation},
  author = {Snover, Matthew and Dorr, Bonnie and Schwartz, Rich and Micciulla, Linnea and Makhoul, John},
  booktitle = {Proceedings of AMTA},
  pages = {223--231},
  year = {2006}
}
"""

_INPUTS = """
Args:
    predictions: one string per row.
    references: one string, or one list of strings, per row.
    lang: a language code, which picks the tokenizer for Chinese, Japanese and Korean.
    details: also return each segment's score and the signature.
    The model card lists the other options.
Returns:
    ter (0 is best; it can exceed 1), score (100 times that), num_edits, ref_length.
"""


class Ter(ScorerMetric):
    """Translation edit rate. Lower is better."""

    scorer_class = TerScorer

    def _info(self) -> Any:
        return self.describe(
            _DESCRIPTION, _CITATION, _INPUTS, ["https://aclanthology.org/2006.amta-papers.25"]
        )
