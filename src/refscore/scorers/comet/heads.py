"""From the encoder's outputs to scores and error spans, for each class of model."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import fmean

import torch
from torch import Tensor
from torch.nn import functional

from refscore.scorers.comet.checkpoint import Weights
from refscore.scorers.comet.rows import ErrorSpan
from refscore.scorers.comet.settings import Settings, UnsupportedModelError

# The torch.nn activations that have no weights and whose names survive unbabel-comet's title-casing.
_ACTIVATIONS = (
    *("Tanh", "Sigmoid", "Identity", "Mish", "Softplus", "Softsign", "Softshrink", "Tanhshrink"),
    *("Hardtanh", "Hardsigmoid", "Hardswish", "Hardshrink"),
)
_EMBEDDINGS_IN = {"regression_metric": 6, "referenceless_regression_metric": 4}

# The passes are translation + source, translation + reference, and all three. These decimals are xCOMET's.
_PASS_WEIGHTS_FOR_LABELS = (0.1667, 0.3333, 0.5)
_PASS_WEIGHTS_FOR_SCORE = (0.12, 0.33, 0.33)
_MQM_WEIGHT = 0.22
_MAX_PENALTY = 25
_PENALTIES = {"minor": 1, "major": 5, "critical": 10}


class Head:
    """Scores translations from embeddings. A model that joins its texts has one embedding per row."""

    def __init__(self, settings: Settings, weights: Weights, width: int) -> None:
        self._model_class = settings.model_class
        self.compares_with_reference = self._model_class == "regression_metric"
        if self._model_class == "ranking_metric":
            return
        sizes = [width * _EMBEDDINGS_IN.get(self._model_class, 1), *settings.hidden_sizes, 1]
        # Each linear layer was saved with an activation and a dropout after it, hence every third index.
        self.first_layer, *self._later_layers = [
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

    def finish(self, values: Tensor) -> Tensor:
        """Turn the first layer's outputs into scores."""
        for layer in self._later_layers:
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


def find_error_spans(
    passes: Sequence[Tensor],
    offsets: Sequence[tuple[int, int]],
    error_labels: Sequence[str],
    text_of: Callable[[slice], str],
) -> list[ErrorSpan]:
    """Return the runs of tokens whose likeliest label is an error.

    `passes` holds the label probabilities from one pass or three, for sequences that begin with the
    translation. `offsets` are the translation's, and `text_of` decodes a range of its tokens.
    """
    length = min(len(offsets), *map(len, passes))
    shares = _PASS_WEIGHTS_FOR_LABELS if len(passes) == 3 else (1.0,)
    weighted = [share * probabilities[:length] for share, probabilities in zip(shares, passes, strict=True)]
    likeliest = sum(weighted[1:], start=weighted[0]).max(dim=1)
    labels, confidences = likeliest.indices.tolist(), likeliest.values.tolist()

    spans = []
    first = None
    # Only a correct token closes a span, so unbabel-comet drops one that runs through </s>. We match that.
    for position, label in enumerate(labels):
        if label and first is None:
            first = position
        elif not label and first is not None:
            spans.append(
                ErrorSpan(
                    text=text_of(slice(first, position)),
                    start=offsets[first][0],
                    end=offsets[position - 1][1],
                    severity=error_labels[labels[first] - 1],
                    confidence=fmean(confidences[first:position]),
                )
            )
            first = None
    return spans


def xcomet_score(pass_scores: Sequence[float], spans: Sequence[ErrorSpan]) -> float:
    """Blend the scores of one pass or three, each capped at 1, with an MQM score of the spans."""
    shares = _PASS_WEIGHTS_FOR_SCORE if len(pass_scores) == 3 else (sum(_PASS_WEIGHTS_FOR_SCORE),)
    regression = sum(share * min(score, 1.0) for share, score in zip(shares, pass_scores, strict=True))
    penalty = min(sum(_PENALTIES[span["severity"]] for span in spans), _MAX_PENALTY)
    return regression + _MQM_WEIGHT * (1 - penalty / _MAX_PENALTY)
