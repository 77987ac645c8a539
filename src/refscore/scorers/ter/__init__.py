"""Translation edit rate."""
