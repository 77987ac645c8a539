"""The cache of embeddings."""

from functools import partial

import numpy as np
import pytest
from tqdm import tqdm

from refscore.neural.batching import EmbeddingCache

torch = pytest.importorskip("torch")


@pytest.mark.parametrize(
    ("entries", "expected"), [(0, [1, 2, 1, 3, 1, 2]), (2, [1, 2, 3, 2]), (3, [1, 2, 3])]
)
def test_only_what_was_least_recently_used_is_embedded_again(entries, expected):
    cache, seen = EmbeddingCache(torch.device("cpu"), entries * (1024 + 8)), []

    def run(batch):
        seen.extend(token for (token,) in batch)
        return list(np.array(batch, np.int64))

    for token in (1, 2, 1, 3, 1, 2):
        assert cache.embed([(token,), (token,)], run, partial(tqdm, disable=True)) == {(token,): token}
    assert seen == expected
