"""METEOR's options, and the parameters that Meteor 1.5 has for each language and task."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from refscore._runtime.errors import InputError
from refscore.core.options import variant_only
from refscore.text.tokenizers.registry import TokenizerOption

_ONLY_IN_1_5 = (
    "delta", "weights", "task", "normalize", "drop_punctuation", "characters", "function_words",
    "paraphrases", "resources",
)  # fmt: skip


@dataclass(frozen=True)
class MeteorOptions:
    """An option that is None takes the usual value for the variant, language and task."""

    #: NLTK's aligner, the paper's or Meteor 1.5's. The last brings that program's formula and word lists.
    aligner: Literal["greedy", "crossings", "beam"] = variant_only("beam")
    #: Whether the corpus score is the mean of the rows' scores. If not, their counts are pooled.
    averages_rows: bool = variant_only(False)
    #: Whether the text is first tokenised as the COCO toolkit does it.
    coco_tokens: bool = variant_only(False)
    lang: str = "en"
    tokenizer: TokenizerOption = None
    lowercase: bool | None = None
    stages: Sequence[Literal["exact", "stem", "synonym", "paraphrase"]] | None = None
    alpha: float | None = None
    beta: float | None = None
    gamma: float | None = None
    # The rest are for Meteor 1.5 only.
    delta: float | None = None
    weights: Sequence[float] | None = None
    task: Literal["rank", "adq", "hter", "util", "li", "tune", "universal"] | None = None
    normalize: bool | None = None
    drop_punctuation: bool | None = None
    characters: bool | None = None
    function_words: Literal["en", "cs", "fr", "de", "es", "ru"] | Sequence[str] | None = None
    paraphrases: str | os.PathLike[str] | None = None
    resources: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is None:
                continue
            if name in _ONLY_IN_1_5 and self.aligner != "beam":
                raise InputError(f"{name} is only an option of the variants '1.5' and 'coco'.")
            if name in ("alpha", "gamma", "delta") and not 0 <= value <= 1:
                raise InputError(f"{name} must be from 0 to 1, not {value}.")
            if name == "beta" and value < 0:
                raise InputError(f"beta must be 0 or more, not {value}.")


class Parameters(NamedTuple):
    alpha: float
    beta: float
    gamma: float
    delta: float
    #: One for each of `STAGES`.
    weights: tuple[float, ...]


#: The 2005 paper's, which NLTK uses too.
CLASSIC = Parameters(0.9, 3.0, 0.5, 0.5, (1.0, 1.0, 1.0, 0.0))
TUNED = {
    ("en", "rank"): Parameters(0.85, 0.20, 0.60, 0.75, (1.0, 0.6, 0.8, 0.6)),
    ("en", "adq"): Parameters(0.75, 1.40, 0.45, 0.70, (1.0, 1.0, 0.6, 0.8)),
    ("en", "hter"): Parameters(0.40, 1.50, 0.35, 0.55, (1.0, 0.2, 0.6, 0.8)),
    ("en", "util"): Parameters(0.65, 0.10, 0.55, 0.65, (1.0, 0.0, 0.0, 0.8)),
    ("cs", "rank"): Parameters(0.95, 0.20, 0.60, 0.80, (1.0, 0.0, 0.0, 0.4)),
    ("fr", "rank"): Parameters(0.90, 1.40, 0.60, 0.65, (1.0, 0.2, 0.0, 0.4)),
    ("de", "rank"): Parameters(0.95, 1.00, 0.55, 0.55, (1.0, 0.8, 0.0, 0.2)),
    ("es", "rank"): Parameters(0.65, 1.30, 0.50, 0.80, (1.0, 0.8, 0.0, 0.6)),
    ("ru", "rank"): Parameters(0.75, 1.40, 0.70, 0.50, (1.0, 0.5, 0.0, 0.5)),
}
FOR_ANY_LANGUAGE = {
    "li": Parameters(0.75, 1.40, 0.70, 0.50, (1.0, 0.5, 0.5, 0.5)),
    "tune": Parameters(0.50, 1.00, 0.50, 0.50, (1.0, 0.5, 0.5, 0.5)),
    "universal": Parameters(0.70, 1.40, 0.30, 0.70, (1.0, 0.0, 0.0, 0.6)),
}
