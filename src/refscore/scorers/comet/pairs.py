"""Scoring every candidate against every reference with a COMET model, for minimum Bayes risk."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from refscore._runtime.kernels import Floats
from refscore._runtime.messages import CountedWarning, Plural
from refscore.core.candidate_pairs import Pool, PoolScores
from refscore.neural.devices import exact_inference
from refscore.scorers.comet.heads import Head, compare
from refscore.scorers.comet.native import NativeModel
from refscore.scorers.comet.rows import Model, Row

# The head sees this many candidates against this many references at a time.
_TILE = 32


def score_pools(
    model: Model, pools: Sequence[Pool], *, batch_tokens: int | None, progress_bar: bool
) -> PoolScores | None:
    """Score each pool's pairs, or return None if the model has no quicker way than one row per pair."""
    if "ref" not in model.inputs.used:
        rows = [Row(text, pool.source, None) for pool in pools for text in pool.candidates]
        found = model.predict(rows, batch_tokens=batch_tokens, progress_bar=progress_bar)
        ends = np.cumsum([len(pool.candidates) for pool in pools])
        scores = np.split(np.array([[each.score] for each in found]), ends[:-1])
        return PoolScores(scores, _cut(model, sum(each.truncated for each in found)))
    if not isinstance(model, NativeModel) or not model.head.compares_with_reference:
        return None

    every = ([pool.source or "", *pool.candidates, *pool.references] for pool in pools)
    texts = list(dict.fromkeys(text for group in every for text in group))
    embeddings, truncated = model.embed(texts, batch_tokens=batch_tokens, progress_bar=progress_bar)
    row_of = {text: row for row, text in enumerate(texts)}
    scores = []
    with exact_inference(embeddings.device):
        for pool in pools:
            own, source = (
                embeddings[[row_of[text] for text in group]]
                for group in (pool.candidates, [pool.source or ""])
            )
            is_square = pool.references == pool.candidates
            theirs = own if is_square else embeddings[[row_of[text] for text in pool.references]]
            scores.append(_score_pairs(model.head, own, theirs, source))
    return PoolScores(scores, _cut(model, truncated))


def _score_pairs(head: Head, own: Tensor, theirs: Tensor, source: Tensor) -> Floats:
    """Run the estimator's head, with its first layer taken apart.

    Of its six inputs, only the product and the difference of the two texts depend on the pair, and they are
    the same both ways round. The other four are multiplied out once for each text.
    """
    weight, bias = head.first_layer
    of_own, of_theirs, of_pair, of_source = torch.split(weight.T, [n * own.shape[1] for n in (1, 1, 2, 2)])
    from_own = own @ of_own + compare(own, source) @ of_source + bias
    from_theirs = theirs @ of_theirs
    scores = torch.empty(len(own), len(theirs), device=own.device)
    for rows in _tiles(0, len(own)):
        for columns in _tiles(rows.start if theirs is own else 0, len(theirs)):
            from_pair = compare(own[rows, None], theirs[columns]) @ of_pair
            scores[rows, columns] = head.finish(from_pair + from_own[rows, None] + from_theirs[columns])
            if theirs is own and rows != columns:
                scores[columns, rows] = head.finish(from_pair + from_own[columns] + from_theirs[rows, None]).T
    return scores.cpu().numpy().astype(np.float64)


def _tiles(start: int, stop: int) -> Iterator[slice]:
    return (slice(at, at + _TILE) for at in range(start, stop, _TILE))


def _cut(model: Model, texts: int) -> dict[CountedWarning, int]:
    rest = f" cut to the model's limit of {model.max_tokens} tokens; the rest was not scored."
    return {CountedWarning("truncated", Plural("{} text was", "{} texts were"), rest): texts} if texts else {}
