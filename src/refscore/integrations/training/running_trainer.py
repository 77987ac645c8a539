"""What the running Trainer is set to do, which it tells neither its callbacks nor `compute_metrics`."""

import sys
from collections.abc import Mapping
from types import FrameType
from typing import Any

from refscore._runtime.errors import InputError
from refscore.core.driver import Scorers


def caller_with(attribute: str) -> Mapping[str, Any]:
    """Return the local variables of the nearest calling method whose object has the attribute, if any."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and not hasattr(frame.f_locals.get("self"), attribute):
        frame = frame.f_back
    return frame.f_locals if frame else {}


def watched_key(args: Any) -> str:
    """Return the logged key by which the best checkpoint is chosen."""
    return f"eval_{str(args.metric_for_best_model).removeprefix('eval_')}"


def check_direction(args: Any, prefix: str, scorers: Scorers) -> None:
    """Refuse training arguments that would keep the worst checkpoint, such as that with the highest TER."""
    watched = watched_key(args)
    for scorer in scorers:
        owners = {key: own for own, key, _ in getattr(scorer, "terms", ())} | dict.fromkeys(
            scorer.keys, scorer
        )
        for key, owner in owners.items():
            if prefix + key == watched and bool(args.greater_is_better) != owner.higher_is_better:
                raise InputError(
                    f"The worst checkpoint by {owner.title} would be kept. Set"
                    f" greater_is_better={owner.higher_is_better} in the training arguments."
                )
