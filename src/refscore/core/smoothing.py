"""BLEU for ranking single texts, as rewards and minimum Bayes risk do."""

from typing import Any

from refscore.core.blend import Blend
from refscore.core.scorer import Scorer


def smoothed(scorer: Scorer[Any]) -> Scorer[Any]:
    """Give BLEU, alone or in a blend, the settings of sacreBLEU's `sentence_bleu`, unless it has its own.

    Unsmoothed, a good text without a matching 4-gram scores 0, as nonsense does.
    """
    if terms := getattr(scorer, "terms", None):
        changed = [term._replace(scorer=smoothed(term.scorer)) for term in terms]
        return scorer if changed == terms else Blend(changed, scorer.name, scorer.title)
    if scorer.name != "bleu" or scorer.raw or scorer.given.keys() & {"smooth", "smooth_method"}:
        return scorer
    # These two variants name a smoothing.
    if scorer.variant == "soft" or scorer.options.smooth_method != "none":
        return scorer
    return scorer.with_options(smooth_method="exp", effective_order=scorer.given.get("effective_order", True))
