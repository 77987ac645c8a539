"""Synonyms from Princeton WordNet 3.0, looked up in the way of each reference scorer.

The table ships with the package; `scripts/build_wordnet.py` builds it and describes its arrays.
"""

import io
from functools import cache

import numpy as np
from numpy.typing import NDArray

from refscore._runtime.errors import InputError
from refscore._runtime.locks import cached_property
from refscore.data.files import read_packaged

FORMAT_VERSION = 1
PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
# A sense is numbered (position in PARTS_OF_SPEECH) * OFFSET_LIMIT + (offset in WordNet's data file).
OFFSET_LIMIT = 100_000_000

_NOUN, _VERB, _ADJECTIVE = range(3)
# WordNet's rules of detachment: (part of speech, ending, replacement). Meteor tries them in this order.
_DETACHMENTS = (
    (_NOUN, "s", ""),
    (_NOUN, "ses", "s"),
    (_NOUN, "xes", "x"),
    (_NOUN, "zes", "z"),
    (_NOUN, "ches", "ch"),
    (_NOUN, "shes", "sh"),
    (_NOUN, "men", "man"),
    (_NOUN, "ies", "y"),
    (_VERB, "s", ""),
    (_VERB, "ies", "y"),
    (_VERB, "es", "e"),
    (_VERB, "es", ""),
    (_VERB, "ed", "e"),
    (_VERB, "ed", ""),
    (_VERB, "ing", "e"),
    (_VERB, "ing", ""),
    (_ADJECTIVE, "er", ""),
    (_ADJECTIVE, "est", ""),
    (_ADJECTIVE, "er", "e"),
    (_ADJECTIVE, "est", "e"),
)
_NLTK_DETACHMENTS = (*_DETACHMENTS, (_NOUN, "ves", "f"))
# Most words have none of these endings, and skip the rules.
_ENDINGS = tuple(dict.fromkeys(ending for _, ending, _ in _NLTK_DETACHMENTS))


