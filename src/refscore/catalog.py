"""The metrics by name."""

import importlib
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from refscore.errors import InputError, InputTypeError, unknown_name

if TYPE_CHECKING:
    from refscore.integrations.evaluate.module import ScorerMetric
    from refscore.scorers.base import Scorer

    Metric: TypeAlias = str | Scorer[Any] | ScorerMetric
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
}
#: Second names. A module loaded by one uses it in its result keys.
ALIASES = {"cider": "cider_d"}


def metric_name(name: str) -> str:
    """Return the entry of `METRICS` that a user's name stands for."""
    found = ALIASES.get(name, name)
    if found not in METRICS:
        raise InputError(unknown_name("metric", name, METRICS))
    return found


def scorer_class(name: str) -> "type[Scorer[Any]]":
    """Import the named metric's scorer, and no other."""
    name = metric_name(name)
    found: type[Scorer[Any]] = getattr(
        importlib.import_module(f"refscore.scorers.{name}.scorer"), f"{METRICS[name]}Scorer"
    )
    return found


def make_scorers(metrics: "Metrics") -> "list[Scorer[Any]]":
    """Return a scorer for each name, scorer or loaded module, or for each name in {name: options}."""
    if isinstance(metrics, Mapping):
        scorers = [scorer_class(name)(**(options or {})) for name, options in metrics.items()]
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
    # Not isinstance: a module loaded from the Hub has its own copy of the classes.
    scorer: Any = getattr(metric, "scorer", metric)
    if isinstance(scorer, type) or not hasattr(scorer, "formulas"):
        raise InputTypeError(f"A metric is a name, a scorer or a loaded refscore module, not {metric!r:.80}.")
    return cast("Scorer[Any]", scorer)


def load(name: str, config_name: str | None = None, **options: Any) -> "ScorerMetric":
    """Return the named `evaluate` module from the installed package, with no network.

    `config_name` is the variant, or for comet the model. Options given here are the defaults of `compute`.
    """
    script = metric_name(name)
    module_class = getattr(importlib.import_module(f"refscore.metrics.{script}.{script}"), METRICS[script])
    module: ScorerMetric = module_class(config_name, **options)
    module.info.module_name = name
    return module
