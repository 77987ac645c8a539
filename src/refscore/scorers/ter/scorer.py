"""TER (Snover et al., 2006): options and statistics."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Floats, Ids
from refscore._runtime.messages import Place
from refscore.core.result import Result
from refscore.core.scorer import BLOCK_ROWS, Scorer
from refscore.core.statistics import Measurement, Statistics, Sums, divide
from refscore.scorers.ter.shifts import count_edits
from refscore.scorers.ter.tercom import TercomTokenizer
from refscore.text.batch import Batch
from refscore.text.languages import language_code
from refscore.text.tokenizers.registry import choose_tokenizer
from refscore.text.tokens import Tokens
from refscore.text.unspaced import Script

MAX_WORDS = 5000


@dataclass(frozen=True)
class TerOptions:
    """The model card describes each option. None means True for Chinese and Japanese, and else False."""

    normalized: bool | None = None
    ignore_punct: bool = False
    support_zh_ja_chars: bool | None = None
    case_sensitive: bool = False
    lang: str | None = None


class TerScorer(Scorer[TerOptions]):
    """Edits per reference word, where moving a phrase is one edit. 0 is best, and it can exceed 1.

    >>> TerScorer().score(["on Monday we leave"], ["we leave on Monday"]).score
    0.25
    """

    name = "ter"
    options_class = TerOptions
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {"sacrebleu": {"keeps_empty_references": True}}
    higher_is_better = False
    tokenizer: TercomTokenizer

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        super().__init__(variant, **options)
        chosen = self.options
        language = None if chosen.lang is None else language_code(chosen.lang)
        has_ideographs = language in ("zh", "ja")
        self._normalized = has_ideographs if chosen.normalized is None else chosen.normalized
        self._asian = has_ideographs if chosen.support_zh_ja_chars is None else chosen.support_zh_ja_chars
        # Tercom has no rules for the other languages that need a tokenizer of their own.
        segmenter = choose_tokenizer(None, None if has_ideographs else chosen.lang, "none", raw=self.raw)
        tercom = partial(TercomTokenizer, no_marks=chosen.ignore_punct, keeps_case=chosen.case_sensitive)
        usual = partial(tercom, normalized=self._normalized, asian=self._asian)
        self.tokenizer = usual(segmenter=segmenter if segmenter.language else None)
        if has_ideographs:
            self.tokenizer.language = language
        by_script = {script: usual(segmenter=each) for script, each in segmenter.by_script.items()}
        if by_script and not has_ideographs:
            by_script[Script.CHINESE] = tercom(normalized=True, asian=True, segmenter=None)
            # If the user turned Tercom's rules for Chinese and Japanese on or off, that choice stands.
            is_turned_off = False in (chosen.normalized, chosen.support_zh_ja_chars)
            if self.tokenizer.splits_unspaced_text or is_turned_off:
                del by_script[Script.CHINESE], by_script[Script.JAPANESE]
            self.tokenizer.by_script = by_script

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        edits, length = sums["edits"], sums["reference_length"]
        return {"ter": np.where(length > 0, divide(edits, length), edits > 0)}

    def summary(self, result: Result) -> dict[str, Any]:
        """Add the stock module's keys."""
        return {
            "ter": result.score,
            "score": 100 * result.score,
            "num_edits": int(result.sums["edits"]),
            "ref_length": float(result.sums["reference_length"]),
        }

    def check_rows(self, batch: Batch) -> None:
        self.check_columns(batch)
        if max(map(len, batch.predictions + batch.references)) > MAX_WORDS:
            self.tokens(self.repaired(batch))

    def tokens(self, batch: Batch) -> tuple[Tokens, Ids, Ids]:
        """Return the distinct texts' words, and each prediction's and reference's index among those texts."""
        texts = batch.distinct.texts
        own, among_own = np.unique(batch.distinct.predictions, return_inverse=True)
        theirs, among_theirs = np.unique(batch.distinct.references, return_inverse=True)
        both = np.concatenate([own, theirs])
        scripts = [0] * len(both) if batch.distinct_scripts is None else batch.distinct_scripts[both].tolist()
        tokens = self.tokenizer.encode_sides([texts[at] for at in both.tolist()], scripts, len(own))
        predictions, references = among_own.astype(np.int32), (among_theirs + len(own)).astype(np.int32)
        lengths = tokens.lengths()
        for row in np.flatnonzero(lengths[predictions] > MAX_WORDS).tolist():
            raise _too_long(Place("predictions", batch.first_row + row), lengths[predictions[row]])
        for at in np.flatnonzero(lengths[references] > MAX_WORDS).tolist():
            raise _too_long(batch.reference_place(at), lengths[references[at]])
        return tokens, predictions, references

    def measure(self, batch: Batch) -> Statistics:
        """Refuse a text that is too long before any block is measured, since TER is slow."""
        if len(batch) > BLOCK_ROWS:
            self.check_rows(batch)
        return super().measure(batch)

    def _measure(self, batch: Batch) -> Measurement:
        tokens, predictions, references = self.tokens(batch)
        sizes, starts = batch.reference_counts(), batch.reference_offsets[:-1]
        edits = count_edits(tokens, predictions.repeat(sizes), references)
        length = np.add.reduceat(tokens.lengths()[references], starts) / sizes
        return Measurement({"edits": np.minimum.reduceat(edits, starts), "reference_length": length})

    def _settings(self) -> Mapping[str, object]:
        return {
            "case": "mixed" if self.options.case_sensitive else "lower",
            "tok": self.tokenizer.name,
            "norm": self._normalized,
            "punct": not self.options.ignore_punct,
            "asian": self._asian,
        }


def _too_long(place: Place, words: int) -> InputError:
    return InputError(
        place, f" has {words:,} words; TER's limit is {MAX_WORDS:,}. Score by sentence or by paragraph."
    )
