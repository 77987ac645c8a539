"""Choosing the reader for a language and a parser."""

import os
from collections.abc import Sequence
from functools import cache

from refscore._runtime.errors import InputError
from refscore._runtime.extras import missing_package
from refscore._runtime.messages import Option
from refscore.scorers.spice.builtin.parser import BuiltinParser
from refscore.scorers.spice.chinese import CHINESE
from refscore.scorers.spice.conllu import ConlluReader
from refscore.scorers.spice.dependency_parser import DependencyParser, installed_version
from refscore.scorers.spice.english import EnglishReader
from refscore.scorers.spice.head_final.japanese import JAPANESE
from refscore.scorers.spice.head_final.korean import KOREAN
from refscore.scorers.spice.options import SpiceOptions
from refscore.scorers.spice.reader import CaptionReader, ParsedCaption, PlaceOf
from refscore.scorers.spice.rules import RULES_VERSION
from refscore.scorers.spice.spacy_parser import DEFAULT_MODEL, SpacyParser
from refscore.scorers.spice.stanza_parser import NOT_INSTALLED, StanzaParser
from refscore.scorers.spice.tagged import TaggedReader
from refscore.scorers.spice.universal import LEMMAS

_BUILTIN_PARSER = BuiltinParser()
#: The languages that are read by rules over a tagger's output. Each reader carries its word classes.
BUILT_IN: dict[str, TaggedReader] = {"ko": KOREAN, "ja": JAPANESE, "zh": CHINESE}


class _UniversalReader(EnglishReader):
    """Hands whole captions to Stanza's pipeline for their language, with English's cache and progress bar."""

    @property
    def signature(self) -> str:
        return f"{self.parser.signature}-rules{RULES_VERSION}"

    def read(self, captions: Sequence[str], place_of: PlaceOf) -> list[ParsedCaption]:
        self.check(captions, place_of)
        texts = [text if any(map(str.isalpha, text)) else "" for text in captions]
        tuples = self._parse(filter(None, texts))
        return [ParsedCaption(text, tuples.get(text, []), LEMMAS) for text in texts]


def choose_reader(options: SpiceOptions, lang: str, *, raw: bool, is_parser_given: bool) -> CaptionReader:
    """Return the reader for rows in the language with this code. No model is loaded yet."""
    if options.parser == "conllu":
        return ConlluReader(options.rules, lang)
    if lang in BUILT_IN and (options.parser == "builtin" or not is_parser_given):
        return BUILT_IN[lang]
    if lang != "en" and options.parser != "stanza" and is_parser_given:
        cause = f" cannot read the language {lang!r}. Leave out "
        raise InputError(Option("parser", options.parser), cause, Option("parser"), ".")
    if options.parser == "builtin" and lang == "en":
        # This parser is so quick that filling a cache would be a large part of its time.
        return EnglishReader(_BUILTIN_PARSER, "official", False, options.progress_bar, raw)
    model = options.model and os.path.expanduser(options.model)
    if model and options.parser == "spacy" and (os.sep in model or not isinstance(options.model, str)):
        model = os.path.abspath(model)  # Otherwise spaCy would prefer an installed pipeline of that name.
    folder = options.model_dir and os.path.abspath(os.path.expanduser(options.model_dir))
    if lang != "en":
        parser = shared_parser("stanza", model or None, folder or None, options.device, lang)
        return _UniversalReader(parser, options.rules, options.cache, options.progress_bar, raw)
    parser = shared_parser(options.parser, model or None, folder or None, options.device)
    return EnglishReader(parser, options.rules, options.cache, options.progress_bar, raw)


@cache
def shared_parser(
    name: str,
    model: str | None = None,
    model_dir: str | None = None,
    device: str | None = None,
    lang: str = "en",
) -> DependencyParser:
    """Return this process's one parser with these settings. It loads its model when it first parses."""
    if name == "spacy":
        return SpacyParser(model or DEFAULT_MODEL, device)
    return StanzaParser(model, model_dir, device, lang)


def require_some_parser() -> None:
    """Say what to install if neither parser's library is there."""
    if installed_version("stanza") is None and installed_version("spacy") is None:
        raise missing_package("stanza", NOT_INSTALLED)
