"""One package for each metric."""
