"""Signs that the text will not be scored as it was meant."""
