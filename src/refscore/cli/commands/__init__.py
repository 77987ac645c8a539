"""One module for each command. Its `run` declares the flags, reads them, and does the work."""
