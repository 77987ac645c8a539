"""CIDEr-D as an evaluate module."""

from typing import Any

from refscore.integrations.evaluate.module import ScorerMetric
from refscore.scorers.cider_d.scorer import CiderDScorer

_DESCRIPTION = """\
CIDEr-D measures a caption's consensus with its references, by n-grams weighted with TF-IDF.
The default variant gives the CIDEr column of COCO captioning papers, without Java.
"""

_CITATION = """\
@inproceedings{vedantam-etal-2015-cider,
  title = {{CIDEr}: Consensus-based Image Description Evaluation},
  author = {Vedantam, Ramakrishna and Zitnick, C. Lawrence and Parikh, Devi},
  booktitle = {Proceedings of the IEEE Conference on Computer Vision and Pattern Recognition},
  pages = {4566--4575},
  year = {2015}
}
"""

_INPUTS = """
Args:
    predictions: one caption per image.
    references: one string, or one list of strings, per image.
    variant: "coco" (default, CIDEr-D) or "paper" (plain CIDEr).
    idf: the references of a corpus, a fitted table or a saved table's path. By default the
        document frequencies come from the references being scored.
    lang: a language code, which picks the tokenizer for Chinese, Japanese and Korean.
    details: also return each image's score and the signature.
    The model card lists the other options.
Returns:
    The mean score, from 0 to 10, under the module's name.
"""


class CiderD(ScorerMetric):
    """CIDEr-D, from 0 to 10."""

    scorer_class = CiderDScorer

    def _info(self) -> Any:
        return self.describe(_DESCRIPTION, _CITATION, _INPUTS, ["https://arxiv.org/abs/1411.5726"])
