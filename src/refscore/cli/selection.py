"""From `--metrics`, `--suite`, `--variant` and `--option` to scorers."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import UnionType
from typing import Any, Union, get_args, get_origin

from refscore.catalog import metric_name, scorer_class
from refscore.errors import InputError, unknown_name, warn
from refscore.io.corpus import naming_lines
from refscore.io.rows import Row
from refscore.scorers.base import Scorer
from refscore.scorers.result import Result
from refscore.text.batch import Batch

_DEFAULT_METRICS = ["bleu", "rouge", "meteor"]
#: Each suite's metrics. All of them take the variant of the suite's name.
_SUITES = {"coco": ["bleu", "meteor", "rouge", "cider_d", "spice"]}
_SLOW_METRICS = {"spice", "comet"}
_FLAG_WORDS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Choice:
    """The scorers of a run, and the scores of each that tables show."""

    scorers: list[Scorer[Any]]

    @property
    def uses_sources(self) -> bool:
        return any(scorer.uses_sources for scorer in self.scorers)

    def by_key(self, results: Iterable[Result]) -> dict[str, Result]:
        """Return the results under the keys that are shown. "bleu" would repeat the last of its orders."""
        shown = {key: result for result in results for key in result.scorer.keys}
        return {key: result for key, result in shown.items() if key != "bleu" or "bleu_1" not in shown}

    def try_out(self, rows: Sequence[Row], batches: Mapping[str, Batch]) -> None:
        """Score two rows, so that a metric that lacks a model or a column fails before the long work."""
        system, batch = next(iter(batches.items()))
        for scorer in self.scorers:
            if scorer.needs_references and not batch.references:
                raise InputError(
                    f"{scorer.name} needs references, and {rows[0].file.name} has none. Name their file with"
                    " --references, or their column with --reference-column."
                )
        for name, each in batches.items():
            if not any(map(str.strip, each.predictions)):
                warn(f"The first {len(each):,} prediction(s) of {name!r} are all empty. Check the column.")
        sample = next(batch.blocks(2))
        with naming_lines(rows, system):
            for scorer in self.scorers:
                scorer.measure(sample)


def choose(metrics: Sequence[str], suite: str | None, variant: str | None, options: Sequence[str]) -> Choice:
    """Build the scorers. A variant or an option goes to each of the metrics that has it."""
    if suite is not None and suite not in _SUITES:
        raise InputError(unknown_name("suite", suite, _SUITES))
    if suite and variant not in (None, suite):
        raise InputError("Give --suite or --variant, not both. For one metric, use --option bleu.variant=...")
    named = [name.strip().lower().replace("-", "_") for item in metrics for name in item.split(",")]
    names = dict.fromkeys(map(metric_name, filter(None, named))) or _SUITES.get(suite or "", _DEFAULT_METRICS)
    classes = {name: scorer_class(name) for name in names}
    if suite and "bleu" in classes:
        from refscore.scorers.bleu.by_order import BleuByOrder

        classes["bleu"] = BleuByOrder

    settings: dict[str, dict[str, Any]] = {name: {} for name in names}
    for name in settings.keys() & _SLOW_METRICS:
        settings[name]["progress_bar"] = sys.stderr.isatty()
    # Those that name their metric come last, so that they win.
    for option in sorted(options, key=lambda option: "." in option.partition("=")[0]):
        for name, setting in _read_option(option, classes).items():
            settings[name] |= setting
    if wanted := suite or variant:
        for name in _having_variant(wanted, classes, settings):
            settings[name].setdefault("variant", wanted)
    return Choice([classes[name](**settings[name]) for name in names])


def _having_variant(
    variant: str, classes: Mapping[str, type[Scorer[Any]]], settings: Mapping[str, Mapping[str, Any]]
) -> list[str]:
    having = [name for name, scorer in classes.items() if variant in scorer.variants]
    if not having:
        known = dict.fromkeys(known for scorer in classes.values() for known in scorer.variants)
        raise InputError(unknown_name("variant", variant, known))
    for name, scorer in classes.items():
        if name not in having and len(scorer.variants) > 1 and "variant" not in settings[name]:
            warn(f"{name} has no variant {variant!r}, and uses its default, {next(iter(scorer.variants))!r}.")
    return having


def _read_option(option: str, classes: Mapping[str, type[Scorer[Any]]]) -> dict[str, dict[str, Any]]:
    """Return what NAME=VALUE or METRIC.NAME=VALUE sets, by metric."""
    target, equals, text = option.partition("=")
    if not equals:
        raise InputError(f"--option takes NAME=VALUE or METRIC.NAME=VALUE, not {option!r}.")
    metric, _, name = target.strip().replace("-", "_").rpartition(".")
    if metric:
        metric = metric_name(metric)
        if metric not in classes:
            raise InputError(f"--option {option} is for {metric}, which is not among the metrics.")
        classes = {metric: classes[metric]}
    types = {metric: scorer.option_types() for metric, scorer in classes.items()}
    found = {metric: {name: _value(text, known[name])} for metric, known in types.items() if name in known}
    if not found:
        names = dict.fromkeys(name for known in types.values() for name in known)
        raise InputError(unknown_name(f"{' or '.join(classes)} option", name, names))
    return found


def _value(text: str, kind: Any) -> object:
    """Read a value as the option's type. What does not fit stays text, for the scorer to refuse."""
    kinds = list(_members(kind))
    if lists := [member for member in kinds if get_origin(member) is Sequence]:
        items = (item.strip(" '\"") for item in text.strip("[]()").split(","))
        return [_value(item, get_args(lists[0])[0]) for item in items if item]
    if bool in kinds and text.lower() in _FLAG_WORDS:
        return _FLAG_WORDS[text.lower()]
    for number in (int, float):
        if number in kinds:
            with suppress(ValueError):
                return number(text)
    return text


def _members(kind: Any) -> Iterable[Any]:
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else [kind]
