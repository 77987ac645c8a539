"""BLEU as an evaluate module."""

from typing import Any

from refscore.integrations.evaluate.module import ScorerMetric
from refscore.scorers.bleu.scorer import BleuScorer

_DESCRIPTION = """\
BLEU is the geometric mean of clipped n-gram precisions, times a penalty for output that is too short.
Its variants give the numbers of the paper, sacreBLEU, the stock evaluate module and COCO.
"""

_CITATION = """\
@inproceedings{papineni-etal-2002-bleu,
  title = {{BLEU}: a Method for Automatic Evaluation of Machine Translation},
  author = {Papineni, Kishore and Roukos, Salim and Ward, Todd and Zhu, Wei-Jing},
  booktitle = {Proceedings of the 40th Annual Meeting of the Association for Computational Linguistics},
  pages = {311--318},
  year = {2002}
}
"""

_INPUTS = """
Args:
    predictions: one string per row.
    references: one string, or one list of strings, per row.
    variant: "paper" (default), "sacrebleu", "hf", "coco" or "soft".
    lang: a language code, which picks the tokenizer for Chinese, Japanese and Korean.
    details: also return bleu_1 to bleu_4, each segment's score and the signature.
    The model card lists the other options.
Returns:
    bleu (0 to 1), precisions, brevity_penalty, length_ratio, translation_length, reference_length.
"""


class Bleu(ScorerMetric):
    """BLEU, from 0 to 1."""

    scorer_class = BleuScorer

    def _info(self) -> Any:
        return self.describe(_DESCRIPTION, _CITATION, _INPUTS, ["https://aclanthology.org/P02-1040"])
