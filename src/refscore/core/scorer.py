"""The path that every metric takes: check input, measure each segment, score the sums."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, ClassVar, Generic, Protocol

import numpy as np

from refscore._runtime.errors import InputError, issue, unknown_name
from refscore._runtime.kernels import Floats
from refscore._runtime.locks import cached_property
from refscore._runtime.messages import CountedWarning
from refscore.core.fingerprint import fingerprint
from refscore.core.options import Options, build_options, check_option, option_types
from refscore.core.result import Result
from refscore.core.statistics import Measurement, Statistics, Sums
from refscore.text.batch import Batch
from refscore.text.checks import MAX_CHARACTERS
from refscore.text.cleaning.cleaner import Cleaner
from refscore.text.inspection.inspector import inspect, markdown
from refscore.text.inspection.shapes import empty_texts
from refscore.text.repairs import Repaired, cleaned, repair, unpadded
from refscore.text.tokenizers.base import Tokenizer

References = Iterable[str | Iterable[str]]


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
    #: The option values that each variant stands for. The first is the default.
    variants: ClassVar[Mapping[str, Mapping[str, object]]]
    #: The option that `evaluate`'s `config_name` sets.
    config_option: ClassVar[str] = "variant"
    #: Larger inputs are measured in blocks of this many rows, which keeps time linear and memory flat.
    block_rows: ClassVar[int] = 20_000
    #: Options in which workers may differ, because the settings say what they stand for.
    local_options: ClassVar[tuple[str, ...]] = ()
    #: An option given later replaces these earlier ones, which say the same thing in another way.
    supersedes: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    #: Options for which None is a value. For any other, it counts as not given.
    nullable_options: ClassVar[tuple[str, ...]] = ()
    higher_is_better = True

    #: Whether, with `raw`, an empty reference counts as a real one, as it does in the tool being matched.
    keeps_empty_references = False
    #: Whether text is put in NFC even where a row's sides agree, to be looked up in other rows' counts.
    always_composes = False
    #: If false, `_measure` itself must say which of references and sources it lacks.
    needs_references = True
    uses_sources = False
    #: Whether `evaluate` modules may keep this scorer for later calls with equal options.
    reusable = True
    #: Whether a row's score depends on the other rows. If so, write `count_corpus` and `with_corpus`.
    needs_corpus_pass = False
    #: Whether `summary` lists every segment's score.
    reports_rows = False
    #: `_measure` refuses no row whose texts are at most this long. `check_rows` tries the others.
    safe_characters = MAX_CHARACTERS
    #: What splits the text, if anything does. The inspection says when it does not suit the script.
    tokenizer: Tokenizer | None = None

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        """Take the variant's values, then `options`."""
        # Command lines and YAML turn METEOR's "1.5" into a number.
        self.variant = next(iter(self.variants)) if variant is None else str(variant)
        if self.variant not in self.variants:
            raise InputError(unknown_name(f"{self.name} variant", variant, self.variants))
        #: The options that the user gave.
        self.given = self._given(options)
        values = {**options, **self.variants[self.variant], **self.given}
        #: Whether to score the text exactly as the official tool would, with nothing repaired or segmented.
        self.raw: bool = check_option("raw", values.pop("raw", None) or False, bool)
        self.cleaner = Cleaner(values.pop("clean", None))
        self.options = build_options(self.options_class, self.name, values)
        functions = [*filter(callable, vars(self.options).values()), *self.cleaner.functions]
        self._code = fingerprint(functions) if functions else None

    @classmethod
    def option_types(cls) -> dict[str, Any]:
        """Return the type of each option that the metric takes."""
        return {**option_types(cls.options_class), "variant": str, "clean": str, "raw": bool}  # type: ignore[arg-type]

    @classmethod
    def readiness(cls) -> list[tuple[str, bool, str]]:
        """For each way to run the metric: a label, whether it can run now, and what it has or lacks."""
        return [(cls.name, True, "variants: " + ", ".join(name for name in cls.variants if name != "soft"))]

    def score(
        self,
        predictions: Iterable[str],
        references: References | None = None,
        sources: Iterable[str] | None = None,
    ) -> Result:
        """Score one prediction per row against its reference, or its list of references."""
        return self.result(self.statistics(predictions, references, sources))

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
        return Statistics.merge(map(self._measure_block, batch.blocks(self.block_rows)))

    def check_columns(self, batch: Batch) -> None:
        """Refuse a batch that has no rows, or lacks the references that the metric needs."""
        if not len(batch):
            raise InputError("There are no rows to score: predictions is empty (or a used-up generator).")
        if self.needs_references and not batch.references:
            raise InputError(f"{self.name} needs references: one string, or one list of strings, per row.")

    def check_rows(self, batch: Batch) -> None:
        """Refuse now any row that measuring would refuse later."""
        self.check_columns(batch)
        if max(map(len, batch.predictions + batch.references)) > self.safe_characters:
            for row in batch.blocks(1):
                if max(map(len, row.predictions + row.references)) > self.safe_characters:
                    self._measure_block(row)

    def inspect(self, batch: Batch) -> dict[CountedWarning, int]:
        """Return what is repaired in the rows, and the signs that their score may surprise."""
        scored, warnings, suspect_rows = self._repair(batch)
        if not self.raw:
            is_chosen = not hasattr(self.options, "tokenizer") or "tokenizer" in self.given
            if self.tokenizer and self.tokenizer.name.startswith("unicode"):  # It composes all text.
                warnings = {each: rows for each, rows in warnings.items() if each.kind != "normal-form"}
            warnings = warnings | markdown(scored, [] if "markdown" in self.cleaner.names else suspect_rows)
            warnings |= inspect(scored, self.tokenizer, is_chosen=is_chosen)
        return warnings | empty_texts(batch, scored)

    def repaired(self, batch: Batch) -> Batch:
        """Return the rows as `_measure` gets them. Whatever else reads their text should call this."""
        return self._repair(batch).batch

    def count_corpus(self, batch: Batch) -> CorpusCounts:
        """Count what a row's score needs to know of these rows."""
        raise NotImplementedError

    def with_corpus(self, counts: Any) -> "Scorer[Options]":
        """Return a scorer for parts of the corpus that has these counts in all."""
        raise NotImplementedError

    def with_options(self, **options: Any) -> "Scorer[Options]":
        """Return a scorer like this one, with some options changed."""
        changed = self._given(options)
        dropped = [partner for name in changed for partner in self.supersedes.get(name, ())]
        kept = {name: value for name, value in self.given.items() if name not in dropped}
        return type(self)(**{**options, "variant": self.variant, **kept, **changed})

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
        """Name all that can change the number, for the signature. None is left out. Runs after `_measure`."""

    def score_warning(self, result: Result) -> CountedWarning | None:
        """Return a warning if the corpus score is probably not what was meant."""
        return None

    @cached_property
    def _plain_options(self) -> Mapping[str, object]:
        """The options that formulas may depend on. Unlike `_settings`, they are known without a model."""
        options = {"name": self.name, "variant": self.variant, **vars(self.options)}
        return {
            name: value
            for name, value in options.items()
            if isinstance(value, str | float | int | tuple) and name not in self.local_options
        }

    def _given(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: value
            for name, value in options.items()
            if value is not None or name in self.nullable_options
        }

    def _repair(self, batch: Batch) -> Repaired:
        if not self.raw:
            return repair(batch, self.cleaner, always_composes=self.always_composes)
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
        fields |= {"clean": self.cleaner.name, "code": self._code}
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
        return partial(type(self), self.variant, **self.given), (), {"_code": self._code}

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
