"""The tokenizers, one file or package each."""
