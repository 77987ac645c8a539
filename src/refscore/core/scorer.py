"""The path that every metric takes: check input, measure each segment, score the sums."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any, ClassVar, Generic, Protocol

import numpy as np

from refscore._runtime.errors import InputError, issue, unknown_name
from refscore._runtime.kernels import Floats
from refscore._runtime.locks import cached_property
from refscore._runtime.messages import CountedWarning
from refscore.core.languages import score_languages
from refscore.core.options import (
    Options,
    build_options,
    check_option,
    given_options,
    option_types,
    replaced_by,
)
from refscore.core.result import Result
from refscore.core.statistics import Measurement, Statistics, Sums
from refscore.text.batch import Batch
from refscore.text.cleaning.cleaner import Cleaner
from refscore.text.inspection.inspector import inspect, markdown
from refscore.text.inspection.shapes import empty_texts
from refscore.text.repairs import Repaired, cleaned, repair, unpadded
from refscore.text.tokenizers.base import Tokenizer

References = Iterable[str | Iterable[str]]

#: Larger inputs are measured in blocks of this many rows, which keeps time linear and memory flat.
BLOCK_ROWS = 20_000
#: Workers may differ in these options, because the signature says what each of them led to.
_LOCAL_OPTIONS = (
    "baseline_path", "device", "idf", "lang", "model", "model_dir", "model_type", "progress_bar", "tokenizer",
    "verbose",
)  # fmt: skip


class CorpusCounts(Protocol):
    """What a scorer has counted in some rows' references."""

    @property
    def documents(self) -> int: ...
    def merge(self, other: Any) -> "CorpusCounts": ...


