"""The TF-IDF similarity of each prediction to its references, for one n-gram order."""

import math

import numpy as np

from refscore.compiled import LOOK_AHEAD, Floats, Ids, Offsets, Table, kernel, prefetch
from refscore.text.batch import Batch
from refscore.text.tokens import Tokens


def similarities(batch: Batch, tokens: Tokens, ngram_ids: Ids, idf: Floats, clip: bool) -> Floats:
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


@kernel
def _compare_rows(
    ids: Ids,
    offsets: Offsets,
    predictions: Ids,
    references: Ids,
    reference_offsets: Offsets,
    idf: Floats,
    clip: bool,
    counts: Table[Ids],
    cosines: Floats,
) -> None:
    for row in range(len(predictions)):
        own_norm = 0.0
        # The prediction goes first, for its counts and its norm.
        for reference in range(reference_offsets[row] - 1, reference_offsets[row + 1]):
            is_own = reference < reference_offsets[row]
            text = predictions[row] if is_own else references[reference]
            for at in range(offsets[text], offsets[text + 1]):
                upcoming = ids[min(at + LOOK_AHEAD, len(ids) - 1)]
                prefetch(counts, upcoming)
                prefetch(idf, upcoming)
                if ids[at] >= 0:
                    counts[ids[at], _IN_TEXT] += 1
            product = square = 0.0
            for at in range(offsets[text], offsets[text + 1]):
                ngram = ids[at]
                if ngram >= 0 and counts[ngram, _IN_TEXT]:
                    if is_own:
                        counts[ngram, _IN_PREDICTION] = counts[ngram, _IN_TEXT]
                    weight = counts[ngram, _IN_TEXT] * idf[ngram]
                    own_weight = counts[ngram, _IN_PREDICTION] * idf[ngram]
                    product += (min(own_weight, weight) if clip else own_weight) * weight
                    square += weight * weight
                    counts[ngram, _IN_TEXT] = 0
            if is_own:
                own_norm = math.sqrt(square)
            elif product:
                cosines[reference] = product / (own_norm * math.sqrt(square))
        for at in range(offsets[predictions[row]], offsets[predictions[row] + 1]):
            if ids[at] >= 0:
                counts[ids[at], _IN_PREDICTION] = 0
