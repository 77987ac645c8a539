"""Finding a COMET model's files, in a folder or on the Hub. Nothing here needs torch."""

import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refscore._runtime.digests import digest
from refscore._runtime.errors import InputError
from refscore.neural.hub import MissingFileError, is_hub_id, local_path, model_file

DEFAULT_MODEL = "Unbabel/wmt22-comet-da"

_HPARAMS = "hparams.yaml"
_CHECKPOINT = "checkpoints/model.ckpt"


@dataclass(frozen=True)
class ModelFiles:
    """A model's files on this machine."""

    name: str
    """The Hub id, or the name of the local folder."""
    commit: str | None
    """The Hub commit, or None for a local model."""
    checkpoint: Path

    @property
    def folder(self) -> Path:
        return self.checkpoint.parents[1]

    def read_hparams(self) -> dict[str, Any]:
        """Return hparams.yaml, with every value as text."""
        import yaml

        path = self.folder / _HPARAMS
        try:
            # Lightning may write Python tags into this file. BaseLoader passes over them and builds nothing.
            hparams = yaml.load(path.read_bytes(), Loader=yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise InputError(f"{path} is not valid YAML: {error}") from error
        if not isinstance(hparams, dict) or "class_identifier" not in hparams:
            raise InputError(f"{path} does not describe a COMET model: it has no class_identifier.")
        return hparams

    def stamp(self) -> tuple[int, ...]:
        """Return a value that changes when either file is written again."""
        states = [path.stat() for path in (self.checkpoint, self.folder / _HPARAMS)]
        return tuple(part for state in states for part in (state.st_ino, state.st_size, state.st_mtime_ns))

    def digest(self) -> str:
        """Return a short name for the checkpoint's content, to tell checkpoints apart in a signature."""
        if not zipfile.is_zipfile(self.checkpoint):
            return digest(self.checkpoint, length=12)
        # The archive lists a checksum for each tensor, which saves reading gigabytes.
        with zipfile.ZipFile(self.checkpoint) as archive:
            listed = [(entry.file_size, entry.CRC) for entry in archive.infolist()]
        return digest(repr(listed), length=12)


def find_model(model: str, revision: str | None) -> ModelFiles:
    """Return the files of a local folder, a local .ckpt file or a Hub id, downloading them if need be."""
    if path := local_path(model, revision):
        return _find_local_model(path)
    if not is_hub_id(model):
        raise FileNotFoundError(f"There is no COMET model folder at {model}, and that is not a Hub id.")
    remedy = "pass a local folder as the model"
    if "/" not in model:
        remedy += f" (Unbabel's models have ids such as {DEFAULT_MODEL})"
    try:
        commit = model_file(model, _HPARAMS, revision, remedy).parent.name
        return ModelFiles(model, commit, model_file(model, _CHECKPOINT, commit, remedy))
    except MissingFileError as error:
        raise FileNotFoundError(f"{error} It is not a COMET model.") from error


def _find_local_model(path: Path) -> ModelFiles:
    if path.is_file():
        checkpoint = path
    elif (path / _CHECKPOINT).is_file():
        checkpoint = path / _CHECKPOINT
    else:
        found = sorted(path.glob("checkpoints/*.ckpt"))
        if not found:
            raise FileNotFoundError(f"{path} is not a COMET model folder: it has no checkpoints/*.ckpt.")
        if len(found) > 1:
            names = ", ".join(file.name for file in found)
            raise InputError(f"{found[0].parent} holds several checkpoints ({names}). Pass one as the model.")
        checkpoint = found[0]
    folder = checkpoint.parent.parent
    if not (folder / _HPARAMS).is_file():
        raise FileNotFoundError(f"{checkpoint} needs its settings in {folder / _HPARAMS}, which is missing.")
    return ModelFiles(folder.name, None, checkpoint)


def find_encoder_file(encoder: str, filename: str, model_folder: Path) -> Path:
    """Return a file of the pretrained encoder that a checkpoint names, for its tokenizer or config.

    A relative path is looked up in the model's own folder first. unbabel-comet looks in the working
    directory, but a folder of that name there may belong to another model.
    """
    own = model_folder / encoder
    source = str(own) if (own / "config.json").is_file() else encoder
    if not (os.path.isdir(source) or is_hub_id(source)):
        raise FileNotFoundError(
            f"The model takes its tokenizer and encoder config from the folder {encoder}, which is missing."
        )
    remedy = f"put the config.json and tokenizer.json of the model's encoder in {own}"
    return model_file(source, filename, remedy=remedy)


def find_tokenizer(encoder_model: str, encoder: str, model_folder: Path, *other_names: str) -> Path:
    """Return the file that defines an encoder's tokenizer: tokenizer.json, or else an older kind."""
    if encoder_model == "MiniLM":  # unbabel-comet gives it this tokenizer, whatever the checkpoint names.
        encoder = "xlm-roberta-base"
    missing = []
    for name in ("tokenizer.json", "sentencepiece.bpe.model", *other_names):
        try:
            return find_encoder_file(encoder, name, model_folder)
        except MissingFileError as error:
            missing.append(error)
    raise missing[0]


def default_model_lacks() -> str | None:
    """Say what the default model would still download, without importing torch or using the network."""
    from huggingface_hub import try_to_load_from_cache

    hparams, checkpoint = (try_to_load_from_cache(DEFAULT_MODEL, name) for name in (_HPARAMS, _CHECKPOINT))
    if not (isinstance(hparams, str) and isinstance(checkpoint, str)):
        return f"{DEFAULT_MODEL} is downloaded on first use"
    files = ModelFiles(DEFAULT_MODEL, None, Path(checkpoint))
    encoder = files.read_hparams().get("pretrained_model", "xlm-roberta-large")

    def is_there(name: str) -> bool:
        is_cached = is_hub_id(encoder) and isinstance(try_to_load_from_cache(encoder, name), str)
        return is_cached or (files.folder / encoder / name).is_file()

    is_whole = is_there("config.json") and is_there("tokenizer.json")
    return None if is_whole else f"the config and tokenizer of {encoder} are downloaded on first use"
