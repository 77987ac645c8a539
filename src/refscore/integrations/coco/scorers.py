"""pycocoevalcap's BLEU, METEOR, ROUGE-L and SPICE. Like the originals, they take tokenised text."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Floats
from refscore.core.result import Result
from refscore.integrations.coco.captions import COUNTED_ORDERS, Captions, CaptionScorer, with_mean
from refscore.scorers.bleu.scorer import BleuScorer
from refscore.scorers.meteor.scorer import MeteorScorer
from refscore.scorers.rouge.scorer import RougeScorer
from refscore.scorers.spice.scorer import SpiceScorer
from refscore.text.batch import Batch
from refscore.text.interning import intern_words
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokens import Tokens

#: Chooses SPICE's parser for a script that cannot be edited: "spacy", "spacy:MODEL", "stanza" or "off".
#: Without it the parser is "builtin".
SPICE_VARIABLE = "REFSCORE_COCO_SPICE"

_METEOR_SEPARATOR = "|||"
_SPICE_CATEGORIES = ("All", "Relation", "Cardinality", "Attribute", "Size", "Color", "Object")


class Bleu(CaptionScorer):
    """BLEU-1 to BLEU-n."""

    def __init__(self, n: int = 4) -> None:
        self._n = n

    @property
    def _scorer(self) -> BleuScorer:
        return BleuScorer("coco", tokenizer="none", max_order=self._n, raw=True)

    def compute_score(
        self, gts: Captions, res: Captions, verbose: int = 1
    ) -> tuple[list[float], list[list[float]]]:
        """Return the corpus score of each order, and for each order the score of each image.

        `verbose=1` prints the corpus's counts, and 2 each image's too.
        """
        return self._score_rows(self._rows(gts, res), verbose)

    def method(self) -> str:
        return "Bleu"

    def _score_rows(self, rows: Batch, verbose: int = 1) -> tuple[list[float], list[list[float]]]:
        return self._report(self._warnings.score(self._scorer, rows), rows, verbose)

    def _report(self, result: Result, rows: Batch, verbose: int) -> tuple[list[float], list[list[float]]]:
        if verbose > 1:
            _print_bleu_counts_by_image(rows)
        if verbose > 0:
            counts = _bleu_counts(result.sums, self._scorer.orders)
            print(counts)
            print("ratio:", (counts["testlen"] + 1e-15) / (counts["reflen"] + 1e-9))
        keys = [f"bleu_{n}" for n in range(1, self._scorer.orders + 1)]
        return [result.values[key] for key in keys], [result.segment_scores(key) for key in keys]


class Meteor(CaptionScorer):
    """Meteor 1.5 for English, with its normaliser. `resources` is a folder that holds Meteor's files."""

    def __init__(self, *, resources: str | os.PathLike[str] | None = None) -> None:
        self._scorer = MeteorScorer("1.5", resources=resources, raw=True)

    def compute_score(self, gts: Captions, res: Captions) -> tuple[float, list[float]]:
        """Return the corpus score, which pools counts and is not the mean, and the score of each image."""
        return self._score_rows(self._rows(gts, res))

    def method(self) -> str:
        return "METEOR"

    def _score_rows(self, rows: Batch) -> tuple[float, list[float]]:
        if _METEOR_SEPARATOR in " ".join(rows.distinct.texts):
            # pycocoevalcap deletes the jar's field separator from predictions, but not from references.
            predictions = [text.replace(_METEOR_SEPARATOR, "") for text in rows.predictions]
            groups = [" ||| ".join(group).split(_METEOR_SEPARATOR) for group in rows.reference_groups()]
            rows = replace(Batch.check(predictions, groups), is_inspected=True)
        result = self._warnings.score(self._scorer, rows)
        return result.score, result.scores


class Rouge(CaptionScorer):
    """ROUGE-L. The attribute `beta` weighs recall against precision."""

    def __init__(self) -> None:
        self.beta = 1.2

    def compute_score(self, gts: Captions, res: Captions) -> tuple[np.float64, Floats]:
        """Return the mean score, and the score of each image."""
        return self._score_rows(self._rows(gts, res))

    def calc_score(self, candidate: Sequence[str], refs: Sequence[str]) -> float:
        """Return the score of one image. `candidate` is a list of one caption."""
        return float(self._score_rows(self._rows({0: refs}, {0: candidate}))[0])

    def method(self) -> str:
        return "Rouge"

    def _score_rows(self, rows: Batch) -> tuple[np.float64, Floats]:
        scorer = RougeScorer("coco", tokenizer="none", beta=self.beta, raw=True)
        scorer.tokenizer = _AtEachSpace()
        return with_mean(np.array(self._warnings.score(scorer, rows).scores))


