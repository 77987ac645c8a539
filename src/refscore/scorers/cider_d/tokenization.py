"""How an IDF table names the tokens that it was fitted with, and how they are had again from that name."""

import re

from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokenizers.registry import TOKENIZERS, choose_tokenizer

# The ways in which a tokenizer departs from the official one. Latin, Greek, Cyrillic and Hangul see neither.
_UNSPACED, _LETTERS = "+unspaced", "+letters"
_OTHER_SCRIPTS = (
    "[\u0590-\u1dff\u2c00-\uabff\uf900-\ufaff\uff66-\uff9f\U00010000-\U0001efff\U00020000-\U0003ffff]"
)


def name_for(tokenizer: Tokenizer, stems: bool) -> str:
    """Return the name that tells these tokens from all others."""
    keeps_letters = getattr(tokenizer, "keeps_letters", False)
    return (
        tokenizer.name + "+porter" * stems + (_UNSPACED if tokenizer.by_script else _LETTERS * keeps_letters)
    )


def shortest_name(name: str, vocabulary: list[str]) -> str:
    """Leave out of a name the departures that can have made no difference to these words."""
    return (
        name
        if re.search(_OTHER_SCRIPTS, "".join(vocabulary))
        else name.removesuffix(_UNSPACED).removesuffix(_LETTERS)
    )


def tokenizer_named(name: str) -> Tokenizer | None:
    """Return the built-in tokenizer with which a table of this name was fitted."""
    known = next((known for known in TOKENIZERS if re.match(rf"{known}\b", name)), None)
    if known is None or name.startswith("spm"):  # A SentencePiece model is known only by its digest.
        return None
    return choose_tokenizer(known, None, known, words_only=True, raw=not name.endswith(_LETTERS))
