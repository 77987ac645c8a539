"""BERTScore as an evaluate module."""

from typing import Any

from refscore.integrations.evaluate.module import ScorerMetric
from refscore.scorers.bertscore.scorer import BertScorer

_DESCRIPTION = """\
BERTScore gives each token a vector from a pretrained transformer, and matches it with the most similar token
of the other text. This module gives the numbers of the official bert-score package on transformers 4 and 5.
"""

_CITATION = """\
@inproceedings{zhang2020bertscore,
    title = "{BERTScore}: Evaluating Text Generation with {BERT}",
    author = "Zhang, Tianyi and Kishore, Varsha and Wu, Felix and Weinberger, Kilian Q. and Artzi, Yoav",
    booktitle = "International Conference on Learning Representations",
    year = "2020",
}
"""

_INPUTS = """
Args:
    predictions: one text per row.
    references: one reference, or a list of them, per row. With several, each score takes the best.
    lang: the texts' language, such as "en" or "ko", which chooses the model. It or model_type is required.
    model_type: a model's name, Hub id or folder.
    revision: a branch, tag or commit of a model on the Hub.
    num_layers: the layer whose vectors are compared. Default: bert-score's choice for the model.
    all_layers: whether precision, recall and f1 have a list for every layer. Default: False.
    idf: True weighs tokens by their rarity in the references. Also takes other references to count in,
        or a dictionary of weights by token id. Default: False.
    rescale_with_baseline: whether to rescale so that unrelated texts score about 0. Default: False.
    baseline_path: a CSV file of your own baselines.
    use_fast_tokenizer: True gives bert-score's numbers under this option, which differ for RoBERTa.
    device: "cpu", "cuda", "cuda:N" or "mps". Default: the best one present.
    dtype: "float32" (default), "float16" or "bfloat16".
    batch_size: the most texts in a batch. By default, batches are sized by their tokens.
    nthreads: accepted, and not needed.
    verbose: whether to show progress. Default: only in a terminal.
    raw: True cuts long texts as bert-score does, and repairs nothing.
    details: whether to add hashcode, bertscore_signature and the mean precision and recall. Default: False.
Returns:
    bertscore: the mean F1.
    precision, recall, f1: a list each, with one score per row.
"""


class Bertscore(ScorerMetric):
    """BERTScore, which is 1 for identical texts."""

    scorer_class = BertScorer

    def _info(self) -> Any:
        return self.describe(
            _DESCRIPTION,
            _CITATION,
            _INPUTS,
            ["https://arxiv.org/abs/1904.09675", "https://github.com/Tiiiger/bert_score"],
        )
