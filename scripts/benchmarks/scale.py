"""What the second core gains, and how time grows to ten times the rows."""

import os
import random
from statistics import median

from benchmarks.harness import Growth, Rows, Workload, median_time, workload
from refscore.catalog import scorer_class

# The slower metrics start from one row in five.
_CASES = [
    ("BLEU", "captions", 1, "bleu", {}),
    ("BLEU", "translation", 1, "bleu", {}),
    ("chrF", "translation", 5, "chrf", {}),
    ("TER", "translation", 5, "ter", {}),
    ("ROUGE", "summaries", 1, "rouge", {"use_stemmer": True}),
    ("METEOR `coco`", "captions", 1, "meteor", {"variant": "coco"}),
    ("CIDEr-D", "captions", 1, "cider_d", {}),
    ("SPICE", "captions", 5, "spice", {"progress_bar": False}),
]


def grow(data: Workload, times: int) -> Workload:
    """Return `times` versions of the rows, so that rows stay distinct and the vocabulary keeps growing.

    Each further version respells a random tenth of the plain words, and at least one word of every text,
    with a prefix of its own. Texts that were equal stay equal within a version.
    """
    texts = list(dict.fromkeys([*data.predictions, *(text for group in data.references for text in group)]))
    split = [text.split(" ") for text in texts]
    words = sorted({word for text in split for word in text if word.isalpha()})
    grown = Workload(list(data.predictions), list(data.references))
    for version in range(1, times):
        prefix = "".join("bcdfghjklm"[int(digit)] for digit in str(version)) + "o"
        spelling = {word: prefix + word for word in random.Random(version).sample(words, len(words) // 10)}
        respelled = {}
        for text, pieces in zip(texts, split, strict=True):
            new = " ".join([spelling.get(word, word) for word in pieces])
            respelled[text] = new if new != text else prefix + text
        grown.predictions.extend(respelled[text] for text in data.predictions)
        grown.references.extend([respelled[text] for text in group] for group in data.references)
    return grown


def _time(metric: str, options: dict[str, object], data: Workload, cores: int) -> float:
    os.environ["NUMBA_NUM_THREADS"] = str(cores)
    return median_time(lambda rows: scorer_class(metric)(**options).score(*rows), data, budget=0.3)[0]


def run() -> Rows:
    for title, name, step, metric, options in _CASES:
        data = Workload(*(column[::step] for column in workload(name)))
        # In turns, so that a slow spell of the machine falls on both.
        rounds = [[_time(metric, options, data, cores) for cores in (2, 1)] for _ in range(2)]
        two_cores, one_core = map(median, zip(*rounds, strict=True))
        yield Growth(f"{title}, {name}", two_cores, one_core, _time(metric, options, grow(data, 10), 2))
