"""One corpus score from rows that are spread over processes or machines."""

from refscore.integrations.distributed.ranks import score_across_ranks
from refscore.integrations.distributed.ray_data import score_ray_dataset

__all__ = ["score_across_ranks", "score_ray_dataset"]
