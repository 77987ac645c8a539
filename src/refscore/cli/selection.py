"""From `--metrics`, `--suite`, `--variant` and `--option` to scorers."""

import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from refscore._runtime.errors import InputError, unknown_name, warn
from refscore.catalog import BLENDS, METRICS, SUITES, metric_name, scorer_class
from refscore.cli.parser import Parser
from refscore.core.scorer import Scorer
from refscore.suites import members_of
from refscore.text.batch import Batch
from refscore.text.cleaning.cleaner import REPAIRS

Classes = Mapping[str, type[Scorer[Any]]]

_DEFAULT = list(METRICS)[:3]
_SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def metric_flags(parser: Parser, *, only: str | None = None, default: Sequence[str] = _DEFAULT) -> None:
    """Add the flags that name metrics, unless there is `only` one, and those that set their options."""
    add = parser.group("metrics")
    parser.set_defaults(default_metrics=[only] if only else default, metrics=[], suite=None, clean=[])
    if not only:
        known = ", ".join(METRICS | BLENDS)
        add("--metrics -m", "NAME...", f"Of {known}. By default: {', '.join(default)}.")
        add("--suite", "NAME", f"The metrics and variants of a usual table: {' or '.join(SUITES)}.")
        add("--clean", "NAME...", f"Repair the predictions: llm, {', '.join(REPAIRS)}.")
    add("--raw", None, "Take the text as the official tool would, with no repairs or segmentation.")
    add("--variant", "NAME", "Such as coco or sacrebleu.")
    add("--lang", "CODE", "The language of the texts, such as ko. It also picks caption_ko.")
    add("--tokenizer", "NAME", "Such as 13a, intl, char, ptb or none.")
    add("--option", "NAME=VALUE...", "For each metric that has it; METRIC.NAME=VALUE is for one.")


def scorers_of(flags: Namespace) -> list[Scorer[Any]]:
    """Build the scorers. A variant or an option goes to each of the metrics that has it."""
    if flags.suite and flags.variant not in (None, flags.suite):
        raise InputError("Give --suite or --variant, not both. For one metric: --option METRIC.variant=NAME")
    variants = members_of(flags.suite) if flags.suite else {}
    members = {scorer.name: scorer for scorer in variants}
    named = [name.strip().lower().replace("-", "_") for item in flags.metrics for name in item.split(",")]
    if named == ["none"] and vars(flags).get("score_column"):
        return []
    names = list(map(metric_name, filter(None, named))) or members or flags.default_metrics
    classes = {name: members.get(name) or scorer_class(name) for name in names}

    settings: dict[str, dict[str, Any]] = {name: {"variant": variants.get(classes[name])} for name in classes}
    for name, scorer in classes.items():
        if getattr(scorer.options_class, "progress_bar", None) is False:  # As the stock module has it.
            settings[name]["progress_bar"] = sys.stderr.isatty()
        if flags.lang and "lang" in scorer.option_types():  # It may be meant for the columns alone.
            settings[name]["lang"] = flags.lang
    given = {"tokenizer": flags.tokenizer, "clean": ",".join(flags.clean), "raw": flags.raw}
    short = [f"{name}={value}" for name, value in given.items() if value]
    # Those that name their metric come last, so that they win.
    for option in sorted(short + flags.option, key=lambda option: "." in option.partition("=")[0]):
        for name, setting in _read_option(option, classes).items():
            settings[name] |= setting
    if flags.variant and not flags.suite:
        _set_variant(flags.variant, classes, settings)
    return [scorer(**settings[name]) for name, scorer in classes.items()]


def check_ready(scorers: Sequence[Scorer[Any]], batch: Batch) -> None:
    """Score two rows, so that a metric that lacks a model or a column fails before the long work."""
    sample = replace(next(batch.blocks(2)), is_inspected=True)
    for scorer in scorers:
        if scorer.needs_references and not batch.references:
            raise InputError(
                f"{scorer.name} needs references, and the files have none. Name their file with --references,"
                " or their column with --reference-column."
            )
        scorer.measure(sample)


def _set_variant(variant: str, classes: Classes, settings: Mapping[str, dict[str, Any]]) -> None:
    known = dict.fromkeys(known for scorer in classes.values() for known in scorer.variants)
    if variant not in known:
        raise InputError(unknown_name("variant", variant, known))
    for name, scorer in classes.items():
        if variant in scorer.variants:
            settings[name]["variant"] = settings[name]["variant"] or variant
        elif len(scorer.variants) > 1 and not settings[name]["variant"]:
            warn(f"{name} has no variant {variant!r}, and uses its default, {next(iter(scorer.variants))!r}.")


def _read_option(option: str, classes: Classes) -> dict[str, dict[str, Any]]:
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
    kinds = get_args(kind) if get_origin(kind) in (Union, UnionType) else [kind]
    if lists := [member for member in kinds if get_origin(member) is Sequence]:
        items = (item.strip(" '\"") for item in text.strip("[]()").split(","))
        return [_value(item, get_args(lists[0])[0]) for item in items if item]
    if bool in kinds and text.lower() in _SWITCHES:
        return _SWITCHES[text.lower()]
    if text.lower() == "none" and NoneType in kinds and {int, float} & set(kinds):
        return None
    for number in (int, float):
        if number in kinds:
            with suppress(ValueError):
                return number(text)
    return text
