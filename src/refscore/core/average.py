"""The macro average: the mean of several groups' scores, in which each group counts the same."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from refscore._runtime.errors import RefscoreWarning
from refscore._runtime.kernels import Offsets
from refscore.core.groups import Groups, rows_by_label
from refscore.core.result import Result
from refscore.core.statistics import SharedDetails


class Average(Result):
    """The mean of one metric's results on several groups of rows, which `groups` holds by label.

    The rows are those of the groups end to end, unless `order` gives the position of each among those.
    """

    def __init__(self, groups: Mapping[Any, Result], order: Offsets | None = None) -> None:
        self.groups = Groups(groups)
        first, parts = next(iter(groups.values())), [each.statistics for each in groups.values()]
        self._starts = np.cumsum([0, *map(len, parts)])
        self._order = np.arange(self._starts[-1]) if order is None else order
        columns = {
            name: np.concatenate([part.columns[name] for part in parts])[self._order]
            for name in first.statistics.columns
            if all(name in part.columns for part in parts)
        }
        details = SharedDetails(block for part in parts for block in part.details)
        self.scorer = first.scorer
        self.statistics = replace(
            first.statistics,
            columns=columns,
            details=(partial(details.at, self._order),),
            unmergeable="An average has no statistics to merge. Merge those of each of its groups.",
        )
        self.sums = self.statistics.sums()
        shared = (key for key in first.values if all(key in each.values for each in groups.values()))
        self.values = {key: fmean(each.values[key] for each in groups.values()) for key in shared}

    def segment_scores(self, key: str) -> list[float]:
        joined = np.concatenate([each.segment_scores(key) for each in self.groups.values()])
        scores: list[float] = joined[self._order].tolist()
        return scores

    @property
    def signature(self) -> str:
        signatures = {label: [each.signature] for label, each in self.groups.items()}
        return "mean of " + "; ".join(labelled(signatures))

    @property
    def warnings(self) -> list[RefscoreWarning]:
        return [in_group(each, label) for label, part in self.groups.items() for each in part.warnings]

    @property
    def score_warnings(self) -> list[RefscoreWarning]:
        return [in_group(each, label) for label, part in self.groups.items() for each in part.score_warnings]

    def to_dict(self, details: bool = False) -> dict[str, Any]:
        return super().to_dict(details) | scores_by_group(self)

    def _parts(self, choices: Mapping[Any, Offsets]) -> Groups[Result]:
        return Groups(zip(choices, parts_of(self, choices.values()), strict=True))

    def _records(self) -> list[dict[str, Any]]:
        return [{**record, **scores_by_group(self)} for record in super()._records()]


def average_of(groups: Mapping[Any, Result], rows: Iterable[Offsets]) -> Result:
    """Return the average of groups that had these rows of one corpus. That of one group is the group."""
    first, *others = groups.values()
    return Average(groups, np.argsort(np.concatenate(list(rows)))) if others else first


def parts_of(result: Result, choices: Iterable[Offsets]) -> list[Result]:
    """Return the result of each choice of rows. A part of an average is averaged over its own groups."""
    if not isinstance(result, Average):
        return [Result(result.scorer, part) for part in result.statistics.parts(choices)]
    groups, parts = list(result.groups.items()), []
    for chosen in choices:
        joined = result._order[chosen]
        rows = rows_by_label(np.searchsorted(result._starts, joined, side="right") - 1, len(joined))
        own = {
            groups[at][0]: parts_of(groups[at][1], [joined[each] - result._starts[at]])[0]
            for at, each in rows.items()
        }
        parts.append(average_of(own, rows.values()))
    return parts


def scores_by_group(result: Result) -> dict[str, float]:
    """Return each group's scores, under keys such as "bleu/de", if the result is an average."""
    groups = result.groups if isinstance(result, Average) else {}
    keys = result.scorer.table_keys
    return {f"{key}/{label}": part.values[key] for key in keys for label, part in groups.items()}


def in_group(warning: RefscoreWarning, label: object) -> RefscoreWarning:
    """Return a warning that says which group it is about."""
    named = RefscoreWarning(f"In {label}: ", *warning.parts, kind=warning.kind)
    named.count = warning.count
    return named


def labelled(signatures: Mapping[Any, Sequence[str]]) -> list[str]:
    """Return each of the groups' signatures once, after the labels of the groups that have it."""
    owners: dict[str, dict[str, None]] = {}
    for label, own in signatures.items():
        for signature in own:
            owners.setdefault(signature, {})[str(label)] = None
    return [f"{', '.join(labels)}: {signature}" for signature, labels in owners.items()]
