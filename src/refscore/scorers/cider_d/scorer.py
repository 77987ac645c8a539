"""CIDEr and CIDEr-D (Vedantam et al., 2015): options, variants and statistics."""

import os
from collections.abc import Iterable, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, repeat, tee
from typing import Any, ClassVar, cast

import numpy as np

from refscore._runtime.errors import InputError, refuse_other_release
from refscore._runtime.kernels import Floats, Ids, run_in_blocks
from refscore._runtime.locks import Lock
from refscore._runtime.messages import ROWS, CountedWarning, Option, Part, Place
from refscore.core.driver import total_of
from refscore.core.options import ngram_weights, replacing, variant_only
from refscore.core.scorer import BLOCK_ROWS, References, Scorer
from refscore.core.statistics import Measurement, Statistics, Sums
from refscore.core.tokenizing import lang_of, tokenizer_of
from refscore.scorers.cider_d.idf import IdfTable, name_for, shortest_name, tokenizer_named
from refscore.scorers.cider_d.ngrams import document_frequencies, number_ngrams
from refscore.scorers.cider_d.similarity import length_penalties, similarities
from refscore.scorers.cider_d.trie import build_trie
from refscore.text.batch import Batch
from refscore.text.checks import as_list, check_references, in_pieces
from refscore.text.languages import language_code
from refscore.text.lexicon.porter import stem_all
from refscore.text.repairs import Repaired, repair
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokenizers.registry import TokenizerOption
from refscore.text.tokenizers.wrappers import split_no_break_spaces
from refscore.text.tokens import Tokens

_SCALE = 10
_OWN_FREQUENCIES = (
    "Each part of these CIDEr statistics has the document frequencies of its own rows, so they cannot be"
    " merged. Fit one table with fit_idf, and give it to every part as idf=."
)


class _UnfitTableError(InputError):
    """The table has other tokens, or shorter n-grams, than the scorer."""


@dataclass(frozen=True)
class CiderOptions:
    """The model card describes each option."""

    idf: IdfTable | str | os.PathLike[str] | Iterable[Any] | None = None
    n: int = 4
    weights: Sequence[float] | None = replacing("n", default=None)
    sigma: float | None = 6.0
    use_stemmer: bool = False
    tokenizer: TokenizerOption = None
    lang: str | None = None
    #: Whether an n-gram counts at most as often as the reference has it. CIDEr-D adds this to CIDEr.
    clips: bool = variant_only(True)


