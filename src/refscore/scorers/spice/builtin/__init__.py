"""The built-in caption parser: a small network that has learned to give the official program's tuples."""
