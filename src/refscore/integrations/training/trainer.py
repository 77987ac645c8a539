"""The `compute_metrics` callback of a Hugging Face `Seq2SeqTrainer`."""

import sys
import weakref
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError, RefscoreWarning, warn
from refscore._runtime.messages import count_of
from refscore.catalog import Metrics, make_scorers
from refscore.core.driver import uses_sources
from refscore.core.scorer import References
from refscore.integrations.first_warnings import FirstWarnings
from refscore.integrations.training.eval_sets import Label, pair_examples, read_eval_sets
from refscore.integrations.training.scoring import for_languages, scores_to_log
from refscore.integrations.training.token_ids import (
    Generation,
    decode,
    read_generations,
    token_counts,
    unknown_id,
    warn_if_cut_short,
    without_prompts,
)
from refscore.text.batch import Batch
from refscore.text.cleaning.cleaner import Cleaner
from refscore.text.inspection.shapes import emptied
from refscore.text.repairs import cleaned

# A rare symbol in the labels hardly moves a score. A script or an alphabet that the tokenizer lacks does.
_MOST_UNKNOWN = 0.01
_LOSSY_LABELS = (
    "{} of the labels' tokens are the tokenizer's unknown token, so the references decoded from them have"
    " lost characters. Pass the raw texts as references=."
)
_NO_LABELS = "The labels are missing or hold no text. Pass the raw texts as references=."
_TASK_PREFIX = (
    "Every input starts with {0!r}, which would be scored as part of the source. Pass the raw texts as"
    " sources=, or source_prefix={0!r} to remove it, or source_prefix='' to keep it."
)


