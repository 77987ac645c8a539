"""A Trainer callback that generates and scores at each evaluation."""

import gc
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from refscore._runtime.errors import InputError, RefscoreWarning, warn
from refscore._runtime.messages import Option, count_of
from refscore.catalog import ALIASES, Metrics, make_scorers
from refscore.core.blend import terms_of
from refscore.integrations.distributed.collective import on_every_rank, rank_and_size
from refscore.integrations.first_warnings import FirstWarnings
from refscore.integrations.training.generator import Answer, Generator
from refscore.integrations.training.model_state import random_state_kept, watch_for_fsdp_wrappers
from refscore.integrations.training.prompts import Prompt, PromptSet
from refscore.integrations.training.scoring import for_languages, scores_to_log
from refscore.text.batch import Batch
from refscore.text.checks import as_list, check_texts
from refscore.text.cleaning.cleaner import Cleaner
from refscore.text.repairs import cleaned


class GenerationCallback:
    """Adds `eval_bleu` and its like to each evaluation of a `Trainer`, or of one of TRL's trainers.

    Args:
        dataset: The rows to generate for: a `datasets.Dataset`, a data frame or a list of dicts.
        metrics: Names, suites, scorers, modules or functions, or a dict from labels to them.
        prompt_column: Texts or chat messages. By default "prompt" or "messages".
        reference_column: By default "references", "reference" or "completion", or else the assistant's
            message that ends each conversation.
        source_column: For COMET. By default "sources" or "source".
        image_column: By default "images" or "image".
        lang_column: Each answer's language. Each language is scored alone, and the main keys are averages.
        processor: The tokenizer or processor. By default the Trainer's.
        lang: The answers' language, or a code for each row.
        tokenizer: The metrics' tokenizer, such as "intl". A model's tokenizer goes to `generate` instead.
        raw: Score the answers as the official tools would, with no repairs.
        clean: Repairs for the answers beyond the metrics' own, such as "llm".
        batch_size: By default the Trainer's evaluation batch size.
        max_prompt_length: In tokens. A longer prompt keeps its end, or for an encoder-decoder its start.
        log_samples: How many rows to print, and to append to generations.jsonl in the output folder.
        name: Goes into the keys, as in `eval_news_bleu`, to tell several of these callbacks apart.
        details: Also log each metric's further numbers.
        chat_template_kwargs: For `apply_chat_template`.
        **generation: For `generate`, such as `max_new_tokens` or `num_beams`.
    """

    def __init__(
        self,
        dataset: Any,
        metrics: Metrics,
        *,
        prompt_column: str | None = None,
        reference_column: str | None = None,
        source_column: str | None = None,
        image_column: str | None = None,
        lang_column: str | None = None,
        processor: Any = None,
        lang: str | Iterable[str] | None = None,
        tokenizer: Any = None,
        raw: bool | None = None,
        clean: Any = None,
        batch_size: int | None = None,
        max_prompt_length: int | None = None,
        log_samples: int = 0,
        name: str | None = None,
        details: bool = False,
        chat_template_kwargs: Mapping[str, Any] | None = None,
        **generation: Any,
    ) -> None:
        if any(size is not None and size < 1 for size in (batch_size, max_prompt_length)):
            raise InputError("batch_size and max_prompt_length must be at least 1.")
        if log_samples < 0:
            raise InputError("log_samples must not be negative.")
        if lang is not None and lang_column is not None:
            raise InputError("Give lang or lang_column, not both.")
        if hasattr(tokenizer, "batch_decode"):
            generation["tokenizer"], tokenizer = tokenizer, None
        code, codes = (lang, None) if lang is None or isinstance(lang, str) else (None, as_list(lang, "lang"))
        self._scorers = make_scorers(metrics, lang=code, tokenizer=tokenizer, raw=raw)
        columns = prompt_column, reference_column, source_column, image_column, lang_column
        roles = dict(zip(("prompt", "reference", "source", "image", "lang"), columns, strict=True))
        self._set = PromptSet(dataset, self._scorers, roles)
        self._lang = self._set.lang if codes is None else codes
        self._by_language = for_languages(self._scorers, self._lang, len(self._set))
        self._cleaner = Cleaner(clean)
        self._processor, self._generation = processor, generation
        self._template_options, self._max_prompt_length = chat_template_kwargs or {}, max_prompt_length
        self._batch_size, self._log_samples, self._details = batch_size, log_samples, details
        self._prefix = f"eval_{name}_" if name else "eval_"
        self._warnings = FirstWarnings()
        self._scores: dict[str, float] = {}
        self._logged: set[str] = set()
        self._is_training = False
        self._evaluated: dict[str, object] = {}
        self._moved_for: Any = None
        watch_for_fsdp_wrappers()
        #: The answers of the latest evaluation, as the first metric scored them.
        self.predictions: list[str] = []

    def __getattr__(self, event: str) -> Callable[..., None]:
        # This stands in for TrainerCallback's empty methods, so that importing needs no transformers.
        if not event.startswith("on_"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {event!r}")
        return lambda *_, **__: None

    @random_state_kept()
    def on_train_begin(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        """Try every row and every metric, so that nothing fails hours into the run."""
        self._check_best_model_metric(args)
        generator = self._generator(parts)
        on_every_rank(lambda: [len(generator.encode(batch)) for batch in self._own_batches(generator, args)])
        longest = max(range(len(self._set)), key=lambda row: len(str(self._set.contents[row])))
        on_every_rank(lambda: generator.answer([self._set.prompt(longest)], args.seed))
        _on_first_rank(self._try_metrics)
        self._is_training, self._logged = True, set()

    def on_step_end(self, *_: Any, **__: Any) -> None:
        """The weights have changed, so the next evaluation must generate again."""
        self._logged = set()

    def on_train_end(self, *_: Any, **__: Any) -> None:
        """After training, weights may be loaded at any time, so every evaluation must generate again."""
        self._is_training = False

    def on_prediction_step(self, args: Any, state: Any, *_: Any, **__: Any) -> None:
        """Move to the front of the Trainer's callbacks, so that the loggers among them get the scores too.

        The Trainer puts its loggers first, and hands a callback neither them nor itself. Its list is the one
        that holds both this callback and the Trainer's own DefaultFlowCallback.
        """
        if state is self._moved_for:
            return
        self._moved_for, found = state, _callback_lists(self)
        if not found and gc.get_freeze_count():  # Frozen objects are hidden from the search.
            gc.unfreeze()
            found = _callback_lists(self)
            gc.freeze()
        if not found:
            warn("Loggers may miss the scores. Keep DefaultFlowCallback among the Trainer's callbacks.")
        for callbacks in found:
            callbacks.insert(0, callbacks.pop(callbacks.index(self)))

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **parts: Any) -> None:
        """Add the scores to `logs`, the dict from which the Trainer then picks the best checkpoint."""
        timing = next((key for key in logs if key.startswith("eval_") and key.endswith("_runtime")), None)
        if timing is None:
            return
        # With several evaluation sets the Trainer logs once for each, and the model is the same.
        if not (self._is_training and self._logged) or timing in self._logged:
            self._logged = set()
            self._scores = self._evaluate(args, state.global_step, self._generator(parts))
        self._logged.add(timing)
        self._warn_of_other_data(timing, getattr(parts.get("eval_dataloader"), "dataset", None))
        logs.update(self._scores)
        state.log_history[-1].update(self._scores)

    def _generator(self, parts: Mapping[str, Any]) -> Generator:
        processor = self._processor or parts.get("processing_class")
        options = self._template_options, self._generation, self._max_prompt_length
        return Generator(parts["model"], processor, *options)

    def _try_metrics(self) -> None:
        rows = replace(self._set.rows, predictions=["a"] * len(self._set))
        for scorer in self._by_language:
            scorer.check_rows(rows)
            scorer.measure(next(rows.blocks(2)))

    def _check_best_model_metric(self, args: Any) -> None:
        """Refuse arguments that would keep the worst checkpoint, such as the one with the highest TER."""
        watched = f"eval_{str(args.metric_for_best_model).removeprefix('eval_')}"
        name = watched.removeprefix(self._prefix).partition("/")[0]  # A language may follow.
        for scorer in self._scorers:
            terms = {key: term for term, key, _ in terms_of(scorer)}
            owner = scorer if name in scorer.keys else terms.get(name)
            if owner and bool(args.greater_is_better) != owner.higher_is_better:
                raise InputError(
                    f"The worst checkpoint by {owner.title} would be kept. Set"
                    f" greater_is_better={owner.higher_is_better} in the training arguments."
                )
            # This is only a warning, because `compute_metrics` may give that key.
            if ALIASES.get(name, name) == scorer.name and name not in scorer.keys:
                keys = ", ".join(self._prefix + key for key in scorer.keys)
                warn(
                    f"metric_for_best_model is {watched!r}, and GenerationCallback gives {keys}. Unless"
                    " something else gives that key, training will fail at the first evaluation."
                )

    def _warn_of_other_data(self, timing: str, dataset: Any) -> None:
        # The Trainer makes a new object of a `datasets.Dataset` for each evaluation.
        identity = getattr(dataset, "_fingerprint", id(dataset))
        if self._evaluated.setdefault(timing, identity) != identity and not self._is_training:
            warn(
                f"GenerationCallback's scores are of its own {len(self._set):,} rows, whichever dataset is"
                " passed to evaluate(). For a test set, add a callback for it, with ",
                Option("name", "test"),
                ".",
                kind="other-dataset",
            )

    def _evaluate(self, args: Any, step: int, generator: Generator) -> dict[str, float]:
        answers = self._generate(generator, args)
        texts = check_texts([answer.text for answer in answers], "predictions")
        batch = cleaned(replace(self._set.rows, predictions=texts), self._cleaner)
        repaired = self._scorers[0].repaired(batch)
        self.predictions = repaired.predictions

        def score() -> dict[str, float]:
            self._warn_if_cut_short(answers, repaired, generator.tokenizer)
            self._write_samples(Path(args.output_dir), step, repaired)
            return scores_to_log(self._scorers, batch, self._details, self._warnings, self._lang)

        return {self._prefix + key: value for key, value in _on_first_rank(score).items()}

    def _own_batches(self, generator: Generator, args: Any) -> Iterator[list[Prompt]]:
        """Return this rank's batches. They are whole, so each row is padded as it would be on one rank."""
        rank, ranks = rank_and_size()
        rows, batch_size = range(len(self._set)), self._batch_size or args.per_device_eval_batch_size
        if not generator.takes_padding:
            batch_size = 1
        batches = [rows[start : start + batch_size] for start in rows[::batch_size]]
        # Sharded weights need every rank in every call, so a rank that has no batch left repeats a row.
        batches += [rows[:1]] * (-len(batches) % ranks)
        return (list(map(self._set.prompt, batch)) for batch in batches[rank::ranks])

    @random_state_kept()
    def _generate(self, generator: Generator, args: Any) -> list[Answer]:
        def own_share() -> list[list[Answer]]:
            batches = self._own_batches(generator, args)
            return [generator.answer(batch, args.seed + batch[0].row) for batch in batches]

        in_order = (batch for turn in zip(*on_every_rank(own_share), strict=True) for batch in turn)
        return [answer for batch in in_order for answer in batch][: len(self._set)]

    def _warn_if_cut_short(self, answers: list[Answer], batch: Batch, tokenizer: Any) -> None:
        def lost_words(answer: Answer, prediction: str, references: list[str]) -> bool:
            if answer.cut_at is None:
                return False
            lengths = (len(tokenizer.encode(text, add_special_tokens=False)) for text in references)
            return bool(answer.text and not prediction) or min(lengths, default=0) > answer.cut_at

        if rows := sum(map(lost_words, answers, batch.predictions, batch.reference_groups())):
            cause = f"The length limit stopped {count_of(rows, 'answer')} short of the references' length."
            self._warnings.issue(
                RefscoreWarning(cause, " Raise ", Option("max_new_tokens"), ".", kind="cut-short")
            )

    def _write_samples(self, folder: Path, step: int, batch: Batch) -> None:
        shown = min(self._log_samples, len(batch))
        if not shown:
            return
        groups = batch.reference_groups()
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "generations.jsonl").open("a", encoding="utf-8") as file:
            for row in (len(batch) * at // shown for at in range(shown)):
                sample = {"step": step, "row": row, "prompt": self._set.contents[row]}
                sample |= {"prediction": batch.predictions[row], "references": groups[row]}
                print(json.dumps(sample, ensure_ascii=False, default=repr), file=file)
                print({key: sample[key] for key in ("step", "prediction", "references")})


def _callback_lists(callback: object) -> list[list[Any]]:
    flow = sys.modules["transformers"].DefaultFlowCallback
    lists = (holder for holder in gc.get_referrers(callback) if type(holder) is list)
    return [holder for holder in lists if any(issubclass(type(each), flow) for each in holder)]


def _on_first_rank(step: Callable[[], Any]) -> Any:
    """Run `step` on rank 0, which alone loads the metrics' models, and return its value on all ranks."""
    return on_every_rank(lambda: None if rank_and_size()[0] else step())[0]
