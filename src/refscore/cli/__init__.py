"""The flags of each command, and printing."""
