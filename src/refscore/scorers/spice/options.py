"""SPICE's options. The model card describes each."""

import os
import re
from dataclasses import dataclass
from typing import Literal

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option
from refscore.core.options import variant_only


@dataclass(frozen=True)
class SpiceOptions:
    #: The language of every row. By default, each row's references show it.
    lang: str | None = None
    parser: Literal["builtin", "stanza", "spacy", "conllu"] = "stanza"
    #: A spaCy pipeline's name or folder, or a Stanza package's name.
    model: str | os.PathLike[str] | None = None
    #: A folder of Stanza models.
    model_dir: str | os.PathLike[str] | None = None
    #: The soft variant's sentence encoder, as a Hub id or a folder, and its revision on the Hub.
    encoder: str | os.PathLike[str] | None = None
    revision: str | None = None
    device: str | None = None
    cache: bool = True
    progress_bar: bool = True
    #: The rules that read tuples off a tree. The built-in parser makes no tree, and gives official tuples.
    rules: Literal["official", "paper"] = variant_only("paper")
    #: Whether to match tuples by their embeddings, and not by WordNet's synonyms.
    soft: bool = variant_only(False)

    def __post_init__(self) -> None:
        parser, stanza = Option("parser", self.parser), Option("parser", "stanza")
        if not re.fullmatch(r"auto|cpu|mps|cuda(:[0-9]+)?", self.device or "auto"):
            raise InputError(
                Option("device"), f' must be "cpu", "cuda", "cuda:N" or "mps", not {self.device!r}.'
            )
        if self.model is not None and self.parser in ("builtin", "conllu"):
            raise InputError(parser, " takes no model: leave out ", Option("model"), ".")
        if self.model_dir is not None and self.parser != "stanza":
            advice = ". Give a spaCy pipeline's folder as "
            raise InputError(Option("model_dir"), " is for ", stanza, advice, Option("model"), ".")
        if (self.encoder or self.revision) and not self.soft:
            raise InputError(Option("encoder" if self.encoder else "revision"), ' is for the variant "soft".')
        if self.parser == "builtin" and self.rules == "paper" and not self.soft:
            cause = (
                'The variant "paper" reads its tuples off a tree, and the built-in parser makes none. Use '
            )
            raise InputError(cause, stanza, " or ", Option("parser", "spacy"), ".")
