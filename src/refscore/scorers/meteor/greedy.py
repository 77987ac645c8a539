"""NLTK's aligner: from the last word back, each word takes the last free reference word that matches it."""

from collections.abc import Sequence

import numpy as np

from refscore._runtime.kernels import Ids, Table, kernel, run_in_blocks
from refscore.scorers.meteor.pairs import (
    EXACT,
    PREDICTION_LENGTH,
    PREDICTION_START,
    REFERENCE_LENGTH,
    STAGE,
    SYNONYM,
    UNLINKED,
    Lexicon,
    Pairs,
    number_stems,
)
from refscore.text.lexicon.wordnet import load_wordnet


def align_greedily(pairs: Pairs, stems: Sequence[str], use_synonyms: bool) -> Ids:
    """Return the links of each pair, given the stem of each word of the vocabulary."""
    stem_ids, numbers = number_stems(stems)
    synonyms: list[Sequence[int]] = [()] * len(numbers)
    if use_synonyms:
        # NLTK looks up the stem and not the word, and compares what it finds with the reference's stems.
        look_up, spellings = load_wordnet().synonyms, list(numbers)
        predicted = np.zeros(len(numbers), np.int32)
        _mark_predicted(pairs, stem_ids, predicted)
        for stem in predicted.nonzero()[0].tolist():
            synonyms[stem] = [numbers[name] for name in look_up(spellings[stem]) if name in numbers]
    lexicon = Lexicon.of(stem_ids, synonyms)
    links = pairs.empty_links()
    run_in_blocks(
        lambda start, stop: _align(pairs, start, stop, lexicon, links), len(pairs.references), len(links)
    )
    return links


@kernel
def _mark_predicted(pairs: Pairs, stems: Ids, predicted: Ids) -> None:
    for text in pairs.predictions:
        for at in range(pairs.offsets[text], pairs.offsets[text + 1]):
            predicted[stems[pairs.ids[at]]] = True


@kernel
def _align(pairs: Pairs, start: int, stop: int, lexicon: Lexicon, all_links: Table[Ids]) -> None:
    """The lexicon's synonyms are stems, and are listed by stem."""
    ids, offsets = pairs.ids, pairs.offsets
    stems, synonyms, synonym_offsets = lexicon
    # The free reference positions of each word or stem, as a stack: `last` is its top, `earlier` leads on.
    last = np.empty(len(stems), np.int32)
    for key in range(len(last)):
        last[key] = -1

    for pair in range(start, stop):
        prediction = ids[offsets[pairs.predictions[pair]] : offsets[pairs.predictions[pair] + 1]]
        reference = ids[offsets[pairs.references[pair]] : offsets[pairs.references[pair] + 1]]
        links = all_links[pairs.link_offsets[pair] : pairs.link_offsets[pair + 1]]
        earlier = np.empty(len(reference), np.int32)
        matched = np.zeros(len(prediction), np.int32)

        for stage in range(SYNONYM + 1):
            for j, word in enumerate(reference):
                if links[j, STAGE] == UNLINKED:
                    key = word if stage == EXACT else stems[word]
                    earlier[j] = last[key]
                    last[key] = j
            for i in range(len(prediction) - 1, -1, -1):
                if matched[i]:
                    continue
                key = prediction[i] if stage == EXACT else stems[prediction[i]]
                if stage == SYNONYM:
                    for at in range(synonym_offsets[key], synonym_offsets[key + 1]):
                        if last[synonyms[at]] > last[key]:
                            key = synonyms[at]
                j = last[key]
                if j >= 0:
                    last[key] = earlier[j]
                    matched[i] = True
                    links[j, PREDICTION_START] = i
                    links[j, PREDICTION_LENGTH] = links[j, REFERENCE_LENGTH] = 1
                    links[j, STAGE] = stage
            for word in reference:
                last[word if stage == EXACT else stems[word]] = -1
