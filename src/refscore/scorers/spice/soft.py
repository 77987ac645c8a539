"""Soft SPICE: tuples matched by the similarity of their embeddings, with the whole caption beside them."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from refscore._runtime.kernels import Floats
from refscore._runtime.messages import CountedWarning, Plural
from refscore.core.statistics import Measurement, Sums
from refscore.neural.encoder import Encoder, Vectors
from refscore.scorers.spice.reader import ParsedRow, SceneTuple

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

# scripts/choose_soft_spice.py chose these on half of Flickr8k-Expert's images.
TUPLE_WEIGHT = 0.6
PRECISION_WEIGHT = 0.8

_TRUNCATED = CountedWarning(
    "truncated",
    Plural("{} caption is", "{} captions are"),
    " longer than the encoder can read. All tuples count, but only the start is compared as a whole caption.",
)


def blend(
    sums: Sums, tuple_weight: float = TUPLE_WEIGHT, precision_weight: float = PRECISION_WEIGHT
) -> dict[str, Floats]:
    """Return the score and its three parts, each as a mean over rows."""
    caption, precision, recall = (
        sums[f"soft_{part}"] / sums["rows"] for part in ("caption", "precision", "recall")
    )
    tuples = precision_weight * precision + (1 - precision_weight) * recall
    return {
        "spice": tuple_weight * tuples + (1 - tuple_weight) * caption,
        "spice_precision": precision,
        "spice_recall": recall,
        "spice_caption": caption,
    }


def phrase_of(parts: SceneTuple) -> str:
    """Put a tuple in the order of speech: "young girl", "girl on top of court", "狗在草地上"."""
    if len(parts) == 3 and "…" in parts[1]:
        return parts[0] + parts[1].replace("…", parts[2])
    return " ".join(reversed(parts) if len(parts) == 2 else parts).replace("-", " ")


def measure_soft(rows: Sequence[ParsedRow], encoder: Encoder, progress_bar: bool) -> Measurement:
    """Compare each prediction with its references, embedding each distinct caption and tuple once."""
    parsed = {one.text: one.tuples for own, others in rows for one in (own, *others) if one.text}
    # A caption in which the rules find nothing is used whole, as its only tuple.
    tuples = {text: list(dict.fromkeys(found)) or [(text,)] for text, found in parsed.items()}
    phrases = {text: [phrase_of(parts) for parts in found] for text, found in tuples.items()}
    texts = list(dict.fromkeys(chain(parsed, *phrases.values())))
    vectors = encoder.embed_texts(texts, progress_bar=progress_bar)
    place = {text: row for row, text in enumerate(texts)}

    def embedded(wanted: Sequence[str]) -> Vectors:
        return vectors[[place[text] for text in wanted]]

    scores = np.zeros((len(rows), 3))
    matches = []
    for row, (prediction, references) in enumerate(rows):
        own = [prediction.text] if prediction.text else []
        others = [reference.text for reference in references if reference.text]
        # A tuple that several references state is listed several times, so it weighs more in recall.
        sides = [[parts for text in side for parts in tuples[text]] for side in (own, others)]
        first, second = (embedded([p for text in side for p in phrases[text]]) for side in (own, others))
        similarities = np.minimum(first @ second.T, 1)
        best_own, best_others = similarities.max(axis=1, initial=0), similarities.max(axis=0, initial=0)
        matches.append({"prediction": (sides[0], best_own), "references": (sides[1], best_others)})
        if own and others:
            caption = _cosine_to_centroid(embedded(own)[0], embedded(others))
            scores[row] = caption, best_own.mean(), best_others.mean()
    return Measurement(
        dict(zip(("soft_caption", "soft_precision", "soft_recall"), scores.T, strict=True)),
        {_TRUNCATED: encoder.count_truncated(list(parsed))},
        partial(_similarity_details, matches),
    )


def _cosine_to_centroid(vector: Vectors, others: Vectors) -> float:
    centroid = others.mean(axis=0)
    return min(max(float(vector @ centroid) / max(float(np.linalg.norm(centroid)), 1e-12), 0.0), 1.0)


def _similarity_details(matches: list[dict[str, tuple[list[SceneTuple], Vectors]]]) -> dict[str, list[Any]]:
    """List each side's distinct tuples, with their similarity to the nearest tuple of the other side."""

    def listed(tuples: list[SceneTuple], similarities: Vectors) -> list[dict[str, Any]]:
        distinct = dict(zip(tuples, similarities.tolist(), strict=True))
        return [{"tuple": list(parts), "similarity": value} for parts, value in distinct.items()]

    return {"spice_similarities": [{side: listed(*row[side]) for side in row} for row in matches]}
