"""Reading English captions: cut them into sentences, and parse each distinct sentence once."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from tqdm.auto import tqdm

from refscore._runtime.locks import NO_FORK
from refscore._runtime.storage import cache_folder
from refscore.scorers.spice.builtin.parser import BuiltinParser
from refscore.scorers.spice.cache import TupleCache
from refscore.scorers.spice.dependency_parser import DependencyParser
from refscore.scorers.spice.language import has_latin_letters
from refscore.scorers.spice.reader import ParsedCaption, PlaceOf, SceneTuple, check_lengths
from refscore.scorers.spice.rules import RULES_VERSION, Rules
from refscore.text.sentences import split_sentences
from refscore.text.tokenizers.ptb.lexer import lex
from refscore.text.tokenizers.ptb.tokenizer import PtbTokenizer
from refscore.text.tokens import Tokens

# A parser's time and memory grow with the square of a sentence's length, or faster.
MAX_SENTENCE_WORDS = 100
_MAX_WORD_CHARACTERS = 100
# The cache is written, and the progress bar moved, after this many sentences.
_STEP = 512
_COCO_TOKENIZER = PtbTokenizer()
_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
# Vision-language models write Markdown. Each list item and paragraph starts a sentence.
_BLOCK_START = re.compile(r"^[ \t]*(?:[-*•]|[0-9]{1,2}[.)]) |\n[ \t\r]*\n", re.MULTILINE)
_MARKDOWN = "*#_\\"


@dataclass(frozen=True)
class EnglishReader:
    """The `CaptionReader` for English text."""

    parser: BuiltinParser | DependencyParser
    rules: Rules
    use_cache: bool
    progress_bar: bool
    raw: bool

    @property
    def signature(self) -> str:
        return self.parser.signature

    def check(self, captions: Sequence[str], place_of: PlaceOf) -> None:
        check_lengths(captions, place_of)

    def read(self, captions: Sequence[str], place_of: PlaceOf) -> list[ParsedCaption]:
        self.check(captions, place_of)
        # In another script the parser would take punctuation and digits for objects.
        texts = [text if self.raw or text.isascii() or has_latin_letters(text) else "" for text in captions]
        split = sentences_of(texts, as_coco=self.rules == "official")
        tuples = self._parse(chain.from_iterable(split))
        return [
            ParsedCaption(text if own else "", [found for sentence in own for found in tuples[sentence]])
            for text, own in zip(texts, split, strict=True)
        ]

    def _parse(self, sentences: Iterable[str]) -> dict[str, list[SceneTuple]]:
        """Return the tuples of each distinct sentence, from the cache or else from the parser."""
        distinct = dict.fromkeys(sentences)
        scope = f"{self.signature}|{self.rules}-{RULES_VERSION}"
        cache = TupleCache(cache_folder(), scope) if self.use_cache else None
        found = cache.read(distinct) if cache else {}
        # Sentences of similar length share a batch, which saves padding.
        missing = sorted((text for text in distinct if text not in found), key=lambda text: text.count(" "))
        hidden = not self.progress_bar or len(missing) <= _STEP
        with NO_FORK:
            bar = tqdm(
                missing, "Parsing captions", unit="sentence", delay=2, leave=False, disable=hidden or None
            )
        try:
            for start in range(0, len(missing), _STEP):
                step = missing[start : start + _STEP]
                parsed = dict(zip(step, self.parser.tuples(step, self.rules), strict=True))
                found |= parsed
                if cache:
                    cache.write(parsed)
                with NO_FORK:
                    bar.update(len(step))
        finally:
            with NO_FORK:
                bar.close()
        return found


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
