"""The files are read through the command line, as most users' are."""

from tests.cli.conftest import cli

__all__ = ["cli"]
