"""Soft BLEU is tested on the encoders of the neural tests."""

from tests.neural.conftest import published, tiny_encoder

__all__ = ["published", "tiny_encoder"]
