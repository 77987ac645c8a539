"""These tests run the command line too."""

from tests.cli.conftest import cli

__all__ = ["cli"]
