"""Reading a COMET checkpoint without running anything that is in it."""

import pickle
import zipfile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from refscore.errors import InputError
from refscore.scorers.comet.files import damaged_file
from refscore.scorers.comet.settings import UnsupportedModelError

# Lightning has kept its settings dictionary, a plain dict with attribute access, in these modules.
_ATTRIBUTE_DICT_MODULES = (
    "pytorch_lightning.utilities.parsing",
    "lightning_fabric.utilities.data",
    "lightning.fabric.utilities.data",
)
# Lightning reads settings from all three. The first two are its old names, and a later one wins.
_SETTINGS_KEYS = ("hparams", "module_arguments", "hyper_parameters")


def read_checkpoint(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Return a checkpoint's weights, memory-mapped, and its `hyper_parameters`."""
    try:
        with torch.serialization.safe_globals(_stand_ins()):
            # Only the zip format, which torch has written since 1.6, can be mapped.
            content = torch.load(path, map_location="cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    except pickle.UnpicklingError as error:
        raise InputError(
            f"{path} is not loaded: it is damaged, or holds Python objects beside weights and settings, "
            "and reading those could run code."
        ) from error
    except (RuntimeError, EOFError, LookupError, OSError) as error:
        raise damaged_file(path, error) from error
    if not isinstance(content, dict) or "state_dict" not in content:
        raise InputError(f"{path} is not a COMET checkpoint: it has no state_dict.")
    settings = {name: value for key in _SETTINGS_KEYS for name, value in (content.get(key) or {}).items()}
    return dict(content["state_dict"]), settings


def _stand_ins() -> list[Any]:
    # torch's safe reader fills in only the built-in kinds of dictionary, so a subclass would not do.
    return [(dict, f"{module}.AttributeDict") for module in _ATTRIBUTE_DICT_MODULES]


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
