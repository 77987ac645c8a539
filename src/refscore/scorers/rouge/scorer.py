"""ROUGE (Lin, 2004): options, variants and statistics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar, Literal

import numpy as np

from refscore._runtime.errors import InputError, unknown_name, warn
from refscore._runtime.kernels import Floats, Offsets
from refscore._runtime.messages import Option
from refscore.core.options import variant_only
from refscore.core.overlap import count_matches
from refscore.core.result import Result
from refscore.core.scorer import Scorer
from refscore.core.statistics import Measurement, Sums
from refscore.core.tokenizing import lang_of, tokenizer_of
from refscore.scorers.rouge.fmeasure import Overlap, best_scores
from refscore.scorers.rouge.lcs import lcs_lengths, union_lcs_hits
from refscore.scorers.rouge.perl import perl_scores, perl_stems
from refscore.text.batch import Batch
from refscore.text.languages import language_code
from refscore.text.lexicon.porter import stem_all
from refscore.text.sentences import split_sentences
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokenizers.registry import TokenizerOption
from refscore.text.tokenizers.words import AsciiWordTokenizer, PerlWordTokenizer
from refscore.text.tokens import Tokens, offsets_of

_ORDERS = {f"rouge{n}": n for n in range(1, 10)}
_TYPES = (*_ORDERS, "rougeL", "rougeLsum")
_PARTS = ("_precision", "_recall", "")
# rougeLsum reads the whole prediction once for each sentence of a reference.
_MOST_REFERENCE_SENTENCES = 2000


@dataclass(frozen=True)
class RougeOptions:
    """The model card describes each option."""

    rouge_types: Sequence[str] = ("rouge1", "rouge2", "rougeL", "rougeLsum")
    use_aggregator: bool = True
    use_stemmer: bool = False
    split_summaries: bool = False
    tokenizer: TokenizerOption = None
    lang: str | None = None
    beta: float = 1.0
    multi_reference: Literal["best", "separate", "average"] = "best"
    #: Whether to split words, stem, round and find ROUGE-L as the original Perl script does.
    perl_rules: bool = variant_only(False)
    #: Whether only a line feed ends a line and only ASCII marks end a sentence, as in rouge-score and Perl.
    ascii_breaks: bool = variant_only(False)
    #: Whether ROUGE-L takes an empty text for one empty word, as COCO does.
    empty_is_a_word: bool = variant_only(False)


class RougeScorer(Scorer[RougeOptions]):
    """The mean F of shared n-grams and of longest common subsequences, from 0 to 1.

    >>> RougeScorer().score(["고양이가 창가에서 잔다"], ["고양이가 창가에서 잔다"]).values["rougeL"]
    1.0
    """

    name = "rouge"
    options_class = RougeOptions
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "unicode": {},
        "google": {"tokenizer": "ascii", "ascii_breaks": True, "keeps_empty_references": True},
        "coco": {
            "tokenizer": "ptb",
            "rouge_types": ["rougeL"],
            "beta": 1.2,
            "multi_reference": "separate",
            "empty_is_a_word": True,
            "keeps_empty_references": True,
        },
        "perl": {
            "tokenizer": "ascii",
            "use_stemmer": True,
            "multi_reference": "average",
            "perl_rules": True,
            "ascii_breaks": True,
            "keeps_empty_references": True,
        },
    }
    tokenizer: Tokenizer

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        # rouge-score takes an object with this method.
        if hasattr(options.get("tokenizer"), "tokenize") and not callable(options["tokenizer"]):
            options["tokenizer"] = options["tokenizer"].tokenize
        super().__init__(variant, **options)
        chosen = self.options
        self.tokenizer = tokenizer_of(self, "unicode", words_only=True)
        self.reports_rows = not chosen.use_aggregator
        self._types = tuple(dict.fromkeys(chosen.rouge_types))
        if not self._types:
            raise InputError("rouge_types is empty; name at least one, such as 'rougeL'.")
        for kind in self._types:
            if kind not in _TYPES:
                raise InputError(unknown_name("ROUGE type", kind, _TYPES))
        if not 0 < chosen.beta <= 1e6:
            raise InputError(f"beta must be above 0 and at most a million, not {chosen.beta}.")

        if chosen.perl_rules and self.tokenizer.name == "ascii":
            self.tokenizer = PerlWordTokenizer()
        if chosen.multi_reference == ("separate" if chosen.perl_rules else "average"):
            raise InputError(
                f"The variant {self.variant!r} has no multi_reference={chosen.multi_reference!r}."
            )
        # The script's ROUGE-L is what rouge-score calls rougeLsum.
        by_sentence = ("rougeL", "rougeLsum") if chosen.perl_rules else ("rougeLsum",)
        self._by_sentence = [kind for kind in by_sentence if kind in self._types]

        self._stems = chosen.use_stemmer and not callable(chosen.tokenizer)
        if self.given.get("use_stemmer") and not self._stems:
            warn(
                "As in rouge-score, use_stemmer has no effect on a tokenizer function. Stem in the function."
            )
        elif self._stems and language_code(lang := lang_of(self)) != "en":
            cause = f" applies English rules, and the language is {lang!r}. Use "
            warn(Option("use_stemmer", True), cause, Option("use_stemmer", False), ".")

    @property
    def keys(self) -> tuple[str, ...]:
        return self._types

    def tokenize(self, text: str, references: Sequence[str] = ()) -> list[str]:
        """Return a text's tokens. The script of its `references`, if any, decides how it is split."""
        batch = Batch.check([text], [references or text])
        return self._stemmed(batch.tokens(self.tokenizer)).words(0)

    def check_rows(self, batch: Batch) -> None:
        super().check_rows(batch)
        self._try_long_rows(batch, _MOST_REFERENCE_SENTENCES)

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        return {kind + part: sums[kind + part] / sums["rows"] for kind in self._types for part in _PARTS}

    def summary(self, result: Result) -> dict[str, Any]:
        if self.options.use_aggregator:
            return super().summary(result)
        return {kind: result.segment_scores(kind) for kind in self._types}

    def _measure(self, batch: Batch) -> Measurement:
        rule = self.options.multi_reference
        columns: dict[str, Floats] = {}
        for kind, overlap in self._overlaps(batch).items():
            if self.options.empty_is_a_word and kind == "rougeL":
                overlap = _with_empty_as_a_word(batch, overlap)
            if self.options.perl_rules:
                scores = perl_scores(overlap, batch.reference_offsets, self.options.beta, rule == "best")
            else:
                scores = best_scores(overlap, batch.reference_offsets, self.options.beta, rule == "separate")
            columns.update(zip([kind + part for part in _PARTS], scores, strict=True))
        return Measurement(columns)

    def _overlaps(self, batch: Batch) -> dict[str, Overlap]:
        texts, predictions, references = batch.distinct
        overlaps = {}
        tokens = None
        if self._by_sentence:
            pieces, starts = self._sentences(batch)
            whole = pieces == texts and len(pieces) == np.count_nonzero(starts[1:] - starts[:-1])
            scripts = batch.distinct_scripts
            if scripts is not None:
                scripts = scripts.repeat(np.diff(starts))
            sentences = self._stemmed(
                batch.tokens(self.tokenizer) if whole else self.tokenizer.encode_by_script(pieces, scripts)
            )
            joined = Tokens(sentences.ids, sentences.offsets[starts], sentences.vocabulary)
            lengths = joined.lengths()
            hits = union_lcs_hits(batch, sentences, starts)
            overlaps = dict.fromkeys(
                self._by_sentence, Overlap(hits, lengths[predictions], lengths[references])
            )
            # Other tokenizers may treat the end of a sentence differently when more text follows.
            if whole or isinstance(self.tokenizer, AsciiWordTokenizer):
                tokens = joined
        if len(overlaps) == len(self._types):
            return overlaps

        if tokens is None:
            tokens = self._stemmed(batch.tokens(self.tokenizer))
        lengths = tokens.lengths()
        in_prediction, in_reference = lengths[predictions], lengths[references]
        if "rougeL" in self._types and not self.options.perl_rules:
            overlaps["rougeL"] = Overlap(lcs_lengths(batch, tokens), in_prediction, in_reference)
        if orders := {kind: _ORDERS[kind] for kind in self._types if kind in _ORDERS}:
            matches = count_matches(batch, tokens, max(orders.values()), pooled=False)
            for kind, n in orders.items():
                overlaps[kind] = Overlap(matches[:, n - 1], in_prediction - (n - 1), in_reference - (n - 1))
        return overlaps

    def _sentences(self, batch: Batch) -> tuple[list[str], Offsets]:
        """Return the sentences of the distinct texts, and the index of each text's first sentence."""
        texts, is_ascii = batch.distinct.texts, self.options.ascii_breaks
        if self.options.split_summaries:
            groups = [split_sentences(text, all_scripts=not is_ascii) for text in texts]
        else:
            groups = [text.split("\n") if is_ascii else text.splitlines() for text in texts]
        groups = [[sentence for sentence in group if sentence] if "" in group else group for group in groups]
        if max(map(len, groups)) > _MOST_REFERENCE_SENTENCES:
            for text in batch.distinct.references.tolist():
                if len(groups[text]) > _MOST_REFERENCE_SENTENCES:
                    raise InputError(
                        batch.place_of(texts[text]),
                        f" has {len(groups[text]):,} sentences; rougeLsum's"
                        f" limit for a reference is {_MOST_REFERENCE_SENTENCES:,}. Use rougeL instead.",
                    )
        return list(chain.from_iterable(groups)), offsets_of(map(len, groups))

    def _stemmed(self, tokens: Tokens) -> Tokens:
        if not self._stems:
            return tokens
        vocabulary = list(map(str.lower, tokens.vocabulary))
        # Both tools leave words of up to three letters alone.
        words = [word for word in vocabulary if len(word) > 3 and word.isascii()]
        stems = dict(zip(words, (perl_stems if self.options.perl_rules else stem_all)(words), strict=True))
        return tokens.rename([stems.get(word, word) for word in vocabulary])

    def _settings(self) -> Mapping[str, object]:
        lines = "punctuation" if self.options.split_summaries else "lines"
        return {
            "tok": self.tokenizer.name,
            "case": "mixed" if self.tokenizer.keeps_case and not self._stems else "lower",
            "stem": self._stems,
            "types": self._types,
            "sentences": lines if self._by_sentence else None,
            "beta": self.options.beta,
            "multi": self.options.multi_reference,
        }


def _with_empty_as_a_word(batch: Batch, overlap: Overlap) -> Overlap:
    """COCO splits an empty text into one empty word, so two empty texts match in full."""
    both = (overlap.in_reference == 0) & (overlap.in_prediction == 0).repeat(batch.reference_counts())
    return Overlap(
        overlap.hits + both, np.maximum(overlap.in_prediction, 1), np.maximum(overlap.in_reference, 1)
    )
