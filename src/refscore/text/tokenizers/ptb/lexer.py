"""Cut a line into tokens by the longest matching rule."""

import re

from refscore.text.tokenizers.ptb.characters import LETTER, MARK, complete_shape_of, shape_of
from refscore.text.tokenizers.ptb.rules import ANY_OTHER, RULES, SPACES, Rule, any_of
from refscore.text.tokenizers.ptb.words import FUSED_WORDS, SPECIAL_WORDS

_RULES_BY_START = {
    start: [rule for rule in RULES if start in rule.starts or rule.starts == ANY_OTHER]
    for start in set("".join(rule.starts for rule in RULES))
}
_OTHER_RULES = [rule for rule in RULES if rule.starts == ANY_OTHER]

# Most of any text is words that end at a space or a full stop. These two patterns match those quickly.
_PLAIN_WORDS = re.compile(f"(?:(?!{any_of(FUSED_WORDS)})[A-Za-z{LETTER}]+,?[ \n][{SPACES}]*)+")
_WORD_BEFORE_STOP = re.compile(rf"[A-Za-z{LETTER}]+(?=\.[ \n])")

# Some rules look past the token. In COCO's batches, what follows a text is a line break and another line.
_END = "\n\n"


def lex(line: str, keeps_letters: bool = False) -> list[str]:
    """The tokens of a line, punctuation included, in their own letter case."""
    shape = (complete_shape_of if keeps_letters else shape_of)(line) + _END
    tokens: list[str] = []
    fails_until: dict[Rule, int] = {}
    start = 0
    while start < len(line):
        if plain := _PLAIN_WORDS.match(shape, start):
            end = plain.end()
            tokens += line[start:end].replace(",", " ,").split()
        elif (word := _WORD_BEFORE_STOP.match(shape, start)) and word[0].lower() not in SPECIAL_WORDS:
            end = word.end()
            tokens.append(line[start:end])
        elif found := _longest_match(shape, start, fails_until):
            rule, end = found
            token = rule.spell(line[start:end])
            # The jar ends a word with a hyphen or a leading digit at its first vowel sign.
            if keeps_letters and tokens and shape[start] == MARK and shape[start - 1].isalnum():
                tokens[-1] += token
            elif token:
                tokens.append(token)
        else:
            # The jar deletes what no rule matches, such as emoji.
            end = start + 1
        start = end
    return tokens


def _longest_match(shape: str, start: int, fails_until: dict[Rule, int]) -> tuple[Rule, int] | None:
    """The rule that wins at `start` and the end of its token. Notes in `fails_until` the rules to skip."""
    best = None
    longest = start
    for rule in _RULES_BY_START.get(shape[start], _OTHER_RULES):
        if rule.reach and fails_until.get(rule, 0) > start:
            continue
        if match := rule.match(shape, start):
            if match.end() > longest:
                longest = match.end()
                best = rule, match.start(1) if match.lastindex else longest
        elif rule.reach and (tried := rule.reach(shape, start)):
            fails_until[rule] = tried.end()
    return best
