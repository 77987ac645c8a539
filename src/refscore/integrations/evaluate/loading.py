"""Loading an `evaluate` module from the installed package."""

from importlib import import_module
from typing import Any

from refscore._runtime.errors import InputError
from refscore.catalog import BLENDS, metric_name
from refscore.integrations.evaluate.module import ScorerMetric


def load(name: str, config_name: str | None = None, **options: Any) -> ScorerMetric:
    """Return the named `evaluate` module from the installed package, with no network.

    `config_name` is the variant, or for comet the model. Options given here are the defaults of `compute`.
    """
    script = metric_name(name)
    if script in BLENDS:
        raise InputError(f"{name} has no module. Pass its name to reward, compare or compute_metrics.")
    class_name = script.title().replace("_", "")  # `evaluate` names a module after its class.
    module_class = getattr(import_module(f"refscore.metrics.{script}.{script}"), class_name)
    module: ScorerMetric = module_class(config_name, **options)
    module.info.module_name = name
    return module
