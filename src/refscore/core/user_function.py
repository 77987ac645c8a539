"""A user's function as a metric."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError
from refscore._runtime.kernels import Floats
from refscore._runtime.messages import Place
from refscore.core.groups import one_per_row
from refscore.core.scorer import Scorer
from refscore.core.statistics import Measurement, Sums
from refscore.text.batch import Batch


@dataclass(frozen=True)
class _FunctionOptions:
    function: Any = None
    lang: str | None = None


class FunctionScorer(Scorer[_FunctionOptions]):
    """The mean of `function(predictions, references)`, which returns one number per row."""

    options_class = _FunctionOptions
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {"function": {}}

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        function = options["function"]
        self.name = getattr(function, "__name__", type(function).__name__)  # type: ignore[misc]
        super().__init__(variant, **options)
        parameters = _parameters(function)
        self.higher_is_better = getattr(function, "higher_is_better", True)
        self.uses_sources = "sources" in parameters
        self.needs_references = "references" not in parameters or parameters["references"].default is not None

    @property
    def title(self) -> str:
        return self.name

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        return {self.name: sums["score"] / sums["rows"]}

    def _measure(self, batch: Batch) -> Measurement:
        returned = call(self.options.function, batch, self.options.lang)
        scores = one_per_row(returned, f"what {self.name} returned", len(batch), "predictions")
        for row, score in enumerate(scores, batch.first_row):
            if not isinstance(score, Real | np.bool_) or not math.isfinite(score):
                place = Place("predictions", row)
                raise InputError(f"{self.name} must give a number for ", place, f", not {score!r:.80}.")
        return Measurement({"score": np.array(scores, np.float64)})

    def _settings(self) -> Mapping[str, object]:
        return {"lang": self.options.lang if "lang" in _parameters(self.options.function) else None}


def call(function: Callable[..., Any], batch: Batch, lang: str | None = None) -> Any:
    """Call a user's function with copies of the texts. It gets `sources` and `lang` only if it takes them."""
    more = {"sources": batch.sources and list(batch.sources), **({"lang": lang} if lang else {})}
    taken = {name: value for name, value in more.items() if name in _parameters(function)}
    return function(list(batch.predictions), batch.reference_groups() if batch.references else None, **taken)


def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        signature = inspect.signature(function)
        signature.bind_partial("predictions", "references")
    except (TypeError, ValueError):
        message = f"A function that scores must take (predictions, references), unlike {function!r:.80}."
        raise InputTypeError(message) from None
    return signature.parameters
