"""Scoring several systems on one test set, to compare them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, get_args

from refscore._runtime.errors import InputError, InputTypeError, issue, recorded, unknown_name
from refscore._runtime.kernels import Offsets
from refscore._runtime.messages import in_system
from refscore.analysis.columns import named_columns
from refscore.analysis.comparison.results import Comparison
from refscore.analysis.comparison.significance import Test
from refscore.analysis.external_scores import (
    Scores,
    check_keys_differ,
    check_lower,
    results_of,
    scorers_beside,
)
from refscore.analysis.resampling import DEFAULT_SEED, check_resampling
from refscore.catalog import Metrics
from refscore.core.average import average_of, parts_of
from refscore.core.driver import Scorers, measure
from refscore.core.groups import errors_moved, one_per_row
from refscore.core.languages import by_language, rows_by_language
from refscore.core.result import Result
from refscore.core.scorer import References
from refscore.text.batch import Batch
from refscore.text.checks import as_list, check_texts


def compare(
    systems: Mapping[str, Iterable[str]],
    references: References | None,
    metrics: Metrics | None = None,
    *,
    sources: Iterable[str] | None = None,
    baseline: str | None = None,
    test: Test = "bootstrap",
    resamples: int = 1000,
    confidence: float = 0.95,
    seed: int = DEFAULT_SEED,
    ids: Iterable[Any] | None = None,
    scores: Mapping[str, Scores] | None = None,
    lower_is_better: Iterable[str] = (),
    lang: str | Iterable[str] | None = None,
    **options: Any,
) -> Comparison:
    """Score each system once, then resample its statistics for intervals and p-values.

    `systems` maps a name to that system's predictions. `metrics` holds names, suites, scorers, modules or
    functions, or maps labels to them. The baseline is the first system, unless another is named.
    `scores` adds your own by name: each system's column, or a function of (predictions, references) that
    returns one number per row. `lower_is_better` names those of them that count errors.
    `lang` and `options`, such as `tokenizer`, `clean` and `raw`, go to the metrics that have them. With a
    `lang` for each row, the comparison is of the languages' average, and its `groups` has each language's.

    >>> references = [f"the answer to it is {n}" for n in range(30)]
    >>> guesses = ["the answer to it is 7"] * 30
    >>> found = compare({"guess": guesses, "exact": references}, references, "bleu", resamples=999)
    >>> found.estimates["exact"]["bleu"]
    Estimate(score=1.0, low=1.0, high=1.0, p_value=0.001)
    >>> found.ranks()
    {'exact': 1, 'guess': 2}
    """
    if test not in get_args(Test):
        raise InputError(unknown_name("test", test, get_args(Test)))
    check_resampling(resamples, confidence, seed, least_resamples=2)
    with recorded() as issued:
        own = named_columns(scores, "scores")
        scorers = scorers_beside(own, metrics, lang=lang if isinstance(lang, str) else None, **options)
        check_keys_differ([*(key for scorer in scorers for key in scorer.keys), *own])
        lower = check_lower(lower_is_better, own)
        batches = _check_systems(systems, references, sources)
        if baseline is not None and baseline not in batches:
            raise InputError(unknown_name("baseline", baseline, batches))
        size = len(next(iter(batches.values())))
        if ids is not None:
            ids = list(one_per_row(ids, "ids", size))
        rows = {} if lang is None or isinstance(lang, str) else rows_by_language(lang, size)
        # The user's own scores come first, so that a bad column is refused before the long work.
        theirs = {name: results_of(name, own[name], name not in lower, batches) for name in own}
        measured = iter(_measure(scorers, batches, rows) if scorers else ())

    results = {}
    for system in batches:
        results[system] = {
            key: each for each in islice(measured, len(scorers)) for key in each.scorer.table_keys
        }
        results[system] |= {key: _averaged(each[system], rows) for key, each in theirs.items()}
    baseline = next(iter(batches)) if baseline is None else baseline
    settings = test, int(resamples), float(confidence), int(seed)
    found = Comparison(
        results, batches, baseline if len(batches) > 1 else None, *settings, ids, tuple(issued)
    )
    if len(rows) > 1:
        found.groups = found._parts(rows)
    for warning in found.warnings:
        if warning not in issued:
            issue(warning)
    return found


def _measure(scorers: Scorers, batches: Mapping[str, Batch], rows: dict[str, Offsets]) -> list[Result]:
    """Return the first system's result for each scorer, then the second system's, and so on."""

    def score(language: str | None, parts: Iterable[Batch]) -> list[Result]:
        own = [scorer.for_language(language) for scorer in scorers]
        measured = measure(own, dict(zip(batches, parts, strict=True)))
        return [result for row in measured.values() for result in map(Result, own, row)]

    return by_language(rows, list(batches.values()), score) if rows else score(None, batches.values())


def _averaged(result: Result, rows: Mapping[str, Offsets]) -> Result:
    groups = dict(zip(rows, parts_of(result, rows.values()), strict=True))
    return average_of(groups, rows.values()) if rows else result


def _check_systems(
    systems: Mapping[str, Iterable[str]], references: References | None, sources: Iterable[str] | None
) -> dict[str, Batch]:
    """Return a batch per system. They share their lists of references and sources."""
    if not hasattr(systems, "items"):
        raise InputTypeError(
            f"systems must map each system's name to its predictions, not be a {type(systems).__name__}."
        )
    columns = {}
    for name, predictions in systems.items():
        if not isinstance(name, str):
            raise InputTypeError(f"A system's name must be a string, not {name!r:.80}.")
        if name in columns:
            raise InputError(f"Two systems are named {name!r}.")
        with errors_moved(partial(in_system, system=name)):
            columns[name] = check_texts(as_list(predictions, f"systems[{name!r}]"), "predictions")
    if not columns:
        raise InputError("There are no systems to compare.")
    first = next(iter(columns))
    for name, texts in columns.items():
        if len(texts) != len(columns[first]):
            raise InputError(
                f"systems[{name!r}] has {len(texts)} rows and systems[{first!r}] has {len(columns[first])};"
                " every system needs one prediction per row."
            )
    shared = Batch.check(columns[first], references, sources)
    if not len(shared):
        raise InputError("There are no rows to score: predictions is empty (or a used-up generator).")
    return {name: replace(shared, predictions=texts) for name, texts in columns.items()}
