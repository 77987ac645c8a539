"""The 2005 paper's aligner: at each stage, the largest alignment that has the fewest crossings.

Crossings are counted with the matches of earlier stages too. The paper leaves ties open: here the fewest
chunks win, and then the alignment in which the first prediction word to differ matches earliest.

Finding the largest alignment is easy. It leaves some words of either side that every such alignment must
match: the slots. Choosing an option for each slot is the hard part, and is done by branch and bound.
"""

from collections.abc import Sequence

import numpy as np

from refscore._runtime.kernels import Bytes, Ids, Offsets, Table, kernel, run_in_blocks, subkernel
from refscore.scorers.meteor.pairs import (
    EXACT,
    PREDICTION_LENGTH,
    PREDICTION_START,
    REFERENCE_LENGTH,
    STAGE,
    STEM,
    SYNONYM,
    UNLINKED,
    Lexicon,
    Pairs,
    number_stems,
    wide,
)
from refscore.text.lexicon.wordnet import load_wordnet

#: How many times a stage may compare two possible matches before it settles for the best found so far.
SEARCH_STEPS = 20_000_000

_FREE = 1 << 30  # As a partner: after every real position, which is how ties rank it.
# Costs. Joining two matches into one chunk is worth -1, and no number of joins outweighs a crossing.
_CROSSING = 1 << 14
_CLASH = 1 << 40
# The columns of a table of options. Slots of one group are the same word, so their matches need never cross.
_I, _J, _GROUP, _MAY_JOIN = range(4)


