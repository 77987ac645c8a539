"""Reading a COMET checkpoint without running anything that is in it."""

import pickle
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from refscore._runtime.errors import InputError
from refscore.neural.torch_files import convert, damaged_file, is_old_format
from refscore.scorers.comet.settings import UnsupportedModelError

# Classes of Lightning that checkpoints name. A plain dict stands in for each: torch's safe reader fills in
# only the built-in kinds of dictionary, so a subclass would not do.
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
    if is_old_format(path):
        with tempfile.TemporaryDirectory(prefix="refscore-") as folder:
            convert(path, Path(folder, "model.ckpt"))
            content = _load(Path(folder, "model.ckpt"), path)
    else:
        content = _load(path, path)
    if not isinstance(content, dict) or "state_dict" not in content:
        raise InputError(f"{path} is not a COMET checkpoint: it has no state_dict.")
    settings = {name: value for key in _SETTINGS_KEYS for name, value in (content.get(key) or {}).items()}
    return dict(content["state_dict"]), settings


def _load(archive: Path, source: Path) -> object:
    if not zipfile.is_zipfile(archive):
        raise damaged_file(source, "it is not a whole file of either of torch's formats")
    with torch.serialization.safe_globals([(dict, name) for name in _LIGHTNING_CLASSES]):
        try:
            return torch.load(archive, map_location="cpu", weights_only=True, mmap=archive == source)
        except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, ValueError) as error:
            raise _refusal(archive, source, error) from error


def _refusal(archive: Path, source: Path, error: Exception) -> InputError:
    """Say why torch did not load a file. Only one that fails its own checksums is called damaged."""
    try:
        with zipfile.ZipFile(archive) as opened:
            if entry := opened.testzip():
                return damaged_file(source, f"{entry} fails its checksum")
    except zipfile.BadZipFile as damage:
        return damaged_file(source, damage)
    if isinstance(error, pickle.UnpicklingError):
        return InputError(
            f"{source} is not loaded: it holds Python objects beside weights and settings, and reading those"
            " could run code. If you trust it, save its state_dict and hyper_parameters alone in a new file."
        )
    return InputError(f"torch {torch.__version__} could not load {source}: {' '.join(str(error).split())}")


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