class MetricsCallback:
    """A `compute_metrics` function for a Trainer that has `predict_with_generate=True`. It can be pickled.

    Args:
        tokenizer: The model's tokenizer or processor.
        metrics: Names, suites, scorers, modules or functions, or a dict from labels to them.
        references: The raw references of the evaluation set, or a dict with those of each of several sets.
            By default the labels are decoded, which gives one reference a row and may lose characters.
        sources: The raw sources, for COMET, likewise. By default the inputs are decoded, if included.
        details: Also return each metric's further numbers, such as "bleu_1" and "rouge1_recall".
        check_labels: Pair the raw texts with the rows by their labels. If false, by position alone.
        strip_prompt: Whether predictions start with the prompt, as a decoder-only model's do. By default
            they are compared with the inputs, and refused if the tokens leave it in doubt.
        source_prefix: A task prefix to remove from sources that are decoded from the inputs.
        clean: Repairs for the decoded predictions, such as "llm".
        lang: The predictions' language, or a code for each row, or a dict with either for each set.
        **options: For the metrics that have them, such as `raw`, or `tokenizer` for how they split text.
    """

    def __init__(
        self,
        tokenizer: Any = None,
        /,
        metrics: Metrics = (),
        references: References | Mapping[str, References] | None = None,
        sources: Iterable[str] | Mapping[str, Iterable[str]] | None = None,
        *,
        details: bool = False,
        check_labels: bool = True,
        strip_prompt: bool | None = None,
        source_prefix: str | None = None,
        clean: Any = None,
        lang: Any = None,
        **options: Any,
    ) -> None:
        if tokenizer is None:  # The model's tokenizer may be given by name, if the metrics need none.
            tokenizer = options.pop("tokenizer", None)
        if not hasattr(tokenizer, "batch_decode"):
            raise InputTypeError(f"The first argument must be the model's tokenizer, not {tokenizer!r:.80}.")
        # An image or speech model's processor holds its tokenizer.
        inner = getattr(tokenizer, "tokenizer", None)
        self._tokenizer: Any = inner if hasattr(inner, "batch_decode") else tokenizer
        code, codes = (lang, None) if isinstance(lang, str) else (None, lang)
        self.scorers = make_scorers(metrics, lang=code, **options)
        self._uses_sources = uses_sources(self.scorers)
        self._sets = read_eval_sets(
            references, sources if self._uses_sources else None, codes, self._tokenizer
        )
        for each in self._sets if codes is not None else ():
            for_languages(self.scorers, [row.lang for row in each.examples], len(each.examples))
        self._details = details
        self._check_labels = check_labels
        self._strip_prompt = strip_prompt
        self._source_prefix = source_prefix
        self._cleaner = Cleaner(clean)
        self._warnings = FirstWarnings()
        self._rows: list[Generation] = []
        self._loaders: list[weakref.ref[Any]] = []

    def __call__(self, eval_prediction: Any, compute_result: bool = True) -> dict[str, float]:
        """Return the corpus scores. Under `batch_eval_metrics`, keep each batch until the last has come."""
        self._drop_unfinished_evaluation()
        # Taken out first, so that an error leaves nothing behind for the next evaluation.
        rows, self._rows = self._rows, []
        rows += read_generations(eval_prediction)
        if not compute_result:
            self._rows = rows
            return {}
        decoded, lang = self._texts(rows)
        batch = cleaned(decoded, self._cleaner)
        for warning in RefscoreWarning.all_of(emptied(decoded, batch), len(batch)):
            self._warnings.issue(warning)
        return scores_to_log(self.scorers, batch, self._details, self._warnings, lang)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_rows": [], "_loaders": []}

    def _drop_unfinished_evaluation(self) -> None:
        """Forget earlier batches if a new pass over a data loader has begun since the last of them."""
        loaders = _open_loaders()
        earlier = [loader() for loader in self._loaders]
        if self._rows and loaders and loaders.count(loaders[-1]) > earlier.count(loaders[-1]):
            warn(f"Dropped {count_of(len(self._rows), 'row')} left from an evaluation that did not finish.")
            self._rows = []
        self._loaders = list(map(weakref.ref, loaders))

    def _texts(self, generations: list[Generation]) -> tuple[Batch, list[str] | None]:
        """Return the rows, and their languages if those were given."""
        answers = without_prompts(generations, self._tokenizer, self._strip_prompt)
        warn_if_cut_short(generations, answers, self._tokenizer)
        predictions = decode(self._tokenizer, answers)
        label_ids = [each.label for each in generations]
        labels, lengths = decode(self._tokenizer, label_ids), token_counts(label_ids, self._tokenizer)
        longest = max(lengths)
        marked = [Label(text, length == longest) for text, length in zip(labels, lengths, strict=True)]
        rows = pair_examples(self._sets, marked, self._check_labels) if self._sets else []
        references: list[Any] = [row.references for row in rows if row.references]
        if not references:
            if not any(labels) and any(scorer.needs_references for scorer in self.scorers):
                raise InputError(_NO_LABELS)
            references = labels
            unknown = np.count_nonzero(np.concatenate(label_ids) == unknown_id(self._tokenizer))
            if unknown > _MOST_UNKNOWN * sum(lengths):
                raise InputError(_LOSSY_LABELS.format(f"{unknown / sum(lengths):.0%}"))
            if unknown:
                warn(_LOSSY_LABELS.format("A few"))
        sources = [row.source for row in rows if row.source is not None] or self._decoded_sources(generations)
        count, lang = len(references), [row.lang for row in rows if row.lang is not None]
        return Batch.check(predictions[:count], references, sources and sources[:count]), lang or None

    def _decoded_sources(self, generations: list[Generation]) -> list[str] | None:
        inputs = [each.input for each in generations if each.input is not None]
        if not self._uses_sources or not inputs:
            return None
        texts = decode(self._tokenizer, inputs)
        if self._source_prefix is None:
            task, colon, _ = texts[0].partition(":")
            if colon and len(texts) > 1 and all(text.startswith(f"{task}:") for text in texts):
                raise InputError(_TASK_PREFIX.format(f"{task}: "))
            return texts
        prefix = self._source_prefix.strip()
        for row, text in enumerate(texts):
            if not text.startswith(prefix):
                raise InputError(f"The input of row {row}, {text!r:.80}, does not start with {prefix!r}.")
        return [text.removeprefix(prefix).lstrip() for text in texts]


compute_metrics = MetricsCallback


def _open_loaders() -> list[Any]:
    """Return the data loaders whose passes have begun and not ended, the newest last.

    The Trainer marks the last batch of an evaluation but not the first, so Accelerate's list stands in.
    """
    state = sys.modules.get("accelerate.state")
    loaders = state.GradientState().dataloader_references if state else []
    return [loader for loader in loaders if loader is not None]
