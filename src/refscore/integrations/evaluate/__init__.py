"""The scorers as `evaluate` modules."""
