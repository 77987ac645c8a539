"""What the Snowball algorithms share: regions of a word, and rules that rewrite its ending."""

import re
from functools import cache

#: For each last letter, the suffixes that end in it, longest first, each with its replacement or group.
Rules = dict[str, list[tuple[str, str]]]


class Word:
    """A word being stemmed, with the positions at which Snowball's regions start.

    R1 follows the first consonant after a vowel, and R2 is the same again within R1. RV, which only some
    languages have, is the whole word until they set it. A method that takes several `suffixes` takes them in
    one string, separated by spaces.
    """

    __slots__ = ("r1", "r2", "rv", "text")

    def __init__(self, text: str, vowels: str) -> None:
        self.text = text
        self.r1 = region_start(text, vowels, 0)
        self.r2 = region_start(text, vowels, self.r1)
        self.rv = 0

    def ending(self, suffixes: str, within: int = 0) -> str:
        """Return the longest suffix that the word has from position `within` on, or ""."""
        return find_suffix(self.text, _plain_rules(suffixes), within)[0]

    def follows(self, suffix: str, letters: str, region: int = 0) -> bool:
        """Tell whether the letter before the word's `suffix` is one of `letters`, and in the region."""
        position = len(self.text) - len(suffix) - 1
        return position >= region and self.text[position] in letters

    def cut(self, suffix: str, region: int = 0, replacement: str = "") -> bool:
        """Replace `suffix` if the word has it in the region, and tell whether it did."""
        if not suffix or not self.text.endswith(suffix, region):
            return False
        self.text = self.text[: -len(suffix)] + replacement
        return True

    def remove(self, suffixes: str, region: int = 0, replacement: str = "") -> str:
        """Replace the word's longest suffix if it lies in the region. Return the suffix replaced, or ""."""
        suffix = self.ending(suffixes)
        return suffix if self.cut(suffix, region, replacement) else ""

    def remove_within(self, suffixes: str, region: int) -> str:
        """Delete the longest of those suffixes that lie in the region. Return it, or ""."""
        suffix = self.ending(suffixes, region)
        self.cut(suffix)
        return suffix


def suffix_rules(groups: dict[str, str]) -> Rules:
    """Index suffixes for `find_suffix`. `groups` maps a replacement, or a group's name, to its suffixes."""
    pairs = [(suffix, name) for name, suffixes in groups.items() for suffix in suffixes.split()]
    rules: Rules = {}
    for suffix, name in sorted(pairs, key=lambda pair: -len(pair[0])):
        rules.setdefault(suffix[-1], []).append((suffix, name))
    return rules


def find_suffix(text: str, rules: Rules, within: int = 0) -> tuple[str, str]:
    """Return the text's longest suffix from position `within` on and its group, or two empty strings."""
    for rule in rules.get(text[-1:], ()):
        if text.endswith(rule[0], within):
            return rule
    return "", ""


def region_start(text: str, vowels: str, start: int) -> int:
    """Return the position after the first consonant that follows a vowel, looking from `start`."""
    found = _vowel_then_consonant(vowels).search(text, start)
    return found.end() if found else len(text)


def mark_consonants(pattern: re.Pattern[str], text: str) -> str:
    """Put in upper case the last letter of each match: a vowel that counts as a consonant there."""
    return pattern.sub(lambda found: found[0][:-1] + found[0][-1].upper(), text)


@cache
def _vowel_then_consonant(vowels: str) -> re.Pattern[str]:
    return re.compile(f"[{vowels}][^{vowels}]")


@cache
def _plain_rules(suffixes: str) -> Rules:
    return suffix_rules({"": suffixes})
