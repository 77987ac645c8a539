"""One corpus score from rows on several ranks or Ray workers."""
