"""The captions to learn from, with the official program's tuples or with spaCy's analysis."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from refscore.scorers.spice.builtin.vocabulary import forms_of
from refscore.scorers.spice.reader import SceneTuple
from refscore.scorers.spice.rules import tree_tuples
from refscore.scorers.spice.spacy_parser import SpacyParser
from refscore.scorers.spice.tree import PLURALS, VERBS
from refscore.text.tokenizers.ptb.tokenizer import PtbTokenizer

Words = tuple[str, ...]


class Caption(NamedTuple):
    """A caption's words and tuples. If spaCy gave them, also each word's tag, relation and head."""

    words: Words
    tuples: list[SceneTuple]
    syntax: Sequence[tuple[str, str, int]] = ()


def _rows(path: Path) -> Iterator[Any]:
    return map(json.loads, path.read_bytes().splitlines())


def labelled(data: Path, split: str) -> list[Caption]:
    """Return the captions of one split with the official program's tuples."""
    return [
        Caption(tuple(PtbTokenizer().split(row["caption"])), list(map(tuple, row["tuples"])))
        for row in _rows(data / "coco_java_tuples.jsonl")
        if row["split"] == split
    ]


def unlabelled(data: Path) -> list[Words]:
    """Return the distinct COCO captions that have no official tuples, so none of the `dev` split."""
    texts = [
        text
        for row in _rows(data / "coco_karpathy_test.jsonl")
        for text in (*row["references"], *row["predictions"].values())
    ]
    known = {caption.words for split in ("train", "dev") for caption in labelled(data, split)}
    return sorted({tuple(PtbTokenizer().split(text)) for text in texts} - known - {()})


def parsed_by_spacy(sentences: Sequence[Words]) -> list[Caption]:
    """Return the tuples that the official rules find in spaCy's trees."""
    captions = []
    for words, tree in zip(sentences, SpacyParser(device="cpu").parse(sentences), strict=True):
        syntax = [(word.tag, word.relation, (word.head or word).index) for word in tree]
        for word in tree:
            forms = forms_of(word.text)
            word.lemma = forms.verb if word.tag in VERBS else forms.noun if word.tag in PLURALS else word.text
        captions.append(Caption(words, tree_tuples(tree, "official"), syntax))
    return captions
