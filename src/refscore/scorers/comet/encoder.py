"""The neural encoder: token sequences in, one sentence embedding each out, and error probabilities."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor
from torch.nn import functional

from refscore.neural.batching import pad_batch
from refscore.neural.devices import use_fast_cpu_linear
from refscore.neural.torch_files import damaged_file
from refscore.scorers.comet.checkpoint import Weights
from refscore.scorers.comet.files import find_encoder_file, find_tokenizer
from refscore.scorers.comet.settings import Settings, UnsupportedModelError
from refscore.scorers.comet.tokenizer import SubwordTokenizer

_NETWORKS = {"XLM-RoBERTa": "XLMRobertaModel", "XLM-RoBERTa-XL": "XLMRobertaXLModel", "MiniLM": "BertModel"}
_POOLS = ("avg", "max", "cls", "default")


class Encoded(NamedTuple):
    """The encoder's output for one sequence, in float32 on the CPU."""

    embedding: Tensor
    label_probabilities: Tensor | None
    """For each token, the probability of "correct" and of each error label, if the model tags errors."""

    @property
    def nbytes(self) -> int:
        return sum(tensor.nbytes for tensor in self if tensor is not None)


class Encoder:
    """The transformer, the mix of its layers, the pooling and the error tagger."""

    def __init__(
        self, settings: Settings, weights: Weights, folder: Path, device: torch.device, dtype: torch.dtype
    ) -> None:
        if settings.encoder_model not in _NETWORKS:
            raise UnsupportedModelError(f"encoder_model {settings.encoder_model!r} is not implemented")
        if settings.pool not in _POOLS:
            raise UnsupportedModelError(f"pool {settings.pool!r} is not implemented")
        self._settings = settings
        self._device = device
        config_file = find_encoder_file(settings.pretrained_model, "config.json", folder)
        self._network = _load_network(settings, weights, config_file, device, dtype)

        config = self._network.config
        self.width: int = config.hidden_size
        tokenizer_file = find_tokenizer(settings.encoder_model, settings.pretrained_model, folder)
        self.tokenizer = SubwordTokenizer(tokenizer_file, config.max_position_embeddings)
        self.files = [config_file, tokenizer_file]

        layers = range(config.num_hidden_layers + 1)
        if settings.layer == "mix":
            self._mix_weights = _mix_weights(weights, len(layers), settings.layer_transformation)
        elif settings.layer not in layers:
            raise UnsupportedModelError(f"layer {settings.layer!r} is not one of the encoder's layers")
        if settings.word_layer is not None:
            if settings.word_layer not in layers:
                raise UnsupportedModelError(f"word_layer {settings.word_layer!r} is not one of its layers")
            labels = 1 + len(settings.error_labels)
            self._tagger = (
                weights.take("hidden2tag.weight", (labels, self.width)),
                weights.take("hidden2tag.bias", (labels,)),
            )

    def encode(self, batch: Sequence[Sequence[int]]) -> list[Encoded]:
        """Encode one batch. Only the transformer runs in the chosen dtype; what follows is in float32."""
        ids, mask = pad_batch(batch, self.tokenizer.pad_id, self._device)
        states = self._network(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        embeddings = self._pool(states, ids, mask).cpu()

        # Cloned, so that a result in the cache does not keep its whole batch alive.
        if self._settings.word_layer is None:
            return [Encoded(embedding.clone(), None) for embedding in embeddings]
        logits = functional.linear(states[self._settings.word_layer].float(), *self._tagger)
        return [
            Encoded(embedding.clone(), probabilities[: len(sequence)].clone())
            for sequence, embedding, probabilities in zip(
                batch, embeddings, logits.softmax(-1).cpu(), strict=True
            )
        ]

    def _pool(self, states: Sequence[Tensor], ids: Tensor, mask: Tensor) -> Tensor:
        pool, layer = self._settings.pool, self._settings.layer
        if pool == "default":
            return states[-1][:, 0].float()
        tokens = states[layer].float() if isinstance(layer, int) else self._mix(states, mask)
        if pool == "cls":
            return tokens[:, 0]
        # As in unbabel-comet, a "<pad>" in the text counts as padding here, but not in the mean's divisor.
        is_padding = (ids == self.tokenizer.pad_id).unsqueeze(-1)
        if pool == "max":
            return tokens.masked_fill(is_padding, -torch.inf).amax(1)
        return tokens.masked_fill(is_padding, 0.0).sum(1) / mask.sum(1, keepdim=True)

    def _mix(self, states: Sequence[Tensor], mask: Tensor) -> Tensor:
        mixed = torch.zeros_like(states[0], dtype=torch.float32)
        for weight, state in zip(self._mix_weights, states, strict=True):
            state = state.float()
            mixed.add_(_standardise(state, mask) if self._settings.layer_norm else state, alpha=weight)
        return mixed


def _load_network(
    settings: Settings, weights: Weights, path: Path, device: torch.device, dtype: torch.dtype
) -> Any:
    network_class = getattr(transformers, _NETWORKS[settings.encoder_model])
    try:
        config = network_class.config_class.from_json_file(path)
    except ValueError as error:
        raise damaged_file(path, error) from error
    # Override the file, which could name an attention kernel to download and run.
    config.update({"_attn_implementation": "sdpa", "use_cache": False, "return_dict": True})
    # The meta device allocates and initialises nothing, which is most of what loading would otherwise cost.
    with torch.device("meta"):
        network = network_class(config, add_pooling_layer=False)
    state = {
        name: weights.take(f"encoder.model.{name}", tuple(blank.shape), dtype)
        for name, blank in network.state_dict().items()
    }
    weights.check_all_taken("encoder.model.encoder.")
    network.load_state_dict(state, assign=True)

    # These two buffers are not saved with the weights.
    positions = torch.arange(config.max_position_embeddings, device=device).unsqueeze(0)
    network.embeddings.position_ids = positions
    network.embeddings.token_type_ids = torch.zeros_like(positions)
    use_fast_cpu_linear(network)
    return network.eval().requires_grad_(False)


def _mix_weights(weights: Weights, layers: int, transformation: str) -> list[float]:
    """Return each hidden state's share of the mix, scale included."""
    prefix = "layerwise_attention.scalar_parameters."
    logits = torch.cat([weights.take(f"{prefix}{layer}", (1,)) for layer in range(layers)]).cpu()
    weights.check_all_taken(prefix)
    shares = sparsemax(logits) if transformation == "sparsemax" else logits.softmax(0)
    return (shares * weights.take("layerwise_attention.gamma", (1,)).cpu()).tolist()


def sparsemax(logits: Tensor) -> Tensor:
    """Return max(logits - threshold, 0), with the threshold that makes the result sum to one."""
    logits = logits - logits.max()
    # Keeping the k largest gives the k-th of these thresholds, and the true one is the highest.
    thresholds = (logits.sort(descending=True).values.cumsum(0) - 1) / torch.arange(1, len(logits) + 1)
    return (logits - thresholds.max()).clamp(min=0)


def _standardise(state: Tensor, mask: Tensor) -> Tensor:
    """COMET's layer norm: one mean and one variance for a whole sentence, over tokens and dimensions."""
    present = mask.unsqueeze(-1)
    count = present.sum((1, 2), keepdim=True) * state.shape[-1]
    centred = state - (state * present).sum((1, 2), keepdim=True) / count
    variance = (centred * present).square().sum((1, 2), keepdim=True) / count
    return centred / (variance + 1e-12).sqrt()
