"""Meteor 1.5's four matchers, which propose every match they can find, overlapping or not."""

from typing import NamedTuple

import numpy as np

from refscore._runtime.kernels import Ids, Offsets, Table, kernel, subkernel
from refscore.scorers.meteor.pairs import (
    EXACT,
    PARAPHRASE,
    PREDICTION_LENGTH,
    PREDICTION_START,
    REFERENCE_LENGTH,
    STAGE,
    STEM,
    SYNONYM,
    Lexicon,
    Pairs,
    wide,
)
from refscore.scorers.meteor.paraphrases import Trie

#: A table of candidates has the columns of a table of links, and then this one.
REFERENCE_START = 4

# The columns of a table of the phrases in a text. The last chains those whose nodes share a bucket.
_NODE, _START, _LENGTH, _NEXT = range(4)
_BUCKETS = 4096
# The columns of a table of the synsets in a prediction.
_SYNSET, _LEADER, _NEXT_ENTRY = range(3)


class Matchers(NamedTuple):
    """What the matchers know of a vocabulary. A stage that is left out knows nothing, so it finds nothing."""

    #: Its synonyms are each word's synsets, numbered from 0.
    lexicon: Lexicon
    synset_count: int
    trie: Trie
    #: The trie's node for each word, or -1.
    word_nodes: Ids


@kernel
def propose(pairs: Pairs, start: int, stop: int, matchers: Matchers, out: Table[Ids], ends: Offsets) -> int:
    """Write the candidates of as many pairs as fit in `out`, in order of proposal, and return the next pair.

    Those of pair `start + k` end at row `ends[k]`.
    """
    ids, offsets = pairs.ids, pairs.offsets
    lexicon, trie, word_nodes = matchers.lexicon, matchers.trie, matchers.word_nodes
    buckets, first_entry = np.zeros(_BUCKETS, np.int32), np.zeros(matchers.synset_count, np.int32)
    count = wide(0)

    pair = start
    while pair < stop:
        # What is found out about a prediction serves all its references.
        text = pairs.predictions[pair]
        prediction = ids[offsets[text] : offsets[text + 1]]
        predicted_phrases = _find_phrases(prediction, trie, word_nodes)
        entries, leaders = _chain_synsets(prediction, lexicon, first_entry)

        while pair < stop and pairs.predictions[pair] == text:
            reference = ids[offsets[pairs.references[pair]] : offsets[pairs.references[pair] + 1]]
            is_same = len(prediction) == len(reference)
            for j, word in enumerate(reference):
                is_same = is_same and prediction[j] == word
            if is_same:
                # Meteor runs only the exact stage here, and its search always ends on the diagonal.
                for j in range(min(len(reference), len(out) - count)):
                    out[count, PREDICTION_START] = out[count, REFERENCE_START] = j
                    out[count, PREDICTION_LENGTH] = out[count, REFERENCE_LENGTH] = 1
                    out[count, STAGE] = EXACT
                    count += 1
            else:
                count = _match_words(
                    prediction, reference, lexicon, first_entry, entries, leaders, out, count
                )
                phrases = _find_phrases(reference, trie, word_nodes)
                count = _paraphrase(phrases, predicted_phrases, trie, buckets, out, count)
            if count == len(out):
                return pair
            ends[pair - start] = count
            pair += 1

        for entry in range(1, len(entries)):
            first_entry[entries[entry, _SYNSET]] = 0
    return stop


@subkernel
def _chain_synsets(words: Ids, lexicon: Lexicon, first_entry: Ids) -> tuple[Ids, Ids]:
    """Chain together, for each synset, the distinct words that are in it. Entry 0 ends a chain.

    Also return each position's leader: the first position of the same word, if that has synsets.
    """
    _, synsets, offsets = lexicon
    size = 1
    for word in words:
        size += offsets[word + 1] - offsets[word]
    entries, leaders = np.empty((size, 3), np.int32), np.empty(len(words), np.int32)
    count = 1
    for i, word in enumerate(words):
        entry = first_entry[synsets[offsets[word]]] if offsets[word] < offsets[word + 1] else 0
        while entry and words[entries[entry, _LEADER]] != word:
            entry = entries[entry, _NEXT_ENTRY]
        leaders[i] = entries[entry, _LEADER] if entry else i
        if not entry:
            for at in range(offsets[word], offsets[word + 1]):
                entries[count, _SYNSET], entries[count, _LEADER] = synsets[at], i
                entries[count, _NEXT_ENTRY], first_entry[synsets[at]] = first_entry[synsets[at]], count
                count += 1
    return entries[:count], leaders


