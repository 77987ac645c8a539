"""Comparing systems: intervals, paired tests and ranks."""
