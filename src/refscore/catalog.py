"""The metrics by name, and the one way from what users call a metric to its scorer."""

import importlib
import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError, refuse_other_release, unknown_name
from refscore._runtime.locks import NO_FORK
from refscore.core.blend import Blend, Term
from refscore.core.labels import Labelled, told_apart
from refscore.core.options import check_option, share_out
from refscore.core.scorer import Scorer
from refscore.core.user_function import FunctionScorer
from refscore.text.languages import language_code

#: Each metric's scorer, whose class has this name with "Scorer" added.
METRICS = {
    "bleu": "Bleu",
    "rouge": "Rouge",
    "meteor": "Meteor",
    "cider_d": "CiderD",
    "spice": "Spice",
    "comet": "Comet",
    "chrf": "Chrf",
    "ter": "Ter",
    "bertscore": "Bert",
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
#: Settings that papers report under a name of their own: the title, the metric and its options.
SHORTHANDS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "chrf++": ("chrF++", "chrf", {"variant": "++"}),
    "spbleu": ("spBLEU", "bleu", {"variant": "sacrebleu", "tokenizer": "flores200"}),
}
_NAMES = (*METRICS, *BLENDS, *SHORTHANDS, *SUITES)
_COMMON_OPTIONS = ("lang", "tokenizer", "clean", "raw")


@runtime_checkable
class LoadedModule(Protocol):
    """One of our `evaluate` modules, described so that `evaluate` need not be imported."""

    scorer: Scorer[Any]


@runtime_checkable
class CombinedModules(Protocol):
    """What `evaluate.combine` returns."""

    evaluation_modules: list[Any]
    evaluation_module_names: list[str]


@dataclass
class Choice:
    """One metric that the user chose, before it gets the options that are meant for all."""

    metric: Scorer[Any] | type[Scorer[Any]]
    #: The options that were given for this metric alone.
    options: dict[str, Any] = field(default_factory=dict)
    label: str | None = None
    title: str | None = None
    #: The variant that its suite gives it, unless an option names another.
    variant: str | None = None

    @property
    def option_names(self) -> Collection[str]:
        return self.metric.option_names if isinstance(self.metric, Scorer) else self.metric.option_types()

    def build(self, defaults: Mapping[str, Any]) -> Scorer[Any]:
        """Return the scorer. Where it has set an option itself, `defaults` does not change it."""
        if isinstance(self.metric, Scorer):
            scorer = self.metric.with_options(**self.options) if self.options else self.metric
            share_out(defaults, [scorer.option_names], scorer.name)  # Refuses unknown names.
            scorer = scorer.with_defaults(**defaults) if defaults else scorer
        else:
            scorer = self.metric(**{"variant": self.variant, **defaults, **self.options})
        return scorer if self.label in (None, scorer.name) else Labelled(scorer, str(self.label), self.title)


#: A name, a scorer, a module, a user's function, or {metric: weight} for a weighted sum.
Metric: TypeAlias = str | Scorer[Any] | LoadedModule | Callable[..., Any] | Mapping[Any, float] | Choice
#: One metric or several, {name: options}, or {label: metric}.
Metrics: TypeAlias = Metric | Iterable[Metric] | Mapping[str, Any] | CombinedModules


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


def make_scorers(metrics: Metrics, **options: Any) -> list[Scorer[Any]]:
    """Return a scorer for each metric. An option goes to those that have it and do not set it themselves."""
    choices = list(choices_of(metrics))
    if not choices:
        raise InputError(f"No metric is named. Choose from: {', '.join(METRICS)}.")
    shares = _shares(choices, options)
    return told_apart([choice.build(share) for choice, share in zip(choices, shares, strict=True)])


def make_scorer(metric: Metrics, **options: Any) -> Scorer[Any]:
    """Return the scorer of a single metric. The options are meant for it alone, so they replace its own."""
    choices = list(choices_of(metric))
    if len(choices) != 1:
        raise InputError('Give one metric, or a weighted sum such as {"chrf": 0.5, "bleu": 0.5}.')
    return _with_own(choices, options)[0].build({})


