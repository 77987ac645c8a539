"""From links to the counts that describe an alignment, and from counts to scores."""

from typing import NamedTuple

import numpy as np

from refscore._runtime.kernels import Bytes, Floats, Ids, Table, kernel
from refscore.core.statistics import Sums, divide
from refscore.scorers.meteor.options import Parameters
from refscore.scorers.meteor.pairs import (
    PREDICTION_LENGTH,
    PREDICTION_START,
    REFERENCE_LENGTH,
    STAGE,
    STAGES,
    UNLINKED,
    Pairs,
)

_SIDES = ("prediction", "reference")
#: Meteor 1.5's 23 statistics in its order, and then whether everything matched in a single chunk.
COUNTS = (
    *(f"{side}_length" for side in _SIDES),
    *(f"{side}_function" for side in _SIDES),
    *(f"{side}_{stage}_{kind}" for stage in STAGES for kind in ("content", "function") for side in _SIDES),
    "chunks",
    *(f"{side}_matched" for side in _SIDES),
    "complete",
)
_LENGTH, _FUNCTION, _BY_STAGE, _CHUNKS, _MATCHED, _COMPLETE = 0, 2, 4, 20, 21, 23


class Scores(NamedTuple):
    score: Floats
    precision: Floats
    recall: Floats


def count_matches(pairs: Pairs, links: Table[Ids], is_function_word: Bytes, word_sizes: Ids) -> Floats:
    """Return a row for each of `COUNTS`, with an item for each pair. A word counts as much as its size."""
    counts = np.zeros((len(pairs.references), len(COUNTS)))
    _count(pairs, links, is_function_word, word_sizes, counts)
    return counts.T


@kernel
def _count(
    pairs: Pairs, links: Table[Ids], is_function_word: Bytes, sizes: Ids, counts: Table[Floats]
) -> None:
    ids, offsets = pairs.ids, pairs.offsets
    for pair in range(len(counts)):
        texts = (pairs.predictions[pair], pairs.references[pair])
        first_link = pairs.link_offsets[pair]
        next_i = next_j = -1
        for j in range(pairs.link_offsets[pair + 1] - first_link):
            link = first_link + j
            if links[link, STAGE] == UNLINKED:
                continue
            i = links[link, PREDICTION_START]
            counts[pair, _CHUNKS] += i != next_i or j != next_j
            next_i, next_j = i + links[link, PREDICTION_LENGTH], j + links[link, REFERENCE_LENGTH]
            for side in range(2):
                for position in range(j, next_j) if side else range(i, next_i):
                    word = ids[offsets[texts[side]] + position]
                    column = _BY_STAGE + 4 * links[link, STAGE] + 2 * is_function_word[word] + side
                    counts[pair, column] += sizes[word]
                    counts[pair, _MATCHED + side] += 1

        is_complete = counts[pair, _CHUNKS] == 1
        for side in range(2):
            start, stop = offsets[texts[side]], offsets[texts[side] + 1]
            length = function = 0
            for at in range(start, stop):
                length += sizes[ids[at]]
                function += sizes[ids[at]] * is_function_word[ids[at]]
            counts[pair, _LENGTH + side], counts[pair, _FUNCTION + side] = length, function
            is_complete &= counts[pair, _MATCHED + side] == stop - start
        counts[pair, _COMPLETE] = is_complete


def classic_scores(counts: Sums, parameters: Parameters) -> Scores:
    """Apply the formula of the 2005 paper, which NLTK uses too."""
    matched = counts["prediction_matched"]
    precision = divide(matched, counts["prediction_length"])
    recall = divide(matched, counts["reference_length"])
    mean = divide(precision * recall, parameters.alpha * precision + (1 - parameters.alpha) * recall)
    penalty = parameters.gamma * divide(counts["chunks"], matched) ** parameters.beta
    return Scores((1 - penalty) * mean, precision, recall)


def weighted_scores(counts: Sums, parameters: Parameters) -> Scores:
    """Apply Meteor 1.5's formula, in its order of operations: rounding can decide the best reference."""
    precision, recall = (_weighted_share(counts, side, parameters) for side in _SIDES)
    mean = divide(1.0, divide(1 - parameters.alpha, precision) + divide(parameters.alpha, recall))
    # A complete match has no penalty, and adds no chunk to a corpus.
    chunks = counts["chunks"] - counts["complete"]
    fragmentation = divide(chunks, (counts["prediction_matched"] + counts["reference_matched"]) / 2)
    score = mean * (1 - parameters.gamma * fragmentation**parameters.beta)
    return Scores(score * (precision * recall > 0), precision, recall)


def _weighted_share(counts: Sums, side: str, parameters: Parameters) -> Floats:
    delta, function = parameters.delta, counts[f"{side}_function"]
    matched = sum(
        counts[f"{side}_{stage}_{kind}"] * weight * share
        for kind, share in (("content", delta), ("function", 1 - delta))
        for stage, weight in zip(STAGES, parameters.weights, strict=True)
    )
    return divide(matched, delta * (counts[f"{side}_length"] - function) + (1 - delta) * function)
