"""Prediction and reference pairs as arrays, and the table of links that every aligner fills."""

from collections.abc import Callable, Collection, Sequence
from itertools import chain
from typing import Any, NamedTuple, cast

import numpy as np

from refscore._runtime.kernels import Ids, Offsets
from refscore.text.batch import Batch
from refscore.text.interning import gather_runs
from refscore.text.tokens import Tokens, offsets_of

STAGES = ("exact", "stem", "synonym", "paraphrase")
EXACT, STEM, SYNONYM, PARAPHRASE = range(4)

# An aligner fills a table of links, with a row for each token of each pair's reference. A match is written
# in the row of its first reference token, and the other rows hold UNLINKED. These are the columns.
PREDICTION_START, PREDICTION_LENGTH, REFERENCE_LENGTH, STAGE = range(4)
UNLINKED = -1

#: Numba compiles a kernel anew for each width of integer, and each constant, that it is passed. This makes
#: them all one type, which keeps the first call short.
wide = cast(Callable[[Any], int], np.int64)


class Pairs(NamedTuple):
    """Each row's prediction beside each of its references."""

    #: Text i is `ids[offsets[i]:offsets[i + 1]]`.
    ids: Ids
    offsets: Offsets
    #: The two texts of each pair.
    predictions: Ids
    references: Ids
    #: Where each pair's rows start in the table of links.
    link_offsets: Offsets

    @classmethod
    def of(cls, batch: Batch, tokens: Tokens) -> "Pairs":
        """Pair up a batch whose distinct texts are `tokens`."""
        references = batch.distinct.references
        predictions = batch.distinct.predictions.repeat(batch.reference_counts())
        link_offsets = np.zeros(len(references) + 1, np.int64)
        tokens.lengths()[references].cumsum(out=link_offsets[1:])
        return cls(tokens.ids, tokens.offsets, predictions, references, link_offsets)

    def empty_links(self) -> Ids:
        """Return a table of links with no match in it."""
        return np.full((self.link_offsets[-1], 4), UNLINKED, np.int32)

    def sizes(self) -> Offsets:
        """Return each pair's prediction length times its reference length."""
        lengths = self.offsets[1:] - self.offsets[:-1]
        return lengths[self.predictions] * lengths[self.references]

    def select(self, chosen: Offsets, links: Ids) -> tuple["Pairs", Ids]:
        """Return only some of the pairs, and their links."""
        each = np.arange(len(chosen) + 1, dtype=np.int64)
        kept, starts = gather_runs(chosen.astype(np.int32), each, links.ravel(), self.link_offsets * 4)
        pairs = Pairs(self.ids, self.offsets, self.predictions[chosen], self.references[chosen], starts // 4)
        return pairs, kept.reshape(-1, 4)

    def matches(self, pair: int, links: Ids) -> list[dict[str, Any]]:
        """Describe a pair's matches for `details=True`. Spans are [start, stop) among the tokens."""
        own = links[self.link_offsets[pair] : self.link_offsets[pair + 1]]
        return [
            {"prediction": [i, i + length], "reference": [j, j + reference_length], "stage": STAGES[stage]}
            for j, (i, length, reference_length, stage) in enumerate(own.tolist())
            if stage != UNLINKED
        ]


class Lexicon(NamedTuple):
    """What the stem and synonym stages know of each word of a vocabulary."""

    #: Words have the same number here if they have the same stem.
    stems: Ids
    #: Item i's are `synonyms[synonym_offsets[i]:synonym_offsets[i + 1]]`. Each aligner says what they are.
    synonyms: Ids
    synonym_offsets: Offsets

    @classmethod
    def of(cls, stems: Ids, synonyms: Sequence[Collection[int]]) -> "Lexicon":
        return cls(
            stems, np.fromiter(chain.from_iterable(synonyms), np.int32), offsets_of(map(len, synonyms))
        )


def number_stems(stems: Sequence[str]) -> tuple[Ids, dict[str, int]]:
    """Return a number for each stem, equal for equal stems, and the number of each distinct one."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(stem, len(numbers)) for stem in stems], np.int32), numbers


class TooLargeError(Exception):
    """A pair is beyond what an aligner can search. The scorer adds where in the input it is."""

    def __init__(self, pair: int, reason: str) -> None:
        super().__init__(reason)
        self.pair = pair
