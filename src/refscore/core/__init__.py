"""What every metric shares: the scorer, its options, statistics and results, and the driver."""
