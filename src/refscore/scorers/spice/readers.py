"""Choosing the reader for a language and a parser."""

import os
from functools import cache

from refscore._runtime.errors import InputError
from refscore._runtime.extras import missing_package
from refscore._runtime.messages import Option
from refscore.scorers.spice.builtin.parser import BuiltinParser
from refscore.scorers.spice.conllu import ConlluReader
from refscore.scorers.spice.dependency_parser import DependencyParser, installed_version
from refscore.scorers.spice.english import EnglishReader
from refscore.scorers.spice.options import SpiceOptions
from refscore.scorers.spice.reader import CaptionReader
from refscore.scorers.spice.spacy_parser import DEFAULT_MODEL, SpacyParser
from refscore.scorers.spice.stanza_parser import NOT_INSTALLED, StanzaParser
from refscore.scorers.spice.tagged import TaggedReader

_BUILTIN_PARSER = BuiltinParser()
#: The languages that are read by rules over a tagger's output. Each reader carries its word classes.
BUILT_IN: dict[str, TaggedReader] = {}


def choose_reader(options: SpiceOptions, lang: str, *, raw: bool, is_parser_given: bool) -> CaptionReader:
    """Return the reader for rows in the language with this code. No model is loaded yet."""
    if options.parser == "conllu":
        return ConlluReader(options.rules)
    if lang in BUILT_IN and (options.parser == "builtin" or not is_parser_given):
        return BUILT_IN[lang]
    if lang != "en":
        raise InputError(Option("lang", lang), " cannot be scored by SPICE. Use cider_d.")
    if options.parser == "builtin":
        # This parser is so quick that filling a cache would be a large part of its time.
        return EnglishReader(_BUILTIN_PARSER, "official", False, options.progress_bar, raw)
    model = options.model and os.path.expanduser(options.model)
    if model and options.parser == "spacy" and (os.sep in model or not isinstance(options.model, str)):
        model = os.path.abspath(model)  # Otherwise spaCy would prefer an installed pipeline of that name.
    folder = options.model_dir and os.path.abspath(os.path.expanduser(options.model_dir))
    parser = shared_parser(options.parser, model or None, folder or None, options.device)
    return EnglishReader(parser, options.rules, options.cache, options.progress_bar, raw)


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
