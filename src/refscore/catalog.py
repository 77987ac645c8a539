"""The metrics by name."""

import importlib
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from refscore._runtime.errors import InputError, InputTypeError, unknown_name
from refscore._runtime.locks import NO_FORK

if TYPE_CHECKING:
    from refscore.core.scorer import Scorer
    from refscore.integrations.evaluate.module import ScorerMetric

    Metric: TypeAlias = str | Scorer[Any] | ScorerMetric | Mapping[Any, float]
    #: The ways in which a function that takes several metrics lets users name them.
    Metrics: TypeAlias = Metric | Iterable[Metric] | Mapping[str, Mapping[str, Any] | None]

#: Each metric's class name, in `metrics/<name>/<name>.py`. Its scorer's name adds "Scorer".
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
#: Second names. A module loaded by one uses it in its result keys.
ALIASES = {"cider": "cider_d"}


def metric_name(name: str) -> str:
    """Return the entry of `METRICS` or `BLENDS` that a user's name stands for."""
    found = ALIASES.get(name, name)
    if found not in METRICS | BLENDS:
        raise InputError(unknown_name("metric", name, METRICS | BLENDS))
    return found


def scorer_class(name: str) -> "type[Scorer[Any]]":
    """Import the named metric's scorer, and no other."""
    name = metric_name(name)
    with NO_FORK:
        module = importlib.import_module(f"refscore.scorers.{name}.scorer")
    found: type[Scorer[Any]] = getattr(module, f"{(METRICS | BLENDS)[name]}Scorer")
    return found


def make_scorers(metrics: "Metrics") -> "list[Scorer[Any]]":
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


def _as_scorer(metric: object) -> "Scorer[Any]":
    if isinstance(metric, str):
        return scorer_class(metric)()
    if _is_weighted(metric):
        return _blend(cast("Mapping[object, float]", metric))
    # Not isinstance: a module loaded from the Hub has its own copy of the classes.
    scorer: Any = getattr(metric, "scorer", metric)
    if isinstance(scorer, type) or not hasattr(scorer, "formulas"):
        raise InputTypeError(f"A metric is a name, a scorer or a loaded refscore module, not {metric!r:.80}.")
    return cast("Scorer[Any]", scorer)


def _is_weighted(metrics: object) -> bool:
    return isinstance(metrics, Mapping) and any(isinstance(value, Real) for value in metrics.values())


def _blend(weights: Mapping[object, float]) -> "Scorer[Any]":
    from refscore.core.blend import Blend, Term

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


def _scorer_of_key(key: str) -> "Scorer[Any]":
    """Return the scorer that gives a result such as "rougeL" or "bleu_2"."""
    import numpy as np

    known = list(METRICS | BLENDS)
    for name in filter(key.startswith, METRICS):
        scorer = scorer_class(name)()
        keys = scorer.formulas(defaultdict(lambda: np.ones(1)))
        # Options that are given later can add orders, such as "bleu_6".
        if key in keys or re.sub("[0-9]+", "1", key) in keys:
            return scorer
        known += [each for each in keys if each != name]
    raise InputError(unknown_name("metric or key", key, known))


def load(name: str, config_name: str | None = None, **options: Any) -> "ScorerMetric":
    """Return the named `evaluate` module from the installed package, with no network.

    `config_name` is the variant, or for comet the model. Options given here are the defaults of `compute`.
    """
    script = metric_name(name)
    if script in BLENDS:
        raise InputError(f"{name} has no module. It goes by name to reward, compare and compute_metrics.")
    module_class = getattr(importlib.import_module(f"refscore.metrics.{script}.{script}"), METRICS[script])
    module: ScorerMetric = module_class(config_name, **options)
    module.info.module_name = name
    return module
