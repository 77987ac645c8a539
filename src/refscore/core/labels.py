"""Labels, which let several variants of one metric stand side by side."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Floats
from refscore._runtime.messages import CountedWarning
from refscore.core.average import Average
from refscore.core.result import Result
from refscore.core.scorer import Scorer
from refscore.core.statistics import Measurement, RowDetails, Statistics, Sums
from refscore.text.batch import Batch


class Labelled(Scorer[Any]):
    """Another scorer, whose results have a label in their keys and titles. The signature stays the same."""

    def __init__(self, scorer: Scorer[Any], label: str, title: str | None = None) -> None:
        self.inner = scorer = unlabelled(scorer)
        self.name, self._title = label, title or label  # type: ignore[misc]
        self.variants, self.variant = scorer.variants, scorer.variant  # type: ignore[misc]
        self.options, self.given, self._plain_options = scorer.options, scorer.given, scorer._plain_options
        self.raw, self.cleaner, self.tokenizer = scorer.raw, scorer.cleaner, scorer.tokenizer
        self.higher_is_better, self.reports_rows = scorer.higher_is_better, scorer.reports_rows
        self.needs_references, self.uses_sources = scorer.needs_references, scorer.uses_sources
        self.needs_corpus_pass = scorer.needs_corpus_pass
        #: Turns one of the other scorer's keys into ours.
        self.key_of = partial(_labelled_key, label, None if scorer.keys[1:] else scorer.keys[0])

    @property
    def title(self) -> str:
        return self._title

    def title_of(self, key: str) -> str:
        if key == self.name:
            return self._title
        return f"{self.inner.title_of(key.removeprefix(f'{self.name}_'))} ({self._title})"

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(map(self.key_of, self.inner.keys))

    @property
    def table_keys(self) -> tuple[str, ...]:
        return tuple(map(self.key_of, self.inner.table_keys))

    @property
    def option_names(self) -> Collection[str]:
        return self.inner.option_names

    def measure(self, batch: Batch) -> Statistics:
        measured = self.inner.measure(batch)
        details = tuple(partial(_labelled_details, self.key_of, block) for block in measured.details)
        return replace(measured, details=details)

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        return _renamed(self.key_of, self.inner.formulas(sums, segments=segments))

    def summary(self, result: Result) -> dict[str, Any]:
        return _renamed(self.key_of, self.inner.summary(without_label(result)))

    def extras(self, result: Result) -> dict[str, Any]:
        return _renamed(self.key_of, self.inner.extras(without_label(result)))

    def score_warning(self, result: Result) -> CountedWarning | None:
        return self.inner.score_warning(without_label(result))

    def check_rows(self, batch: Batch) -> None:
        self.inner.check_rows(batch)

    def inspect(self, batch: Batch) -> dict[CountedWarning, int]:
        return self.inner.inspect(batch)

    def repaired(self, batch: Batch) -> Batch:
        return self.inner.repaired(batch)

    def count_corpus(self, batch: Batch) -> Any:
        return self.inner.count_corpus(batch)

    def with_corpus(self, counts: Any) -> "Labelled":
        return Labelled(self.inner.with_corpus(counts), self.name, self._title)

    def with_options(self, **options: Any) -> "Labelled":
        return Labelled(self.inner.with_options(**options), self.name, self._title)

    def with_defaults(self, **options: Any) -> "Labelled":
        return Labelled(self.inner.with_defaults(**options), self.name, self._title)

    def for_single_texts(self) -> "Labelled":
        return Labelled(self.inner.for_single_texts(), self.name, self._title)

    def _measure(self, batch: Batch) -> Measurement:
        raise NotImplementedError("The other scorer measures the rows.")

    def _settings(self) -> Mapping[str, object]:
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Labelled, (self.inner, self.name, self._title)

    def __repr__(self) -> str:
        return f"{{{self.name!r}: {self.inner!r}}}"


def unlabelled(scorer: Scorer[Any]) -> Scorer[Any]:
    """Return the scorer behind a label, or the scorer itself if it has none."""
    return scorer.inner if isinstance(scorer, Labelled) else scorer


def without_label(result: Result) -> Result:
    """Return the same result under the metric's own keys."""
    if isinstance(result, Average):
        return Average({label: without_label(part) for label, part in result.groups.items()}, result._order)
    return Result(result.scorer.inner, result.statistics) if isinstance(result.scorer, Labelled) else result


def told_apart(scorers: Sequence[Scorer[Any]]) -> list[Scorer[Any]]:
    """Label the scorers that have a key in common by the settings in which they differ."""
    labelled = []
    for scorer in scorers:
        rivals = [other for other in scorers if set(other.keys) & set(scorer.keys)]
        own = [each for each in _settings_of(scorer) if any(each not in _settings_of(x) for x in rivals)]
        label, title = (
            f"{scorer.name}:{','.join(own)}",
            f"{scorer.title_of(scorer.keys[0])} ({', '.join(own)})",
        )
        if own == ["++"]:  # A suffix of the name, as in chrF++.
            label, title = f"{scorer.name}++", scorer.title
        if len(scorer.keys) > 1:
            title = ", ".join(own)
        labelled.append(Labelled(scorer, label, title) if own else scorer)
    keys = [key for scorer in labelled for key in scorer.keys]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise InputError(
            f"Two of the metrics give the key {repeated[0]!r}. Leave one out, or give each a label, as in"
            ' {"first": ..., "second": ...}.'
        )
    return labelled


def _settings_of(scorer: Scorer[Any]) -> list[str]:
    """Return the variant, unless it is the default, and the options that were given."""
    variant = [] if scorer.variant == next(iter(scorer.variants)) else [scorer.variant]
    options = {name: value for name, value in scorer.given.items() if name != "variant"}
    return variant + [
        f"{name}={x}" if isinstance(x, str | int | float) else name for name, x in options.items()
    ]


def _labelled_key(label: str, only_score: str | None, key: str) -> str:
    """The label replaces the key of a metric's only score, and goes before any other key."""
    if only_score and f"{key}_".startswith(f"{only_score}_"):
        return label + key.removeprefix(only_score)
    return f"{label}_{key}"


def _renamed(key_of: Callable[[str], str], values: Mapping[str, Any]) -> dict[str, Any]:
    return {key_of(key): value for key, value in values.items()}


def _labelled_details(key_of: Callable[[str], str], block: RowDetails) -> dict[str, list[Any]]:
    return _renamed(key_of, block())
