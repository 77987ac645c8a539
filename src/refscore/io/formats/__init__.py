"""One small reader for each format. `records.py` has the table that chooses among them."""