def choices_of(metrics: object) -> Iterator[Choice]:
    """Yield each metric, in whatever form it was given."""
    if isinstance(metrics, Choice):
        yield metrics
    elif isinstance(metrics, str):
        yield from _named(metrics)
    elif isinstance(metrics, LoadedModule | Scorer):
        yield Choice(_checked_scorer(metrics if isinstance(metrics, Scorer) else metrics.scorer))
    elif isinstance(metrics, CombinedModules):
        for name, module in zip(metrics.evaluation_module_names, metrics.evaluation_modules, strict=True):
            yield from choices_of(module) if name == module.name else [_labelled(name, module)]
    elif isinstance(metrics, Mapping) and any(isinstance(value, Real) for value in metrics.values()):
        yield Choice(_blend(metrics))
    elif isinstance(metrics, Mapping):
        for name, value in metrics.items():
            if value is None or _is_options(value):
                yield from _with_own(list(choices_of(name)), value or {})
            else:
                yield _labelled(name, value)
    elif isinstance(metrics, Iterable) and not isinstance(metrics, bytes):
        for metric in metrics:
            yield from choices_of(metric)
    elif callable(metrics) and not isinstance(metrics, type):
        yield Choice(FunctionScorer(function=metrics))
    else:
        yield Choice(_checked_scorer(metrics))


def choices_in_suite(name: str, metrics: Metrics | None = None) -> list[Choice]:
    """Return a suite's metrics, or else `metrics`, with the suite's variant for those named in both."""
    if name not in SUITES:
        raise InputError(unknown_name("suite", name, SUITES))
    choices = list(choices_of(list(SUITES[name]) if metrics is None else metrics))
    for choice in choices:
        choice.variant = SUITES[name].get(choice.metric.name)
        if name == "coco" and choice.metric is scorer_class("bleu") and not choice.label:
            # COCO's table has a column for each order.
            choice.metric = importlib.import_module(choice.metric.__module__).BleuByOrder
    return choices


def _named(text: str) -> list[Choice]:
    """Read a name such as "bleu", "bleu:sacrebleu", "chrF++" or "wmt"."""
    name, variant = _name_and_variant(text)
    if name not in _NAMES:
        raise InputError(unknown_name("metric", text.partition(":")[0], _NAMES))
    if name in SUITES:
        choices = choices_in_suite(name)
    elif name in SHORTHANDS:
        title, metric, options = SHORTHANDS[name]
        choices = [Choice(scorer_class(metric), dict(options), name, title)]
    else:
        choices = [Choice(scorer_class(name))]
    return _with_own(choices, {"variant": variant}) if variant else choices


def _name_and_variant(text: str) -> tuple[str, str]:
    name, _, variant = text.strip().partition(":")
    name = name.lower().replace("-", "_")
    return ALIASES.get(name, name), variant


def _with_own(choices: Sequence[Choice], options: Mapping[str, Any]) -> list[Choice]:
    pairs = zip(choices, _shares(choices, options), strict=True)
    return [replace(choice, options=choice.options | share) for choice, share in pairs]


def _labelled(label: object, metric: object) -> Choice:
    choices = list(choices_of(metric))
    if not isinstance(label, str) or not label or len(choices) != 1:
        raise InputError(f"A label is a string that stands for one metric, unlike {label!r:.80}.")
    return replace(choices[0], label=label, title=None)


def _is_options(value: object) -> bool:
    """Whether a dictionary holds options, and not a weighted sum or another {name: options}."""
    return isinstance(value, Mapping) and all(
        isinstance(key, str)
        and _name_and_variant(key)[0] not in _NAMES
        and not (key.startswith(_NAMES) and isinstance(each, Real))  # A weight for a key such as "rougeL".
        for key, each in value.items()
    )


def _shares(choices: Sequence[Choice], options: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Give each metric the options that it takes. Only `lang` may be of use to none of them."""
    kept = {name: each for name, each in options.items() if each is not None or name not in _COMMON_OPTIONS}
    if "lang" in kept and not any("lang" in choice.option_names for choice in choices):
        language_code(check_option("lang", kept.pop("lang"), str))
    if len(choices) == 1:  # It checks the names itself, and may know other spellings of them.
        return [kept]
    names = " or ".join(dict.fromkeys(choice.metric.name for choice in choices))
    return share_out(kept, [choice.option_names for choice in choices], names)


def _checked_scorer(scorer: object) -> Scorer[Any]:
    if not isinstance(scorer, Scorer):
        refuse_other_release(scorer)
        raise InputTypeError(
            f"A metric is a name, a scorer, a loaded refscore module or a function, not {scorer!r:.80}."
        )
    return scorer


def _blend(weights: Mapping[Any, float]) -> Scorer[Any]:
    terms: list[Term] = []
    for metric, weight in weights.items():
        if isinstance(weight, bool) or not isinstance(weight, Real) or not math.isfinite(weight):
            raise InputTypeError(f"In a blend, {metric!r} needs a number as its weight, not {weight!r:.80}.")
        if isinstance(metric, str) and _name_and_variant(metric)[0] not in _NAMES:
            scorer, key = _scorer_of_key(metric), metric
        else:
            scorer = make_scorer(metric)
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