class WordNet:
    """WordNet's words and their synsets. Get the shared instance from `load_wordnet`."""

    def __init__(self, table: bytes) -> None:
        with np.load(io.BytesIO(table), allow_pickle=False) as stored:
            arrays = dict(stored)
        if arrays["version"] != FORMAT_VERSION:
            raise InputError(f"The WordNet table has format {arrays['version']}, not {FORMAT_VERSION}.")

        words = _lines(arrays["words"])
        self._word_numbers = dict(zip(words, range(len(words)), strict=True))
        self._lemma_counts = arrays["lemma_counts"]
        self._is_cased = arrays["is_cased"]
        self._cased_names = arrays["cased_names"]

        # Python reads single items and short slices of a memoryview far faster than those of an array.
        lemma_synsets = arrays["lemma_synsets"].astype(np.int32)
        synset_senses = np.cumsum(arrays["synset_steps"], dtype=np.int32)
        self._lemma_starts = _starts(self._lemma_counts)
        self._lemma_synsets = lemma_synsets.data
        self._lemma_offsets = (synset_senses % OFFSET_LIMIT)[lemma_synsets].data
        self._synset_senses = synset_senses.data
        self._synset_parts = (synset_senses // OFFSET_LIMIT).astype(np.uint8).data

        self._irregular: dict[str, list[tuple[int, list[str]]]] = {}
        for line in _lines(arrays["irregular_forms"]):
            part, form, *bases = line.split()
            self._irregular.setdefault(form, []).append((int(part), bases))

    def synsets(self, word: str) -> frozenset[int]:
        """Return the synset offsets of a word and its base forms, as Meteor 1.5 and SPICE find them.

        The word is looked up as given, so pass it in lower case with "_" for spaces. Offsets carry no part
        of speech, so a few unrelated words share one, as they do in those scorers.
        """
        offsets = self._lemma_offsets[self._lemmas(word)].tolist()
        for base in self._meteor_bases(word):
            offsets += self._lemma_offsets[self._lemmas(base)]
        return frozenset(offsets)

    def senses(self, word: str) -> frozenset[int]:
        """Return the synsets of NLTK's `wordnet.synsets(word)`, numbered with their part of speech."""
        return frozenset(map(self._synset_senses.__getitem__, self._nltk_synsets(word)))

    def synonyms(self, word: str) -> frozenset[str]:
        """Return the one-word lemma names of NLTK's `wordnet.synsets(word)`, in WordNet's own case."""
        names, starts = self._synset_names
        found: list[str] = []
        for synset in self._nltk_synsets(word):
            found += names[starts[synset] : starts[synset + 1]]
        return frozenset(found)

    def irregular_base(self, word: str) -> str | None:
        """Return an irregular word's base form. Of several lines for the word, the last one counts."""
        return self._irregular[word][-1][1][0] if word in self._irregular else None

    def irregular_bases(self, word: str, part: int) -> list[str]:
        """Return what WordNet's exception list for a part of speech gives as the word's base forms."""
        return [base for own, bases in self._irregular.get(word, ()) if own == part for base in bases]

    def _lemmas(self, word: str) -> slice:
        """Return where a word's entries lie in the per-lemma arrays."""
        number = self._word_numbers.get(word)
        if number is None:
            return slice(0, 0)
        return slice(self._lemma_starts[number], self._lemma_starts[number + 1])

    def _meteor_bases(self, word: str) -> list[str]:
        if word in self._irregular:
            return [base for _, bases in self._irregular[word] for base in bases]
        if len(word) <= 2 or word.endswith("ss"):
            return []
        return [base for _, base in self._regular_bases(word, _DETACHMENTS)[:1]]

    def _nltk_synsets(self, word: str) -> list[int]:
        """Return the synsets of a word, and of each base form in the part of speech that gave that form."""
        word = word.lower()
        synsets: list[int] = self._lemma_synsets[self._lemmas(word)].tolist()
        parts = self._synset_parts
        for part, base in self._nltk_bases(word):
            synsets += [synset for synset in self._lemma_synsets[self._lemmas(base)] if parts[synset] == part]
        return synsets

    def _nltk_bases(self, word: str) -> list[tuple[int, str]]:
        regular = self._regular_bases(word, _NLTK_DETACHMENTS)
        # Where WordNet lists a form twice for one part of speech, NLTK keeps only the later line.
        irregular = dict(self._irregular.get(word, ()))
        listed = [(part, base) for part, bases in irregular.items() for base in bases]
        return listed + [(part, base) for part, base in regular if part not in irregular]

    def _regular_bases(self, word: str, rules: tuple[tuple[int, str, str], ...]) -> list[tuple[int, str]]:
        """Return the part of speech and the base form from each rule that gives a word of WordNet."""
        if not word.endswith(_ENDINGS):
            return []
        return [
            (part, base)
            for part, ending, replacement in rules
            if word.endswith(ending) and (base := word[: -len(ending)] + replacement) in self._word_numbers
        ]

    @cached_property
    def _synset_names(self) -> tuple[list[str], memoryview]:
        """The one-word lemma names in order of synset, and where each synset's names start."""
        words = np.array(list(self._word_numbers), dtype=object)
        names = np.repeat(words, self._lemma_counts)
        names[self._is_cased] = _lines(self._cased_names)
        is_one_word = np.repeat(["_" not in word for word in self._word_numbers], self._lemma_counts)
        synsets = np.asarray(self._lemma_synsets)[is_one_word]
        counts = np.bincount(synsets, minlength=len(self._synset_senses))
        return names[is_one_word][np.argsort(synsets)].tolist(), _starts(counts)


@cache
def load_wordnet() -> WordNet:
    """Return WordNet 3.0, which is read on the first call.

    >>> wordnet = load_wordnet()
    >>> "sofa" in wordnet.synonyms("couches")
    True
    """
    return WordNet(read_packaged("wordnet-3.0.npz"))


def _lines(text: NDArray[np.uint8]) -> list[str]:
    return text.tobytes().decode("ascii").split("\n")


def _starts(counts: NDArray[np.integer]) -> memoryview:
    starts = np.zeros(len(counts) + 1, dtype=np.int32)
    np.cumsum(counts, out=starts[1:], dtype=np.int32)
    return starts.data
