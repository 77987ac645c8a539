"""The base class of the `evaluate` modules."""

import abc
import os
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import datasets
import evaluate

from refscore._runtime.digests import digest
from refscore._runtime.errors import InputError, InputTypeError, unknown_name
from refscore._runtime.locks import Lock
from refscore.core.languages import score_languages
from refscore.core.options import check_option
from refscore.core.scorer import Scorer
from refscore.integrations.evaluate.exchange import Exchange
from refscore.text.batch import Batch

# What `evaluate.load` hands to every module. Any other keyword is an option of the metric.
_EVALUATE_ARGUMENTS = (
    "keep_in_memory", "cache_dir", "num_process", "process_id", "seed",
    "experiment_id", "hash", "max_concurrent_cache_files", "timeout",
)  # fmt: skip
_KEPT_SCORERS = 4
_ROW_BY_ROW = (
    "lm-eval calls the metrics in metric_list on one row at a time, which cannot give a corpus score. In the"
    " task's YAML, replace this entry with the line `class: !function refscore.integrations.lm_eval.Task`"
    " and the line `refscore: {{metrics: {}}}`."
)


class ScorerMetric(evaluate.Metric, abc.ABC):  # type: ignore[misc]
    """An `evaluate` module that hands its rows to a scorer.

    Rows stay in memory. `evaluate`'s own Arrow files would cost milliseconds a call, turn a later row's
    None or list into a string, and mix the rows of concurrent calls. With `num_process`, they
    cross the cache folder only during `compute`.

    This class is abstract so that `evaluate.load` passes over it and takes the script's own class.
    """

    scorer_class: type[Scorer[Any]]
    #: The option that `config_name` sets.
    config_option = "variant"

    def __init__(self, config_name: str | None = None, **arguments: Any) -> None:
        arguments.pop("token", None)  # `evaluate.load` passes it on without using it.
        base = {name: arguments.pop(name) for name in _EVALUATE_ARGUMENTS if name in arguments}
        if config_name not in (None, "default"):
            option = self.config_option
            if arguments.get(option) not in (None, config_name):
                raise InputError(f"config_name={config_name!r} and {option}={arguments[option]!r} disagree.")
            arguments[option] = config_name
        self._details = check_option("details", arguments.pop("details", None) or False, bool)
        self.scorer = self.scorer_class(**arguments)
        self._kept_scorers = lru_cache(_KEPT_SCORERS, typed=True)(self.scorer.with_options)
        self._added: list[Batch] = []
        self._lock = Lock()
        super().__init__(config_name=config_name, **base)
        self._exchange = self._make_exchange() if self.num_process > 1 else None

    @abc.abstractmethod
    def _info(self) -> Any:
        """Return `self.describe(...)`."""

    def describe(self, description: str, citation: str, inputs: str, reference_urls: list[str]) -> Any:
        """Build the module's `evaluate.MetricInfo`."""
        text = datasets.Value("string")
        sources = {"sources": text} if self.scorer.uses_sources else {}
        return evaluate.MetricInfo(
            description=description,
            citation=citation,
            inputs_description=inputs,
            features=[
                datasets.Features({**sources, "predictions": text, "references": references})
                for references in (datasets.Sequence(text), text)
            ],
            reference_urls=reference_urls,
            license="Apache-2.0",
        )

    def compute(
        self, *, predictions: Any = None, references: Any = None, sources: Any = None, **options: Any
    ) -> dict[str, Any] | None:
        """Score the rows added so far, followed by those given. A call that fails keeps the added rows.

        `lang` may hold a code for each of these rows. The score is then the average of the languages' scores.
        With `num_process`, every process must call it. Process 0 gets the score of all rows, the others None.
        """
        # Only the caller tells these calls from those of a user who wants one row's score.
        if sys._getframe(1).f_globals.get("__name__") == "lm_eval.api.task":
            raise InputError(_ROW_BY_ROW.format(self.scorer.name))
        exchange = self._exchange
        try:
            asked = options.pop("details", None)
            details = self._details if asked is None else check_option("details", asked, bool)
            languages = None if isinstance(options.get("lang"), str | None) else options.pop("lang")
            if exchange and languages is not None:
                raise InputError(
                    "With num_process, lang must be one code. Score each language in its own call."
                )
            scorer = self._scorer_with(options)
            has_rows = any(column is not None for column in (predictions, references, sources))
            given = self._check(predictions, references, sources) if has_rows else Batch.join([])
        except Exception as error:
            if exchange:
                with self._lock:
                    exchange.fail(error)
            raise
        if not exchange and not self._added:  # No lock is needed, so several threads can score at once.
            return self._score(scorer, given, languages, details)
        with self._lock:
            batches = exchange.gather(Batch.join(self._added), given) if exchange else [*self._added, given]
            result = None if self.process_id else self._score(scorer, Batch.join(batches), languages, details)
            if exchange:
                exchange.forget()
            self._added = []
            return result

    def add_batch(
        self, *, predictions: Any = None, references: Any = None, sources: Any = None, **unknown: Any
    ) -> None:
        """Check some rows and keep them for the next `compute`."""
        _refuse_inputs(unknown, ["predictions", "references", "sources"])
        batch = self._check(predictions, references, sources)
        if not len(batch):
            return
        self.scorer.check_rows(batch)
        with self._lock:
            if self._added:
                batch.check_joinable(self._added[0])
            self._added.append(batch)

    def add(
        self, *, prediction: Any = None, reference: Any = None, source: Any = None, **plural: Any
    ) -> None:
        """Check one row and keep it for the next `compute`."""
        # `evaluate.combine` spells these in the plural, as does the stock COMET module for its source.
        prediction = plural.pop("predictions", prediction)
        reference = plural.pop("references", reference)
        source = plural.pop("sources", source)
        _refuse_inputs(plural, ["prediction", "reference", "source"])
        self.add_batch(
            predictions=[prediction],
            references=None if reference is None and not self.scorer.needs_references else [reference],
            sources=None if source is None else [source],
        )

    def __len__(self) -> int:
        return sum(map(len, self._added))

    def __getstate__(self) -> dict[str, Any]:
        # `evaluate` binds copies of these methods to each instance, and they cannot be pickled.
        left_out = ("_lock", "_kept_scorers", "compute", "add", "add_batch")
        return {name: value for name, value in vars(self).items() if name not in left_out}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _added=list(state["_added"]), _lock=Lock())
        self._kept_scorers = lru_cache(_KEPT_SCORERS, typed=True)(self.scorer.with_options)

    def _build_data_dir(self) -> str:
        # `evaluate` would create a folder named after config_name, which for comet may be a model's path.
        return os.path.join(self._data_dir_root, self.name)

    def _make_exchange(self) -> Exchange:
        run = repr((self.config_name, self.experiment_id, self.num_process))
        folder = Path(self.data_dir, digest(run, length=16)).absolute()
        return Exchange(folder, self.process_id, self.num_process, self.timeout)

    def _check(self, predictions: Any, references: Any, sources: Any) -> Batch:
        batch = Batch.check(predictions, references, sources if self.scorer.uses_sources else None)
        if len(batch):
            self.scorer.check_columns(batch)
        return batch

    def _score(self, scorer: Scorer[Any], batch: Batch, languages: Any, details: bool) -> dict[str, Any]:
        if languages is None:
            report = scorer.result(scorer.measure(batch)).to_dict(details)
        else:
            report = score_languages(scorer, batch, languages).to_dict(details)
        if self.name == scorer.name:
            return report
        # Published under a second name, a module uses that name in its keys.
        return {key.replace(scorer.name, self.name, 1): value for key, value in report.items()}

    def _scorer_with(self, options: Mapping[str, Any]) -> Scorer[Any]:
        """Return the scorer for `compute`'s options. The last few are kept, and with them their models."""
        if not options:
            return self.scorer
        try:
            hash(tuple(options.values()))
        except TypeError:  # A list cannot be a key.
            return self.scorer.with_options(**options)
        is_file = isinstance(options.get("idf"), str | os.PathLike)  # It may change between calls.
        return self.scorer.with_options(**options) if is_file else self._kept_scorers(**options)


def _refuse_inputs(unknown: Mapping[str, Any], known: list[str]) -> None:
    for name in unknown:
        raise InputTypeError(f"{unknown_name('input', name, known)} Options go to load or compute.")
