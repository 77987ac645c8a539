"""Choosing a parser, and sharing it between scorers."""

from refscore._runtime.extras import missing_package
from refscore._runtime.locks import Lock
from refscore.scorers.spice.builtin.parser import BuiltinParser
from refscore.scorers.spice.dependency_parser import DependencyParser, ParserStatus, installed_version
from refscore.scorers.spice.spacy_parser import DEFAULT_MODEL, SpacyParser
from refscore.scorers.spice.stanza_parser import NOT_INSTALLED, StanzaParser

Parser = BuiltinParser | DependencyParser

_SHARED: dict[tuple[str | None, ...], Parser] = {}
_LOCK = Lock()


def shared_parser(
    name: str, model: str | None = None, model_dir: str | None = None, device: str | None = None
) -> Parser:
    """Return this process's one parser with these settings. It loads its model when it first parses."""
    if name == "spacy":
        model = model or DEFAULT_MODEL
    key = (name,) if name == "builtin" else (name, model, model_dir, device)
    with _LOCK:
        if key not in _SHARED:
            if name == "builtin":
                _SHARED[key] = BuiltinParser()
            elif name == "spacy":
                _SHARED[key] = SpacyParser(model or DEFAULT_MODEL, device)
            else:
                _SHARED[key] = StanzaParser(model, model_dir, device)
        return _SHARED[key]


def require_some_parser() -> None:
    """Say what to install if neither parser's library is there."""
    if installed_version("stanza") is None and installed_version("spacy") is None:
        raise missing_package("stanza", NOT_INSTALLED)


def parser_status() -> list[ParserStatus]:
    """Say which parsers are ready with their default models, and what would make the others so.

    This loads no library and no model, and does not use the network.
    """
    builtin = ParserStatus("builtin", True, "ships with refscore; the default of variant coco")
    return [builtin, StanzaParser().status(), SpacyParser().status()]
