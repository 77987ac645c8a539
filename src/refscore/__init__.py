"""Metrics for generated text: the official scorers' numbers, in any language.

The names in `__all__` are the public interface. Each is imported on first use, so that `import refscore`
loads neither Numba, `evaluate` nor torch.
"""

import importlib
from typing import TYPE_CHECKING, Any

from refscore._runtime.errors import RefscoreError, RefscoreWarning
from refscore._runtime.locks import NO_FORK
from refscore.catalog import METRICS, load
from refscore.version import __version__

if TYPE_CHECKING:
    from refscore.analysis.comparison.compare import compare
    from refscore.analysis.correlation.correlate import correlate
    from refscore.analysis.correlation.rated import correlate_outputs
    from refscore.analysis.mbr import mbr
    from refscore.core.result import Result
    from refscore.core.statistics import Statistics
    from refscore.integrations.training.generation_callback import GenerationCallback
    from refscore.integrations.training.rewards import reward
    from refscore.integrations.training.trainer import compute_metrics
    from refscore.io.corpus import read_corpus
    from refscore.report.output import write_comparison
    from refscore.scorers.bleu.scorer import BleuScorer
    from refscore.scorers.chrf.scorer import ChrfScorer
    from refscore.scorers.cider_d.idf import IdfTable
    from refscore.scorers.cider_d.scorer import CiderDScorer
    from refscore.scorers.comet.scorer import CometScorer
    from refscore.scorers.meteor.scorer import MeteorScorer
    from refscore.scorers.rouge.scorer import RougeScorer
    from refscore.scorers.spice.scorer import SpiceScorer
    from refscore.scorers.ter.scorer import TerScorer
    from refscore.suites import suite

__all__ = [
    "BleuScorer",
    "ChrfScorer",
    "CiderDScorer",
    "CometScorer",
    "GenerationCallback",
    "IdfTable",
    "MeteorScorer",
    "RefscoreError",
    "RefscoreWarning",
    "Result",
    "RougeScorer",
    "SpiceScorer",
    "Statistics",
    "TerScorer",
    "__version__",
    "compare",
    "compute_metrics",
    "correlate",
    "correlate_outputs",
    "load",
    "mbr",
    "read_corpus",
    "reward",
    "suite",
    "write_comparison",
]

_HOMES = {
    **{f"{title}Scorer": f"refscore.scorers.{name}.scorer" for name, title in METRICS.items()},
    "GenerationCallback": "refscore.integrations.training.generation_callback",
    "IdfTable": "refscore.scorers.cider_d.idf",
    "Result": "refscore.core.result",
    "Statistics": "refscore.core.statistics",
    "suite": "refscore.suites",
    "compare": "refscore.analysis.comparison.compare",
    "correlate": "refscore.analysis.correlation.correlate",
    "correlate_outputs": "refscore.analysis.correlation.rated",
    "mbr": "refscore.analysis.mbr",
    "read_corpus": "refscore.io.corpus",
    "write_comparison": "refscore.report.output",
    "compute_metrics": "refscore.integrations.training.trainer",
    "reward": "refscore.integrations.training.rewards",
}
# A metric in the catalogue is public. Its import and its name above only serve type checkers.
__all__ += [name for name in _HOMES if name not in __all__]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'refscore' has no attribute {name!r}")
    with NO_FORK:
        value = globals()[name] = getattr(importlib.import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
