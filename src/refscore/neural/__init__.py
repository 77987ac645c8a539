"""What the metrics that run a neural network share."""
