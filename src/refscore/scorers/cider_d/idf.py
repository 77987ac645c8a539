"""Document frequencies of a fixed corpus, so that a caption scores the same in any company."""

import os
from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from refscore.compiled import Ids
from refscore.errors import InputError
from refscore.locks import cached_property
from refscore.scorers.cider_d.idf_file import content_digest, read_table, write_table
from refscore.scorers.cider_d.ngrams import Ngrams, number_ngrams
from refscore.scorers.cider_d.trie import Trie, look_up, merge_tries
from refscore.text.tokens import Tokens


class IdfTable:
    """For each n-gram, the number of documents (one image's references) that have it.

    Get one from `CiderDScorer.fit_idf` or `IdfTable.load`. A table never changes.
    """

    def __init__(self, tokenizer: str, documents: int, trie: Trie) -> None:
        #: The tokenizer and stemmer that it was fitted with.
        self.tokenizer = tokenizer
        self.documents = documents
        self._trie = trie

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "IdfTable":
        """Read a table that `save` wrote."""
        return cls(*read_table(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table to a versioned, checksummed file."""
        write_table(path, self.tokenizer, self.documents, self._trie)

    @property
    def n(self) -> int:
        """The length of its longest n-grams."""
        return len(self._trie.levels)

    @cached_property
    def digest(self) -> str:
        """Identifies the content in signatures. It does not depend on the order of the documents."""
        return content_digest(self.tokenizer, self.documents, self._trie)[:12]

    def merge(self, other: "IdfTable") -> "IdfTable":
        """Return the table that fitting both corpora together would give."""
        if (self.tokenizer, self.n) != (other.tokenizer, other.n):
            raise InputError(
                f"Cannot merge IDF tables with different tokenizers or n: {self!r} and {other!r}."
            )
        return IdfTable(
            self.tokenizer, self.documents + other.documents, merge_tries(self._trie, other._trie)
        )

    def document_frequency(self, ngram: Sequence[str]) -> int:
        """Return the number of documents that have this sequence of tokens."""
        if isinstance(ngram, str) or not 1 <= len(ngram) <= self.n:
            raise InputError(f"ngram must be a list of 1 to {self.n} tokens, not {ngram!r}.")
        tokens = Tokens.from_lists([ngram])
        *_, counts = self.look_up(tokens.vocabulary, number_ngrams(tokens, len(ngram)))
        return int(counts[0])

    def look_up(self, vocabulary: list[str], ngrams: Sequence[Ngrams]) -> Iterator[Ids]:
        """Yield the document frequencies of a batch's n-grams, order by order."""
        word_ids = np.fromiter(map(self._id_of.get, vocabulary, repeat(-1)), np.int32, len(vocabulary))
        return look_up(self._trie, word_ids, ngrams)

    def __repr__(self) -> str:
        return f"IdfTable(documents={self.documents}, n={self.n}, tokenizer={self.tokenizer!r})"

    @cached_property
    def _id_of(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self._trie.vocabulary)}
