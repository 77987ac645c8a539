"""BLEU (Papineni et al., 2002): options, variants and statistics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Floats, Offsets
from refscore._runtime.messages import CountedWarning, Option
from refscore.core.options import ngram_weights, replacing, variant_only
from refscore.core.overlap import count_matches
from refscore.core.result import Result
from refscore.core.scorer import Scorer
from refscore.core.statistics import Measurement, Sums
from refscore.core.tokenizing import tokenizer_of
from refscore.scorers.bleu.formula import (
    DEFAULT_SMOOTH_VALUES,
    Smoothing,
    brevity_penalty,
    running_geometric_means,
    smoothed_precisions,
    weighted_geometric_mean,
)
from refscore.scorers.bleu.soft import SoftOptions, check_sizes, measure_credit, soft_settings
from refscore.text.batch import Batch
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokenizers.registry import TokenizerOption
from refscore.text.tokenizers.wrappers import Lowercased, split_no_break_spaces
from refscore.text.tokens import Tokens

_SACREBLEU_NAMES = {"tokenize": "tokenizer", "use_effective_order": "effective_order"}
_SOFT_OPTIONS = frozenset(field.name for field in fields(SoftOptions))


@dataclass(frozen=True)
class BleuOptions(SoftOptions):
    """The model card describes each option."""

    tokenizer: TokenizerOption = None
    lang: str | None = None
    lowercase: bool = False
    max_order: int = 4
    weights: Sequence[float] | None = replacing("max_order", default=None)
    smooth: bool = replacing("smooth_method", default=False)
    smooth_method: Smoothing = replacing("smooth", default="none")
    smooth_value: float | None = None
    effective_order: bool | None = None
    brevity_reference: Literal["closest", "shortest"] = "closest"
    #: Whether similar words earn partial credit.
    soft: bool = variant_only(False)
    #: Whether a tokenizer that `lang` chooses drops punctuation, as COCO's does.
    words_only: bool = variant_only(False)
    #: sacreBLEU's sentence_bleu uses the effective order by default, and its corpus_bleu does not.
    effective_for_segments: bool = variant_only(False)


class BleuScorer(Scorer[BleuOptions]):
    """Clipped n-gram precision with a brevity penalty, from 0 to 1.

    >>> round(BleuScorer(max_order=1).score(["the the the the"], ["the cat on the"]).score, 2)
    0.5
    """

    name = "bleu"
    options_class = BleuOptions
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "paper": {},
        "sacrebleu": {"smooth_method": "exp", "effective_for_segments": True, "keeps_empty_references": True},
        "hf": {"brevity_reference": "shortest", "keeps_empty_references": True},
        "coco": {
            "tokenizer": "ptb",
            "smooth_method": "coco",
            "words_only": True,
            "keeps_empty_references": True,
        },
        "soft": {"soft": True},
    }
    tokenizer: Tokenizer

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        super().__init__(variant, **_with_our_names(options))
        chosen = self.options
        if not chosen.soft and (stray := _SOFT_OPTIONS & self.given.keys()):
            raise InputError(f"{min(stray)} is an option of variant='soft', not of {self.variant!r}.")
        self.tokenizer = tokenizer_of(self, "13a", words_only=chosen.words_only)
        if chosen.lowercase:
            self.tokenizer = Lowercased(self.tokenizer)
        self.weights = ngram_weights(chosen.weights, chosen.max_order, "max_order", self.given)
        self.orders = len(self.weights)

        if chosen.smooth and "smooth_method" in self.given:
            raise InputError(
                "Give smooth=True (which is smooth_method='add-one') or smooth_method, not both."
            )
        self.smoothing: Smoothing = "add-one" if chosen.smooth else chosen.smooth_method
        self.smooth_value = DEFAULT_SMOOTH_VALUES.get(self.smoothing, 0.0)
        if chosen.smooth_value is not None:
            if self.smoothing not in DEFAULT_SMOOTH_VALUES or chosen.smooth_value < 0:
                raise InputError(
                    "smooth_value must not be negative, and needs smooth_method 'floor' or 'add-k'."
                )
            self.smooth_value = chosen.smooth_value

        # Soft BLEU is meant to tell single segments apart, and without smoothing many would score 0.
        by_default = chosen.soft and not self.given.keys() & {"smooth", "smooth_method"}
        self._segment_smoothing: Smoothing = "add-one" if by_default else self.smoothing
        self._effective_for_segments = (
            chosen.effective_for_segments if chosen.effective_order is None else chosen.effective_order
        )

    def tokenize(self, text: str, references: Sequence[str] = ()) -> list[str]:
        """Return a text's tokens. The script of its `references`, if any, decides how it is split."""
        return self._tokens(Batch.check([text], [references or text])).words(0)

    def check_rows(self, batch: Batch) -> None:
        super().check_rows(batch)
        if self.options.soft:
            repaired = self.repaired(batch)
            check_sizes(repaired, self._tokens(repaired))

    def with_options(self, **options: Any) -> Scorer[BleuOptions]:
        return super().with_options(**_with_our_names(options))

    def for_single_texts(self) -> Scorer[BleuOptions]:
        """Smooth as sacreBLEU's `sentence_bleu` does, unless the user or the variant has chosen otherwise.

        Without smoothing, a good text that has no matching 4-gram scores 0, as nonsense does.
        """
        if self.raw or self.given.keys() & {"smooth", "smooth_method"} or self._segment_smoothing != "none":
            return self
        return self.with_options(smooth_method="exp", effective_order=self.given.get("effective_order", True))

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        precisions, totals = self._precisions(sums, self._segment_smoothing if segments else self.smoothing)
        effective = self._effective_for_segments if segments else self.options.effective_order
        counted = np.minimum(np.ceil(totals), 1) if effective else np.ones(totals.shape)
        penalty = brevity_penalty(sums["length"], sums["reference_length"], self.smoothing)
        by_order = running_geometric_means(precisions, counted) * penalty
        score = by_order[-1]
        if self.options.weights is not None:
            score = weighted_geometric_mean(precisions, counted, self.weights) * penalty
        return {"bleu": score, **{f"bleu_{n}": value for n, value in enumerate(by_order, 1)}}

    def summary(self, result: Result) -> dict[str, Any]:
        length, reference_length = result.sums["length"], result.sums["reference_length"]
        return {
            "bleu": result.score,
            "precisions": self._precisions(result.sums, self.smoothing)[0].tolist(),
            "brevity_penalty": float(brevity_penalty(length, reference_length, self.smoothing)),
            "length_ratio": float(length / reference_length) if reference_length else 0.0,
            "translation_length": int(length),
            "reference_length": int(reference_length),
        }

    def extras(self, result: Result) -> dict[str, Any]:
        orders = range(1, self.orders + 1)
        return {
            "counts": [int(result.sums[f"matches_{n}"]) for n in orders],
            "totals": [int(result.sums[f"total_{n}"]) for n in orders],
        }

    def _precisions(self, sums: Sums, smoothing: Smoothing) -> tuple[Floats, Floats]:
        orders = range(1, self.orders + 1)
        matches = np.array([sums[f"matches_{n}"] for n in orders])
        totals = np.array([sums[f"total_{n}"] for n in orders])
        precisions, smoothed_totals = smoothed_precisions(matches, totals, smoothing, self.smooth_value)
        if self.options.soft:
            credited = matches + np.array([sums[f"credit_{n}"] for n in orders])
            # Smoothing may give an order with no match more than a little credit would.
            soft, _ = smoothed_precisions(credited, totals, smoothing, self.smooth_value)
            precisions = np.maximum(precisions, soft)
        return precisions, smoothed_totals

    def _tokens(self, batch: Batch) -> Tokens:
        return split_no_break_spaces(batch.tokens(self.tokenizer), self.tokenizer)

    def _measure(self, batch: Batch) -> Measurement:
        tokens = self._tokens(batch)
        lengths = tokens.lengths()
        length = lengths[batch.distinct.predictions]
        matches = count_matches(batch, tokens, self.orders, pooled=True)
        columns: dict[str, Offsets | Floats] = {
            "length": length,
            "reference_length": self._reference_length(batch, length, lengths[batch.distinct.references]),
        }
        for n in range(self.orders):
            columns[f"matches_{n + 1}"] = matches[:, n]
            columns[f"total_{n + 1}"] = np.maximum(length - n, 0)
        if self.options.soft:
            credit = measure_credit(batch, tokens, self.orders, self.options)
            columns |= {f"credit_{n}": column for n, column in enumerate(credit.T, 1)}
        return Measurement(columns)

    def _reference_length(self, batch: Batch, length: Offsets, reference_lengths: Offsets) -> Offsets:
        """Return each row's reference length for the brevity penalty. In a tie, the shorter one counts."""
        if len(reference_lengths) == len(batch):
            return reference_lengths
        rank = reference_lengths
        if self.options.brevity_reference == "closest":
            rank = (
                np.abs(reference_lengths - length.repeat(batch.reference_counts())) << 32 | reference_lengths
            )
        chosen: Offsets = np.minimum.reduceat(rank, batch.reference_offsets[:-1]) & 0xFFFFFFFF
        return chosen

    def _settings(self) -> Mapping[str, object]:
        takes_value = self.smoothing in DEFAULT_SMOOTH_VALUES
        effective = bool(self.options.effective_order)
        return {
            "tok": self.tokenizer.name,
            "case": "mixed" if self.tokenizer.keeps_case else "lower",
            "order": self.orders,
            "weights": self.options.weights,
            "smooth": f"{self.smoothing}[{self.smooth_value:g}]" if takes_value else self.smoothing,
            "segment-smooth": None if self._segment_smoothing == self.smoothing else self._segment_smoothing,
            "eff": effective if effective == self._effective_for_segments else "segments",
            "brevity": self.options.brevity_reference,
            **(soft_settings(self.options) if self.options.soft else {}),
        }

    def score_warning(self, result: Result) -> CountedWarning | None:
        longest = max((n for n, weight in enumerate(self.weights, 1) if weight), default=1)
        too_short = result.sums["matches_1"] and not result.sums[f"total_{longest}"]
        if not too_short or self.options.effective_order or self.smoothing in ("add-k", "add-one"):
            return None
        return CountedWarning(
            "too-short",
            f"No prediction has {longest} tokens, so BLEU-{longest} is at or near 0 however well they match."
            " Use ",
            Option("effective_order", True),
            ", or a lower ",
            Option("max_order"),
            ".",
        )


class BleuByOrder(BleuScorer):
    """BLEU as captioning papers report it: BLEU-1 to BLEU-n each get a column, an interval and a test."""

    @property
    def keys(self) -> tuple[str, ...]:
        return (*super().keys, *(f"bleu_{n}" for n in range(1, self.orders + 1)))

    @property
    def table_keys(self) -> tuple[str, ...]:
        return self.keys[1:]  # "bleu" would repeat the last order.


def _with_our_names(options: Mapping[str, Any]) -> dict[str, Any]:
    """Rename the stock sacrebleu module's arguments. Its `force` only silences a warning of its own."""
    renamed = {name: value for name, value in options.items() if name not in (*_SACREBLEU_NAMES, "force")}
    for theirs, ours in _SACREBLEU_NAMES.items():
        if options.get(theirs) is not None:
            if options.get(ours) not in (None, options[theirs]):
                raise InputError(Option(theirs), " is another name of ", Option(ours), ". Give only one.")
            renamed[ours] = options[theirs]
    return renamed
