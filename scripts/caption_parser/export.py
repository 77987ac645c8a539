"""Writing a trained model as the file that `refscore.scorers.spice.builtin.network` reads."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from caption_parser.model import Model
from refscore.scorers.spice.builtin.kernels import STEPS
from refscore.scorers.spice.builtin.network import FORMAT_VERSION

_WEIGHT_STEPS = 256
_EMBEDDING_STEPS = 256
_FLOAT32_WHOLE_NUMBERS = 1 << 24


def export(model: Model, features: Sequence[str], threshold: float) -> bytes:
    """Return the npz file. In each LSTM array, the first index is the direction."""
    state = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    arrays: dict[str, Any] = {
        "embeddings": np.rint(state["embedding.weight"] * _EMBEDDING_STEPS) / _EMBEDDING_STEPS,
        "flag_weights": _rounded(state["flags.weight"]),
        "flag_bias": state["flags.bias"],
        "end_weights": _rounded(state["ends.weight"]),
        "end_bias": state["ends.bias"],
        "distance": state["distance"],
    }
    for number, layer in enumerate(("lower", "upper")):
        names = [f"layers.{number}.{{}}_l0{direction}" for direction in ("", "_reverse")]
        arrays[f"{layer}_input_weights"] = [_rounded(state[name.format("weight_ih")]) for name in names]
        arrays[f"{layer}_state_weights"] = [_rounded(state[name.format("weight_hh")]) for name in names]
        arrays[f"{layer}_bias"] = [
            state[name.format("bias_ih")] + state[name.format("bias_hh")] for name in names
        ]
    arrays = {name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}
    text = np.frombuffer("\n".join(features).encode(), np.uint8)
    file = io.BytesIO()
    np.savez_compressed(file, version=FORMAT_VERSION, threshold=threshold, features=text, **arrays)
    return file.getvalue()


def _rounded(weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return a column for each output, of small whole numbers times one power of two."""
    assert weights.shape[1] * _WEIGHT_STEPS * STEPS <= _FLOAT32_WHOLE_NUMBERS, "a product would not be exact"
    step = 2 ** np.ceil(np.log2(np.abs(weights).max(axis=1))) / _WEIGHT_STEPS
    columns: NDArray[np.float32] = np.rint(weights.T / step) * step
    return columns
