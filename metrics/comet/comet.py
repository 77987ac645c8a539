"""COMET as an evaluate module."""

from typing import Any

from refscore.integrations.evaluate.module import ScorerMetric
from refscore.scorers.comet.scorer import CometScorer

_DESCRIPTION = """\
COMET is a family of trained models that estimate the quality of a translation from its source and, for most
models, a reference. This module reads Unbabel's checkpoints unchanged and scores with torch and transformers:
estimators, ranking models, reference-free estimators, CometKiwi, and xCOMET with its error spans.
"""

_CITATION = """\
@inproceedings{rei-etal-2020-comet,
    title = "{COMET}: A Neural Framework for {MT} Evaluation",
    author = "Rei, Ricardo and Stewart, Craig and Farinha, Ana C and Lavie, Alon",
    booktitle = "Proceedings of the 2020 Conference on Empirical Methods in Natural Language Processing",
    year = "2020",
    pages = "2685--2702",
}
"""

_INPUTS = """
Args:
    predictions: one translation per row.
    sources: one source text per row.
    references: one reference, or a list of them, per row. With several, a row's score is the mean over them.
        Optional for models that do not need them.
    model: a Hub id, a model's folder or a .ckpt file in it. Default: "Unbabel/wmt22-comet-da".
        `config_name` sets it too.
    revision: a branch, tag or commit of a model on the Hub.
    device: "cpu", "cuda", "cuda:N" or "mps". Default: the best one present.
    gpus: 0 for the CPU.
    dtype: "float32" (default), "float16" or "bfloat16".
    batch_tokens: the most tokens in a batch. The default suits the device.
    backend: "native" (default), or "unbabel" to run unbabel-comet itself.
    progress_bar: whether to show one. Default: False.
    details: whether to add the last four keys below. Default: False.
Returns:
    comet: the mean of the rows' scores.
    mean_score: the same number.
    scores: each row's score.
    comet_scores: the same list.
    comet_truncated_rows: how many rows were too long for the model.
    comet_signature: the model and all else that can change the score.
    comet_error_spans: for a model that marks errors, each row's spans, with their text, start, end, severity
        and confidence. start and end count characters of the repaired prediction, which is the one scored.
"""


class Comet(ScorerMetric):
    """COMET, on the scale of the chosen model."""

    scorer_class = CometScorer
    config_option = "model"

    def _info(self) -> Any:
        return self.describe(
            _DESCRIPTION,
            _CITATION,
            _INPUTS,
            ["https://aclanthology.org/2020.emnlp-main.213", "https://github.com/Unbabel/COMET"],
        )

    def _build_data_dir(self) -> str:
        # evaluate would make a folder named after `config_name`, even where that is a mistyped model's path.
        return str(self._data_dir_root)
