"""BERTScore: matching the tokens of two texts by the similarity of their vectors."""
