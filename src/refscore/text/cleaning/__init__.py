"""Removing marks from one text: by default those that are never content, and with `clean=` others too."""
