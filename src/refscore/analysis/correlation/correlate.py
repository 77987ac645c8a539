"""How well metrics agree with human ratings, for single segments and for whole systems."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias, overload

import numpy as np

from refscore._runtime.errors import InputError, recorded, unknown_name
from refscore._runtime.messages import Option
from refscore.analysis.columns import check_numbers, check_ratings, named_columns, number_labels
from refscore.analysis.correlation.levels import Settings, correlate_results
from refscore.analysis.correlation.results import Correlation, Correlations
from refscore.analysis.external_scores import ExternalScorer, check_keys_differ, check_lower, scorers_beside
from refscore.analysis.resampling import DEFAULT_SEED
from refscore.catalog import Metrics
from refscore.core.groups import errors_moved, rows_by_label, split_batch
from refscore.core.languages import among_all
from refscore.core.result import Result
from refscore.core.scorer import References, Scorer
from refscore.core.statistics import Statistics
from refscore.text.batch import Batch
from refscore.text.checks import as_list

Scores: TypeAlias = Iterable[float | None] | Result
#: For each output a rating or a list of them. None or NaN is missing.
Ratings: TypeAlias = Iterable[float | Iterable[float | None] | None]


@overload
def correlate(scores: Scores, human: Ratings, **options: Any) -> Correlation: ...
@overload
def correlate(scores: Mapping[str, Scores], human: Ratings, **options: Any) -> Correlations: ...
def correlate(  # type: ignore[misc]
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
    settings = Settings(systems, items, threshold, resamples, confidence, seed)
    is_several = isinstance(scores, Mapping) or hasattr(scores, "columns")
    columns: dict[str, Any] = named_columns(scores, "scores") if is_several else {"scores": scores}
    own = [name for name, column in columns.items() if not isinstance(column, Result)]
    if key is not None and len(own) == len(columns):
        raise InputError(Option("key", key), " picks a score of a Result, but scores holds plain numbers.")
    # A pandas Series has a name, which may say what its numbers are.
    rated = name if isinstance(name := getattr(human, "name", None), str) else "human"
    lower = check_lower(lower_is_better, dict.fromkeys([*own, "human", rated]))

    scored = {}
    for name, column in columns.items():
        if name in own:
            values = check_numbers(column, f"scores[{name!r}]" if is_several else "scores")
            scored[name] = ExternalScorer(name, name not in lower).result(values), name
            continue
        chosen = key or (name if name in column.values else column.scorer.keys[0])
        if chosen not in column.values:
            raise InputError(unknown_name("key", chosen, column.values))
        scored[name] = column, chosen
    found = correlate_results(scored, human, rated, "human" in lower or rated in lower, settings)
    return found if is_several else found["scores"]


def correlate_outputs(
    predictions: Iterable[str] | None,
    references: References | None,
    ratings: Mapping[str, Ratings],
    metrics: Metrics | None = None,
    *,
    sources: Iterable[str] | None = None,
    systems: Iterable[Hashable] | None = None,
    items: Iterable[Hashable] | None = None,
    scores: Mapping[str, Iterable[float | None]] | None = None,
    keys: Iterable[str] | None = None,
    lower_is_better: Iterable[str] = (),
    threshold: float = 0.0,
    resamples: int = 1000,
    confidence: float = 0.95,
    seed: int = DEFAULT_SEED,
    **options: Any,
) -> dict[str, Correlations]:
    """Score rated outputs, and return the metrics' correlations with each named column of `ratings`.

    Every column has one entry per output, as in `correlate`. `scores` adds your own columns by name, and
    `keys` picks among the metrics' scores, such as "rougeL". CIDEr scores each system as a corpus of its own.
    `options`, such as `lang`, go to the metrics that have them.

    >>> texts, right = ["a b c d", "a b c x", "a x y z"], ["a b c d"] * 3
    >>> found = correlate_outputs(texts, right, {"fluency": [5, 4, 1]}, "rouge", keys=["rouge1"], resamples=0)
    >>> found["fluency"]["rouge1"].segment["tau_b"].value
    1.0
    """
    systems = None if systems is None else as_list(systems, "systems")
    items = None if items is None else as_list(items, "items")
    settings = Settings(systems, items, threshold, resamples, confidence, seed)
    aspects = {name: as_list(column, name) for name, column in named_columns(ratings, "ratings").items()}
    if not aspects:
        raise InputError("There are no ratings to correlate with.")
    own = {
        name: check_numbers(column, f"scores[{name!r}]")
        for name, column in named_columns(scores, "scores").items()
    }
    lower = check_lower(lower_is_better, [*aspects, *own])

    scored = {}
    with recorded() as issued:
        if scorers := scorers_beside(own, metrics, **options):
            batch = Batch.check(predictions, references, sources)
            # Scoring may take long, so the other columns are checked first.
            for name, column in aspects.items():
                check_ratings(column, len(batch), name or "human")
            for name, labels in (("systems", systems), ("items", items)):
                if labels is not None:
                    number_labels(labels, name, len(batch), ())
            scored = _pick([_score(scorer, batch, systems) for scorer in scorers], keys)
    check_keys_differ([*scored, *own])
    for name, values in own.items():
        scored[name] = ExternalScorer(name, name not in lower).result(values), name

    found = {
        name: correlate_results(scored, aspects[name], name, name in lower, settings) for name in aspects
    }
    for each in found.values():
        each.update({name: replace(one, warnings=(*issued, *one.warnings)) for name, one in each.items()})
    return found


def _pick(results: list[Result], keys: Iterable[str] | None) -> dict[str, tuple[Result, str]]:
    main = {key: (result, key) for result in results for key in result.scorer.table_keys}
    every = {key: (result, key) for result in results for key in result.values} | main
    chosen = list(main) if keys is None else [keys] if isinstance(keys, str) else list(keys)
    for key in chosen:
        if key not in every:
            raise InputError(unknown_name("key", key, every))
    return {key: every[key] for key in chosen}


def _score(scorer: Scorer[Any], batch: Batch, systems: list[Hashable] | None) -> Result:
    if systems is None or not scorer.needs_corpus_pass:
        return scorer.result(replace(scorer.measure(batch), details=()))
    # Each system is scored alone. Otherwise CIDEr would count a reference once for every system.
    scorer.check_columns(batch)
    choices = list(rows_by_label(systems, len(batch)).values())
    parts = []
    for rows, alone in zip(choices, split_batch(batch, choices), strict=True):
        in_whole = partial(among_all, rows)
        with errors_moved(in_whole):
            part = scorer.measure(alone)
        warnings = {warning.moved(in_whole): count for warning, count in part.warnings.items()}
        parts.append(replace(part, warnings=warnings, details=(), unmergeable=None))
    (ordered,) = Statistics.merge(parts).parts([np.argsort(np.concatenate(choices))])
    return scorer.result(replace(ordered, details=()))
