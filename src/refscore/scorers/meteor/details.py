"""Each segment's alignment as plain data, for `details=True`."""

from functools import partial
from typing import Any

import numpy as np

from refscore._runtime.kernels import Floats, Ids, Offsets
from refscore.core.statistics import RowDetails
from refscore.scorers.meteor.pairs import STAGES, UNLINKED, Pairs
from refscore.text.interning import gather_runs
from refscore.text.tokens import Tokens


def best_alignments(
    tokens: Tokens, pairs: Pairs, links: Ids, best: Offsets, reference_indices: Offsets, chunks: Floats
) -> RowDetails:
    """Keep the links of each row's best pair and let the others go. They are described only if asked for."""
    width, rows = links.shape[1], np.arange(len(best) + 1, dtype=np.int64)
    kept, offsets = gather_runs(best.astype(np.int32), rows, links.ravel(), pairs.link_offsets * width)
    chosen = Pairs(
        pairs.ids, pairs.offsets, pairs.predictions[best], pairs.references[best], offsets // width
    )
    return partial(_describe, tokens, chosen, kept.reshape(-1, width), reference_indices, chunks)


def _describe(
    tokens: Tokens, pairs: Pairs, links: Ids, reference_indices: Offsets, chunks: Floats
) -> dict[str, list[Any]]:
    alignments = [
        {
            "prediction": tokens.words(pairs.predictions[row]),
            "reference": tokens.words(pairs.references[row]),
            "reference_index": int(reference_indices[row]),
            "chunks": int(chunks[row]),
            "matches": _matches(links[pairs.link_offsets[row] : pairs.link_offsets[row + 1]]),
        }
        for row in range(len(chunks))
    ]
    return {"meteor_alignments": alignments}


def _matches(links: Ids) -> list[dict[str, Any]]:
    """Spans are [start, stop) among the tokens."""
    return [
        {"prediction": [i, i + length], "reference": [j, j + reference_length], "stage": STAGES[stage]}
        for j, (i, length, reference_length, stage) in enumerate(links.tolist())
        if stage != UNLINKED
    ]
