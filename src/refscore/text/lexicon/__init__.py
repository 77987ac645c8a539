"""Stemmers, word lists and WordNet."""
