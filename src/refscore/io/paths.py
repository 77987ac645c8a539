"""Naming files for people who should not see the folders that they lie in."""

import os
import re
from collections.abc import Collection
from pathlib import Path

# A path in a sentence or a signature, up to its last part. "</s>" and web addresses are not paths.
_FOLDERS = re.compile(r"""(?<![^\s"'(=:,])(?:[A-Za-z]:\\|~?/)(?:[^\s/\\|]+[/\\]+)+(?=[^\s/\\|])""")


def short_names(paths: Collection[str]) -> dict[str, str]:
    """Return each file's name, after only as many of its folders as tell it from the other files."""
    parts = {path: Path(os.path.abspath(path)).parts[1:] for path in paths}
    names = {}
    for path, own in parts.items():
        others = set(parts.values()) - {own}
        tails = (own[-size:] for size in range(1, len(own)))
        unique = (tail for tail in tails if all(other[-len(tail) :] != tail for other in others))
        names[path] = "/".join(next(unique, own))
    return names


def without_folders(message: str, files: Collection[str] = ()) -> str:
    """Shorten the paths in a message. One with a space in it is recognised only if it is among `files`."""
    for path, name in sorted(short_names(files).items(), key=lambda pair: -len(pair[0])):
        message = message.replace(path, name) if len(name) < len(path) else message
    return _FOLDERS.sub("", message)
