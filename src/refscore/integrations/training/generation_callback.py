"""A Trainer callback that generates and scores at each evaluation."""

import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any

from refscore.catalog import make_scorers
from refscore.errors import InputError, RefscoreWarning
from refscore.integrations.distributed.collective import on_every_rank, rank_and_size
from refscore.integrations.first_warnings import FirstWarnings
from refscore.integrations.training.generator import Answer, Generator
from refscore.integrations.training.prompts import PromptSet
from refscore.integrations.training.scoring import scores_to_log
from refscore.messages import Option
from refscore.text.batch import Batch
from refscore.text.cleaning.cleaner import Cleaner

if TYPE_CHECKING:
    from refscore.catalog import Metrics


class GenerationCallback:
    """Adds `eval_bleu` and its like to each evaluation of a `Trainer`, or of one of TRL's trainers.

    Args:
        dataset: The rows to generate for: a `datasets.Dataset`, a data frame or a list of dicts.
        metrics: Names, scorers or loaded modules, or a dict from name to options.
        prompt_column: Texts or chat messages. By default "prompt" or "messages".
        reference_column: By default "references", "reference" or "completion", or else the assistant's
            message that ends each conversation.
        source_column: For COMET. By default "sources" or "source".
        image_column: By default "images" or "image".
        processor: The tokenizer or processor. By default the Trainer's.
        clean: The repairs that the answers get.
        batch_size: By default the Trainer's evaluation batch size.
        log_samples: How many rows to print, and to append to generations.jsonl in the output folder.
        name: Goes into the keys, as in `eval_news_bleu`, to tell several of these callbacks apart.
        details: Also log each metric's further numbers.
        chat_template_kwargs: For `apply_chat_template`.
        **generation: For `generate`, such as `max_new_tokens` or `num_beams`.
    """

    def __init__(
        self,
        dataset: Any,
        metrics: "Metrics",
        *,
        prompt_column: str | None = None,
        reference_column: str | None = None,
        source_column: str | None = None,
        image_column: str | None = None,
        processor: Any = None,
        clean: Any = ("reasoning", "special-tokens"),
        batch_size: int | None = None,
        log_samples: int = 0,
        name: str | None = None,
        details: bool = False,
        chat_template_kwargs: Mapping[str, Any] | None = None,
        **generation: Any,
    ) -> None:
        if log_samples < 0 or (batch_size is not None and batch_size < 1):
            raise InputError("batch_size must be at least 1, and log_samples must not be negative.")
        self._scorers = make_scorers(metrics)
        columns = prompt_column, reference_column, source_column, image_column
        roles = dict(zip(("prompt", "reference", "source", "image"), columns, strict=True))
        self._set = PromptSet(dataset, self._scorers, roles)
        self._cleaner = Cleaner(clean)
        self._processor, self._generation = processor, generation
        self._template_options = chat_template_kwargs or {}
        self._batch_size, self._log_samples, self._details = batch_size, log_samples, details
        self._prefix = f"eval_{name}_" if name else "eval_"
        self._warnings = FirstWarnings()
        self._scores: dict[str, float] = {}
        self._logged: set[tuple[int, str]] = set()
        #: The cleaned answers of the latest evaluation.
        self.predictions: list[str] = []

    def __getattr__(self, event: str) -> Callable[..., None]:
        # In place of TrainerCallback's empty methods, so that this class needs no transformers to exist.
        if not event.startswith("on_"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {event!r}")
        return lambda *_, **__: None

    def on_train_begin(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        """Try the longest prompt and every metric, so that nothing fails hours into the run."""
        for scorer in self._scorers:
            watched = f"eval_{str(args.metric_for_best_model).removeprefix('eval_')}"
            is_watched = watched in [self._prefix + key for key in scorer.keys]
            if is_watched and bool(args.greater_is_better) != scorer.higher_is_better:
                raise InputError(
                    f"The worst checkpoint by {scorer.title} would be kept. Set"
                    f" greater_is_better={scorer.higher_is_better} in the training arguments."
                )
        longest = max(range(len(self._set)), key=lambda row: len(str(self._set.contents[row])))
        on_every_rank(lambda: self._generator(parts).answer([self._set.prompt(longest)], args.seed))
        sample = next(self._set.rows.blocks(2))
        sample = replace(sample, predictions=["a"] * len(sample))
        _on_first_rank(lambda: [len(scorer.measure(sample)) for scorer in self._scorers])

    def on_prediction_step(self, *_: Any, **__: Any) -> None:
        """Move ahead of the other callbacks, so that the loggers among them get the scores too.

        The Trainer puts its loggers first, and hands a callback neither them nor itself.
        """
        frame: FrameType | None = sys._getframe(1)
        while frame is not None and not hasattr(frame.f_locals.get("self"), "call_event"):
            frame = frame.f_back
        if frame is not None:
            handler = frame.f_locals["self"]
            # A new list, because the handler is going through the old one.
            handler.callbacks = sorted(
                handler.callbacks, key=lambda each: not isinstance(each, GenerationCallback)
            )

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **parts: Any) -> None:
        """Add the scores to an evaluation's numbers. The Trainer goes on to use this very dict."""
        timing = next((key for key in logs if key.startswith("eval_") and key.endswith("_runtime")), None)
        if timing is None:
            return
        # With several evaluation sets the Trainer logs once for each, and the model is the same.
        step = state.global_step
        if (step, timing) in self._logged or all(step != earlier for earlier, _ in self._logged):
            self._logged = set()
            self._scores = self._evaluate(args, step, self._generator(parts))
        self._logged.add((step, timing))
        logs.update(self._scores)
        state.log_history[-1].update(self._scores)

    def _generator(self, parts: Mapping[str, Any]) -> Generator:
        processor = self._processor or parts.get("processing_class")
        return Generator(parts["model"], processor, self._template_options, self._generation)

    def _evaluate(self, args: Any, step: int, generator: Generator) -> dict[str, float]:
        answers = self._generate(generator, self._batch_size or args.per_device_eval_batch_size, args.seed)
        texts = Batch.check([answer.text for answer in answers]).cleaned(self._cleaner)
        self.predictions = texts.predictions
        batch = replace(self._set.rows, predictions=self.predictions)

        def score() -> dict[str, float]:
            self._warn_if_cut_short(answers, batch, generator.tokenizer)
            self._write_samples(Path(args.output_dir), step, batch)
            return scores_to_log(self._scorers, batch, self._details, self._warnings)

        return {self._prefix + key: value for key, value in _on_first_rank(score).items()}

    def _generate(self, generator: Generator, batch_size: int, seed: int) -> list[Answer]:
        """Deal out whole batches, so that each row is padded as it would be on one rank."""
        rank, ranks = rank_and_size()
        rows = range(len(self._set))
        batches = [rows[start : start + batch_size] for start in rows[::batch_size]]
        # Sharded weights need every rank in every call, so a rank that has no batch left repeats a row.
        batches += [rows[:1]] * (-len(batches) % ranks)

        def own_share() -> list[list[Answer]]:
            return [
                generator.answer([self._set.prompt(row) for row in batch], seed + batch[0])
                for batch in batches[rank::ranks]
            ]

        in_order = (batch for turn in zip(*on_every_rank(own_share), strict=True) for batch in turn)
        return [answer for batch in in_order for answer in batch][: len(rows)]

    def _warn_if_cut_short(self, answers: list[Answer], batch: Batch, tokenizer: Any) -> None:
        def lost_words(answer: Answer, prediction: str, references: list[str]) -> bool:
            if answer.cut_at is None:
                return False
            lengths = (len(tokenizer.encode(text, add_special_tokens=False)) for text in references)
            return bool(answer.text and not prediction) or min(lengths, default=0) > answer.cut_at

        if rows := sum(map(lost_words, answers, batch.predictions, batch.reference_groups())):
            sign = (
                f"The length limit stopped {rows:,} answer(s) before they were as long as their references."
            )
            self._warnings.issue(
                RefscoreWarning(sign, " Raise ", Option("max_new_tokens"), ".", kind="cut-short")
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


def _on_first_rank(step: Callable[[], Any]) -> Any:
    """Only one rank loads the metrics' models, and all get the very same numbers to decide by."""
    return on_every_rank(lambda: None if rank_and_size()[0] else step())[0]
