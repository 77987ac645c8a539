"""Scores in a training loop: callbacks and rewards."""