def align_with_fewest_crossings(
    pairs: Pairs, vocabulary: Sequence[str], stems: Sequence[str], use_synonyms: bool
) -> tuple[Ids, Bytes]:
    """Return the links of each pair, and whether its search was cut short."""
    senses = [sorted(load_wordnet().senses(word)) if use_synonyms else () for word in vocabulary]
    lexicon = Lexicon.of(number_stems(stems)[0], senses)
    links = pairs.empty_links()
    cut_short = np.zeros(len(pairs.references), np.uint8)
    sizes = pairs.sizes()
    run_in_blocks(
        lambda start, stop: _align(pairs, start, stop, lexicon, links, cut_short),
        len(sizes),
        int(np.minimum(sizes * sizes // 20, SEARCH_STEPS).sum() + sizes.sum()),
    )
    return links, cut_short


@kernel
def _align(
    pairs: Pairs, start: int, stop: int, lexicon: Lexicon, all_links: Table[Ids], cut_short: Bytes
) -> None:
    """The lexicon's synonyms are each word's senses, in ascending order."""
    ids, offsets = pairs.ids, pairs.offsets
    is_scanned = np.zeros(len(lexicon.stems), np.uint8)
    for pair in range(start, stop):
        prediction = ids[offsets[pairs.predictions[pair]] : offsets[pairs.predictions[pair] + 1]]
        reference = ids[offsets[pairs.references[pair]] : offsets[pairs.references[pair] + 1]]
        links = all_links[pairs.link_offsets[pair] : pairs.link_offsets[pair + 1]]
        settled = np.empty(len(prediction), np.int32)
        for i in range(len(settled)):
            settled[i] = _FREE

        for stage in range(SYNONYM + 1):
            related = _relate(prediction, reference, stage, lexicon, settled, links)
            partners, is_spare = _largest_alignment(related, prediction, is_scanned)
            options, slots = _list_options(prediction, reference, stage, lexicon.stems, related, is_spare)
            if len(slots) == 0 or (
                len(options) >= len(slots) and not _search(options, slots, settled, partners)
            ):
                cut_short[pair] = True
            for i, j in enumerate(partners):
                if j != _FREE:
                    settled[i] = j
                    links[j, PREDICTION_START] = i
                    links[j, PREDICTION_LENGTH] = links[j, REFERENCE_LENGTH] = 1
                    links[j, STAGE] = stage


@subkernel
def _relate(
    prediction: Ids, reference: Ids, stage: int, lexicon: Lexicon, settled: Ids, links: Table[Ids]
) -> Bytes:
    """Return whether each free prediction word can match each free reference word in this stage."""
    stems, senses, offsets = lexicon
    related = np.zeros((len(prediction), len(reference)), np.uint8)
    for i, word in enumerate(prediction):
        if settled[i] != _FREE:
            continue
        for j, other in enumerate(reference):
            if links[j, STAGE] != UNLINKED:
                continue
            if stage == EXACT:
                related[i, j] = word == other
            elif stage == STEM:
                related[i, j] = stems[word] == stems[other]
            else:
                a, b = offsets[word], offsets[other]
                while a < offsets[word + 1] and b < offsets[other + 1] and senses[a] != senses[b]:
                    a, b = (a + 1, b) if senses[a] < senses[b] else (a, b + 1)
                related[i, j] = a < offsets[word + 1] and b < offsets[other + 1]
    return related


@subkernel
def _largest_alignment(related: Table[Bytes], words: Ids, is_scanned: Bytes) -> tuple[Ids, Ids]:
    """Return a largest alignment, as each prediction word's partner, by augmenting paths.

    Also return which prediction words are spare: left out of at least one alignment of that size.
    `is_scanned` has a zero for each word of the vocabulary, and is left that way.
    """
    rows, columns = related.shape
    partners, is_spare, queue = np.empty(rows, np.int32), np.zeros(rows, np.int32), np.empty(rows, np.int32)
    owners, reached_from = np.empty(columns, np.int32), np.empty(columns, np.int32)
    for j in range(columns):
        owners[j] = reached_from[j] = _FREE

    for root in range(rows):
        partners[root] = _FREE
        queue[0], head, size, end = root, 0, 1, _FREE
        while head < size and end == _FREE:
            i = queue[head]
            head += 1
            # The same word again would reach nothing new, and make repetitive text take cubic time.
            if is_scanned[words[i]]:
                continue
            is_scanned[words[i]] = True
            for j in range(columns):
                if related[i, j] and reached_from[j] == _FREE:
                    reached_from[j] = i
                    if owners[j] == _FREE:
                        end = j
                        break
                    queue[size] = owners[j]
                    size += 1
        for at in range(head):
            is_scanned[words[queue[at]]] = False
        if end == _FREE:
            # No later path can pass through these words either, so their columns stay marked as reached.
            for at in range(size):
                is_spare[queue[at]] = True
            continue
        while end != _FREE:
            i = reached_from[end]
            owners[end] = i
            partners[i], end = end, partners[i]
        for at in range(size):
            reached_from[partners[queue[at]]] = _FREE
    return partners, is_spare


@subkernel
def _list_options(
    prediction: Ids, reference: Ids, stage: int, stems: Ids, related: Table[Bytes], is_spare: Ids
) -> tuple[Ids, Ids]:
    """Return the options of all slots, and where each slot's start. There are no starts if they are too many.

    A reference word is a slot if a spare word can match it, and its options are those words. Prediction
    words that are not spare are the other slots, and choose among the remaining reference words.
    """
    rows, columns = related.shape
    # Here the words of both sides are numbered together, the prediction's first.
    is_slot, groups = np.zeros(rows + columns, np.int32), np.empty(rows + columns, np.int32)
    for at in range(rows + columns):
        word = prediction[at] if at < rows else reference[at - rows]
        groups[at] = 2 * (stems[word] if stage == STEM else word) + (at < rows)
    for i in range(rows):
        is_slot[i] = not is_spare[i]
        if is_spare[i]:
            for j in range(columns):
                is_slot[rows + j] |= related[i, j]

    capacity = min(rows * columns, SEARCH_STEPS // 200)
    options, slots = np.empty((capacity, 4), np.int32), np.zeros(rows + columns + 1, np.int32)
    found = np.empty(max(rows, columns), np.int32)
    count = slot_count = 0
    # Slots without a choice come first, so that the search passes through them only once.
    for has_choice in range(2):
        for at in range(rows + columns):
            if not is_slot[at]:
                continue
            size = first = 0
            for other in range(rows, rows + columns) if at < rows else range(rows):
                if related[min(at, other), max(at, other) - rows] and not is_slot[other]:
                    found[size] = other
                    size += 1
            # Leave room for the group's earlier and later slots.
            for twin in range(rows + columns):
                if is_slot[twin] and groups[twin] == groups[at]:
                    first += twin < at
                    size -= twin > at
            if (size - first > 1) != has_choice:
                continue
            if count + size - first > capacity:
                return options, slots[:0]
            for other in found[first:size]:
                i, j = min(at, other), max(at, other) - rows
                options[count, _I], options[count, _J], options[count, _GROUP] = i, j, groups[at]
                options[count, _MAY_JOIN] = i + 1 < rows and j + 1 < columns and related[i + 1, j + 1]
                count += 1
            slot_count += 1
            slots[slot_count] = count
    return options[:count], slots[: slot_count + 1]


@subkernel
def _charge(options: Table[Ids], first: int, costs: Offsets, i: int, j: int, group: int, sign: int) -> None:
    """Add to each option from `first` on what it costs beside the match (i, j), or take that back."""
    for option in range(first, len(options)):
        across, down = options[option, _I] - i, options[option, _J] - j
        if across * down <= 0:
            clashes = across * down == 0 or options[option, _GROUP] == group
            costs[option] += sign * (_CLASH if clashes else _CROSSING)
        elif across * down == 1:
            costs[option] -= sign


@subkernel
def _search(options: Table[Ids], slots: Ids, settled: Ids, best: Ids) -> bool:
    """Write the cheapest choice of options into `best`, and tell whether the search ran to its end."""
    count = len(slots) - 1
    costs = np.zeros(len(options), np.int64)
    for i, j in enumerate(settled):
        if j != _FREE:
            _charge(options, wide(0), costs, wide(i), wide(j), wide(-1), wide(1))
    spent, chosen = np.zeros(count + 1, np.int64), np.empty(count, np.int32)
    current = np.empty(len(best), np.int32)
    for i in range(len(current)):
        current[i] = _FREE
    least, steps, slot = _CLASH // 2, 0, 0
    chosen[0] = -1

    while slot >= 0:
        if steps > SEARCH_STEPS:
            return False
        rest = wide(slots[slot + 1])
        steps += len(options) - slots[slot]
        tried = chosen[slot]
        if tried >= 0:
            i, j = wide(options[tried, _I]), wide(options[tried, _J])
            _charge(options, rest, costs, i, j, wide(options[tried, _GROUP]), wide(-1))
            current[i] = _FREE
        # Options are tried cheapest first, so that a good alignment is found at once.
        option = -1
        for other in range(slots[slot], rest):
            is_untried = tried < 0 or costs[other] - costs[tried] + (other > tried) > 0
            if is_untried and (option < 0 or costs[other] < costs[option]):
                option = other
        if option < 0 or costs[option] > _CLASH // 2:
            slot -= 1
            continue

        chosen[slot] = option
        i, j = wide(options[option, _I]), wide(options[option, _J])
        _charge(options, rest, costs, i, j, wide(options[option, _GROUP]), wide(1))
        current[i] = j
        bound = spent[slot + 1] = spent[slot] + costs[option]
        for later in range(slot + 1, count):
            cheapest = _CLASH
            for other in range(slots[later], slots[later + 1]):
                cheapest = min(cheapest, costs[other] - options[other, _MAY_JOIN])
            bound += cheapest
        if bound > least:
            continue
        if slot + 1 < count:
            slot += 1
            chosen[slot] = -1
        else:
            steps += len(best)
            _keep_if_better(current, best, bound < least)
            least = bound
    return True


@subkernel
def _keep_if_better(current: Ids, best: Ids, is_cheaper: bool) -> None:
    i = 0
    while i < len(best) - 1 and current[i] == best[i]:
        i += 1
    if is_cheaper or current[i] < best[i]:
        for i in range(len(best)):
            best[i] = current[i]
