"""BLEU as captioning papers report it."""

from refscore.scorers.bleu.scorer import BleuScorer


class BleuByOrder(BleuScorer):
    """Counts BLEU-1 to BLEU-n among its scores, so that each gets an interval and a test."""

    @property
    def keys(self) -> tuple[str, ...]:
        return (*super().keys, *(f"bleu_{n}" for n in range(1, self.orders + 1)))

    @property
    def table_keys(self) -> tuple[str, ...]:
        return self.keys[1:]  # "bleu" would repeat the last order.
