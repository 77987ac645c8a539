"""Soft BLEU's partial credit, for the n-grams that exact matching leaves over."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from refscore._runtime.kernels import Floats, Offsets, kernel
from refscore.core.statistics import divide

#: An n-gram, and how often its text has had it before. BLEU's clipped matches are the occurrences that
#: the prediction shares with any reference.
_Occurrence = tuple[tuple[str, ...], int]


def partial_credit(
    prediction: Sequence[str],
    references: Sequence[Sequence[str]],
    similarities: Floats,
    threshold: float,
    orders: int,
) -> list[float]:
    """Return, for each order, what the prediction's unmatched n-grams earn from unused reference n-grams.

    `similarities` has a row per predicted word and a column per word of the references, end to end.
    A pair of words earns from 0, at the threshold, to 1. A pair of n-grams earns the product over its words.
    """
    by_word = divide(similarities.clip(threshold, 1) - threshold, 1 - threshold)
    by_word[_equal_words(prediction, list(chain.from_iterable(references)))] = 1
    by_ngram, credit = by_word, []
    for n in range(1, orders + 1):
        if n > 1:
            by_ngram = by_ngram[:-1, :-1] * by_word[n - 1 :, n - 1 :]
        unmatched, unused, labels = _left_over(prediction, references, n)
        candidates = by_ngram[np.ix_(unmatched, unused)]
        rows, columns = np.nonzero(candidates)
        values = candidates[rows, columns]
        best_first = np.argsort(-values, kind="stable")
        pairs = values[best_first], rows[best_first], labels[columns[best_first]]
        credit.append(_pair_off(*pairs, len(unmatched), len(labels)))
    return credit


def _equal_words(first: Sequence[str], second: Sequence[str]) -> NDArray[np.bool_]:
    ids: dict[str, int] = {}
    rows, columns = ([ids.setdefault(word, len(ids)) for word in words] for words in (first, second))
    return np.equal.outer(rows, columns)


def _occurrences(words: Sequence[str], n: int) -> list[_Occurrence]:
    seen: Counter[tuple[str, ...]] = Counter()
    found = []
    for ngram in zip(*(words[shift:] for shift in range(n)), strict=False):
        found.append((ngram, seen[ngram]))
        seen[ngram] += 1
    return found


def _left_over(
    prediction: Sequence[str], references: Sequence[Sequence[str]], n: int
) -> tuple[Offsets, Offsets, Offsets]:
    """Return where the unmatched and the unused n-grams start, and a label for each of the unused.

    An occurrence that several references have gets one label, so that it is used once, as in clipping.
    """
    unmatched = {occurrence: at for at, occurrence in enumerate(_occurrences(prediction, n))}
    predicted = set(unmatched)
    label_of: dict[_Occurrence, int] = {}
    unused, labels, start = [], [], 0
    for words in references:
        for at, occurrence in enumerate(_occurrences(words, n), start):
            if occurrence in predicted:
                unmatched.pop(occurrence, None)
            else:
                unused.append(at)
                labels.append(label_of.setdefault(occurrence, len(label_of)))
        start += len(words)
    return (
        np.array(list(unmatched.values()), np.int64),
        np.array(unused, np.int64),
        np.array(labels, np.int64),
    )


@kernel
def _pair_off(values: Floats, rows: Offsets, labels: Offsets, row_count: int, label_count: int) -> float:
    """Go through the pairs in order, and add up those whose two sides are both still free."""
    row_taken, label_taken = np.zeros(row_count, np.bool_), np.zeros(label_count, np.bool_)
    total = 0.0
    for pair in range(len(values)):
        if not row_taken[rows[pair]] and not label_taken[labels[pair]]:
            row_taken[rows[pair]] = label_taken[labels[pair]] = True
            total += values[pair]
    return total
