"""The TF-IDF similarity of each prediction to its references, for one n-gram order."""

import math

import numpy as np

from refscore._runtime.kernels import LOOK_AHEAD, Floats, Ids, Offsets, Table, kernel, prefetch
from refscore.text.batch import Batch
from refscore.text.tokens import Tokens


def similarities(batch: Batch, tokens: Tokens, ngram_ids: Ids, order: int, idf: Floats, clip: bool) -> Floats:
    """Return one cosine per reference. With `clip`, no n-gram counts more often than the reference has it."""
    _, predictions, references = batch.distinct
    cosines = np.zeros(len(references))
    counts = np.zeros((len(idf), 2), np.int32)
    _compare_rows(
        ngram_ids,
        tokens.offsets,
        predictions,
        references,
        batch.reference_offsets,
        order,
        idf,
        clip,
        counts,
        cosines,
    )
    return cosines


def length_penalties(batch: Batch, tokens: Tokens, sigma: float) -> Floats:
    """Return CIDEr-D's Gaussian penalty for each reference."""
    # COCO takes the number of bigrams for the length, so an empty text is as long as one word.
    lengths = np.maximum(tokens.lengths(), 1)
    own = lengths[batch.distinct.predictions].repeat(batch.reference_counts())
    penalties: Floats = np.exp(-((own - lengths[batch.distinct.references]) ** 2) / (2 * sigma**2))
    return penalties


_IN_PREDICTION, _IN_TEXT = range(2)
_LARGEST = 2**31 - 1


@kernel
def _compare_rows(
    ids: Ids,
    offsets: Offsets,
    predictions: Ids,
    references: Ids,
    reference_offsets: Offsets,
    order: int,
    idf: Floats,
    clip: bool,
    counts: Table[Ids],
    cosines: Floats,
) -> None:
    """Each occurrence of an n-gram adds its own increase to the product and to the square of the norm.

    A count in the text is stored above `base`, which rises past it for the next text, so none is cleared.
    """
    base = 0
    for row in range(len(predictions)):
        own_norm = 0.0
        # The prediction goes first, for its counts and its norm.
        for reference in range(reference_offsets[row] - 1, reference_offsets[row + 1]):
            is_own = reference < reference_offsets[row]
            text = predictions[row] if is_own else references[reference]
            start, stop = offsets[text], offsets[text + 1] - (order - 1)
            if base + stop - start > _LARGEST:
                counts[:, _IN_TEXT] = base = 0
            product = square = 0.0
            for at in range(start, stop):
                upcoming = ids[np.uint64(min(at + LOOK_AHEAD, len(ids) - 1))]
                prefetch(counts, upcoming)
                prefetch(idf, upcoming)
                ngram = np.uint32(ids[np.uint64(at)])
                before = max(counts[ngram, _IN_TEXT] - base, 0)
                counts[ngram, _IN_TEXT] = base + before + 1
                counts[ngram, _IN_PREDICTION] = own = counts[ngram, _IN_PREDICTION] + is_own
                squared_idf = idf[ngram] * idf[ngram]
                square += (2 * before + 1) * squared_idf
                product += (2 * before + 1 if clip & (before < own) else own) * squared_idf
            base += max(stop - start, 0)
            if is_own:
                own_norm = math.sqrt(square)
            elif product:
                cosines[reference] = product / (own_norm * math.sqrt(square))
        for at in range(offsets[predictions[row]], offsets[predictions[row] + 1] - (order - 1)):
            counts[np.uint32(ids[np.uint64(at)]), _IN_PREDICTION] = 0