class Scorer(ABC, Generic[Options]):
    """A metric with its options fixed. It is safe from several threads.

    A metric sets the class attributes and writes `_measure`, `formulas` and `_settings`. Construction
    should be cheap: load models on first use.
    """

    #: The module's name, which starts its result keys.
    name: ClassVar[str]
    #: A frozen dataclass, whose annotations the options are checked against.
    options_class: type[Options]
    #: The option values that each variant stands for. The first variant is the default. A variant may also
    #: set `keeps_empty_references`, if the tool that it matches counts an empty reference as a real one.
    variants: ClassVar[Mapping[str, Mapping[str, object]]]
    higher_is_better = True
    #: If false, `_measure` itself must say which of references and sources it lacks.
    needs_references = True
    uses_sources = False
    #: Whether a row's score depends on the other rows. If so, write `count_corpus` and `with_corpus`.
    needs_corpus_pass = False
    #: Whether `summary` lists every segment's score.
    reports_rows = False
    #: What splits the text, if anything does. There is a warning when it does not suit the text's script.
    tokenizer: Tokenizer | None = None

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        """Take the variant's values, then `options`."""
        # Command lines and YAML turn METEOR's "1.5" into a number.
        self.variant = next(iter(self.variants)) if variant is None else str(variant)
        if self.variant not in self.variants:
            raise InputError(unknown_name(f"{self.name} variant", variant, self.variants))
        #: The options that the user gave.
        self.given = given_options(self.options_class, options)
        #: Whether to score the text exactly as the official tool would, with nothing repaired or segmented.
        self.raw: bool = check_option("raw", options.pop("raw", None) or False, bool)
        self.cleaner = Cleaner(options.pop("clean", None))
        preset = dict(self.variants[self.variant])
        #: Whether an empty reference counts as a real one under `raw`. Otherwise it is dropped as padding.
        self.keeps_empty_references = bool(preset.pop("keeps_empty_references", False))
        self.options = build_options(self.options_class, self.name, preset, options)

    @classmethod
    def option_types(cls) -> dict[str, Any]:
        """Return the type of each option that the metric takes."""
        return {**option_types(cls.options_class), "variant": str, "clean": str, "raw": bool}  # type: ignore[arg-type]

    @property
    def option_names(self) -> Collection[str]:
        """The options that `with_options` takes."""
        return self.option_types()

    @classmethod
    def readiness(cls) -> list[tuple[str, bool, str]]:
        """For `refscore info`: each way to run the metric, whether it is ready, and a remark on that."""
        built_in = (name for name, values in cls.variants.items() if not values.get("soft"))
        return [(cls.name, True, "variants: " + ", ".join(built_in))]

    def score(
        self,
        predictions: Iterable[str],
        references: References | None = None,
        sources: Iterable[str] | None = None,
        *,
        lang: str | Iterable[str] | None = None,
    ) -> Result:
        """Score one prediction per row against its reference, or its list of references.

        If `lang` has a code for each row, each language is scored alone, and the result is their average.
        """
        batch = Batch.check(predictions, references, sources if self.uses_sources else None)
        return self.result(self.measure(batch)) if lang is None else score_languages(self, batch, lang)

    def statistics(
        self,
        predictions: Iterable[str],
        references: References | None = None,
        sources: Iterable[str] | None = None,
    ) -> Statistics:
        """Measure some rows, to be joined with others by `Statistics.merge` and scored by `result`."""
        return self.measure(Batch.check(predictions, references, sources if self.uses_sources else None))

    def result(self, statistics: Statistics) -> Result:
        """Turn statistics into scores, and issue the warnings that they carry."""
        if statistics.options != self._plain_options:
            raise InputError(f"These statistics are of {statistics.settings}, not of {self!r}.")
        result = Result(self, statistics)
        for warning in result.warnings:
            issue(warning)
        return result

    def measure(self, batch: Batch) -> Statistics:
        """Measure checked rows. Scorers that are given the same batch share its tokens."""
        self.check_columns(batch)
        return Statistics.merge(map(self._measure_block, batch.blocks(BLOCK_ROWS)))

    def check_columns(self, batch: Batch) -> None:
        """Refuse a batch that has no rows, or lacks the references that the metric needs."""
        if not len(batch):
            raise InputError("There are no rows to score: predictions is empty (or a used-up generator).")
        if self.needs_references and not batch.references:
            raise InputError(f"{self.name} needs references: one string, or one list of strings, per row.")

    def check_rows(self, batch: Batch) -> None:
        """Refuse now any row that measuring would refuse later. A metric with limits of its own adds them."""
        self.check_columns(batch)

    def inspect(self, batch: Batch) -> dict[CountedWarning, int]:
        """Return the warnings about these rows: what is repaired, and why their score may surprise."""
        scored, warnings, suspect_rows = self._repair(batch)
        if not self.raw:
            is_chosen = "tokenizer" not in vars(self.options) or "tokenizer" in self.given
            if self.tokenizer and self.tokenizer.name.startswith("unicode"):  # It composes all text.
                warnings = {each: rows for each, rows in warnings.items() if each.kind != "normal-form"}
            warnings = warnings | markdown(scored, [] if "markdown" in self.cleaner.names else suspect_rows)
            warnings |= inspect(scored, self.tokenizer, is_chosen=is_chosen)
        return warnings | empty_texts(batch, scored)

    def repaired(self, batch: Batch) -> Batch:
        """Return the rows as `_measure` gets them. Whatever else reads their text should call this."""
        return self._repair(batch).batch

    def count_corpus(self, batch: Batch) -> CorpusCounts:
        """Count what the scores of other rows depend on in these rows, such as document frequencies."""
        raise NotImplementedError

    def with_corpus(self, counts: Any) -> "Scorer[Options]":
        """Return a scorer for any part of a corpus, given the counts of the whole corpus."""
        raise NotImplementedError

    def with_options(self, **options: Any) -> "Scorer[Options]":
        """Return a scorer like this one, with some options changed."""
        changed = given_options(self.options_class, options)
        dropped = replaced_by(self.options_class, changed)
        kept = {name: value for name, value in self.given.items() if name not in dropped}
        return type(self)(**{**options, "variant": self.variant, **kept, **changed})

    def with_defaults(self, **options: Any) -> "Scorer[Options]":
        """Return a scorer with those of the options that this one takes, and has not been given."""
        unset = {name: options[name] for name in options.keys() - self.given if name in self.option_names}
        return self.with_options(**unset) if unset else self

    def for_language(self, lang: str | None) -> "Scorer[Options]":
        """Return the scorer for rows in this language. It is kept, and with it any model that it loads."""
        if lang is None or "lang" not in self.option_names:
            return self
        if lang not in self._language_scorers:
            self._language_scorers[lang] = self.with_options(lang=lang)
        return self._language_scorers[lang]

    def for_single_texts(self) -> "Scorer[Any]":
        """Return the scorer with which rewards and minimum Bayes risk rank single texts."""
        return self

    @property
    def title(self) -> str:
        """The metric's name as papers write it."""
        return self.name.upper()

    def title_of(self, key: str) -> str:
        """Return a result key as papers write it: ROUGE-L for rougeL."""
        kind = key.removeprefix(self.name).lstrip("_")
        return f"{self.title}-{kind}" if kind else self.title

    @property
    def keys(self) -> tuple[str, ...]:
        """The keys of `formulas` that are scores. The first is `Result.score`."""
        return (self.name,)

    @property
    def table_keys(self) -> tuple[str, ...]:
        """Those of `keys` that get a column in a table."""
        return self.keys

    @abstractmethod
    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        """Compute `keys`, and the extra numbers of `details=True`, item by item from summed statistics.

        The same code scores a corpus, each segment (`segments=True`) and each bootstrap resample. It must
        not load a model or touch the text.
        """

    def summary(self, result: Result) -> dict[str, Any]:
        """Return the default result of `compute`."""
        return {key: result.values[key] for key in self.keys}

    def extras(self, result: Result) -> dict[str, Any]:
        """Return what `details=True` adds for the corpus, beyond the numbers of `formulas`."""
        return {}

    @abstractmethod
    def _measure(self, batch: Batch) -> Measurement:
        """Return the statistics of each row."""

    @abstractmethod
    def _settings(self) -> Mapping[str, object]:
        """Return all that can change the number, for the signature, which leaves out a value of None.

        It is called after `_measure`, so it may use a model that has been loaded by then.
        """

    def score_warning(self, result: Result) -> CountedWarning | None:
        """Return a warning if the corpus score is probably not what was meant."""
        return None

    @cached_property
    def _language_scorers(self) -> dict[str, "Scorer[Options]"]:
        return {}

    @cached_property
    def _plain_options(self) -> Mapping[str, object]:
        """The options that formulas may depend on. Unlike `_settings`, they are known without a model."""
        options = {"name": self.name, "variant": self.variant, **vars(self.options)}
        return {
            name: value
            for name, value in options.items()
            if isinstance(value, str | float | int | tuple) and name not in _LOCAL_OPTIONS
        }

    def _try_long_rows(self, batch: Batch, characters: int) -> None:
        """Measure each row that has a longer text than this, only to see whether it is refused."""
        if max(map(len, batch.predictions + batch.references)) > characters:
            for row in batch.blocks(1):
                if max(map(len, row.predictions + row.references)) > characters:
                    self._measure_block(row)

    def _repair(self, batch: Batch) -> Repaired:
        if not self.raw:
            return repair(batch, self.cleaner)
        batch = cleaned(batch, self.cleaner)
        return Repaired(batch, {}, []) if self.keeps_empty_references else unpadded(batch)

    def _measure_block(self, batch: Batch) -> Statistics:
        warnings = {} if batch.is_inspected else self.inspect(batch)
        batch = self.repaired(batch)
        measured = self._measure(batch)
        columns = {name: np.asarray(column, np.float64) for name, column in measured.columns.items()}
        counts = batch.reference_counts()
        columns |= {"rows": np.ones(len(batch)), "nrefs": counts.astype(np.float64)}
        fields = {"variant": self.variant, **self._settings(), "raw": self.raw or None}
        fields["clean"] = self.cleaner.name
        settings = [f"{name}:{_format(value)}" for name, value in fields.items() if value is not None]
        return Statistics(
            columns,
            "|".join([self.name, *settings]),
            self._plain_options,
            (int(counts.min()), int(counts.max())),
            {warning: count for warning, count in {**warnings, **measured.warnings}.items() if count},
            () if measured.details is None else (measured.details,),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Only the options travel to another process, which loads its own models.
        return partial(type(self), self.variant, **self.given), ()

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r:.60}" for name, value in self.given.items())
        return f"{type(self).__name__}({self.variant!r}{options})"


def _format(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, tuple | list):
        return ",".join(map(_format, value))
    return str(value).replace("|", "/")
