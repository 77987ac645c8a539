"""Warnings that the text may not be scored as it was meant."""
