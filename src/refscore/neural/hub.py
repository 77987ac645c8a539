"""Finding a model's files, in a folder or on the Hugging Face Hub. Nothing here needs torch."""

import os
from pathlib import Path

from refscore._runtime.downloads import offline_reason
from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option


class MissingFileError(FileNotFoundError):
    """The repository or folder is there, but the file is not in it."""


class NotCachedError(ConnectionError):
    """A file has not been downloaded, and cannot be downloaded now."""


def local_path(model: str | os.PathLike[str], revision: str | None) -> Path | None:
    """Return the model's absolute path if it is on this machine, or None if it should be a Hub id."""
    path = Path(os.path.abspath(os.path.expanduser(model)))
    if not path.exists():
        return None
    if revision is not None:
        raise InputError(Option("revision", revision), f" is for a model on the Hub, but {model} is local.")
    return path


def is_hub_id(name: str) -> bool:
    """Tell whether a name has the form of a Hub id."""
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    try:
        validate_repo_id(name)
    except ValueError:
        return False
    return True


def model_file(
    model: str, filename: str, revision: str | None = None, remedy: str = "pass a local folder as the model"
) -> Path:
    """Return a file of a model's folder or of its Hub repository, downloading it if need be.

    A file from the Hub lies in a folder named after its commit. Pass that name as the `revision` of the
    model's other files, so that all come from one commit. In errors, `remedy` says how to do without the Hub.
    """
    from huggingface_hub import _CACHED_NO_EXIST, errors, hf_hub_download, try_to_load_from_cache

    missing = MissingFileError(f"{model} has no file {filename}.")
    if os.path.isdir(model):
        if not Path(model, filename).is_file():
            raise missing
        return Path(model, filename)
    try:
        offline = offline_reason() is not None
        return Path(hf_hub_download(model, filename, revision=revision, local_files_only=offline))
    except errors.GatedRepoError as error:
        raise PermissionError(
            f"{model} is gated. Accept its licence at https://huggingface.co/{model}, "
            "then log in with `hf auth login` or set HF_TOKEN."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise FileNotFoundError(
            f"{model} is neither a local folder nor a model on the Hub. "
            f"Check the spelling, set HF_TOKEN if it is private, or {remedy}."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise FileNotFoundError(f"{model} has no revision {revision!r} on the Hub.") from error
    except errors.LocalEntryNotFoundError as error:
        if try_to_load_from_cache(model, filename, revision=revision) is _CACHED_NO_EXIST:
            raise missing from error
        # The library reports a refusal in this way too, with the refusal as the cause.
        raise _unreachable(model, filename, error.__cause__ or error, remedy) from error
    except errors.EntryNotFoundError as error:
        raise missing from error
    except errors.HfHubHTTPError as error:
        raise _unreachable(model, filename, error, remedy) from error
    except Exception as error:  # What a transfer raises depends on huggingface_hub's version.
        step = "Check the connection and that the Hub's cache (HF_HOME) has room, and run this again."
        said = str(error).partition("\n")[0].rstrip(".")
        raise OSError(f"The download of {filename} of {model} broke off ({said}). {step}") from error


def _unreachable(model: str, filename: str, cause: BaseException, remedy: str) -> OSError:
    status = getattr(getattr(cause, "response", None), "status_code", None)
    if status in (401, 403):
        return PermissionError(
            f"The Hub refused access to {model} (HTTP {status}). Check HF_TOKEN and any proxy, or {remedy}."
        )
    if status == 429:
        return ConnectionError(
            f"The Hub's rate limit was reached while fetching {model}. Wait five minutes, set HF_TOKEN"
            f" for a higher limit, or {remedy}."
        )
    reason = offline_reason() or (f"HTTP {status}" if status else type(cause).__name__)
    return NotCachedError(
        f"{filename} of {model} is not in the cache, and the Hub cannot be reached ({reason}). "
        f"To do without it, {remedy}."
    )