@subkernel
def _match_words(
    prediction: Ids,
    reference: Ids,
    lexicon: Lexicon,
    first_entry: Ids,
    entries: Table[Ids],
    leaders: Ids,
    out: Table[Ids],
    count: int,
) -> int:
    """Run the exact, stem and synonym stages until `out` is full, and return its new count."""
    stems, synsets, offsets = lexicon
    # For each leader, 1 + the last reference position with which it shared a synset.
    shared_with = np.zeros(len(prediction), np.int32)
    for j, word in enumerate(reference):
        last_stage = STEM
        for at in range(offsets[word], offsets[word + 1]):
            entry = first_entry[synsets[at]]
            while entry:
                shared_with[entries[entry, _LEADER]] = j + 1
                last_stage = SYNONYM
                entry = entries[entry, _NEXT_ENTRY]
        for stage in range(last_stage + 1):
            for i, other in enumerate(prediction):
                if stage == EXACT:
                    matches = other == word
                elif stage == STEM:
                    matches = stems[other] == stems[word] and other != word
                else:
                    matches = shared_with[leaders[i]] == j + 1 and other != word
                if not matches:
                    continue
                if count == len(out):
                    return count
                out[count, PREDICTION_START], out[count, REFERENCE_START], out[count, STAGE] = i, j, stage
                out[count, PREDICTION_LENGTH] = out[count, REFERENCE_LENGTH] = 1
                count += 1
    return count


@subkernel
def _find_phrases(words: Ids, trie: Trie, word_nodes: Ids) -> Ids:
    """List the trie's phrases in a text, by start and then by length."""
    last_words, child_offsets = trie.last_words, trie.child_offsets
    phrases = np.empty((len(words) * trie.depth, 4), np.int32)
    count = 0
    for start in range(len(words)):
        node, end = wide(word_nodes[words[start]]), start + 1
        while node >= 0:
            phrases[count, _NODE], phrases[count, _START], phrases[count, _LENGTH] = node, start, end - start
            count += 1
            if end == len(words):
                break
            wanted = word_nodes[words[end]]
            low, size = wide(child_offsets[node]), wide(child_offsets[node + 1] - child_offsets[node])
            while size > 1:
                half = size >> 1
                low += half if last_words[low + half] <= wanted else 0
                size -= half
            node = low if size and last_words[low] == wanted else -1
            end += 1
    return phrases[:count]


@subkernel
def _paraphrase(
    in_reference: Ids, in_prediction: Ids, trie: Trie, buckets: Ids, out: Table[Ids], count: int
) -> int:
    """Propose the paraphrases of the reference's phrases, and then those of the prediction's."""
    paraphrases, offsets = trie.paraphrases, trie.paraphrase_offsets
    for direction in range(2):
        sources, targets = (in_prediction, in_reference) if direction else (in_reference, in_prediction)
        for target in range(len(targets) - 1, -1, -1):
            bucket = targets[target, _NODE] & (_BUCKETS - 1)
            targets[target, _NEXT], buckets[bucket] = buckets[bucket], target + 1
        for source in range(len(sources)):
            for at in range(offsets[sources[source, _NODE]], offsets[sources[source, _NODE] + 1]):
                target = buckets[paraphrases[at] & (_BUCKETS - 1)] - 1
                while target >= 0 and count < len(out):
                    if targets[target, _NODE] == paraphrases[at]:
                        p, r = (source, target) if direction else (target, source)
                        out[count, PREDICTION_START] = in_prediction[p, _START]
                        out[count, PREDICTION_LENGTH] = in_prediction[p, _LENGTH]
                        out[count, REFERENCE_START] = in_reference[r, _START]
                        out[count, REFERENCE_LENGTH] = in_reference[r, _LENGTH]
                        out[count, STAGE] = PARAPHRASE
                        count += 1
                    target = targets[target, _NEXT] - 1
        for target in range(len(targets)):
            buckets[targets[target, _NODE] & (_BUCKETS - 1)] = 0
    return count
