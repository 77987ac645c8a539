"""SPIDEr, a blend with a name of its own."""
