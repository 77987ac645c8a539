"""From `--metrics`, `--suite`, `--variant` and `--option` to scorers."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from refscore._runtime.errors import InputError, unknown_name, warn
from refscore.catalog import (
    BLENDS,
    METRICS,
    SHORTHANDS,
    SUITES,
    Choice,
    choices_in_suite,
    choices_of,
    make_scorers,
)
from refscore.cli.parser import Parser
from refscore.core.scorer import Scorer
from refscore.text.batch import Batch
from refscore.text.cleaning.cleaner import REPAIRS

_DEFAULT = list(METRICS)[:3]
_SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def metric_flags(parser: Parser, *, only: str | None = None, default: Sequence[str] = _DEFAULT) -> None:
    """Add the flags that name metrics, unless there is `only` one, and those that set their options."""
    add = parser.group("metrics")
    parser.set_defaults(default_metrics=[only] if only else default, metrics=[], suite=None, clean=[])
    if not only:
        known = ", ".join([*METRICS, *BLENDS, *SHORTHANDS])
        add("--metrics -m", "NAME...", f"Of {known}, or NAME:VARIANT. By default: {', '.join(default)}.")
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
    names = [name.strip().lower() for item in flags.metrics for name in item.split(",") if name.strip()]
    if names == ["none"] and vars(flags).get("score_column"):
        return []
    given = (
        choices_in_suite(flags.suite, names or None)
        if flags.suite
        else choices_of(names or flags.default_metrics)
    )
    choices = list({repr(choice): choice for choice in given}.values())

    common = {"tokenizer": flags.tokenizer, "clean": ",".join(flags.clean), "raw": flags.raw}
    short = [f"{name}={value}" for name, value in common.items() if value]
    # What a metric's name implies is changed only by an option that names the metric. Those come last.
    settings: list[dict[str, Any]] = [{} for _ in choices]
    for option in sorted(short + flags.option, key=_names_metric):
        for at, setting in _read_option(option, choices).items():
            if _names_metric(option) or not setting.keys() & choices[at].options:
                settings[at] |= setting
    for choice, setting in zip(choices, settings, strict=True):
        if getattr(choice.metric.options_class, "progress_bar", None) is False:  # As the stock module has it.
            choice.options["progress_bar"] = sys.stderr.isatty()
        choice.options |= setting
    if flags.variant and not flags.suite:
        _set_variant(flags.variant, choices)
    # --lang may be meant for the columns alone, and need not be a code then.
    takes_lang = any("lang" in choice.option_names for choice in choices)
    return make_scorers(choices, lang=flags.lang if flags.lang and takes_lang else None)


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


def _set_variant(variant: str, choices: Sequence[Choice]) -> None:
    known = dict.fromkeys(known for choice in choices for known in choice.metric.variants)
    if variant not in known:
        raise InputError(unknown_name("variant", variant, known))
    for choice in choices:
        name, (default, *others) = choice.metric.name, choice.metric.variants
        if variant in choice.metric.variants:
            choice.variant = variant
        elif others and not (choice.variant or "variant" in choice.options):
            warn(f"{name} has no variant {variant!r}, and uses its default, {default!r}.")


def _names_metric(option: str) -> bool:
    return "." in option.partition("=")[0]


def _is_among(choice: Choice, named: Sequence[Choice]) -> bool:
    """Whether a name covers the metric. "bleu" covers "bleu:sacrebleu", but not "spbleu"."""
    return any(
        (each.metric.name, each.label) == (choice.metric.name, choice.label)
        and each.options.items() <= choice.options.items()
        for each in named
    )


def _read_option(option: str, choices: Sequence[Choice]) -> dict[int, dict[str, Any]]:
    """Return what NAME=VALUE or METRIC.NAME=VALUE sets, by the metric's position."""
    target, equals, text = option.partition("=")
    if not equals:
        raise InputError(f"--option takes NAME=VALUE or METRIC.NAME=VALUE, not {option!r}.")
    metric, _, name = target.strip().rpartition(".")
    name, named = name.replace("-", "_"), list(choices_of(metric)) if metric else choices
    chosen = {at: choice.metric for at, choice in enumerate(choices) if _is_among(choice, named)}
    if not chosen:
        raise InputError(f"--option {option} is for {metric}, which is not among the metrics.")
    types = {at: scorer.option_types() for at, scorer in chosen.items()}
    found = {at: {name: _value(text, known[name])} for at, known in types.items() if name in known}
    if not found:
        names = dict.fromkeys(name for known in types.values() for name in known)
        metrics = dict.fromkeys(scorer.name for scorer in chosen.values())
        raise InputError(unknown_name(f"{' or '.join(metrics)} option", name, names))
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
