"""Text that is safe to write to a terminal."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control characters, with which a name from a file could move the cursor or break a row."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
