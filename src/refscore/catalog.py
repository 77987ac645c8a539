"""The metrics by name."""

import importlib
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, Protocol, TypeAlias, cast, runtime_checkable

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError, refuse_other_release, unknown_name
from refscore._runtime.locks import NO_FORK
from refscore.core.blend import Blend, Term
from refscore.core.scorer import Scorer

#: Each metric's class in `metrics/<name>/<name>.py`. Its scorer has that name with "Scorer" added.
METRICS = {
    "bleu": "Bleu",
    "rouge": "Rouge",
    "meteor": "Meteor",
    "cider_d": "CiderD",
    "spice": "Spice",
    "comet": "Comet",
    "chrf": "Chrf",
    "ter": "Ter",
}
#: Metrics that are a weighted sum of others. They have a scorer, and no module.
BLENDS = {"spider": "Spider"}
#: The usual results tables: the metrics of each, and their variants.
SUITES: dict[str, dict[str, str | None]] = {
    "coco": dict.fromkeys(("bleu", "meteor", "rouge", "cider_d", "spice"), "coco"),
    "wmt": dict.fromkeys(("bleu", "chrf", "ter"), "sacrebleu"),
}
#: Other names of metrics. A module that is loaded by such a name uses it in its result keys.
ALIASES = {"cider": "cider_d"}


@runtime_checkable
class LoadedModule(Protocol):
    """One of our `evaluate` modules, described so that `evaluate` need not be imported."""

    scorer: Scorer[Any]


#: A name, a scorer, a module, or {metric: weight} for a weighted sum.
Metric: TypeAlias = str | Scorer[Any] | LoadedModule | Mapping[Any, float]
#: One metric, several of them, or {name: options}.
Metrics: TypeAlias = Metric | Iterable[Metric] | Mapping[str, Mapping[str, Any] | None]


def metric_name(name: str) -> str:
    """Return the entry of `METRICS` or `BLENDS` that a user's name stands for."""
    found = ALIASES.get(name, name)
    if found not in METRICS | BLENDS:
        raise InputError(unknown_name("metric", name, METRICS | BLENDS))
    return found


def scorer_class(name: str) -> type[Scorer[Any]]:
    """Import the named metric's scorer, and no other."""
    name = metric_name(name)
    with NO_FORK:
        module = importlib.import_module(f"refscore.scorers.{name}.scorer")
    found: type[Scorer[Any]] = getattr(module, f"{(METRICS | BLENDS)[name]}Scorer")
    return found


def make_scorers(metrics: Metrics) -> list[Scorer[Any]]:
    """Return a scorer for each name, scorer or loaded module, or for each name in {name: options}.

    {metric: weight} makes one scorer, of their weighted sum.
    """
    if _is_weighted(metrics):
        scorers = [_as_scorer(metrics)]
    elif isinstance(metrics, Mapping):
        named = cast("Mapping[str, Any]", metrics)
        scorers = [scorer_class(name)(**(options or {})) for name, options in named.items()]
    else:
        several = isinstance(metrics, Iterable) and not isinstance(metrics, str)
        scorers = [_as_scorer(metric) for metric in (metrics if several else [metrics])]  # type: ignore[union-attr]
    if not scorers:
        raise InputError(f"No metric is named. Choose from: {', '.join(METRICS)}.")
    keys = [key for scorer in scorers for key in scorer.keys]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"Two of the metrics give the key {repeated[0]!r}. Run them separately.")
    return scorers


def _as_scorer(metric: object) -> Scorer[Any]:
    if isinstance(metric, str):
        return scorer_class(metric)()
    if _is_weighted(metric):
        return _blend(cast("Mapping[object, float]", metric))
    scorer = metric.scorer if isinstance(metric, LoadedModule) else metric
    if not isinstance(scorer, Scorer):
        refuse_other_release(scorer)
        raise InputTypeError(f"A metric is a name, a scorer or a loaded refscore module, not {metric!r:.80}.")
    return scorer


def _is_weighted(metrics: object) -> bool:
    return isinstance(metrics, Mapping) and any(isinstance(value, Real) for value in metrics.values())


def _blend(weights: Mapping[object, float]) -> Scorer[Any]:
    terms: list[Term] = []
    for metric, weight in weights.items():
        if isinstance(weight, bool) or not isinstance(weight, Real) or not math.isfinite(weight):
            raise InputTypeError(f"In a blend, {metric!r} needs a number as its weight, not {weight!r:.80}.")
        if isinstance(metric, str) and metric not in METRICS | BLENDS | ALIASES:
            scorer, key = _scorer_of_key(metric), metric
        else:
            scorer = _as_scorer(metric)
            key = scorer.keys[0]
        terms.append(Term(scorer, key, float(weight)))
    return Blend(terms)


def _scorer_of_key(key: str) -> Scorer[Any]:
    """Return the scorer that gives a result such as "rougeL" or "bleu_2"."""
    known = list(METRICS | BLENDS)
    for name in filter(key.startswith, METRICS):
        scorer = scorer_class(name)()
        keys = scorer.formulas(defaultdict(lambda: np.ones(1)))
        # Options that are given later can add orders, such as "bleu_6".
        if key in keys or re.sub("[0-9]+", "1", key) in keys:
            return scorer
        known += [each for each in keys if each != name]
    raise InputError(unknown_name("metric or key", key, known))
