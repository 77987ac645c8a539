"""Finding a COMET model's files, in a folder or on the Hub. Nothing here needs torch."""

import errno
import hashlib
import os
import shlex
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option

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
            return digest_of(self.checkpoint)
        # The archive lists a checksum for each tensor, which saves reading gigabytes.
        with zipfile.ZipFile(self.checkpoint) as archive:
            listed = [(entry.file_size, entry.CRC) for entry in archive.infolist()]
        return hashlib.sha256(repr(listed).encode()).hexdigest()[:12]


def digest_of(*paths: Path) -> str:
    """Return a short name for the content of some files."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()[:12]


def find_model(model: str, revision: str | None) -> ModelFiles:
    """Return the files of a local folder, a local .ckpt file or a Hub id, downloading them if need be."""
    path = Path(os.path.abspath(os.path.expanduser(model)))
    if path.exists():
        if revision is not None:
            raise InputError(
                Option("revision", revision), f" applies to a model on the Hub, but {model} is local."
            )
        return _find_local_model(path)
    if not _is_hub_id(model):
        raise FileNotFoundError(f"There is no COMET model folder at {model}, and that is not a Hub id.")
    remedy = "pass a local folder as the model"
    if "/" not in model:
        remedy += f" (Unbabel's models have ids such as {DEFAULT_MODEL})"
    try:
        # The cache names a snapshot's folder after its commit, so both files come from one commit.
        commit = _download(model, _HPARAMS, revision, remedy).parent.name
        return ModelFiles(model, commit, _download(model, _CHECKPOINT, commit, remedy))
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

    A relative folder is sought in the model's own first. One of that name in the working directory, where
    unbabel-comet looks, may belong to another model.
    """
    own = model_folder / encoder
    folder = own if (own / "config.json").is_file() else Path(encoder)
    if folder.is_dir():
        if not (folder / filename).is_file():
            raise MissingFileError(f"The model's encoder folder {folder} has no {filename}.")
        return folder / filename
    if not _is_hub_id(encoder):
        raise FileNotFoundError(
            f"The model takes its tokenizer and encoder config from the folder {encoder}, which is missing."
        )
    remedy = f"put the config.json and tokenizer.json of the model's encoder in {own}"
    return _download(encoder, filename, None, remedy)


def find_tokenizer(encoder_model: str, encoder: str, model_folder: Path, *other_names: str) -> Path:
    """Return the file that defines an encoder's tokenizer: the first that it has of the usual ones."""
    if encoder_model == "MiniLM":  # unbabel-comet gives it this tokenizer, whatever the checkpoint names.
        encoder = "xlm-roberta-base"
    missing = []
    for name in ("tokenizer.json", "sentencepiece.bpe.model", *other_names):
        try:
            return find_encoder_file(encoder, name, model_folder)
        except MissingFileError as error:
            missing.append(error)
    raise missing[0]


class MissingFileError(FileNotFoundError):
    """The repository or folder is there, but the file is not in it."""


class NotCachedError(ConnectionError):
    """A file has not been downloaded, and cannot be now."""


def download_command(model: str, revision: str | None) -> str:
    """Return the command that fetches every file that a model needs."""
    flags = ["--model", model] * (model != DEFAULT_MODEL) + (["--revision", revision] if revision else [])
    return shlex.join(["refscore", "download", "comet", *flags])


def _is_hub_id(name: str) -> bool:
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    try:
        validate_repo_id(name)
    except ValueError:
        return False
    return True


def _download(repository: str, filename: str, revision: str | None, remedy: str) -> Path:
    """Return a file from the Hub or its cache, or say which of the many ways of failing this is.

    `remedy` says how to do without the Hub.
    """
    from huggingface_hub import _CACHED_NO_EXIST, errors, hf_hub_download, try_to_load_from_cache

    try:
        return Path(hf_hub_download(repository, filename, revision=revision))
    except errors.GatedRepoError as error:
        raise PermissionError(
            f"{repository} is gated. Accept its licence at https://huggingface.co/{repository}, "
            "then log in with `hf auth login` or set HF_TOKEN."
        ) from error
    except errors.RepositoryNotFoundError as error:
        raise FileNotFoundError(
            f"{repository} is neither a local folder nor a model on the Hub. "
            f"Check the spelling, set HF_TOKEN if it is private, or {remedy}."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise FileNotFoundError(f"{repository} has no revision {revision!r} on the Hub.") from error
    except errors.LocalEntryNotFoundError as error:
        if try_to_load_from_cache(repository, filename, revision=revision) is _CACHED_NO_EXIST:
            raise MissingFileError(f"{repository} has no file {filename}.") from error
        # A refusal too is reported as a file that is not in the cache, with the refusal as the cause.
        raise _unreachable(repository, filename, error.__cause__ or error, remedy) from error
    except errors.EntryNotFoundError as error:
        raise MissingFileError(f"{repository} has no file {filename}.") from error
    except errors.HfHubHTTPError as error:
        raise _unreachable(repository, filename, error, remedy) from error
    except Exception as error:  # What a transfer raises depends on huggingface_hub's version.
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS):
            step = "Make room in the Hub's cache, or set HF_HOME to another folder."
        else:
            step = "Check the connection, and run this again."
        said = str(error).partition("\n")[0].rstrip(".")
        raise OSError(f"The download of {filename} of {repository} broke off ({said}). {step}") from error


def _unreachable(repository: str, filename: str, cause: BaseException, remedy: str) -> OSError:
    status = getattr(getattr(cause, "response", None), "status_code", None)
    if status in (401, 403):
        return PermissionError(
            f"The Hub refused access to {repository} (HTTP {status}). Check HF_TOKEN and any proxy, "
            f"or {remedy}."
        )
    if status == 429:
        return ConnectionError(
            f"The Hub's rate limit was reached while fetching {repository}. Wait five minutes, set HF_TOKEN"
            f" for a higher limit, or {remedy}."
        )
    reason = f"HTTP {status}" if status else type(cause).__name__
    return NotCachedError(
        f"{filename} of {repository} is not in the cache, and the Hub cannot be reached ({reason}). "
        f"To do without it, {remedy}."
    )


def default_model_lacks() -> str | None:
    """Say what the default model would still download, without importing torch or using the network."""
    from huggingface_hub import try_to_load_from_cache

    hparams, checkpoint = (try_to_load_from_cache(DEFAULT_MODEL, name) for name in (_HPARAMS, _CHECKPOINT))
    if not (isinstance(hparams, str) and isinstance(checkpoint, str)):
        return f"{DEFAULT_MODEL} is downloaded on first use"
    files = ModelFiles(DEFAULT_MODEL, None, Path(checkpoint))
    encoder = files.read_hparams().get("pretrained_model", "xlm-roberta-large")

    def is_there(name: str) -> bool:
        is_cached = _is_hub_id(encoder) and isinstance(try_to_load_from_cache(encoder, name), str)
        return is_cached or (files.folder / encoder / name).is_file()

    is_whole = is_there("config.json") and is_there("tokenizer.json")
    return None if is_whole else f"the config and tokenizer of {encoder} are downloaded on first use"
