"""From rated outputs to correlations: scoring them, then setting each kind of rating against the scores."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from refscore._runtime.errors import InputError, RefscoreError, recorded, unknown_name
from refscore._runtime.kernels import Offsets
from refscore._runtime.messages import Place
from refscore.analysis.comparison.systems import split_systems
from refscore.analysis.correlation.agreement import Correlations
from refscore.analysis.correlation.study import Ratings, Scored, Settings, correlate_scored
from refscore.analysis.external_scores import Outside, check_keys_differ, check_lower, named_columns
from refscore.analysis.ratings import check_numbers, check_ratings, number_labels
from refscore.analysis.resampling import DEFAULT_SEED
from refscore.catalog import make_scorers
from refscore.core.groups import rows_by_label
from refscore.core.result import Result
from refscore.core.scorer import References, Scorer
from refscore.core.statistics import Statistics
from refscore.text.batch import Batch
from refscore.text.checks import as_list

if TYPE_CHECKING:
    from refscore.catalog import Metrics


def correlate_outputs(
    predictions: Iterable[str] | None,
    references: References | None,
    ratings: Mapping[str, Ratings],
    metrics: "Metrics | None" = None,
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
) -> dict[str, Correlations]:
    """Score rated outputs, and return the metrics' correlations with each named column of `ratings`.

    Every column has one entry per output, as in `correlate`. `scores` adds your own columns by name, and
    `keys` picks among the metrics' scores, such as "rougeL". CIDEr scores each system as a corpus of its own.

    >>> texts, right = ["a b c d", "a b c x", "a x y z"], ["a b c d"] * 3
    >>> found = correlate_outputs(texts, right, {"fluency": [5, 4, 1]}, "rouge", keys=["rouge1"], resamples=0)
    >>> found["fluency"]["rouge1"].segment["tau_b"].value
    1.0
    """
    settings = Settings.check(threshold, resamples, confidence, seed)
    aspects = {name: as_list(column, name) for name, column in named_columns(ratings, "ratings").items()}
    if not aspects:
        raise InputError("There are no ratings to correlate with.")
    own = {
        name: check_numbers(column, f"scores[{name!r}]")
        for name, column in named_columns(scores, "scores").items()
    }
    lower = check_lower(lower_is_better, [*aspects, *own])
    systems = None if systems is None else as_list(systems, "systems")
    items = None if items is None else as_list(items, "items")

    scored = {}
    with recorded() as issued:
        if metrics or not own:
            scorers = make_scorers(metrics or ())
            batch = Batch.check(predictions, references, sources)
            # Scoring may take long, so the other columns are checked first.
            for name, column in aspects.items():
                check_ratings(column, len(batch), name or "human")
            for name, labels in (("systems", systems), ("items", items)):
                if labels is not None:
                    number_labels(labels, name, len(batch), ())
            scored = _pick([_score(scorer, batch, systems) for scorer in scorers], keys)
    check_keys_differ([*scored, *own])
    scored |= {
        name: Scored(Outside(name, name not in lower).result(values), name) for name, values in own.items()
    }

    found = {
        name: correlate_scored(scored, column, name, name in lower, systems, items, settings)
        for name, column in aspects.items()
    }
    for each in found.values():
        each.update({name: replace(one, warnings=(*issued, *one.warnings)) for name, one in each.items()})
    return found


def _pick(results: list[Result], keys: Iterable[str] | None) -> dict[str, Scored]:
    main = {key: Scored(result, key) for result in results for key in result.scorer.table_keys}
    every = {key: Scored(result, key) for result in results for key in result.values} | main
    chosen = list(main) if keys is None else [keys] if isinstance(keys, str) else list(keys)
    for key in chosen:
        if key not in every:
            raise InputError(unknown_name("key", key, every))
    return {key: every[key] for key in chosen}


def _score(scorer: Scorer[Any], batch: Batch, systems: list[Hashable] | None) -> Result:
    if systems is None or not scorer.needs_corpus_pass:
        return scorer.result(scorer.measure(batch).without_details())
    # Together, a reference would be counted once for every system that has it.
    scorer.check_columns(batch)
    choices = list(rows_by_label(systems, len(batch)).values())
    parts = []
    for rows, alone in zip(choices, split_systems({"": batch}, choices), strict=True):
        in_whole = partial(_in_whole, rows)
        try:
            part = scorer.measure(alone[""])
        except RefscoreError as error:
            error.move(in_whole)
            raise
        warnings = {warning.moved(in_whole): count for warning, count in part.warnings.items()}
        parts.append(replace(part, warnings=warnings, details=(), unmergeable=None))
    (ordered,) = Statistics.merge(parts).parts([np.argsort(np.concatenate(choices))])
    return scorer.result(ordered.without_details())


def _in_whole(rows: Offsets, place: Place) -> Place:
    return place if place.row is None else replace(place, row=int(rows[place.row]))
