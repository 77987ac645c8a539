"""The repairs that `clean=` applies to predictions."""
