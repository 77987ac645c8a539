"""The tokenizers with no rules of their own: `none`, `char` and the user's function."""

import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence

from refscore._runtime.errors import InputTypeError, warn
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokens import Tokens

TokenizerFunction = Callable[[str], Iterable[object]]

_PROBE = "The dogs' owner didn't re-tokenise 3,141.5 Straßen (자연스러운 문장입니다); 今日は雨です。"


class SpacedTokenizer(Tokenizer):
    """Splits at white space, after `space_out` has put spaces between the tokens."""

    def space_out(self, text: str) -> str:
        """Return the text with white space between its tokens."""
        return text

    def split(self, text: str) -> list[str]:
        return self.space_out(text).split()

    def encode(self, texts: Sequence[str]) -> Tokens:
        return Tokens.from_spaced([self.space_out(text) for text in texts])


class WhiteSpaceTokenizer(SpacedTokenizer):
    """Changes nothing, so that any sequence of symbols can be scored."""

    name = "none"
    # The user has said that the text is split already.
    splits_unspaced_text = True


class CharacterTokenizer(SpacedTokenizer):
    """Makes a token of each character that is not white space."""

    name = "char"
    splits_unspaced_text = True

    def space_out(self, text: str) -> str:
        return " ".join(text)


class FunctionTokenizer(Tokenizer):
    """The user's function from a text to its tokens, or to their ids."""

    def __init__(self, function: TokenizerFunction) -> None:
        self.function = function
        label = getattr(function, "__qualname__", type(function).__qualname__)
        # All Hugging Face tokenizers' functions share a name, so their tokens for a sample tell them apart.
        try:
            self.name = f"custom({label}:{zlib.crc32(ascii(self.split(_PROBE)).encode()):08x})"
        except Exception:  # It need not accept text that is unlike the user's.
            self.name = f"custom({label})"

    @property
    def key(self) -> Hashable:
        return self

    def split(self, text: str) -> list[str]:
        tokens = self.function(text)
        # A Hugging Face tokenizer returns a mapping, whose keys would be scored as the text.
        if hasattr(tokens, "keys") or not isinstance(tokens, Iterable):
            raise InputTypeError(
                f"tokenizer must return a list of tokens, not {type(tokens).__name__}."
                " For a Hugging Face tokenizer, pass tokenizer.tokenize."
            )
        return list(map(str, tokens))

    def encode(self, texts: Sequence[str]) -> Tokens:
        tokens = super().encode(texts)
        if " " in tokens.vocabulary and isinstance(self.function(texts[0]), str):
            warn(
                "The tokenizer function returns a string, so, as in the stock modules, each character is a"
                " token, spaces too. To split at the spaces, return text.split()."
            )
        return tokens
