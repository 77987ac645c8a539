"""Tokenizers that add a step before or after another tokenizer."""

from collections.abc import Hashable, Sequence

from refscore.text.normal_form import composed
from refscore.text.patterns import unicode_pattern
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokens import Tokens


class Wrapper(Tokenizer):
    """Prepares each text for `inner`, and rewrites each distinct token that comes out."""

    #: Added to the inner tokenizer's name.
    suffix: str

    def __init__(self, inner: Tokenizer) -> None:
        self.inner = inner
        self.name = f"{inner.name}+{self.suffix}"
        self.splits_unspaced_text = inner.splits_unspaced_text
        self.keeps_case = self.keeps_case and inner.keeps_case
        self.by_script = {script: type(self)(other) for script, other in inner.by_script.items()}
        self.language = inner.language

    @property
    def key(self) -> Hashable:
        return self.inner.key, self.suffix

    def prepare(self, texts: Sequence[str]) -> Sequence[str]:
        """Return the texts to tokenise."""
        return texts

    def finish(self, tokens: Tokens) -> Tokens:
        """Return the final tokens."""
        return tokens

    def split(self, text: str) -> list[str]:
        return self.finish(Tokens.from_lists([self.inner.split(self.prepare([text])[0])])).words(0)

    def encode(self, texts: Sequence[str]) -> Tokens:
        return self.finish(self.inner.encode(self.prepare(texts)))


class Lowercased(Wrapper):
    """Lower-cases the text first, as sacreBLEU does."""

    suffix = "lc"
    keeps_case = False

    def prepare(self, texts: Sequence[str]) -> Sequence[str]:
        return list(map(str.lower, texts))


class WordsOnly(Wrapper):
    """Composes accents and Hangul, lower-cases, and drops punctuation: what ROUGE and CIDEr count."""

    suffix = "words"
    keeps_case = False

    def prepare(self, texts: Sequence[str]) -> Sequence[str]:
        return [composed(text.lower()) for text in texts]

    def finish(self, tokens: Tokens) -> Tokens:
        is_word = unicode_pattern(r"[\p{L}\p{M}\p{N}]").search
        return tokens.rewrite([word if is_word(word) else "" for word in tokens.vocabulary])


class Syllables(Wrapper):
    """Reads the dot that ends a Tibetan syllable as a space."""

    suffix = "syllables"

    def prepare(self, texts: Sequence[str]) -> Sequence[str]:
        return [text.replace("\u0f0b", " ").replace("\u0f0c", " ") for text in texts]


def split_no_break_spaces(tokens: Tokens, tokenizer: Tokenizer) -> Tokens:
    """Split what PTB holds together with a no-break space ("1 1/2"), as COCO's BLEU and CIDEr do."""
    if not tokenizer.name.startswith("ptb") or "\xa0" not in "".join(tokens.vocabulary):
        return tokens
    return tokens.rewrite([" ".join(word.split()) for word in tokens.vocabulary])
