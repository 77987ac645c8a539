"""Bringing a Space on the Hub up to date, in at most one commit."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import HfHubHTTPError

from publishing.build import BUILT_FILE, Files
from publishing.checkout import VERSION, BuildError
from publishing.library import FILE as LIBRARY

# What the Hub puts into a new Space of either kind.
_TEMPLATE = {".gitattributes", "README.md", "index.html", "style.css"}


class PaidPlanError(BuildError):
    """The account may make only static Spaces."""


@dataclass(frozen=True)
class Published:
    """A Space that is on the Hub already."""

    sdk: str | None
    private: bool
    #: Whether it was built here, or has been left as the Hub made it.
    is_ours: bool


def look_up(api: HfApi, repo_id: str) -> Published | None:
    """Return what is known of a Space, or None if there is none."""
    with _one_line(repo_id):
        try:
            info = api.repo_info(repo_id, repo_type="space")
        except HfHubHTTPError as error:
            if error.response.status_code == 404:
                return None
            raise
        names = {entry.path for entry in api.list_repo_tree(repo_id, repo_type="space")}
        # A Space that was duplicated or squashed has one commit too, under another title.
        commits = api.list_repo_commits(repo_id, repo_type="space") if names <= _TEMPLATE else []
        is_new = [commit.title for commit in commits] == ["initial commit"]
        return Published(info.sdk, info.private, is_new or LIBRARY in names)


def create(api: HfApi, repo_id: str, files: Files, sdk: str, private: bool) -> str:
    """Create a Space with these files, or leave none. Return a line that says what was done."""
    with _one_line(repo_id):
        try:
            api.create_repo(repo_id, repo_type="space", space_sdk=sdk, private=private)
        except HfHubHTTPError as error:
            if error.response.status_code == 402 and sdk != "static":
                raise PaidPlanError(
                    f"{repo_id}: a Gradio Space needs a paid plan. Use --sdk static."
                ) from error
            raise
    try:
        return update(api, repo_id, files)
    except BaseException:
        # If this is refused too, the Space is still as the Hub made it, and the next run fills it.
        with suppress(Exception):
            api.delete_repo(repo_id, repo_type="space")
        raise


def update(api: HfApi, repo_id: str, files: Files) -> str:
    """Commit what differs, and return a line that says what that was.

    It must be one commit: `evaluate.load` fetches the files one by one, and they only work together.
    """
    with _one_line(repo_id):
        published = {entry.path: entry for entry in api.list_repo_tree(repo_id, repo_type="space")}
        contents = {name: text.encode() for name, text in files.items()}
        changed = [name for name, content in contents.items() if not _holds(published.get(name), content)]
        # Files that the Space's owner added stay.
        was_built = LIBRARY in published
        stale = [name for name in published if was_built and name not in files and BUILT_FILE.fullmatch(name)]
        if not changed and not stale:
            return "up to date"
        operations = [CommitOperationAdd(name, contents[name]) for name in changed]
        operations += [CommitOperationDelete(name) for name in stale]
        commit = api.create_commit(
            repo_id, operations, repo_type="space", commit_message=f"Publish refscore {VERSION}"
        )
    return f"{len(changed)} file(s) written and {len(stale)} removed in commit {commit.oid}"


def _holds(entry: object, content: bytes) -> bool:
    """Whether a file on the Hub has this content. Git holds only a pointer to one of over 10 MB."""
    if large := getattr(entry, "lfs", None):
        return large.sha256 == hashlib.sha256(content).hexdigest()
    blob = hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False)
    return getattr(entry, "blob_id", None) == blob.hexdigest()


@contextmanager
def _one_line(repo_id: str) -> Iterator[None]:
    """Turn a failure into its cause and the next step."""
    try:
        yield
    except BuildError:
        raise
    except (
        Exception
    ) as error:  # Which HTTP library's errors come through depends on huggingface_hub's version.
        said = " ".join(
            (getattr(error, "server_message", None) or str(error).strip().partition("\n")[0]).split()
        )
        response = getattr(error, "response", None)
        if response is None:
            cause, step = "the request to the Hub failed", "Check the connection"
        else:
            cause, step = _refusal(response.status_code, said, response.headers, repo_id.partition("/")[0])
        raise BuildError(f"{repo_id}: {cause} ({said.rstrip('.')}). {step}, then run this again.") from error


def _refusal(status: int, said: str, headers: dict[str, str], org: str) -> tuple[str, str]:
    if status == 429:
        reset = re.search(r"\bt=(\d+)", headers.get("RateLimit", ""))
        seconds = reset[1] if reset else headers.get("Retry-After", "300")
        return "the Hub's rate limit is reached", f"Wait {seconds} seconds"
    if status in (402, 413, 507) or re.search(r"storage|quota", said, re.IGNORECASE):
        return f"{org} has reached a limit of its plan", "Free some storage or change the plan"
    if status in (401, 403):
        cause = "the token is not valid" if status == 401 else f"the token may not write to {org}"
        return f"{cause}, HTTP {status}", f"Set HF_TOKEN to one with write access to {org}"
    return f"the Hub answered HTTP {status}", "Put that right or wait"
