"""From captions to tuples, parsing each distinct sentence once."""

from collections.abc import Iterable, Iterator
from typing import Literal

from tqdm.auto import tqdm

from refscore._runtime.locks import NO_FORK
from refscore._runtime.storage import cache_folder
from refscore.scorers.spice.builtin.parser import BuiltinParser
from refscore.scorers.spice.cache import TupleCache
from refscore.scorers.spice.graph import build_graph
from refscore.scorers.spice.lexicon import standardize_lemmas
from refscore.scorers.spice.parsers import Parser
from refscore.scorers.spice.rules import SceneTuple, official_tuples, paper_tuples
from refscore.scorers.spice.tree import Tree

# Part of the signature and of the cache's keys. Raise it with any change that can alter a sentence's tuples.
RULES_VERSION = 6

Rules = Literal["official", "paper"]

# The cache is written, and the progress bar moved, after this many sentences.
_SENTENCES_PER_STEP = 512


def tree_tuples(tree: Tree, rules: Rules) -> list[SceneTuple]:
    """Return the tuples of one sentence, whichever parser its tree came from. The tree is used up."""
    return (paper_tuples if rules == "paper" else official_tuples)(build_graph(tree))


def sentence_tuples(
    sentences: Iterable[str], parser: Parser, rules: Rules, *, use_cache: bool, progress_bar: bool
) -> dict[str, list[SceneTuple]]:
    """Return the tuples of each distinct sentence, from the cache or else from the parser."""
    distinct = list(dict.fromkeys(sentences))
    scope = f"{parser.signature}|{rules}-{RULES_VERSION}"
    # The built-in parser is so quick that filling a cache would be a large part of its time.
    is_builtin = isinstance(parser, BuiltinParser)
    cache = TupleCache(cache_folder(), scope) if use_cache and not is_builtin else None
    found = cache.read(distinct) if cache else {}
    # Sentences of like length share a batch, which saves padding.
    missing = sorted((sentence for sentence in distinct if sentence not in found), key=_spaces)
    for step in _steps(missing, progress_bar):
        parsed = dict(zip(step, _parse(step, parser, rules), strict=True))
        if cache:
            cache.write(parsed)
        found |= parsed
    return found


def _spaces(sentence: str) -> int:
    return sentence.count(" ")


def _parse(sentences: list[str], parser: Parser, rules: Rules) -> list[list[SceneTuple]]:
    if isinstance(parser, BuiltinParser):
        return parser.tuples(sentences)
    trees = parser.parse([sentence.split() for sentence in sentences])
    return [tree_tuples(standardize_lemmas(tree), rules) for tree in trees]


def _steps(sentences: list[str], progress_bar: bool) -> Iterator[list[str]]:
    hidden = not progress_bar or len(sentences) <= _SENTENCES_PER_STEP
    with NO_FORK:
        bar = tqdm(
            total=len(sentences),
            desc="Parsing captions",
            unit="sentence",
            delay=2,
            leave=False,
            disable=hidden or None,
        )
    try:
        for start in range(0, len(sentences), _SENTENCES_PER_STEP):
            yield (step := sentences[start : start + _SENTENCES_PER_STEP])
            with NO_FORK:
                bar.update(len(step))
    finally:
        with NO_FORK:
            bar.close()
