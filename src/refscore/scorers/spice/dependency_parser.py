"""What the adapters for spaCy and Stanza share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from importlib import metadata
from typing import Any, NamedTuple

from refscore._runtime.locks import NO_FORK
from refscore.scorers.spice.lexicon import standardize_lemmas
from refscore.scorers.spice.reader import SceneTuple
from refscore.scorers.spice.rules import Rules, tree_tuples
from refscore.scorers.spice.tree import Token, Tree, build_tree, drop_last_word
from refscore.scorers.spice.words import SENTENCE_ENDS

Words = Sequence[str]


class ParserStatus(NamedTuple):
    """Whether a parser can run now, and a line that says what it has or what it lacks."""

    ready: bool
    detail: str


class DependencyParser(ABC):
    """Adapts a library's pipeline to our trees. It loads on first use, and is safe from several threads."""

    _pipeline: Any = None

    @abstractmethod
    def status(self) -> ParserStatus:
        """Say whether the library and the model are there, without loading either or using the network."""

    @property
    @abstractmethod
    def signature(self) -> str:
        """The library, the model and their versions. Finding them does not load the model."""

    def tuples(self, sentences: Sequence[str], rules: Rules) -> list[list[SceneTuple]]:
        """Return the tuples of each sentence, which is one or more tokens joined by spaces."""
        trees = self.parse([sentence.split() for sentence in sentences])
        return [tree_tuples(standardize_lemmas(tree), rules) for tree in trees]

    def parse(self, sentences: Sequence[Words]) -> Iterator[Tree]:
        """Yield one tree for each sentence, with one node for each of its words."""
        # Parsers learn from whole sentences, and do better on a caption that is written like one.
        written = [
            [words[0].capitalize(), *words[1:], *([] if words[-1] in SENTENCE_ENDS else ["."])]
            for words in sentences
        ]
        # Trees are yielded one at a time, because the garbage collector frees short-lived ones more cheaply.
        for tokens, words in zip(self.annotate(written), sentences, strict=True):
            tree = self.to_tree(tokens)
            if len(tree) > len(words):
                drop_last_word(tree)
            tree[0].text = words[0]
            yield tree

    def annotate(self, sentences: Sequence[Words]) -> list[list[Token]]:
        """Return the library's own analysis of each sentence."""
        with NO_FORK:
            return self._run(self._loaded(), sentences)

    def _loaded(self) -> Any:
        if self._pipeline is None:
            self._pipeline = self._load()
        return self._pipeline

    def to_tree(self, tokens: list[Token]) -> Tree:
        """Turn the library's analysis into Universal Dependencies."""
        return build_tree(tokens)

    @abstractmethod
    def _load(self) -> Any:
        """Return the library's pipeline."""

    @abstractmethod
    def _run(self, pipeline: Any, sentences: Sequence[Words]) -> list[list[Token]]:
        """Run the pipeline."""


def installed_version(package: str) -> str | None:
    """Return the version of an installed package without importing it, or None."""
    try:
        return metadata.version(package)
    except (metadata.PackageNotFoundError, ValueError):
        return None
