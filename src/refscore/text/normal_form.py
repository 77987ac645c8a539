"""Unicode composition that stays quick on any text."""

import unicodedata
from collections.abc import Sequence

from refscore.text.patterns import unicode_pattern

# Sorting a run of marks takes quadratic time. No language stacks more than 30 (Unicode's stream-safe limit).
_WITHIN_A_LONG_RUN_OF_MARKS = r"(\p{M}{30}(?=\p{M}))"


def composed(text: str) -> str:
    """Return the text in NFC."""
    if len(text) < 1000:
        return unicodedata.normalize("NFC", text)
    pieces = unicode_pattern(_WITHIN_A_LONG_RUN_OF_MARKS).split(text)
    return "".join(unicodedata.normalize("NFC", piece) for piece in pieces)


def is_composed(text: str) -> bool:
    """Whether the text is in NFC."""
    return unicodedata.is_normalized("NFC", text)


def differ_in_form(prediction: str, references: Sequence[str]) -> bool:
    """Whether only one side of a row is in NFC, or the row spells one letter in two ways."""
    forms = {is_composed(text) for text in (prediction, *references) if text.strip()}
    if forms != {False}:
        return len(forms) > 1
    letters = set(unicode_pattern(r"\X").findall(" ".join([prediction, *references])))
    return len(set(map(composed, letters))) < len(letters)
