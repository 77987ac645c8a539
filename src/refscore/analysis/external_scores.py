"""Scores that were made elsewhere, such as CLIPScore or a judge's, as results like our own."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError, unknown_name
from refscore._runtime.kernels import Floats
from refscore._runtime.messages import Option, Place, count_of
from refscore.analysis.columns import check_numbers, named_columns
from refscore.catalog import make_scorers
from refscore.core.groups import one_per_row
from refscore.core.result import Result
from refscore.core.scorer import Scorer
from refscore.core.statistics import Statistics, Sums
from refscore.core.user_function import call
from refscore.text.batch import Batch

#: Each system's column of numbers, or a function of (predictions, references) that returns one.
Scores: TypeAlias = Mapping[str, Iterable[float]] | Callable[..., Iterable[float]]


class ExternalScorer:
    """The scorer of a result whose scores were made elsewhere. A corpus gets the mean of its rows."""

    name = "outside"
    needs_corpus_pass = False

    def __init__(self, title: str, higher_is_better: bool) -> None:
        self.title, self.higher_is_better = title, higher_is_better
        self.keys = self.table_keys = (title,)

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        return {self.title: sums["score"] / sums["rows"]}

    def summary(self, result: Result) -> dict[str, Any]:
        return dict(result.values)

    def extras(self, result: Result) -> dict[str, Any]:
        return {}

    def title_of(self, key: str) -> str:
        return key

    def score_warning(self, result: Result) -> None:
        return None

    def result(self, scores: Floats) -> Result:
        """Return the result of one checked number per row. The number of references is unknown, so 0."""
        columns = {"score": scores, "rows": np.ones(len(scores)), "nrefs": np.zeros(len(scores))}
        better = "higher" if self.higher_is_better else "lower"
        settings = f"{self.name}|name:{self.title.replace('|', '/')}|better:{better}"
        return Result(self, Statistics(columns, settings, {}, (0, 0), {}, ()))


def check_lower(names: Iterable[str], known: Collection[str]) -> list[str]:
    """Check `lower_is_better`, which can name only the user's own columns."""
    if not isinstance(names, Iterable):
        raise InputTypeError(Option("lower_is_better"), f" takes names, such as {list(known)[:1]}.")
    listed = [names] if isinstance(names, str) else list(names)
    for name in listed:
        if name not in known:
            hint = unknown_name("column", name, known) if known else "None was given."
            raise InputError(Option("lower_is_better"), f" is for columns of your own. {hint}")
    return listed


def scorers_beside(own: Collection[str], metrics: Any, **options: Any) -> list[Scorer[Any]]:
    """Return the scorers of `metrics`, which may be left out if the user has scores of their own."""
    # Not `if metrics`: a loaded module is false until rows are added to it.
    named = () if metrics is None else metrics
    return [] if own and isinstance(named, Collection) and not named else make_scorers(named, **options)


def check_keys_differ(keys: list[str]) -> None:
    """Refuse an external score that would hide another."""
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"Two scores are named {repeated[0]!r}. Give yours another name in scores=.")


def results_of(title: str, given: Scores, higher: bool, batches: Mapping[str, Batch]) -> dict[str, Result]:
    """Return each system's result, from its column or from one call of the function."""
    scorer, name = ExternalScorer(title, higher), f"scores[{title!r}]"
    columns = {} if callable(given) else named_columns(given, name)
    results = {}
    for system, batch in batches.items():
        if not callable(given) and system not in columns:
            raise InputError(f"{name} has no column for the system {system!r}, only {list(columns)!r:.200}.")
        column = call(given, batch) if callable(given) else columns[system]
        place = f"{name}(systems[{system!r}])" if callable(given) else f"{name}[{system!r}]"
        values = check_numbers(one_per_row(column, place, len(batch)), place)
        if (missing := np.flatnonzero(np.isnan(values))).size:
            raise InputError(
                Place(place, int(missing[0])),
                f" is missing or NaN ({count_of(missing.size, 'row')} in all)."
                " Score those rows, or leave them out for every system.",
            )
        results[system] = scorer.result(values)
    return results
