"""Scoring rows in several languages: each language as if it were alone, and then their average."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from refscore._runtime.errors import InputError, InputTypeError, issue
from refscore._runtime.kernels import Offsets
from refscore._runtime.messages import Place
from refscore.core.average import average_of
from refscore.core.groups import errors_moved, one_per_row, rows_by_label, split_batch
from refscore.core.result import Formulas, Result
from refscore.core.statistics import Statistics
from refscore.text.batch import Batch
from refscore.text.languages import target_language


class Measuring(Formulas, Protocol):
    """What scoring by language needs of a scorer."""

    def check_columns(self, batch: Batch) -> None: ...
    def for_language(self, code: str, /) -> "Measuring": ...
    def measure(self, batch: Batch) -> Statistics: ...


def rows_by_language(lang: Any, rows: int) -> dict[str, Offsets]:
    """Check one code, or one for each row, and return the rows of each."""
    codes = [lang] * rows if isinstance(lang, str) else one_per_row(lang, "lang", rows, "predictions")
    for row, code in enumerate(codes):
        if not isinstance(code, str):
            raise InputTypeError(Place("lang", row), f" must be a language code, not {code!r:.80}.")
    found = rows_by_label(codes, rows)
    for code, positions in found.items():
        try:
            target_language(code)
        except InputError as error:
            raise InputError(Place("lang", int(positions[0])), ": ", *error.parts) from None
    return found


def score_languages(scorer: Measuring, batch: Batch, lang: Any) -> Result:
    """Return the average of the languages' scores, and issue their warnings."""
    result = measure_languages(scorer, batch, lang)
    for warning in result.warnings:
        issue(warning)
    return result


def measure_languages(scorer: Measuring, batch: Batch, lang: Any) -> Result:
    """Return the average of the languages' scores."""

    def score(language: str, batches: Sequence[Batch]) -> list[Result]:
        own = scorer.for_language(language)
        return [Result(own, own.measure(batches[0]))]

    scorer.check_columns(batch)
    return by_language(rows_by_language(lang, len(batch)), [batch], score)[0]


def by_language(
    rows: dict[str, Offsets],
    batches: Sequence[Batch],
    score: Callable[[str, Sequence[Batch]], Sequence[Result]],
) -> list[Result]:
    """Call `score` with each language and its rows of the batches, and average the results item by item."""
    found = []
    pieces = (split_batch(batch, rows.values()) for batch in batches)
    for (label, positions), *own in zip(rows.items(), *pieces, strict=True):
        move = partial(among_all, positions)
        with errors_moved(move):
            found.append([_moved(result, move) for result in score(target_language(label), own)])
    columns = zip(*found, strict=True)
    return [average_of(dict(zip(rows, column, strict=True)), rows.values()) for column in columns]


def among_all(positions: Offsets, place: Place) -> Place:
    """Turn a place among the rows at these positions into its place among all rows."""
    return place if place.row is None else replace(place, row=int(positions[place.row]))


def _moved(result: Result, move: Callable[[Place], Place]) -> Result:
    warnings = {warning.moved(move): count for warning, count in result.statistics.warnings.items()}
    return Result(result.scorer, replace(result.statistics, warnings=warnings))
