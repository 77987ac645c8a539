"""Text that is safe to write to a terminal."""

import re

# Beside the C0 and C1 controls: line separators, the overrides of writing direction, and lone surrogates.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control characters, with which a name from a file could move the cursor or break a row."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_json(text: str) -> str:
    """Do the same in one line of JSON, without changing what it says."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
