"""METEOR's scorer: tokenise, align each prediction with each reference, and keep the best."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np

from refscore._runtime.digests import digest
from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Bytes, Floats, Ids, Offsets
from refscore._runtime.locks import cached_property
from refscore._runtime.messages import ROWS, CountedWarning, Option, Place
from refscore.core.scorer import Scorer
from refscore.core.statistics import Measurement, Sums
from refscore.core.tokenizing import lang_of
from refscore.scorers.meteor.beam import align_by_beam_search
from refscore.scorers.meteor.counts import COUNTS, Scores, classic_scores, count_matches, weighted_scores
from refscore.scorers.meteor.crossings import align_with_fewest_crossings
from refscore.scorers.meteor.greedy import align_greedily
from refscore.scorers.meteor.options import FOR_ANY_LANGUAGE, MeteorOptions
from refscore.scorers.meteor.pairs import STAGES, Pairs, TooLargeError
from refscore.scorers.meteor.resources import file_digest, is_ready, table_name
from refscore.scorers.meteor.settings import FULL_LANGUAGES, Settings
from refscore.text.batch import Batch
from refscore.text.lexicon.snowball.stemmers import snowball_release
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokens import Tokens

#: The limit on a prediction's tokens times a reference's, in the variants that search for an alignment.
LARGEST_PAIR = 25_000_000

_CUT_SHORT = CountedWarning(
    "search-cut-short",
    "In ",
    ROWS,
    " the text is too long or repetitive to try every alignment. Their alignments have the most matches,"
    " but perhaps not the fewest crossings.",
)


class MeteorScorer(Scorer[MeteorOptions]):
    """METEOR, as NLTK (the default), the 2005 paper, Meteor 1.5 or the COCO caption evaluation has it.

    >>> MeteorScorer().score(["good morning"], ["good morning"]).score
    0.9375
    """

    name = "meteor"
    options_class = MeteorOptions
    # In Meteor 1.5 an empty reference can win a tie at 0, and so change the pooled counts.
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "nltk": {"aligner": "greedy", "averages_rows": True},
        "paper": {"aligner": "crossings"},
        "1.5": {"aligner": "beam", "keeps_empty_references": True},
        "coco": {"aligner": "beam", "keeps_empty_references": True, "coco_tokens": True},
    }

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        super().__init__(variant, **options)
        self._chosen = Settings(self.options, lang_of(self), raw=self.raw)
        # Unless told otherwise, rows without spaces get the parameters that their own `lang` would give them.
        self._unspaced_parameters = None
        if (
            self._chosen.is_official
            and not self.raw
            and not self.given.keys() & {"lang", "task", "tokenizer"}
        ):
            self._unspaced_parameters = self._chosen.overridden(FOR_ANY_LANGUAGE["li"])

    @classmethod
    def readiness(cls) -> list[tuple[str, bool, str]]:
        detail = "variants: 1.5, coco" if is_ready() else "refscore download meteor"
        return [("meteor", True, "variants: nltk, paper"), ("meteor 1.5", is_ready(), detail)]

    def check_rows(self, batch: Batch) -> None:
        super().check_rows(batch)
        if self.options.aligner != "greedy":
            self._try_long_rows(batch, 2000)

    @cached_property
    def tokenizer(self) -> Tokenizer:  # type: ignore[override]
        """Not known at construction, because the normaliser reads its word list from a download."""
        return self._chosen.tokenizer or self._chosen.normalizer

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        if self.options.averages_rows:
            scores = Scores(*(sums[name] / sums["rows"] for name in Scores._fields))
        else:
            scores = self._scores(sums)
        return {
            "meteor": scores.score,
            "meteor_precision": scores.precision,
            "meteor_recall": scores.recall,
            "meteor_chunks": sums["chunks"],
        }

    def _measure(self, batch: Batch) -> Measurement:
        tokens = self._chosen.tokenize(batch)
        pairs = Pairs.of(batch, tokens)
        try:
            links, cut_short = self._align(pairs, tokens.vocabulary)
        except TooLargeError as error:
            reference = batch.reference_place(error.pair)
            cause = f" are too long for METEOR's {self.variant!r} variant: {error}."
            advice = " Score shorter segments, or use 'nltk', which has no such limit."
            both = Place("predictions", reference.row), " and ", reference
            raise InputError(*both, cause, advice, kind="too-long") from None
        counts = count_matches(pairs, links, *self._word_classes(tokens.vocabulary))
        unspaced = np.zeros(len(batch)) if batch.scripts is None else np.sign(batch.scripts)
        by_pair = {"unspaced": unspaced.repeat(batch.reference_counts()), "rows": np.ones(counts.shape[1])}
        scores = self._scores(dict(zip(COUNTS, counts, strict=True)) | by_pair)
        first_pairs = batch.reference_offsets[:-1]
        best = _first_highest(scores.score, batch)

        if self.options.averages_rows:
            columns = {name: column[best] for name, column in scores._asdict().items()}
            columns["chunks"] = counts[COUNTS.index("chunks"), best]
        else:
            columns = dict(zip(COUNTS, counts[:, best], strict=True)) | {"unspaced": unspaced}
        warnings = self._warnings()
        if cut_short is not None:
            warnings[_CUT_SHORT] = int(np.maximum.reduceat(cut_short, first_pairs).sum())
        details = partial(
            _alignments, tokens, *pairs.select(best, links), best - first_pairs, columns["chunks"]
        )
        return Measurement(columns, warnings, details)

    def _settings(self) -> Mapping[str, object]:
        chosen, tokenizer = self._chosen, self._chosen.tokenizer
        keeps_case = tokenizer and tokenizer.keeps_case and not (chosen.lowercase or chosen.normalize)
        # Other stems are fixed by the variant. These come from the installed snowballstemmer.
        is_snowball = not chosen.is_official and chosen.language != "en" and "stem" in chosen.stages
        fields: dict[str, object] = {
            "lang": chosen.language,
            "tok": tokenizer and tokenizer.name,
            "case": "mixed" if keeps_case else "lower",
            "stages": chosen.stages,
            "stem": snowball_release(chosen.language) if is_snowball else None,
            "alpha": chosen.parameters.alpha,
            "beta": chosen.parameters.beta,
            "gamma": chosen.parameters.gamma,
        }
        if not chosen.is_official:
            return fields
        return fields | {
            "delta": chosen.parameters.delta,
            "weights": [chosen.parameters.weights[STAGES.index(stage)] for stage in chosen.stages],
            "task": chosen.task,
            "norm": "nopunct" if self.options.drop_punctuation else chosen.normalize,
            "unit": "char" if self.options.characters else None,
            "function": _name_of_list(chosen.function_list),
            "table": chosen.table and file_digest(chosen.table)[:12],
        }

    @cached_property
    def _plain_options(self) -> Mapping[str, object]:
        # Any scorer with these parameters can score the statistics, wherever its files are.
        chosen = self._chosen
        return {
            "name": self.name,
            "variant": self.variant,
            "aligner": self.options.aligner,
            "stages": chosen.stages,
            "unspaced": self._unspaced_parameters,
            **chosen.parameters._asdict(),
        }

    def _align(self, pairs: Pairs, vocabulary: list[str]) -> tuple[Ids, Bytes | None]:
        """Return the links, and for the paper's search the pairs in which it was cut short."""
        stems, use_synonyms = list(map(self._chosen.stem, vocabulary)), "synonym" in self._chosen.stages
        if self.options.aligner == "greedy":
            return align_greedily(pairs, stems, use_synonyms), None
        sizes = pairs.sizes()
        if sizes.max() > LARGEST_PAIR:
            reason = f"their lengths in tokens multiply to {sizes.max():,}, and the limit is {LARGEST_PAIR:,}"
            raise TooLargeError(int(sizes.argmax()), reason)
        if self.options.aligner == "crossings":
            return align_with_fewest_crossings(pairs, vocabulary, stems, use_synonyms)
        table = self._chosen.paraphrases()
        return align_by_beam_search(pairs, vocabulary, stems, use_synonyms, table), None

    def _word_classes(self, vocabulary: list[str]) -> tuple[Bytes, Ids]:
        """Return whether each word is a function word, and how much it counts."""
        is_function_word = np.zeros(len(vocabulary), np.uint8)
        if listed := self._chosen.function_words:
            is_function_word[:] = [word.lower() in listed for word in vocabulary]
        if not self.options.characters:
            return is_function_word, np.ones(len(vocabulary), np.int32)
        # Java counts a character beyond U+FFFF as two.
        sizes = [len(word.encode("utf-16-le")) // 2 for word in vocabulary]
        return is_function_word, np.array(sizes, np.int32)

    def _scores(self, counts: Sums) -> Scores:
        formula = weighted_scores if self._chosen.is_official else classic_scores
        scores = formula(counts, self._chosen.parameters)
        if self._unspaced_parameters is None or not counts["unspaced"].any():
            return scores
        share, others = counts["unspaced"] / counts["rows"], formula(counts, self._unspaced_parameters)
        return Scores(*((1 - share) * one + share * other for one, other in zip(scores, others, strict=True)))

    def _warnings(self) -> dict[CountedWarning, int]:
        chosen = self._chosen
        usually_has_table = chosen.is_official and chosen.language in FULL_LANGUAGES
        if not usually_has_table or "paraphrase" in chosen.stages or self.options.stages is not None:
            return {}
        warning = CountedWarning(
            "no-paraphrases",
            "Scored without the paraphrase stage, unlike Meteor 1.5's default for this language. Pass the"
            f" path of its {table_name(chosen.language)} as ",
            Option("paraphrases"),
            f", or stages={list(chosen.stages)} if this is what you want.",
        )
        return {warning: 1}


def _alignments(tokens: Tokens, pairs: Pairs, links: Ids, indices: Offsets, chunks: Floats) -> dict[str, Any]:
    """Describe each row's alignment with its best reference, for `details=True`."""
    alignments = [
        {
            "prediction": tokens.words(pairs.predictions[row]),
            "reference": tokens.words(pairs.references[row]),
            "reference_index": int(indices[row]),
            "chunks": int(chunks[row]),
            "matches": pairs.matches(row, links),
        }
        for row in range(len(chunks))
    ]
    return {"meteor_alignments": alignments}


def _name_of_list(words: str | frozenset[str]) -> str:
    if isinstance(words, str):
        return words
    return digest("\n".join(sorted(words)), length=12) if words else "none"


def _first_highest(scores: Floats, batch: Batch) -> Offsets:
    """Return the first pair of each row that has the row's highest score."""
    first_pairs = batch.reference_offsets[:-1]
    highest = np.maximum.reduceat(scores, first_pairs).repeat(batch.reference_counts())
    winners: Offsets = (scores == highest).nonzero()[0]
    return winners.take(winners.searchsorted(first_pairs))
