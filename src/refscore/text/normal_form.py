"""Unicode composition that stays quick on any text."""

import unicodedata

from refscore.text.patterns import unicode_pattern

# Sorting a run of marks takes quadratic time. No language stacks more than 30 (Unicode's stream-safe limit).
_WITHIN_A_LONG_RUN_OF_MARKS = r"(\p{M}{30}(?=\p{M}))"


def composed(text: str) -> str:
    """Return the text in NFC."""
    if len(text) < 1000:
        return unicodedata.normalize("NFC", text)
    pieces = unicode_pattern(_WITHIN_A_LONG_RUN_OF_MARKS).split(text)
    return "".join(unicodedata.normalize("NFC", piece) for piece in pieces)
