"""One small reader for each format. `refscore.io.reading` has the table that chooses among them."""
