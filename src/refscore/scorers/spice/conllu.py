"""Reading ready-made trees in the CoNLL-U format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from refscore._runtime.errors import InputError
from refscore.scorers.spice.reader import ParsedCaption, PlaceOf
from refscore.scorers.spice.rules import RULES_VERSION, Rules, tree_tuples
from refscore.scorers.spice.tree import Token, Tree, build_tree, sentence_text
from refscore.scorers.spice.universal import LEMMAS, universal_tuples
from refscore.scorers.spice.word_classes import ENGLISH

_COLUMNS = 10
_MAX_WORDS = 1000
# The Penn Treebank's tags, and the few that the English Web Treebank adds.
_TREEBANK_TAG = re.compile(
    r"ADD|AFX|CC|CD|DT|EX|FW|GW|HYPH|IN|JJ[RS]?|LS|MD|NFP|NNP?S?|PDT|POS|PRP\$?|RB[RS]?|RP|SYM|TO|UH"
    r"|VB[DGNPZ]?|WDT|WP\$?|WRB|XX|-[LR]RB-|[$,.:]|''|``"
)
_PENN_TAGS = {
    "ADJ": "JJ",
    "ADP": "IN",
    "ADV": "RB",
    "AUX": "VB",
    "CCONJ": "CC",
    "DET": "DT",
    "NOUN": "NN",
    "NUM": "CD",
    "PROPN": "NNP",
    "PUNCT": ".",
    "SCONJ": "IN",
    "VERB": "VB",
}


@dataclass(frozen=True)
class ConlluReader:
    """The `CaptionReader` for captions that are already parsed."""

    rules: Rules
    lang: str = "en"

    @property
    def signature(self) -> str:
        return "conllu" if self.lang == "en" else f"conllu-rules{RULES_VERSION}"

    def check(self, captions: Sequence[str], place_of: PlaceOf) -> None:
        self.read(captions, place_of)

    def read(self, captions: Sequence[str], place_of: PlaceOf) -> list[ParsedCaption]:
        is_english = self.lang == "en"
        tuples_of, classes = (tree_tuples, ENGLISH) if is_english else (universal_tuples, LEMMAS)
        parsed = []
        for caption in captions:
            try:
                trees = read_conllu(caption, is_english=is_english)
            except InputError as error:
                raise InputError(place_of(caption), f", {error}.") from None
            text = " ".join(map(sentence_text, trees))
            tuples = [one for tree in trees for one in tuples_of(tree, self.rules)]
            parsed.append(ParsedCaption(text, tuples, classes))
        return parsed


def read_conllu(text: str, *, is_english: bool = True) -> list[Tree]:
    """Return the sentences of a CoNLL-U text. A malformed line or tree raises InputError."""
    trees = []
    tokens: list[Token] = []
    for number, line in enumerate([*text.split("\n"), ""], start=1):
        try:
            if not line.strip():
                if tokens:
                    trees.append(_checked_tree(tokens))
                tokens = []
            elif line[0] != "#" and (token := _read_token(line.rstrip("\r"), len(tokens) + 1, is_english)):
                tokens.append(token)
        except ValueError as error:
            raise InputError(f"line {number} of the CoNLL-U: {error}") from None
    return trees


def _read_token(line: str, expected_id: int, is_english: bool) -> Token | None:
    """Return the word on a line, or None for a multi-word token's range or an empty node."""
    columns = line.split("\t")
    if len(columns) != _COLUMNS:
        raise InputError(f"expected {_COLUMNS} tab-separated columns, found {len(columns)}")
    word_id, text, lemma, universal_tag, tag, features, head, relation, _, extras = columns
    if "-" in word_id or "." in word_id:
        return None
    if word_id != str(expected_id):
        raise InputError(f"expected word number {expected_id}, found {word_id[:20]!r}")
    if expected_id > _MAX_WORDS:
        raise InputError(f"the sentence is over the limit of {_MAX_WORDS:,} words")
    if not head.isdecimal():
        raise InputError(f"the head must be a word number, not {head[:20]!r}")
    return Token(
        text=text,
        lemma=text if lemma == "_" else lemma,
        tag=penn_tag(tag if is_english else "", universal_tag, features),
        head=int(head),
        relation=relation,
        space_after="SpaceAfter=No" not in extras,
    )


def penn_tag(own_tag: str, universal_tag: str, features: str) -> str:
    """Return a word's Penn Treebank tag. Some treebanks, such as ParTUT, have other tags or none."""
    if _TREEBANK_TAG.fullmatch(own_tag):
        return own_tag
    tag = _PENN_TAGS.get(universal_tag, "FW")
    if tag in ("NN", "NNP") and ("Number=Plur" in features or "Number=Ptan" in features):
        return tag + "S"
    if universal_tag == "PRON" and "PronType=Prs" in features:
        return "PRP$" if "Poss=Yes" in features else "PRP"
    if tag == "VB":
        past = "Tense=Past" in features
        if "VerbForm=Part" in features or "VerbForm=Ger" in features:
            return "VBN" if past else "VBG"
        if "VerbForm=Fin" in features:
            return "VBD" if past else "VBZ" if "Number=Sing" in features else "VBP"
    return tag


def _checked_tree(tokens: list[Token]) -> Tree:
    if any(token.head > len(tokens) for token in tokens):
        raise InputError("the sentence that ends here names a head beyond its last word")
    tree = build_tree(tokens)
    reached = [word for word in tree if word.head is None]
    for word in reached:
        reached += word.children
    if len(reached) < len(tree):
        raise InputError("the heads of the sentence that ends here form a cycle")
    return tree
