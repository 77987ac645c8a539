"""chrF (Popović, 2015) and chrF++ (Popović, 2017): options, statistics and formulas.

The formulas work in percent and in sacreBLEU's order of operations. Rounding decides between two references
that tie, and the same one must win, since their counts differ.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Floats, Offsets, run_in_blocks
from refscore._runtime.messages import Option
from refscore.core.candidate_pairs import Pool, PoolScores
from refscore.core.result import Result
from refscore.core.scorer import Scorer
from refscore.core.statistics import Measurement, Sums, divide
from refscore.scorers.chrf.matching import match_all, match_pairs
from refscore.scorers.chrf.units import Units, WordTokenizer, characters
from refscore.text.batch import Batch
from refscore.text.languages import language_code
from refscore.text.tokenizers.plain import CharacterTokenizer

_HIGHEST_ORDER = 20
_HIGHEST_BETA = 1000
_COUNTS = ("matches", "predicted", "expected")

#: For one n-gram order: the matches, the prediction's n-grams and the reference's. They broadcast.
Counts = tuple[Any, Any, Any]

_EPSILON = 1e-16


@dataclass(frozen=True)
class ChrfOptions:
    """The model card describes each option."""

    char_order: int = 6
    word_order: int = 0
    beta: float = 2
    lowercase: bool = False
    whitespace: bool = False
    eps_smoothing: bool = False
    #: Changes nothing. It is taken so that one set of options serves all of a table's metrics.
    lang: str | None = None

    def __post_init__(self) -> None:
        limits = {"char_order": _HIGHEST_ORDER, "word_order": _HIGHEST_ORDER, "beta": _HIGHEST_BETA}
        for name, highest in limits.items():
            if not 0 <= (value := getattr(self, name)) <= highest:
                raise InputError(Option(name, value), f" must be from 0 to {highest}.")
        if not self.char_order and not self.word_order:
            raise InputError(
                Option("char_order", 0), " and ", Option("word_order", 0), " leave nothing to count."
            )
        if self.lang is not None:
            language_code(self.lang)


class ChrfScorer(Scorer[ChrfOptions]):
    """The F-score of character n-grams, and for chrF++ of word n-grams too, from 0 to 1.

    >>> round(ChrfScorer(char_order=1, beta=1).score(["night"], ["nacht"]).score, 2)
    0.6
    """

    name = "chrf"
    options_class = ChrfOptions
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "sacrebleu": {"keeps_empty_references": True},
        "++": {"word_order": 2, "keeps_empty_references": True},
    }
    tokenizer = CharacterTokenizer()

    @property
    def title(self) -> str:
        return "chrF" + "+" * self.options.word_order

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        orders = [
            (sums[f"matches_{order}"], sums[f"predicted_{order}"], sums[f"expected_{order}"])
            for order in range(self.options.char_order + self.options.word_order)
        ]
        precision, recall = precision_and_recall(orders)
        return {"chrf": self._percent(orders) / 100, "chrf_precision": precision, "chrf_recall": recall}

    def summary(self, result: Result) -> dict[str, Any]:
        """Add the stock module's keys."""
        options = self.options
        return {
            "chrf": result.score,
            "score": 100 * result.score,
            "char_order": options.char_order,
            "word_order": options.word_order,
            "beta": int(options.beta) if options.beta == int(options.beta) else options.beta,
        }

    def score_pools(self, pools: Sequence[Pool]) -> PoolScores | None:
        """Count each text's n-grams once."""
        scores: dict[int, Floats] = {}

        def work(start: int, stop: int) -> None:
            scores.update((at, self._score_pool(pools[at])) for at in range(start, stop))

        cost = sum(sum(map(len, pool.candidates)) * len(pool.references) for pool in pools)
        run_in_blocks(work, len(pools), cost)
        return PoolScores([scores[at] for at in range(len(pools))], {})

    def _score_pool(self, pool: Pool) -> Floats:
        texts = pool.candidates if pool.references == pool.candidates else pool.candidates + pool.references
        rows, first_reference = len(pool.candidates), len(texts) - len(pool.references)
        orders: list[Counts] = []
        for units, longest in self._units(texts):
            lengths = np.diff(units.offsets)
            matches = match_all(units, rows, first_reference, longest)
            orders += _counts(matches, lengths[:rows, None], lengths[first_reference:])
        return self._percent(orders) / 100

    def _measure(self, batch: Batch) -> Measurement:
        texts, predictions, references = batch.distinct
        sizes, starts = batch.reference_counts(), batch.reference_offsets[:-1]
        predictions = predictions.repeat(sizes)
        orders: list[Counts] = []
        for units, longest in self._units(texts):
            lengths = np.diff(units.offsets)
            matches = match_pairs(units, predictions, references, longest)
            orders += _counts(matches, lengths[predictions], lengths[references])
        best = starts
        if len(references) > len(batch):
            # The sort is stable, so of equally good references the first counts.
            best = np.lexsort((-self._percent(orders), starts.repeat(sizes)))[starts]
        return Measurement(
            {
                f"{name}_{order}": column[best]
                for order, counts in enumerate(orders)
                for name, column in zip(_COUNTS, counts, strict=True)
            }
        )

    def _units(self, texts: Sequence[str]) -> Iterator[tuple[Units, int]]:
        """Yield the characters and the words, each with its longest n-gram."""
        options = self.options
        if options.lowercase:
            texts = list(map(str.lower, texts))
        if options.char_order:
            yield characters(texts, keep_spaces=options.whitespace), options.char_order
        if options.word_order:
            words = WordTokenizer().encode(texts)
            yield Units(words.ids, words.offsets), options.word_order

    def _percent(self, orders: Sequence[Counts]) -> Floats:
        return (mean_of_fs if self.options.eps_smoothing else f_of_means)(orders, self.options.beta)

    def _settings(self) -> Mapping[str, object]:
        options = self.options
        return {
            "case": "lower" if options.lowercase else "mixed",
            "eff": not options.eps_smoothing,
            "nc": options.char_order,
            "nw": options.word_order,
            "beta": options.beta,
            "space": options.whitespace,
        }


