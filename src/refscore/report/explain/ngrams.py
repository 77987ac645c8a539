"""Finding which n-grams of a text are among those of another."""

from collections import Counter
from collections.abc import Iterable, Sequence

Ngram = tuple[str, ...]


def ngrams_of(tokens: Sequence[str], n: int) -> list[Ngram]:
    """Return the n-gram that starts at each position."""
    return [tuple(tokens[start : start + n]) for start in range(len(tokens) - n + 1)]


def matched_starts(tokens: Sequence[str], others: Iterable[Sequence[str]], n: int) -> list[int]:
    """Return where the matched n-grams start. None matches more often than one of the `others` has it."""
    left: Counter[Ngram] = Counter()
    for other in others:
        left |= Counter(ngrams_of(other, n))
    starts = []
    for start, ngram in enumerate(ngrams_of(tokens, n)):
        if left[ngram]:
            left[ngram] -= 1
            starts.append(start)
    return starts


def covered(starts: Iterable[int], n: int) -> set[int]:
    """Return the positions that lie within the n-grams at `starts`."""
    return {start + step for start in starts for step in range(n)}
