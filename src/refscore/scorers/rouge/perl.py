"""Where ROUGE-1.5.5, the Perl script, differs from rouge-score: its stems, its averaging and its rounding."""

import numpy as np

from refscore._runtime.kernels import Floats, Offsets
from refscore.core.statistics import divide
from refscore.scorers.rouge.fmeasure import Overlap
from refscore.text.lexicon.porter import classic_stem
from refscore.text.lexicon.wordnet import load_wordnet

# The script has WordNet 2.0's irregular forms, which are those of 3.0 without these.
_ADDED_LATER = frozenset(("ashes", "cognosenti", "gps", "halfpence", "lisente", "morses", "staretsy"))


def perl_stems(words: list[str]) -> list[str]:
    """Return each word's base form if it is irregular, and otherwise its stem. A base form is not stemmed."""
    base_of = load_wordnet().irregular_base
    return [(word not in _ADDED_LATER and base_of(word)) or classic_stem(word) for word in words]


def perl_scores(overlap: Overlap, reference_offsets: Offsets, beta: float, best: bool) -> Floats:
    """Return three arrays: precision, recall and F.

    They come from the counts summed over the references (the script's -f A) or, if `best`, from those of
    the first reference with the highest recall (-f B).
    """
    starts, references = reference_offsets[:-1], np.diff(reference_offsets)
    in_prediction = overlap.in_prediction.repeat(references)
    counts = np.maximum([overlap.hits, in_prediction, overlap.in_reference], 0)
    if best:
        rows = np.arange(len(starts)).repeat(references)
        hits, predicted, wanted = counts[:, np.lexsort((-divide(counts[0], counts[2]), rows))[starts]]
    else:
        hits, predicted, wanted = np.add.reduceat(counts, starts, axis=1)
    # The script computes F from the precision and the recall that it prints.
    precision, recall = _as_printed(divide(hits, predicted)), _as_printed(divide(hits, wanted))
    alpha = 1 / (1 + beta**2)
    f = divide(precision * recall, (1 - alpha) * precision + alpha * recall)
    return np.array([precision, recall, _as_printed(f)])


def _as_printed(values: Floats) -> Floats:
    # NumPy's round multiplies first, and so differs from printf near a tie.
    return np.array([round(value, 5) for value in values.tolist()])
