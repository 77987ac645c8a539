"""Reading a COMET checkpoint without running anything that is in it."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from refscore._runtime.errors import InputError
from refscore.neural.torch_files import load_safely
from refscore.scorers.comet.settings import UnsupportedModelError

# Checkpoints name these classes, but can be read without Lightning.
_LIGHTNING_CLASSES = (
    "pytorch_lightning.utilities.parsing.AttributeDict",
    "lightning_fabric.utilities.data.AttributeDict",
    "lightning.fabric.utilities.data.AttributeDict",
    # Before version 1.5, a callback's state was kept under its class.
    "pytorch_lightning.callbacks.early_stopping.EarlyStopping",
    "pytorch_lightning.callbacks.model_checkpoint.ModelCheckpoint",
)
# Lightning reads settings from all three. The first two are its old names, and a later one wins.
_SETTINGS_KEYS = ("hparams", "module_arguments", "hyper_parameters")


def read_checkpoint(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Return a checkpoint's weights, memory-mapped if it is a zip archive, and its `hyper_parameters`."""
    content = load_safely(path, _LIGHTNING_CLASSES)
    if not isinstance(content, dict) or "state_dict" not in content:
        raise InputError(f"{path} is not a COMET checkpoint: it has no state_dict.")
    settings = {name: value for key in _SETTINGS_KEYS for name, value in (content.get(key) or {}).items()}
    return dict(content["state_dict"]), settings


class Weights:
    """A checkpoint's tensors, handed out only in the shape that is asked for.

    unbabel-comet leaves a missing weight at its random initial value and scores with it.
    """

    def __init__(self, tensors: dict[str, Tensor], device: torch.device) -> None:
        self._unused = dict(tensors)
        self._device = device

    def take(self, name: str, shape: tuple[int, ...], dtype: torch.dtype = torch.float32) -> Tensor:
        """Return the named tensor on the device. On a CPU, in its stored dtype, it stays memory-mapped."""
        tensor = self._unused.pop(name, None)
        if tensor is None:
            raise UnsupportedModelError(f"the weight {name} is missing")
        if tensor.shape != shape:
            raise UnsupportedModelError(
                f"the weight {name} has the shape {tuple(tensor.shape)}, where the settings give {shape}"
            )
        return tensor.detach().to(self._device, dtype)

    def check_all_taken(self, prefix: str) -> None:
        """Fail if a weight under `prefix` is left over: we then built another network than was saved."""
        for name in self._unused:
            if name.startswith(prefix):
                raise UnsupportedModelError(f"the weight {name} has no place in the model of these settings")
