"""From a caption's text to the sentences that a parser is given."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from refscore.scorers.spice.rules import SceneTuple
from refscore.text.sentences import split_sentences
from refscore.text.tokenizers.ptb.lexer import lex
from refscore.text.tokenizers.ptb.tokenizer import PtbTokenizer
from refscore.text.tokens import Tokens

MAX_CHARACTERS = 10_000
# A parser's time and memory grow with the square of a sentence's length, or faster.
MAX_SENTENCE_WORDS = 100
_MAX_WORD_CHARACTERS = 100
_COCO_TOKENIZER = PtbTokenizer()
_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
# Vision-language models write Markdown. Its marks are not words, and items and paragraphs start sentences.
_BLOCK_START = re.compile(r"^[ \t]*(?:[-*•]|[0-9]{1,2}[.)]) |\n[ \t\r]*\n", re.MULTILINE)
_MARKDOWN = "*#_\\"


class Reading(NamedTuple):
    """A caption, its sentences, and their tuples."""

    text: str
    sentences: list[str]
    tuples: list[SceneTuple]


def sentences_of(captions: Sequence[str], *, as_coco: bool) -> list[list[str]]:
    """Return each caption's sentences, each as lower-case Penn Treebank tokens joined by spaces.

    With `as_coco`, punctuation is removed as the COCO toolkit removes it.
    """
    split = [list(_raw_sentences(caption)) for caption in captions]
    raw = list(chain.from_iterable(split))
    tokens = _COCO_TOKENIZER.encode(raw) if as_coco else Tokens.from_lists(list(map(lex, raw)))
    tokens = tokens.rewrite([" ".join(map(_spelling, token.lower().split())) for token in tokens.vocabulary])
    words = list(map(tokens.vocabulary.__getitem__, tokens.ids.tolist()))
    spans = pairwise(tokens.offsets.tolist())
    return [
        [
            " ".join(words[first : min(first + MAX_SENTENCE_WORDS, stop)])
            for start, stop in islice(spans, len(own))
            for first in range(start, stop, MAX_SENTENCE_WORDS)
        ]
        for own in split
    ]


def _raw_sentences(caption: str) -> Iterator[str]:
    for item in _BLOCK_START.split(caption):
        text = " ".join(item.split())
        # Whether the last full stop stands apart, as in Flickr8k, must not change how the last word is read.
        yield from split_sentences(text[:-2] + "." if text.endswith(" .") else text)


def _spelling(word: str) -> str:
    return _BRACKETS.get(word) or word[:_MAX_WORD_CHARACTERS] if word.strip(_MARKDOWN) else ""
