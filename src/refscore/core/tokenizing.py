"""The tokenizer and the language that a scorer's `tokenizer=` and `lang=` options ask for."""

from typing import Any

from refscore.core.scorer import Scorer
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokenizers.registry import choose_tokenizer, language_of


def tokenizer_of(scorer: Scorer[Any], default: str, *, words_only: bool = False) -> Tokenizer:
    """Return the user's tokenizer, else that of their `lang`, else the variant's, else `default`."""
    default = str(scorer.variants[scorer.variant].get("tokenizer", default))
    tokenizer, lang = scorer.given.get("tokenizer"), scorer.given.get("lang")
    return choose_tokenizer(tokenizer, lang, default, words_only=words_only, raw=scorer.raw)


def lang_of(scorer: Scorer[Any]) -> str:
    """Return the user's `lang`, else the language that their tokenizer is for, else English."""
    implied = None if scorer.raw else language_of(scorer.given.get("tokenizer"))
    return str(scorer.given.get("lang", implied or "en"))
