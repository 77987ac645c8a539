"""BERTScore's options, and the model, layer and baselines that follow from them."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Floats
from refscore._runtime.messages import Option
from refscore.data.files import read_packaged
from refscore.scorers.bertscore.weights import TokenCounts
from refscore.text.languages import language_code


@dataclass(frozen=True)
class BertOptions:
    """The model card describes each option."""

    lang: str | None = None
    model_type: str | Path | None = None
    revision: str | None = None
    num_layers: int | None = None
    all_layers: bool = False
    idf: bool | Collection[Any] | TokenCounts = False
    rescale_with_baseline: bool = False
    baseline_path: str | Path | None = None
    use_fast_tokenizer: bool = False
    device: str | None = None
    dtype: Literal["float32", "float16", "bfloat16"] = "float32"
    batch_size: int | None = None
    #: The stock module counts IDF in this many processes. Here the tokenizer has its own threads.
    nthreads: int | None = None
    verbose: bool | None = None

    def __post_init__(self) -> None:
        if self.batch_size is not None and self.batch_size < 1:
            raise InputError(Option("batch_size", self.batch_size), " must be at least 1.")
        if isinstance(self.idf, str) or (isinstance(self.idf, Collection) and not len(self.idf)):
            raise InputError("idf must be True, False, a list of references, or a weight for each token id.")

    @property
    def language(self) -> str | None:
        """The language as bert-score names it. "en-sci" is scientific English."""
        return self.lang and ("en-sci" if self.lang.lower() == "en-sci" else language_code(self.lang))

    @property
    def model(self) -> str:
        """The model as the user named it, or else bert-score's choice for the language."""
        if self.model_type:
            return str(self.model_type)
        if not self.language:
            raise InputError(
                "bertscore needs the texts' language, such as ", Option("lang", "en"),
                ", or a model, such as ", Option("model_type", "roberta-large"), ".",
            )  # fmt: skip
        defaults = _table()["languages"]
        return str(defaults.get(self.language, defaults["other"]))

    @property
    def hub_id(self) -> str:
        """The model's full name on the Hub, where "roberta-large" is "FacebookAI/roberta-large"."""
        return str(self._entry().get("hub_id", self.model))

    @property
    def layer(self) -> int:
        """The layer whose vectors are compared. Layer 0 is the embeddings."""
        layer = self._entry().get("layer") if self.num_layers is None else self.num_layers
        if layer is None:
            raise InputError(
                f"bert-score has chosen no layer for the model {self.model}. Check the name, or give a layer,"
                " such as ", Option("num_layers", 9), ".",
            )  # fmt: skip
        return int(layer)

    def baselines(self) -> Floats | None:
        """Return the precision, recall and F1 of unrelated texts at each layer, if scores are rescaled."""
        if not self.rescale_with_baseline:
            return None
        if self.baseline_path:
            return _read_baselines(self.baseline_path)
        known = self._entry().get("baselines", {})
        if self.language not in known:
            raise InputError(
                f"To rescale, lang must be a language in which {self.model} has a baseline"
                f" ({', '.join(known) or 'there is none'}), or baseline_path must name a file of your own."
            )
        return np.array(known[self.language])

    def _entry(self) -> dict[str, Any]:
        model, entries = self.model, _table()["models"].items()
        return next((entry for name, entry in entries if model in (name, entry["hub_id"])), {})


@cache
def _table() -> dict[str, Any]:
    return dict(json.loads(read_packaged("bertscore.json")))


def _read_baselines(path: str | Path) -> Floats:
    try:
        rows = np.loadtxt(path, delimiter=",", skiprows=1, usecols=(1, 2, 3), ndmin=2, encoding="utf-8")
        if not (np.abs(rows) < 1).all():
            raise ValueError("each baseline must lie between -1 and 1")
    except ValueError as error:
        raise InputError(f"{path} must be a CSV file with the columns LAYER,P,R,F: {error}") from error
    return rows