class Spice(CaptionScorer):
    """SPICE. The options are those of `refscore.SpiceScorer`, such as `parser="spacy"`.

    If they name no parser or model, the environment variable REFSCORE_COCO_SPICE may.
    """

    def __init__(self, **options: Any) -> None:
        chosen = {} if options.keys() & {"parser", "model", "model_dir"} else _spice_environment()
        self._scorer = None if chosen is None else SpiceScorer(**{"raw": True, **chosen, **options})

    def compute_score(
        self, gts: Captions, res: Captions
    ) -> tuple[np.float64, list[dict[str, dict[str, float]]]]:
        """Return the mean F, and each image's figures by category, in the order of the sorted ids."""
        mean, images = self._score_rows(self._rows(gts, res))
        by_id = dict(zip(gts, images, strict=True))
        return mean, [by_id[image] for image in sorted(gts)]

    def method(self) -> str:
        return "SPICE"

    def _score_rows(self, rows: Batch) -> tuple[np.float64, list[dict[str, dict[str, float]]]]:
        if self._scorer is None:
            raise RuntimeError(f"SPICE is switched off by {SPICE_VARIABLE}=off.")
        result = self._warnings.score(self._scorer, rows)
        columns = {name: column.tolist() for name, column in result.statistics.columns.items()}
        images = [
            {category: _spice_figures(columns, category.lower(), row) for category in _SPICE_CATEGORIES}
            for row in range(len(rows))
        ]
        return np.float64(result.score), images


class _AtEachSpace(Tokenizer):
    """pycocoevalcap's ROUGE finds an empty word between two spaces, and none at a tab or no-break space."""

    name = "each-space"
    splits_unspaced_text = True

    def split(self, text: str) -> list[str]:
        return text.split(" ")

    def encode(self, texts: Sequence[str]) -> Tokens:
        tokens = Tokens(*intern_words(texts, plain_space_only=True))
        spaces = np.array([text.count(" ") for text in texts])
        uneven = np.flatnonzero(tokens.lengths() != spaces + 1).tolist()
        return tokens.replace(uneven, [self.split(texts[text]) for text in uneven]) if uneven else tokens


def _bleu_counts(sums: Mapping[str, Any], orders: int) -> dict[str, Any]:
    return {
        "testlen": int(sums["length"]),
        "reflen": int(sums["reference_length"]),
        "guess": [int(sums[f"total_{n + 1}"]) for n in range(orders)],
        "correct": [int(sums[f"matches_{n + 1}"]) for n in range(orders)],
    }


def _print_bleu_counts_by_image(rows: Batch) -> None:
    columns = BleuScorer("coco", tokenizer="none", raw=True).measure(rows).columns
    for row, references in enumerate(rows.reference_groups()):
        counts = _bleu_counts({name: column[row] for name, column in columns.items()}, COUNTED_ORDERS)
        closest = counts.pop("reflen")
        print({"reflen": [len(text.split()) for text in references], **counts}, closest)


def _spice_environment() -> dict[str, Any] | None:
    """Return the options that the environment chooses, or None if it switches SPICE off."""
    value = os.environ.get(SPICE_VARIABLE, "")
    parser, _, model = value.partition(":")
    if value == "off":
        return None
    if value and parser not in ("builtin", "stanza", "spacy"):
        raise InputError(
            f"{SPICE_VARIABLE} must be builtin, stanza, spacy, spacy:MODEL or off, not {value!r}."
        )
    return {"parser": parser or None, "model": model or None}


def _spice_figures(columns: Mapping[str, list[float]], category: str, row: int) -> dict[str, float]:
    def figure(name: str) -> float:
        return columns[f"{category}_{name}"][row]

    ratios = {"pr": figure("precision"), "re": figure("recall"), "f": figure("f")}
    if category != "all" and not figure("rows"):
        ratios = dict.fromkeys(ratios, math.nan)
    return {**ratios, "fn": figure("fn"), "numImages": 1.0, "fp": figure("fp"), "tp": figure("tp")}
