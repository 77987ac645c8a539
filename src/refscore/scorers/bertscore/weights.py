"""How much each token counts."""

import math
from collections import Counter
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass

import numpy as np

from refscore._runtime.errors import InputError
from refscore._runtime.kernels import Floats


@dataclass(frozen=True)
class TokenCounts:
    """The number of references, and in how many of them each token id occurs."""

    documents: int
    frequencies: Counter[int]

    def merge(self, other: "TokenCounts") -> "TokenCounts":
        return TokenCounts(self.documents + other.documents, self.frequencies + other.frequencies)

    def weights(self, vocabulary_size: int) -> Floats:
        """Return each token id's inverse document frequency."""
        frequencies = np.zeros(vocabulary_size)
        frequencies[list(self.frequencies)] = list(self.frequencies.values())
        return np.log((self.documents + 1) / (frequencies + 1))


def given_weights(idf: Mapping[int, float], vocabulary_size: int) -> Floats:
    """Return each token id's weight in a user's dictionary, which may be a defaultdict."""
    own = copy(idf)  # Reading a defaultdict adds to it.
    try:
        weights = np.array([own[token] for token in range(vocabulary_size)], np.float64)
    except KeyError as error:
        raise InputError(f"idf has no weight for the token id {error}. Use a defaultdict.") from None
    if not ((weights >= 0) & (weights < math.inf)).all():
        raise InputError("The weights in idf must be finite, and must not be negative.")
    return weights
