"""Scoring during training: plain floats for the loggers."""

import math
from dataclasses import replace
from typing import Any

from refscore.core.average import scores_by_group
from refscore.core.blend import terms_of
from refscore.core.driver import Scorers
from refscore.core.labels import unlabelled
from refscore.core.languages import measure_languages, rows_by_language
from refscore.core.result import Result
from refscore.core.scorer import Scorer
from refscore.integrations.first_warnings import FirstWarnings
from refscore.text.batch import Batch
from refscore.text.languages import target_language
from refscore.text.sentences import split_sentences


def scores_to_log(
    scorers: Scorers, batch: Batch, details: bool, warnings: FirstWarnings, lang: list[str] | None = None
) -> dict[str, float]:
    """Return each metric's scores, those of each language, and with `details` its further numbers."""
    scores: dict[str, float] = {}
    for scorer in scorers:
        result = score(scorer, _as_scorer_expects(scorer, batch), warnings, lang)
        # A SPICE category that no reference has is NaN, which the Trainer would write as invalid JSON.
        extras = [key for key, value in result.values.items() if details and not math.isnan(value)]
        scores |= {key: result.values[key] for key in [*scorer.keys, *extras]} | scores_by_group(result)
    return scores


def score(scorer: Scorer[Any], batch: Batch, warnings: FirstWarnings, lang: list[str] | None) -> Result:
    """Score a batch, language by language if `lang` has each row's, and issue the warnings that are new."""
    if lang is None:
        return warnings.score(scorer, batch)
    result = measure_languages(scorer, batch, lang)
    for warning in result.warnings:
        warnings.issue(warning)
    return result


def for_languages(scorers: Scorers, lang: list[Any] | None, rows: int) -> Scorers:
    """Return the scorers for each of the rows' languages, so that one that cannot be scored fails early."""
    codes = [None] if lang is None else list(map(target_language, rows_by_language(lang, rows)))
    return list(dict.fromkeys(scorer.for_language(code) for scorer in scorers for code in codes))


def _as_scorer_expects(scorer: Scorer[Any], batch: Batch) -> Batch:
    """For rougeLsum, put each sentence on its own line, as Transformers' summarisation example does.

    The metric needs those line breaks, and a model such as T5 cannot write them.
    """
    rouge = next((term for term, key, _ in terms_of(unlabelled(scorer)) if key.startswith("rougeLsum")), None)
    if rouge is None or "split_summaries" in rouge.given:
        return batch

    def in_lines(texts: list[str]) -> list[str]:
        return [
            "\n".join(split_sentences(text, all_scripts=not rouge.options.ascii_breaks)) for text in texts
        ]

    return replace(batch, predictions=in_lines(batch.predictions), references=in_lines(batch.references))
