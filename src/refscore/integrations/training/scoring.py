"""Scoring during training: plain floats for the loggers."""

import math
from dataclasses import replace
from typing import Any

from refscore.core.blend import terms_of
from refscore.core.driver import Scorers
from refscore.core.labels import unlabelled
from refscore.core.scorer import Scorer
from refscore.integrations.first_warnings import FirstWarnings
from refscore.text.batch import Batch
from refscore.text.sentences import split_sentences


def scores_to_log(scorers: Scorers, batch: Batch, details: bool, warnings: FirstWarnings) -> dict[str, float]:
    """Return each metric's scores, and with `details` its further numbers."""
    scores: dict[str, float] = {}
    for scorer in scorers:
        values = warnings.score(scorer, _as_scorer_expects(scorer, batch)).values
        # A SPICE category that no reference has is NaN, which the Trainer would write as invalid JSON.
        extras = [key for key, value in values.items() if details and not math.isnan(value)]
        scores |= {key: values[key] for key in [*scorer.keys, *extras]}
    return scores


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
