"""Choosing a parser, and sharing it between scorers."""

from functools import cache

from refscore._runtime.extras import missing_package
from refscore.scorers.spice.builtin.parser import BuiltinParser
from refscore.scorers.spice.dependency_parser import DependencyParser, installed_version
from refscore.scorers.spice.spacy_parser import DEFAULT_MODEL, SpacyParser
from refscore.scorers.spice.stanza_parser import NOT_INSTALLED, StanzaParser

BUILTIN_PARSER = BuiltinParser()


@cache
def shared_parser(
    name: str, model: str | None = None, model_dir: str | None = None, device: str | None = None
) -> DependencyParser:
    """Return this process's one parser with these settings. It loads its model when it first parses."""
    if name == "spacy":
        return SpacyParser(model or DEFAULT_MODEL, device)
    return StanzaParser(model, model_dir, device)


def require_some_parser() -> None:
    """Say what to install if neither parser's library is there."""
    if installed_version("stanza") is None and installed_version("spacy") is None:
        raise missing_package("stanza", NOT_INSTALLED)
