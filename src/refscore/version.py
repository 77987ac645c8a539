"""The release number, in a module of its own so that a flattened Space carries it too."""

__version__ = "0.2.0"