def _counts(matches: Offsets, lengths: Offsets, reference_lengths: Offsets) -> Iterator[Counts]:
    for shorter, found in enumerate(matches):
        expected = np.maximum(reference_lengths - shorter, 0)
        # sacreBLEU holds no n-gram against a prediction if the reference is too short to have any.
        yield found, np.maximum(lengths - shorter, 0) * (expected > 0), expected


def precision_and_recall(orders: Sequence[Counts]) -> tuple[Floats, Floats]:
    """Return their means over the orders of which both sides have n-grams."""
    counted = sum((predicted > 0) & (expected > 0) for _, predicted, expected in orders)
    precision = sum(matches / np.maximum(predicted, 1) for matches, predicted, _ in orders)
    recall = sum(matches / np.maximum(expected, 1) for matches, _, expected in orders)
    return divide(precision, counted), divide(recall, counted)


def f_of_means(orders: Sequence[Counts], beta: float) -> Floats:
    """Return the F-score of the mean precision and the mean recall, as the paper has it."""
    return 100 * _f_score(*precision_and_recall(orders), beta)


def mean_of_fs(orders: Sequence[Counts], beta: float) -> Floats:
    """Return the mean of every order's F-score, with a tiny number for 0 / 0, as the author's script does."""
    total: Any = 0
    for matches, predicted, expected in orders:
        precision = np.where(predicted > 0, divide(matches, predicted), _EPSILON)
        recall = np.where(expected > 0, divide(matches, expected), _EPSILON)
        is_defined = beta**2 * precision + recall > 0
        total = total + np.where(is_defined, _f_score(precision, recall, beta), _EPSILON)
    mean: Floats = 100 * total / len(orders)
    return mean


def _f_score(precision: Floats, recall: Floats, beta: float) -> Floats:
    return divide((1 + beta**2) * precision * recall, beta**2 * precision + recall)
