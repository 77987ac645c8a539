"""Patterns with Unicode properties, compiled on first use: importing `regex` takes longer than most jobs."""

from functools import cache
from typing import TYPE_CHECKING

from refscore._runtime.locks import NO_FORK

if TYPE_CHECKING:
    import regex


@cache
def unicode_pattern(pattern: str) -> "regex.Pattern[str]":
    r"""Compile a pattern that may use properties such as \p{L}, and operations on sets."""
    with NO_FORK:
        import regex

        return regex.compile(pattern, regex.VERSION1)
