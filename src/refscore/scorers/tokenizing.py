"""The tokenizer that a scorer's `tokenizer=` and `lang=` options ask for."""

from typing import Any

from refscore.scorers.base import Scorer
from refscore.text.registry import choose_tokenizer
from refscore.text.tokenizer import Tokenizer


def tokenizer_of(scorer: Scorer[Any], default: str, *, words_only: bool = False) -> Tokenizer:
    """Return the user's tokenizer, else that of their `lang`, else the variant's, else `default`."""
    default = str(scorer.variants[scorer.variant].get("tokenizer", default))
    return choose_tokenizer(
        scorer.given.get("tokenizer"), scorer.given.get("lang"), default, words_only=words_only
    )