class CiderDScorer(Scorer[CiderOptions]):
    """Consensus with the references, by n-grams weighted with TF-IDF, from 0 to 10.

    >>> corpus = ["a red kite flies high", "two dogs chase one ball"]
    >>> round(CiderDScorer(idf=corpus).score(["A red kite flies high."], [corpus[0]]).score, 6)
    10.0
    """

    name = "cider_d"
    options_class = CiderOptions
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "coco": {"keeps_empty_references": True},
        "paper": {"use_stemmer": True, "sigma": None, "clips": False},
    }
    tokenizer: Tokenizer
    #: Whether `idf` was counted in the very references that are being scored.
    _idf_is_own = False
    #: Whether the scorer uses the IDF table's tokenizer in place of its default one.
    _follows_idf = False

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        refuse_other_release(options.get("idf"))
        super().__init__(variant, **options)
        chosen = self.options
        self.tokenizer = tokenizer_of(self, "ptb", words_only=True)
        # The stemmer is English, so in other languages it is used only if the user asks for it.
        english = language_code(lang_of(self)) == "en"
        self._stems = chosen.use_stemmer and (english or "use_stemmer" in self.given)
        self.weights = ngram_weights(chosen.weights, chosen.n, "n", self.given)
        self.orders = len(self.weights)
        if chosen.sigma is not None and not 1e-6 <= chosen.sigma <= 1e100:
            raise InputError(f"sigma must be a positive number of words, not {chosen.sigma}.")

        #: None if document frequencies come from the references being scored.
        self.idf = self._table(chosen.idf)
        self.needs_corpus_pass = self.idf is None
        # A copy, to fit again if a later call asks for other tokens. A stream is not kept.
        self._corpus: list[Any] = []
        if isinstance(chosen.idf, Sized) and not isinstance(chosen.idf, str):
            self._corpus = [row if isinstance(row, str) else list(row) for row in as_list(chosen.idf, "idf")]
        if self.idf is not None:
            # Copies of this scorer, in other processes too, get the table and not its source.
            self.given["idf"] = self.idf

    def fit_idf(self, references: References) -> IdfTable:
        """Count document frequencies, with this scorer's tokens. Each item is one image's references.

        The references are read in a stream, so a generator may yield more of them than fit in memory.
        """
        batches = (
            Batch([""] * len(rows), *check_references(rows, "idf", number * BLOCK_ROWS))
            for number, rows in enumerate(in_pieces(references, "idf", BLOCK_ROWS))
        )
        return self._fit(
            batch if self.raw else repair(batch, always_composes=True).batch for batch in batches
        )

    def count_corpus(self, batch: Batch) -> IdfTable:
        self.check_columns(batch)
        return self._fit(map(self.repaired, batch.blocks(BLOCK_ROWS)))

    def with_corpus(self, counts: IdfTable) -> "CiderDScorer":
        fitted = type(self)(self.variant, **{**self.given, "idf": counts})
        fitted._idf_is_own = True
        return fitted

    @property
    def title(self) -> str:
        return "CIDEr-D" if self.options.clips else "CIDEr"

    def tokenize(self, text: str, references: Sequence[str] = ()) -> list[str]:
        """Return a text's tokens. The script of its `references`, if any, decides how it is split."""
        return self._tokens(Batch.check([text], [references or text])).words(0)

    def with_options(self, **options: Any) -> Scorer[CiderOptions]:
        if self._corpus and options.get("idf") is None:
            with suppress(_UnfitTableError):
                kept = cast(CiderDScorer, super().with_options(**options))
                if not kept._follows_idf:
                    return kept
            options["idf"] = self._corpus
        return super().with_options(**options)

    def measure(self, batch: Batch) -> Statistics:
        if self.idf is not None:
            return super().measure(batch)
        self.check_columns(batch)
        # The frequencies are those of all the rows, so these are one block however many they are.
        return replace(self._measure_block(batch), unmergeable=_OWN_FREQUENCIES)

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        return {"cider_d": sums["score"] / sums["rows"]}

    def _repair(self, batch: Batch) -> Repaired:
        # Words are looked up in the counts of other rows, so every row needs the same normal form.
        if not self.raw and (self.idf is None or self.idf.is_composed):
            return repair(batch, self.cleaner, always_composes=True)
        return super()._repair(batch)

    def _measure(self, batch: Batch) -> Measurement:
        tokens = self._tokens(batch)
        cosines = self._cosines(batch, tokens)
        scores, warnings = self._row_scores(batch, cosines), {}
        if self.options.sigma is not None:
            penalties = length_penalties(batch, tokens, self.options.sigma)
            unpenalised, scores = scores, self._row_scores(batch, cosines * penalties)
            warnings = _lost_to_length(batch, scores, unpenalised)

        if self.idf is None and not scores.any() and len(set(map(frozenset, batch.reference_groups()))) == 1:
            rows = "rows that all have the same references" if len(batch) > 1 else "a single row"
            cause = _needs_corpus(rows)
            if not self.raw or len(batch) == 1:
                raise InputError(*cause, kind="needs-corpus")
            warnings[CountedWarning("needs-corpus", *cause)] = 1
        return Measurement({"score": scores}, warnings)

    def _row_scores(self, batch: Batch, cosines: Floats) -> Floats:
        by_order = np.add.reduceat(cosines, batch.reference_offsets[:-1], axis=1)
        scores: Floats = (by_order.T * self.weights).sum(axis=1) / batch.reference_counts() * _SCALE
        return scores

    def _cosines(self, batch: Batch, tokens: Tokens) -> Floats:
        """Return a row for each order, with a cosine for each reference."""
        cosines = np.empty((self.orders, len(batch.references)))
        documents = len(batch) if self.idf is None else self.idf.documents
        numbered = number_ngrams(tokens, self.orders)
        fitted: Iterable[Ids | None] = repeat(None)
        if self.idf is not None:
            numbered, to_look_up = tee(numbered)
            fitted = self.idf.look_up(tokens.vocabulary, to_look_up)
        levels, lock = enumerate(zip(numbered, fitted, strict=False), 1), Lock()

        def work(start: int, stop: int) -> None:
            for _ in range(start, stop):
                # An order is numbered from the one before, so one thread numbers while others compare.
                with lock:
                    taken = list(islice(levels, 1))
                for order, (ngrams, counts) in taken:
                    if counts is None:
                        counts = document_frequencies(batch, tokens, ngrams, order)
                    idf = _inverse_frequencies(counts, documents)
                    cosines[order - 1] = similarities(
                        batch, tokens, ngrams.ids, order, idf, self.options.clips
                    )

        run_in_blocks(work, self.orders, len(tokens.ids))
        return cosines

    def _tokens(self, batch: Batch) -> Tokens:
        tokens = split_no_break_spaces(batch.tokens(self.tokenizer), self.tokenizer)
        return tokens.rename(stem_all(tokens.vocabulary)) if self._stems else tokens

    def _table(self, source: IdfTable | str | os.PathLike[str] | Iterable[Any] | None) -> IdfTable | None:
        if source is None:
            return None
        if isinstance(source, str | os.PathLike):
            source = IdfTable.load(source)
        table = source if isinstance(source, IdfTable) else self.fit_idf(source)
        if not table.fits(name_for(self.tokenizer, self._stems)):
            self._follow(table)
        if table.n < self.orders:
            raise _UnfitTableError(f"The idf table was fitted with n={table.n}, too few for n={self.orders}.")
        if table.documents < 2:
            raise InputError(*_needs_corpus("an idf corpus of one image"), kind="needs-corpus")
        return table

    def _follow(self, table: IdfTable) -> None:
        """Switch to the table's tokenizer, or refuse the table if the options ask for another."""
        wanted, theirs = name_for(self.tokenizer, self._stems), tokenizer_named(table.tokenizer)
        is_named = self.raw or "tokenizer" in self.given or self.tokenizer.language
        stems = self._stems or (self.options.use_stemmer and "+porter" in table.tokenizer)
        if (
            theirs is None
            or name_for(theirs, stems) != table.tokenizer
            or (is_named and theirs.name != self.tokenizer.name)
        ):
            raise _UnfitTableError(
                f"The idf table was fitted with the tokenizer {table.tokenizer!r}, and this scorer has"
                f" {wanted!r}. Use the same variant, tokenizer, lang and raw for both."
            )
        self.tokenizer, self._stems, self._follows_idf = theirs, stems, True

    def _fit(self, batches: Iterable[Batch]) -> IdfTable:
        if (table := total_of(map(self._count, batches))) is None:
            raise InputError("The idf corpus is empty (or a used-up generator).")
        return table

    def _count(self, batch: Batch) -> IdfTable:
        tokens = self._tokens(batch)
        ngrams = list(number_ngrams(tokens, self.orders))
        counts = [document_frequencies(batch, tokens, each, order) for order, each in enumerate(ngrams, 1)]
        trie = build_trie(tokens.vocabulary, ngrams, counts)
        return IdfTable(
            shortest_name(name_for(self.tokenizer, self._stems), trie.vocabulary), len(batch), trie
        )

    def _settings(self) -> Mapping[str, object]:
        return {
            "tok": self.tokenizer.name + "+porter" * self._stems,
            "case": "mixed" if self.tokenizer.keeps_case and not self._stems else "lower",
            "n": self.orders,
            "weights": self.options.weights,
            "sigma": self.options.sigma,
            "idf": "references" if self.idf is None or self._idf_is_own else self.idf.digest,
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return *super().__reduce__(), {"_idf_is_own": self._idf_is_own}


def _needs_corpus(what: str) -> tuple[Part, ...]:
    return (
        f"CIDEr weighs an n-gram by how few images have it, which {what} cannot show. Use ",
        Option("idf"),
        " with the references of a corpus (such as the test or training set), or with a fitted or saved"
        " table.",
    )


def _lost_to_length(batch: Batch, scores: Floats, unpenalised: Floats) -> dict[CountedWarning, int]:
    """Warn if the length penalty takes over half of the score of most rows."""
    lost = 2 * scores < unpenalised
    warning = CountedWarning(
        "length-penalty",
        "CIDEr-D's length penalty, made for one-sentence captions, takes over half of most scores (",
        ROWS,
        ", first ",
        Place("predictions", batch.first_row + int(lost.argmax())),
        "). For longer texts, use ",
        Option("sigma", None),
        " to turn it off.",
        least_share=0.5,
    )
    return {warning: int(lost.sum())}


def _inverse_frequencies(counts: Ids, documents: int) -> Floats:
    """Return log(documents / count). An n-gram that the corpus lacks counts as if it occurred once."""
    # The difference is exactly 0 for an n-gram that is everywhere, because one function takes both logs.
    weights: Floats = np.log(float(documents)) - np.log(np.maximum(counts, 1.0))
    return weights
