"""The tokens that pycocoevalcap's PTBTokenizer gives, without Java."""

import re
from collections.abc import Hashable

from refscore.text.tokenizers.base import ChunkTokenizer
from refscore.text.tokenizers.ptb.lexer import lex
from refscore.text.tokenizers.ptb.words import NUMBER_LABELS, SPECIAL_WORDS

# COCO also lists the bracket tokens, but in upper case, so "-lrb-" and the others survive.
_PUNCTUATION = frozenset(["''", "'", "``", "`", ".", "?", "!", ",", ":", "-", "--", "...", ";"])

_LINE_BREAK = re.compile("\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")

_INITIAL = re.compile(r" [A-Za-z]\.")

# The commonest chunks after plain words: those with hyphens, "'s" or double quotes.
_DRESSED_WORD = re.compile('"?([A-Za-z]+(?:-[A-Za-z]+)*)(\'s)?(?:"?[.,]?|[.,]")')

# Every token that spans white space, or that depends on the kind of it, touches a chunk that matches this.
_MAY_SPAN_SPACE = re.compile(
    r"""
      ^\d{1,4}\\?[/⁄]\d                     # the end of "1 1/2"
    | ^\d\d-?\d                             # the end of a telephone number
    | ^\.+\d                                # the end of ". . .5"
    | <[a-z!?/]                             # a tag
    | @ | :// | www\. | \.(?:com|net|org|edu)  # an address, which may hold unusual spaces
    | (?:['’\x92]|&apos;)(?:n|\d\d)$        # "'n" and "'90" need a usual space after them
    | \.[a-z]{1,5}3?$                       # so do file names and "non-U.S"
    """,
    re.VERBOSE | re.IGNORECASE,
)


class PtbTokenizer(ChunkTokenizer):
    """COCO's tokenisation: Penn Treebank tokens in lower case, less most punctuation.

    >>> PtbTokenizer().split("The man's dog can't catch (red) Frisbees.")
    ['the', 'man', "'s", 'dog', 'ca', "n't", 'catch', '-lrb-', 'red', '-rrb-', 'frisbees']

    COCO gives the jar all texts as the lines of one file, where the start of a line can change the end of the
    line before: "Plan B." loses its full stop before "A dog" and keeps it before "a dog". Here each text
    stands alone. If it begins with a capital and ends in an initial, it is read as if a capital came next.

    Two differences from the jar are known. A capital sigma beside a digit, hyphen or underscore may become
    the other of the two small sigmas, and İ, ı, ſ and the kelvin sign never stand for i, s or k in a listed
    word such as "Inc.".

    The jar deletes the vowel signs of Malayalam, Kannada and other scripts, and all letters that are newer
    than it is. `keeps_letters` keeps those in their words, and changes nothing else.
    """

    name = "ptb"
    keeps_case = False

    def __init__(self, *, keeps_letters: bool = False) -> None:
        self.keeps_letters = keeps_letters

    @property
    def key(self) -> Hashable:
        return self.name, self.keeps_letters

    def split(self, text: str) -> list[str]:
        line = _LINE_BREAK.sub(" ", text)
        if line[:1].isupper() and _INITIAL.fullmatch(line.rstrip(" ")[-3:]):
            return _as_coco_keeps(lex(f"{line} A", self.keeps_letters)[:-1])
        return _as_coco_keeps(lex(line, self.keeps_letters))

    def split_chunks(self, chunks: list[str]) -> list[str | None]:
        # Nearly every chunk is a word, perhaps with a full stop or comma. Stripping all at once is quickest.
        # Other scripts become question marks here, and so go to the rules.
        line = " ".join([*chunks, ""]).encode("ascii", "replace").decode()
        words = line.lower().replace(". ", " ").replace(", ", " ").split(" ")
        return [
            word if word.isalpha() and word not in SPECIAL_WORDS else _split_chunk(chunk, self.keeps_letters)
            for chunk, word in zip(chunks, words, strict=False)
        ]


def _split_chunk(chunk: str, keeps_letters: bool) -> str | None:
    if (dressed := _DRESSED_WORD.fullmatch(chunk)) and (word := dressed[1].lower()) not in SPECIAL_WORDS:
        return f"{word} 's" if dressed[2] else word
    if _MAY_SPAN_SPACE.search(chunk):
        return None
    tokens = lex(chunk, keeps_letters)
    if _ends_in_doubtful_stop(tokens):
        return None
    return " ".join(_as_coco_keeps(tokens))


def _ends_in_doubtful_stop(tokens: list[str]) -> bool:
    """Whether the next chunk decides who gets the last full stop, as in "B. The" and "No. 5"."""
    match tokens:
        case [*_, label, "."]:
            return label.lower() in NUMBER_LABELS
        case [*_, last]:
            return len(last) == 2 and last.endswith(".")
    return False


def _as_coco_keeps(tokens: list[str]) -> list[str]:
    # COCO strips the line, which matters when an address ends in an unusual space.
    line = " ".join(tokens).lower().rstrip()
    return [token for token in line.split(" ") if token and token not in _PUNCTUATION]
