"""From sentence embeddings to a score, for each class of model."""

from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from refscore.scorers.comet.checkpoint import Weights
from refscore.scorers.comet.settings import Settings, UnsupportedModelError

# The torch.nn activations that have no weights and whose names survive unbabel-comet's title-casing.
_ACTIVATIONS = (
    *("Tanh", "Sigmoid", "Identity", "Mish", "Softplus", "Softsign", "Softshrink", "Tanhshrink"),
    *("Hardtanh", "Hardsigmoid", "Hardswish", "Hardshrink"),
)
_EMBEDDINGS_IN = {"regression_metric": 6, "referenceless_regression_metric": 4}


class Head:
    """Scores translations from embeddings. A model that joins its texts has one embedding per row."""

    def __init__(self, settings: Settings, weights: Weights, width: int) -> None:
        self._model_class = settings.model_class
        self.compares_with_reference = self._model_class == "regression_metric"
        if self._model_class == "ranking_metric":
            return
        sizes = [width * _EMBEDDINGS_IN.get(self._model_class, 1), *settings.hidden_sizes, 1]
        # Each linear layer was saved with an activation and a dropout after it, hence every third index.
        self._layers = [
            (
                weights.take(f"estimator.ff.{3 * layer}.weight", (outputs, inputs)),
                weights.take(f"estimator.ff.{3 * layer}.bias", (outputs,)),
            )
            for layer, (inputs, outputs) in enumerate(pairwise(sizes))
        ]
        weights.check_all_taken("estimator.")
        self._activation = _activation(settings.activation)
        self._final_activation = _activation(settings.final_activation or "Identity")

    def __call__(self, translation: Tensor, *others: Tensor) -> Tensor:
        """Return a score for each row. `others` are the source's embeddings and then the reference's."""
        if self._model_class == "ranking_metric":
            return _ranking_score(translation, *others)
        if self._model_class == "regression_metric":
            source, reference = others
            parts = [translation, reference, compare(translation, reference), compare(translation, source)]
        elif self._model_class == "referenceless_regression_metric":
            (source,) = others
            parts = [translation, source, compare(translation, source)]
        else:
            parts = [translation]
        return self.finish(functional.linear(torch.cat(parts, dim=1), *self.first_layer))

    @property
    def first_layer(self) -> tuple[Tensor, Tensor]:
        """The first layer's weight and bias."""
        return self._layers[0]

    def finish(self, values: Tensor) -> Tensor:
        """Turn the first layer's outputs into scores."""
        for layer in self._layers[1:]:
            values = functional.linear(self._activation(values), *layer)
        scores: Tensor = self._final_activation(values)
        return scores.squeeze(-1)


def compare(first: Tensor, second: Tensor) -> Tensor:
    """Return the product and the absolute difference of two embeddings, side by side."""
    return torch.cat([first * second, (first - second).abs()], dim=-1)


def _ranking_score(translation: Tensor, source: Tensor, reference: Tensor) -> Tensor:
    """Turn the harmonic mean of the distances to the source and the reference into a similarity."""
    to_source = functional.pairwise_distance(translation, source)
    to_reference = functional.pairwise_distance(translation, reference)
    return (1 + 2 * to_source * to_reference / (to_source + to_reference)).reciprocal()


def _activation(name: str) -> torch.nn.Module:
    if name.title() not in _ACTIVATIONS:
        raise UnsupportedModelError(f"the activation {name!r} is not implemented")
    activation: torch.nn.Module = getattr(torch.nn, name.title())()
    return activation
