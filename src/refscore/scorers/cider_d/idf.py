"""Document frequencies of a fixed corpus, so that a caption's score does not depend on the other rows."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from numbers import Real
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError
from refscore._runtime.kernels import Ids
from refscore._runtime.locks import cached_property
from refscore.scorers.cider_d.idf_file import content_digest, read_table, write_table
from refscore.scorers.cider_d.ngrams import Ngrams, number_ngrams
from refscore.scorers.cider_d.trie import Trie, build_trie, look_up, merge_tries
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokenizers.registry import TOKENIZERS, choose_tokenizer
from refscore.text.tokens import Tokens

if TYPE_CHECKING:  # Its lexer is slow to import, and token ids need none.
    from refscore.text.tokenizers.ptb.tokenizer import PtbTokenizer

# A table's tokenizer name gets one of these endings if the tokenizer handles more scripts than the official
# one does. The tokens of Latin, Greek, Cyrillic and Hangul text are the same with or without them.
_UNSPACED, _LETTERS = "+unspaced", "+letters"
_OTHER_SCRIPTS = (
    "[\u0590-\u1dff\u2c00-\uabff\uf900-\ufaff\uff66-\uff9f\U00010000-\U0001efff\U00020000-\U0003ffff]"
)


class IdfTable:
    """For each n-gram, the number of documents (one image's references) that have it.

    Get one from `CiderDScorer.fit_idf`, `load` or `from_counts`. A table never changes.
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

    @classmethod
    def from_counts(
        cls, frequencies: Mapping[Any, float], documents: float, *, tokenizer: str = "none"
    ) -> "IdfTable":
        """Make a table from each n-gram's document frequency, as self-critical training's files hold them.

        An n-gram is a tuple of tokens. `tokenizer` names the one that the table will be used with: "none" for
        texts that are already split, such as token ids, or "ptb" if these are COCO's tokens of raw captions.

        >>> IdfTable.from_counts({("a",): 2.0, ("kite",): 1.0, ("a", "kite"): 1.0}, 2)
        IdfTable(documents=2, n=2, tokenizer='none')
        """
        if not (isinstance(documents, Real) and 1 <= documents < 2**31 and documents == int(documents)):
            raise InputError(
                f"documents must be the number of images, not its logarithm or {documents!r:.40}."
            )
        if not isinstance(frequencies, Mapping):
            raise InputTypeError(
                f"frequencies must map n-grams to counts, not be a {type(frequencies).__name__}."
            )
        return cls(tokenizer, int(documents), _trie_of(frequencies, int(documents)))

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

    @cached_property
    def is_composed(self) -> bool:
        """Whether its words are in NFC. Those of a table that was fitted on raw text may not be."""
        return unicodedata.is_normalized("NFC", " ".join(self._trie.vocabulary))

    def merge(self, other: "IdfTable") -> "IdfTable":
        """Return the table that fitting both corpora together would give."""
        name = max(self.tokenizer, other.tokenizer, key=len)
        if self.n != other.n or not (self.fits(name) and other.fits(name)):
            raise InputError(
                f"Cannot merge IDF tables with different tokenizers or n: {self!r} and {other!r}."
            )
        return IdfTable(name, self.documents + other.documents, merge_tries(self._trie, other._trie))

    def fits(self, tokenizer: str) -> bool:
        """Whether the tokenizer of this name would have given the same table."""
        return self.tokenizer == tokenizer or self.tokenizer == shortest_name(
            tokenizer, self._trie.vocabulary
        )

    def document_frequency(self, ngram: Sequence[str]) -> int:
        """Return the number of documents that have this sequence of tokens."""
        if isinstance(ngram, str) or not 1 <= len(ngram) <= self.n:
            raise InputError(f"ngram must be a list of 1 to {self.n} tokens, not {ngram!r}.")
        tokens = Tokens.from_lists([ngram])
        *_, counts = self.look_up(tokens.vocabulary, number_ngrams(tokens, len(ngram)))
        return int(counts[0])

    def look_up(self, vocabulary: list[str], ngrams: Iterable[Ngrams]) -> Iterator[Ids]:
        """Yield the document frequencies of a batch's n-grams, order by order."""
        word_ids = np.fromiter(map(self._id_of.get, vocabulary, repeat(-1)), np.int32, len(vocabulary))
        return look_up(self._trie, word_ids, ngrams)

    def __repr__(self) -> str:
        return f"IdfTable(documents={self.documents}, n={self.n}, tokenizer={self.tokenizer!r})"

    @cached_property
    def _id_of(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self._trie.vocabulary)}


def name_for(tokenizer: Tokenizer, stems: bool) -> str:
    """Return the name under which a table records its tokenizer and stemmer."""
    keeps_letters = tokenizer.name == "ptb" and cast("PtbTokenizer", tokenizer).keeps_letters
    departure = _UNSPACED if tokenizer.by_script else _LETTERS * keeps_letters
    return tokenizer.name + "+porter" * stems + departure


def shortest_name(name: str, vocabulary: list[str]) -> str:
    """Drop the name's ending if the official tokenizer would have given these words too."""
    if re.search(_OTHER_SCRIPTS, "".join(vocabulary)):
        return name
    return name.removesuffix(_UNSPACED).removesuffix(_LETTERS)


def tokenizer_named(name: str) -> Tokenizer | None:
    """Return the built-in tokenizer with which a table of this name was fitted."""
    known = next((known for known in TOKENIZERS if re.match(rf"{known}\b", name)), None)
    if known is None or name.startswith("spm"):  # A SentencePiece model is known only by its digest.
        return None
    return choose_tokenizer(known, None, known, words_only=True, raw=not name.endswith(_LETTERS))


def _trie_of(frequencies: Mapping[Any, float], documents: int) -> Trie:
    orders: dict[int, dict[tuple[str, ...], int]] = {}
    for ngram, count in frequencies.items():
        if not (isinstance(ngram, tuple) and ngram and all(isinstance(token, str) for token in ngram)):
            raise InputError(
                f"An n-gram must be a tuple of strings, such as ('a', 'kite'), not {ngram!r:.80}."
            )
        if not (isinstance(count, float | int | Real) and 0 <= count <= documents and count == int(count)):
            raise InputError(f"{ngram!r:.80} must be in 0 to {documents:,} documents, not {count!r:.40}.")
        if count:  # Looking an n-gram up in a defaultdict leaves a 0 behind.
            orders.setdefault(len(ngram), {})[ngram] = int(count)
    if not orders:
        raise InputError("frequencies has no n-grams.")
    vocabulary = [word for (word,) in orders.get(1, ())]
    words: dict[tuple[str, ...], int] = {(word,): at for at, word in enumerate(vocabulary)}
    prefixes: dict[tuple[str, ...], int] = {(): 0}
    ngrams, counts = [], []
    for order in range(1, max(orders) + 1):
        found = orders.get(order, {})
        try:
            pairs = [(prefixes[ngram[:-1]], words[ngram[-1:]]) for ngram in found]
        except KeyError as error:
            raise InputError(
                f"frequencies has no count for {error}, though it has one for a longer n-gram with it."
            ) from None
        ngrams.append(Ngrams(np.empty(0, np.int32), *np.array(pairs, np.int32).reshape(-1, 2).T))
        counts.append(np.fromiter(found.values(), np.int32))
        prefixes = dict(zip(found, range(len(found)), strict=True))
    return build_trie(vocabulary, ngrams, counts)
