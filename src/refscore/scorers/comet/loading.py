"""Loading a model once for all the scorers that ask for it."""

import shlex
from collections.abc import Hashable
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from refscore._runtime.extras import require
from refscore._runtime.locks import Lock
from refscore._runtime.messages import Option
from refscore.neural.devices import choose_device
from refscore.neural.hub import NotCachedError, local_path
from refscore.scorers.comet.files import (
    DEFAULT_MODEL,
    ModelFiles,
    find_encoder_file,
    find_model,
    find_tokenizer,
)
from refscore.scorers.comet.rows import Model
from refscore.scorers.comet.settings import UnsupportedModelError, resolve_settings

if TYPE_CHECKING:
    import torch


class LoadedModel:
    """A model in memory, and the files that it came from."""

    def __init__(self, files: ModelFiles, backend: str, device: "torch.device", dtype: str) -> None:
        self.files = files
        self._stamp = files.stamp()
        self.model = _load_backend(files, backend, device, dtype)
        self.digest = files.digest()

    def is_outdated(self) -> bool:
        """Tell whether the files were written again, as in training. Memory-mapped weights change too."""
        try:
            return self.files.stamp() != self._stamp
        except FileNotFoundError:
            return True


# Weak, so that a model's memory is freed when the last scorer that uses it goes.
_LOADED: WeakValueDictionary[Hashable, LoadedModel] = WeakValueDictionary()
_LOCK = Lock()


def load_model(model: str, revision: str | None, backend: str, device: str | None, dtype: str) -> LoadedModel:
    """Return the model with these settings, loading it unless another scorer already holds it."""
    with _LOCK:
        require("torch", "unbabel" if backend == "unbabel" else "comet")
        if backend == "native":
            require("transformers", "comet")
        place = choose_device(device)
        # A folder is searched each time, which is cheap. A Hub id that is loaded needs no network again.
        local = find_model(model, revision) if local_path(model, revision) else None
        key = (local or (model, revision), backend, place, dtype)
        loaded = _LOADED.get(key)
        if loaded is None or loaded.is_outdated():
            try:
                loaded = LoadedModel(local or find_model(model, revision), backend, place, dtype)
            except NotCachedError as error:
                flags = ["--model", model] if model != DEFAULT_MODEL else []
                flags += ["--revision", revision] if revision else []
                command = shlex.join(["refscore", "download", "comet", *flags])
                raise NotCachedError(f"{error} With a connection, `{command}` gets all files.") from error
            _LOADED[key] = loaded
        return loaded


def download_model(model: str, revision: str | None) -> ModelFiles:
    """Fetch a model, and the config and tokenizer of the encoder that its checkpoint names."""
    require("torch", "comet")
    from refscore.scorers.comet.checkpoint import read_checkpoint

    files = find_model(model, revision)
    settings = resolve_settings(files.read_hparams(), read_checkpoint(files.checkpoint)[1])
    find_encoder_file(settings.pretrained_model, "config.json", files.folder)
    find_tokenizer(settings.encoder_model, settings.pretrained_model, files.folder)
    return files


def _load_backend(files: ModelFiles, backend: str, device: "torch.device", dtype: str) -> Model:
    if backend == "unbabel":
        from refscore.scorers.comet.unbabel import UnbabelModel

        return UnbabelModel(files, device)
    from refscore.scorers.comet.native import NativeModel

    try:
        return NativeModel(files, device, dtype)
    except UnsupportedModelError as error:
        raise UnsupportedModelError(
            f"Cannot load {files.checkpoint}: {error}. If the checkpoint is sound, ",
            Option("backend", "unbabel"),
            " loads it with unbabel-comet, which leaves any missing weight at a random value.",
        ) from None
