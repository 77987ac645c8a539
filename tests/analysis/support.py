"""Small corpora for the analyses."""

import numpy as np

WORDS = ["a", "dog", "cat", "runs", "sits", "on", "the", "red", "mat", "under", "tree"]


def corpus(rows=24, names="abc"):
    """Return systems that garble the first reference more and more, and the references."""
    generator = np.random.default_rng(0)
    references = [[" ".join(generator.choice(WORDS, 8)) for _ in range(1 + row % 2)] for row in range(rows)]

    def garble(text, share):
        return " ".join(generator.choice(WORDS) if generator.random() < share else w for w in text.split())

    outputs = {
        name: [garble(group[0], 0.2 + at / 20) for group in references] for at, name in enumerate(names)
    }
    return outputs, references
