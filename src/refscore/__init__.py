"""Metrics for generated text: the official scorers' numbers, in any language.

The names in `__all__` are the public interface. Each is imported on first use, so that `import refscore`
loads neither Numba, `evaluate` nor torch.
"""

import importlib
from typing import TYPE_CHECKING, Any

from refscore._runtime.errors import RefscoreError as RefscoreError
from refscore._runtime.errors import RefscoreWarning as RefscoreWarning
from refscore._runtime.locks import NO_FORK
from refscore.version import __version__ as __version__

if TYPE_CHECKING:
    from refscore.analysis.comparison.compare import compare as compare
    from refscore.analysis.comparison.results import macro_average as macro_average
    from refscore.analysis.correlation.correlate import correlate as correlate
    from refscore.analysis.correlation.correlate import correlate_outputs as correlate_outputs
    from refscore.analysis.mbr import mbr as mbr
    from refscore.core.result import Result as Result
    from refscore.core.statistics import Statistics as Statistics
    from refscore.integrations.evaluate.loading import load as load
    from refscore.integrations.training.generation_callback import GenerationCallback as GenerationCallback
    from refscore.integrations.training.rewards import reward as reward
    from refscore.integrations.training.trainer import compute_metrics as compute_metrics
    from refscore.io.corpus import read_corpus as read_corpus
    from refscore.report.output import write_comparison as write_comparison
    from refscore.scorers.bertscore.scorer import BertScorer as BertScorer
    from refscore.scorers.bleu.scorer import BleuScorer as BleuScorer
    from refscore.scorers.chrf.scorer import ChrfScorer as ChrfScorer
    from refscore.scorers.cider_d.idf import IdfTable as IdfTable
    from refscore.scorers.cider_d.scorer import CiderDScorer as CiderDScorer
    from refscore.scorers.comet.scorer import CometScorer as CometScorer
    from refscore.scorers.meteor.scorer import MeteorScorer as MeteorScorer
    from refscore.scorers.rouge.scorer import RougeScorer as RougeScorer
    from refscore.scorers.spice.scorer import SpiceScorer as SpiceScorer
    from refscore.scorers.ter.scorer import TerScorer as TerScorer
    from refscore.suites import suite as suite

#: The module that each public name is imported from. The scorers are in the catalog.
_HOMES = {
    "GenerationCallback": "refscore.integrations.training.generation_callback",
    "IdfTable": "refscore.scorers.cider_d.idf",
    "Result": "refscore.core.result",
    "Statistics": "refscore.core.statistics",
    "compare": "refscore.analysis.comparison.compare",
    "compute_metrics": "refscore.integrations.training.trainer",
    "correlate": "refscore.analysis.correlation.correlate",
    "correlate_outputs": "refscore.analysis.correlation.correlate",
    "load": "refscore.integrations.evaluate.loading",
    "macro_average": "refscore.analysis.comparison.results",
    "mbr": "refscore.analysis.mbr",
    "read_corpus": "refscore.io.corpus",
    "reward": "refscore.integrations.training.rewards",
    "suite": "refscore.suites",
    "write_comparison": "refscore.report.output",
}


def __getattr__(name: str) -> Any:
    with NO_FORK:
        if name == "__all__":
            return ["RefscoreError", "RefscoreWarning", "__version__", *_HOMES, *_scorer_homes()]
        homes = _scorer_homes() if name.endswith("Scorer") else _HOMES
        if name not in homes:
            raise AttributeError(f"module 'refscore' has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module(homes[name]), name)
    return value


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))


def _scorer_homes() -> dict[str, str]:
    metrics = importlib.import_module("refscore.catalog").METRICS
    return {f"{title}Scorer": f"refscore.scorers.{name}.scorer" for name, title in metrics.items()}
