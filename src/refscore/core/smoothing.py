"""BLEU for ranking single texts, as rewards and minimum Bayes risk do."""

from typing import Any

from refscore.core.scorer import Scorer


def smoothed(scorer: Scorer[Any]) -> Scorer[Any]:
    return scorer.for_single_texts()
