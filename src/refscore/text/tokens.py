"""Tokenised texts, as one flat array of integer ids."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from refscore._runtime.kernels import Ids, Offsets
from refscore._runtime.locks import cached_property
from refscore.text.interning import Interned, gather_runs, intern_words, numbered


def offsets_of(lengths: Iterable[int]) -> Offsets:
    """Return where each run starts, and where the last ends, when runs of these lengths are joined."""
    return np.fromiter(accumulate(lengths, initial=0), np.int64)


@dataclass(frozen=True)
class Tokens:
    """Text i is `ids[offsets[i]:offsets[i + 1]]`, and `vocabulary` spells each id.

    The vocabulary has no repeats, and may hold words that no text uses. Instances are shared between
    scorers, so nothing may change their arrays.
    """

    ids: Ids
    offsets: Offsets
    _words: list[str] | Interned

    @cached_property
    def vocabulary(self) -> list[str]:
        """The word for each id. BLEU needs only the ids, so the strings are made on first use."""
        return self._words.words() if isinstance(self._words, Interned) else self._words

    @classmethod
    def from_spaced(cls, texts: Sequence[str]) -> "Tokens":
        """Split each text at white space, as `str.split` does."""
        return cls(*intern_words(texts))

    @classmethod
    def from_lists(cls, texts: Sequence[Sequence[str]]) -> "Tokens":
        """Take ready tokens, which may be any strings."""
        vocabulary, ids = numbered(list(chain.from_iterable(texts)))
        return cls(ids, offsets_of(map(len, texts)), vocabulary)

    @classmethod
    def join(cls, parts: Sequence["Tokens"]) -> "Tokens":
        """Put texts end to end, with one vocabulary for them all."""
        firsts = accumulate((len(part.vocabulary) for part in parts), initial=0)
        ids = np.concatenate([part.ids + first for part, first in zip(parts, firsts, strict=False)])
        offsets = np.concatenate([[0], *(part.lengths() for part in parts)]).cumsum(dtype=np.int64)
        vocabulary = [word for part in parts for word in part.vocabulary]
        return cls(ids, offsets, vocabulary).rename(vocabulary)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def lengths(self) -> Offsets:
        """Return the number of tokens in each text."""
        return self.offsets[1:] - self.offsets[:-1]

    def words(self, text: int) -> list[str]:
        """Return the tokens of one text as strings."""
        ids = self.ids[self.offsets[text] : self.offsets[text + 1]]
        return [self.vocabulary[word] for word in ids.tolist()]

    def rewrite(self, replacements: Sequence[str]) -> "Tokens":
        """Replace each word of the vocabulary by none, one or several tokens, joined by plain spaces."""
        if replacements == self.vocabulary and " " not in "".join(replacements):
            return self
        ids, offsets, vocabulary = intern_words(replacements, plain_space_only=True)
        return Tokens(*gather_runs(self.ids, self.offsets, ids, offsets), vocabulary)

    def rename(self, spellings: Sequence[str]) -> "Tokens":
        """Spell each word of the vocabulary anew. Words that come out the same become one."""
        vocabulary, new_ids = numbered(spellings)
        return Tokens(new_ids[self.ids], self.offsets, vocabulary)

    def take(self, texts: Ids, groups: Offsets | None = None) -> "Tokens":
        """Return the given texts in the given order; with `groups`, joined into one text per group."""
        if groups is None:
            groups = np.arange(len(texts) + 1, dtype=np.int64)
        return Tokens(*gather_runs(texts, groups, self.ids, self.offsets), self.vocabulary)

    def replace(self, texts: Offsets | list[int], replacements: Sequence[Sequence[str]]) -> "Tokens":
        """Give the texts at these positions other tokens."""
        both = Tokens.join([self, Tokens.from_lists(replacements)])
        order = np.arange(len(self), dtype=np.int32)
        order[texts] = np.arange(len(self), len(both))
        return both.take(order)

    def texts_at(self, marked: NDArray[np.bool_]) -> Offsets:
        """Return the texts, in order, that hold a position of `ids` at which `marked` is true."""
        # Not np.unique, which imports numpy.ma: that is slow, and a fork in the middle of it hangs the child.
        return np.flatnonzero(np.diff(np.flatnonzero(marked).searchsorted(self.offsets)))
