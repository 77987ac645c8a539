"""ROUGE's tokenizers, which keep the lower-cased words and nothing else."""

import re
from collections.abc import Sequence

from refscore.text.normal_form import composed
from refscore.text.patterns import unicode_pattern
from refscore.text.tokenizers.base import ChunkTokenizer

_ASCII_WORD = re.compile("[a-z0-9]+")
# ー and 々 belong to no one script, and lengthen or repeat the character before them.
_BY_CHARACTER = r"[\p{Han}\p{Hiragana}\p{Katakana}ー々ｰﾞﾟ]"
_WORD = (
    rf"[{_BY_CHARACTER}&&[\p{{L}}\p{{N}}]]\p{{M}}*"
    rf"|[[\p{{L}}\p{{N}}]--{_BY_CHARACTER}][[\p{{L}}\p{{N}}\p{{M}}]--{_BY_CHARACTER}]*"
)
# Soft hyphens, joiners and variation selectors change how a word is drawn, not which word it is.
_INVISIBLE = r"[\xad\u200c\u200d\u2060\p{Variation_Selector}]"


class AsciiWordTokenizer(ChunkTokenizer):
    """rouge-score's tokenizer: runs of a-z and 0-9."""

    name = "ascii"
    keeps_case = False

    def split(self, text: str) -> list[str]:
        return _ASCII_WORD.findall(text.lower())

    def split_chunks(self, chunks: list[str]) -> Sequence[str | None]:
        return [
            chunk.lower() if chunk.isascii() and chunk.isalnum() else " ".join(self.split(chunk))
            for chunk in chunks
        ]


class PerlWordTokenizer(AsciiWordTokenizer):
    """ROUGE-1.5.5's tokenizer. It reads bytes, so it drops İ and the Kelvin sign instead of lowering them."""

    name = "ascii-bytes"

    def split(self, text: str) -> list[str]:
        return super().split(text.encode("ascii", "replace").decode())


class UnicodeWordTokenizer(AsciiWordTokenizer):
    """Equals rouge-score on ASCII. It keeps words of any script, and splits Han and kana by character."""

    name = "unicode"
    splits_unspaced_text = True

    def split(self, text: str) -> list[str]:
        if text.isascii():
            return super().split(text)
        # Python lower-cases the Turkish İ to an i with a second dot.
        lowered = unicode_pattern(_INVISIBLE).sub("", text).lower().replace("i\u0307", "i")
        return unicode_pattern(_WORD).findall(composed(lowered))
