"""Meteor 1.5's own tokenizer: its -norm and -noPunct options."""

import re
from collections.abc import Callable, Hashable, Sequence
from string import ascii_lowercase, digits

import numpy as np

from refscore.text.interning import intern_words
from refscore.text.patterns import unicode_pattern
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokens import Tokens

# Greek and CJK characters are not letters to Meteor, so each becomes a token.
_LETTER = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u017e\u0400-\u0527\ua640-\ua66e\ua67e-\ua697\u1d00-\u1d7f"
_ALNUM = f"0-9{_LETTER}"
# The letters that Meteor does not know, with their marks and joiners, but not emoji's variation selectors.
_OTHER_LETTERS = (
    rf"[\p{{L}}\p{{Mn}}\p{{Mc}}--[{_LETTER}\p{{Variation_Selector}}]]|(?<=[\p{{L}}\p{{M}}])[\u200c\u200d]"
)
# While the rules run, each of those is replaced by this letter, which Meteor knows and which has no case.
_STAND_IN = "\u1d7f"

_LINE_BREAK_OR_TAB = re.compile("[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_SYMBOL = re.compile(f"[^{_ALNUM} .,'`‘’-]")
_DOTS = re.compile(r"\.{2,}")
_NOT_ALNUM = re.compile(f"[^{_ALNUM}]")
_HAS_LETTER = re.compile(f"[{_LETTER}]")
_SPACES = re.compile("[ \u00a0\u2000-\u200a\u202f\u205f\u3000]+")
_TRIMMED = "".join(map(chr, range(33)))
_CONTROL = re.compile("[\x00-\x1f\x85\u2028\u2029]")
_CONTESTED = ",'`‘’"

_Passes = list[tuple[re.Pattern[str], str]]


def _passes(*rules: tuple[str, str, str, str]) -> _Passes:
    """Compile rules of the form (class before, mark, class after, what the mark becomes).

    A match uses up the neighbours that it tests, as in Meteor, so "a-b-c-d" becomes "a b-c d".
    """
    return [(re.compile(f"([{left}]){mark}([{right}])"), rf"\1{new}\2") for left, mark, right, new in rules]


_COMMAS = _passes(("^0-9", ",", "^0-9", " , "), ("0-9", ",", "^0-9", " , "), ("^0-9", ",", "0-9", " , "))
_HYPHENS = _passes((f"{_ALNUM}.", "-", _ALNUM, " "))
_APOSTROPHES = {
    "en": _passes(
        (f"^{_LETTER}", "'", f"^{_LETTER}", " ' "),
        (f"^{_ALNUM}", "'", _LETTER, " ' "),
        (_LETTER, "'", f"^{_LETTER}", " ' "),
        (_LETTER, "'", _LETTER, " '"),
        ("0-9", "'", "s", " '"),
    ),
    "fr": _passes(
        (f"^{_LETTER}", "'", f"^{_LETTER}", " ' "),
        (f"^{_LETTER}", "'", _LETTER, " ' "),
        (_LETTER, "'", f"^{_LETTER}", " ' "),
        (_LETTER, "'", _LETTER, "' "),
    ),
}
_EVERY_APOSTROPHE: _Passes = [(re.compile("'"), " ' ")]


class Normalizer(Tokenizer):
    """Splits off punctuation and lower-cases. `prefixes` is the text of the language's non-breaking list.

    The jar makes a token of each letter outside Latin and Cyrillic. `keeps_letters` leaves such words whole.
    """

    keeps_case = False

    def __init__(
        self, language: str, prefixes: str, *, drop_punctuation: bool = False, keeps_letters: bool = False
    ) -> None:
        self.name = f"meteor-{language}{'-nopunct' if drop_punctuation else ''}"
        self._drop_punctuation = drop_punctuation
        self._keeps_letters = keeps_letters
        self._apostrophes = _APOSTROPHES.get(language, _EVERY_APOSTROPHE)
        lines = [line.split() for line in prefixes.split("\n") if line.strip() and not line.startswith("#")]
        self._only_before_digits = {line[0]: "#NUMERIC_ONLY#" in line for line in lines}

    @property
    def key(self) -> Hashable:
        return self.name, self._keeps_letters

    def split(self, text: str) -> list[str]:
        line = self._normalize(text).strip(_TRIMMED)
        return line.split(" ") if line else []

    def encode(self, texts: Sequence[str]) -> Tokens:
        lines = [text.replace("\n", " ") for text in texts]
        return self._encode_chunks(Tokens(*intern_words(lines, plain_space_only=True)), texts.__getitem__)

    def encode_tokens(self, tokens: Tokens) -> Tokens:
        """Normalise what another tokenizer gave, as if its tokens had been joined by spaces."""
        return self._encode_chunks(tokens, lambda text: " ".join(tokens.words(text)))

    def _encode_chunks(self, chunks: Tokens, text_at: Callable[[int], str]) -> Tokens:
        """Normalise each distinct chunk once. A text whose chunks affect each other is normalised whole."""
        vocabulary = chunks.vocabulary
        plain = [chunk.isascii() and chunk.isalnum() for chunk in vocabulary]
        if all(plain):
            return chunks.rewrite(list(map(str.lower, vocabulary)))
        pieces = [
            chunk.lower() if is_plain else self._normalize(chunk)
            for chunk, is_plain in zip(vocabulary, plain, strict=True)
        ]
        tokens = chunks.rewrite(pieces)
        marked = np.array(list(map(_is_unusual, vocabulary)))[chunks.ids]
        starts = np.array([_STARTS.get(chunk[:1], 0) for chunk in vocabulary], np.uint8)[chunks.ids]
        ends = np.array([_ENDS.get(chunk[-1:], 0) for chunk in vocabulary], np.uint8)[chunks.ids]
        ends[chunks.offsets[1:] - 1] = 0
        marked[:-1] |= ends[:-1] & starts[1:] > 0
        if not marked.any():
            return tokens
        whole = chunks.texts_at(marked)
        return tokens.replace(whole, [self.split(text_at(text)) for text in whole.tolist()])

    def _normalize(self, text: str) -> str:
        if text.isascii() or not self._keeps_letters:
            return self._apply_rules(text).lower()
        # The rules neither drop a letter nor move one, so the letters can be put back in order.
        others = unicode_pattern(f"{_OTHER_LETTERS}|{_STAND_IN}")
        letters = iter(others.findall(text))
        return re.sub(
            _STAND_IN, lambda _: next(letters), self._apply_rules(others.sub(_STAND_IN, text))
        ).lower()

    def _apply_rules(self, text: str) -> str:
        line = _SYMBOL.sub(r" \g<0> ", f" {_LINE_BREAK_OR_TAB.sub(' ', text)} ")
        if ".." in line:
            line = _DOTS.sub(r" \g<0> ", line)
        if "," in line:
            line = _apply(_COMMAS, line)
        line = line.replace("`", "'").replace("‘", "'").replace("’", "'")
        line = line.replace("“", ' " ').replace("”", ' " ').replace("''", ' " ')
        line = line.replace("–", "-").replace("--", "-")
        if "-" in line:
            line = _apply(_HYPHENS, line)
        if "'" in line:
            line = _apply(self._apostrophes, line)
        if "." in line:
            words = [word for word in line.split(" ") if word]
            line = " ".join(map(self._treat_last_dot, words, [*words[1:], " "]))
        if self._drop_punctuation:
            line = _NOT_ALNUM.sub(" ", line)
        return _SPACES.sub(" ", line).strip(" ")

    def _treat_last_dot(self, word: str, following: str) -> str:
        if word[-1] != "." or not word.strip("."):
            return word
        prefix = word[:-1]
        if "." in prefix and _HAS_LETTER.search(prefix):
            return word.replace(".", "")
        only_before_digits = self._only_before_digits.get(prefix)
        if only_before_digits is False or "a" <= following[0] <= "z":
            return word
        return word if only_before_digits and "0" <= following[0] <= "9" else f"{prefix} ."


def _apply(passes: _Passes, line: str) -> str:
    for pattern, replacement in passes:
        line = pattern.sub(replacement, line)
    return line


# Two neighbouring chunks cannot be normalised apart if the end of one and the start of the next have the same
# number here. 1: a full stop stays on its word before a lower-case letter, and some do before a digit.
# 2: the rule for one comma or apostrophe consumes the space that the rule for the next would need.
_STARTS = dict.fromkeys(ascii_lowercase + digits, 1) | dict.fromkeys(_CONTESTED, 2)
_ENDS = {".": 1} | dict.fromkeys(_CONTESTED, 2)


def _is_unusual(chunk: str) -> bool:
    # Another tokenizer's token may be empty or hold a space, and a text's ends lose control characters.
    return not chunk or " " in chunk or not (chunk.isprintable() or not _CONTROL.search(chunk))
