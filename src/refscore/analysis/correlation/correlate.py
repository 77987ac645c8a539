"""How well metrics agree with human ratings, for single segments and for whole systems."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeAlias, overload

from refscore._runtime.errors import InputError, unknown_name
from refscore._runtime.messages import Option
from refscore.analysis.correlation.agreement import Correlation, Correlations
from refscore.analysis.correlation.study import Ratings, Scored, Settings, correlate_scored
from refscore.analysis.external_scores import Outside, check_lower, named_columns
from refscore.analysis.ratings import check_numbers
from refscore.analysis.resampling import DEFAULT_SEED
from refscore.core.result import Result

__all__ = ["Correlation", "correlate"]

Scores: TypeAlias = Iterable[float | None] | Result


@overload
def correlate(
    scores: Scores,
    human: Ratings,
    *,
    systems: Iterable[Hashable] | None = ...,
    items: Iterable[Hashable] | None = ...,
    key: str | None = ...,
    threshold: float = ...,
    resamples: int = ...,
    confidence: float = ...,
    seed: int = ...,
    lower_is_better: Iterable[str] = ...,
) -> Correlation: ...
@overload
def correlate(
    scores: Mapping[str, Scores],
    human: Ratings,
    *,
    systems: Iterable[Hashable] | None = ...,
    items: Iterable[Hashable] | None = ...,
    key: str | None = ...,
    threshold: float = ...,
    resamples: int = ...,
    confidence: float = ...,
    seed: int = ...,
    lower_is_better: Iterable[str] = ...,
) -> Correlations: ...
def correlate(
    scores: Scores | Mapping[str, Scores],
    human: Ratings,
    *,
    systems: Iterable[Hashable] | None = None,
    items: Iterable[Hashable] | None = None,
    key: str | None = None,
    threshold: float = 0.0,
    resamples: int = 1000,
    confidence: float = 0.95,
    seed: int = DEFAULT_SEED,
    lower_is_better: Iterable[str] = (),
) -> Correlation | Correlations:
    """Correlate a metric's scores with human ratings.

    Every column has one entry per rated output. `human` holds a rating or a list of them, with None or
    NaN where one is missing. `systems` names what wrote each output, and `items` the input it was for.
    `scores` holds numbers, or is a `Result`, of which `key` picks a score; a system then gets its corpus
    score and not the mean of its rows. Relative ranking skips pairs rated less than `threshold` apart.
    `resamples=0` leaves out the intervals.

    If `scores` maps names to several metrics' scores, the result is `Correlations`, which can test them
    against each other. `lower_is_better` names the columns that count errors: "human", "scores", or a name
    in that mapping. A `Result`, such as TER's, knows its own direction.

    >>> found = correlate([0.1, 0.4, 0.3, 0.9], [1, 2, 3, 4], resamples=0)
    >>> round(found.segment["spearman"].value, 2)
    0.8
    """
    settings = Settings.check(threshold, resamples, confidence, seed)
    is_several = isinstance(scores, Mapping) or hasattr(scores, "columns")
    columns: dict[str, Any] = named_columns(scores, "scores") if is_several else {"scores": scores}
    # Not isinstance: a module loaded from the Hub has its own copy of the class.
    own = [name for name, column in columns.items() if not hasattr(column, "segment_scores")]
    if key is not None and len(own) == len(columns):
        raise InputError(Option("key", key), " picks a score of a Result, but scores holds plain numbers.")
    # A pandas Series has a name, which may say what its numbers are.
    rated = name if isinstance(name := getattr(human, "name", None), str) else "human"
    lower = check_lower(lower_is_better, dict.fromkeys([*own, "human", rated]))

    scored = {}
    for name, column in columns.items():
        if name in own:
            values = check_numbers(column, f"scores[{name!r}]" if is_several else "scores")
            scored[name] = Scored(Outside(name, name not in lower).result(values), name)
            continue
        chosen = key or (name if name in column.values else column.scorer.keys[0])
        if chosen not in column.values:
            raise InputError(unknown_name("key", chosen, column.values))
        scored[name] = Scored(column, chosen)
    counts_errors = "human" in lower or rated in lower
    found = correlate_scored(scored, human, rated, counts_errors, systems, items, settings)
    return found if is_several else found["scores"]
