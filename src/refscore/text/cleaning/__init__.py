"""Removing marks such as special tokens from one text. `clean=` removes more kinds than the default."""
