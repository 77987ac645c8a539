"""SPICE as a Hugging Face `evaluate` module."""

from typing import Any

from refscore.integrations.evaluate.module import ScorerMetric
from refscore.scorers.spice.readers import require_some_parser
from refscore.scorers.spice.scorer import SpiceScorer

_DESCRIPTION = """\
SPICE parses an image caption and its references into scene graphs of objects, attributes and
relations, and reports the F1 of their overlap. This module needs no Java. Its own parser has learned to give
the official scorer's tuples, so its scores are close to the official ones and not identical. Korean,
Japanese and Chinese are built in too, and other languages are parsed by Stanza.
"""

_CITATION = """\
@inproceedings{anderson2016spice,
  title     = {{SPICE}: Semantic Propositional Image Caption Evaluation},
  author    = {Anderson, Peter and Fernando, Basura and Johnson, Mark and Gould, Stephen},
  booktitle = {European Conference on Computer Vision},
  year      = {2016}
}
"""

_INPUTS = """
Args:
    predictions: one caption per row.
    references: one caption, or a list of captions, per row.
    variant: "coco" (the official program's rules), "paper" (the paper's figure) or "soft" (by meaning).
    lang: the language's code. By default each row's references show English, Korean, Japanese or Chinese.
    parser: "builtin" (the default), "stanza" (that of "paper", of other languages and of a model alone),
        "spacy", or "conllu" if every text is a ready-made CoNLL-U parse.
    model: a spaCy pipeline's name or folder ("en_core_web_sm"), or the name of a Stanza package.
    model_dir: a folder of Stanza models, in place of the standard ones that are downloaded on first use.
    encoder: for "soft", a sentence encoder's name or folder. The default depends on the language.
    revision: for "soft", the encoder's revision on the Hub.
    device: "cpu", "cuda", "cuda:N" or "mps". By default a GPU is used if there is one.
    cache: whether to keep the captions that Stanza or spaCy parsed on disk (True).
    progress_bar: whether to show the progress of long runs (True).
    details: whether to add precision, recall, the six categories, each row's score and tuples, and the
        signature (False).
Returns:
    spice: the mean of the rows' scores, from 0 to 1.
Examples:
    >>> spice = evaluate.load("metrics/spice")
    >>> spice.compute(predictions=["A dog is on a beach."], references=[["A brown dog is on the sand."]])
    {'spice': 0.28571428571428575}
"""


class Spice(ScorerMetric):
    """SPICE, for image captions."""

    scorer_class = SpiceScorer

    def _info(self) -> Any:
        return self.describe(_DESCRIPTION, _CITATION, _INPUTS, ["https://arxiv.org/abs/1607.08822"])

    def _download_and_prepare(self, dl_manager: Any) -> None:
        # Either library will do here, because `compute` may still choose the parser.
        if self.scorer.options.parser in ("stanza", "spacy"):
            require_some_parser()
