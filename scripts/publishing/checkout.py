"""What the builder reads of the checkout."""

import sys
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "src" / "refscore"

# The Spaces are made of this checkout, whichever refscore is installed.
sys.path.insert(0, str(PACKAGE.parent))
from refscore.catalog import ALIASES, METRICS  # noqa: E402
from refscore.version import __version__ as VERSION  # noqa: E402

__all__ = ["ALIASES", "METRICS", "PACKAGE", "ROOT", "VERSION", "BuildError", "extras", "read", "requirements"]


class BuildError(Exception):
    """Something in the checkout, the arguments or the Hub's answers keeps a Space from being made."""


def read(path: Path) -> str:
    """Return a text file, with the same line ends on every system."""
    return path.read_text(encoding="utf-8")


def requirements(*names: str) -> list[str]:
    """Return the package's dependencies, and those of some extras."""
    project = tomllib.loads(read(ROOT / "pyproject.toml"))["project"]
    return [*project["dependencies"], *(line for name in names for line in extras()[name])]


def extras() -> dict[str, list[str]]:
    """Return the requirements of each of the package's extras."""
    return dict(tomllib.loads(read(ROOT / "pyproject.toml"))["project"]["optional-dependencies"])
