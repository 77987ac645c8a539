"""Build the packaged WordNet table from Princeton WordNet 3.0.

    python scripts/build_wordnet.py NLTK_DATA/corpora/wordnet

Use Princeton's own files, as in NLTK's `wordnet` package. Debian's have other offsets, and are refused.

The table is a compressed NumPy archive. A *lemma* is one word in one synset. Text is ASCII, an item a line.

    version          the format's version
    words            every word, in lower case, sorted
    lemma_counts     how many lemmas each word has; the per-lemma arrays follow this order
    lemma_synsets    each lemma's synset, as a position in synset_steps
    is_cased         whether a lemma is one word that WordNet writes with capitals
    cased_names      how it writes those
    synset_steps     the differences between the sorted sense numbers of the synsets
    irregular_forms  WordNet's exception lists: part of speech, form, base forms
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from refscore.text.lexicon.wordnet import FORMAT_VERSION, OFFSET_LIMIT, PARTS_OF_SPEECH

DEFAULT_OUTPUT = Path(__file__).parents[1] / "src" / "refscore" / "data" / "wordnet-3.0.npz"
# The sum of the sense numbers of Princeton's 117,659 synsets, which tells their files from any other build.
PRINCETON_SENSE_SUM = 6_768_892_361_024


class Lemma(NamedTuple):
    word: str
    sense: int
    name: str


def read_lemmas(folder: Path) -> Iterator[Lemma]:
    for part, part_name in enumerate(PARTS_OF_SPEECH):
        for line in (folder / f"data.{part_name}").read_text(encoding="utf-8").splitlines():
            if line.startswith(" "):  # the licence
                continue
            offset, _, _, name_count, *fields = line.split()
            for field in fields[: 2 * int(name_count, 16) : 2]:
                name = field.partition("(")[0]  # an adjective may be marked for position: "galore(ip)"
                yield Lemma(name.lower(), part * OFFSET_LIMIT + int(offset), name)


def read_irregular_forms(folder: Path) -> Iterator[str]:
    for part, part_name in enumerate(PARTS_OF_SPEECH):
        for line in (folder / f"{part_name}.exc").read_text(encoding="utf-8").splitlines():
            yield f"{part} {line.strip()}"


def as_text(lines: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(lines).encode("ascii"), dtype=np.uint8)


def build_arrays(folder: Path) -> dict[str, Any]:
    lemmas = sorted(read_lemmas(folder))
    senses, lemma_synsets = np.unique([lemma.sense for lemma in lemmas], return_inverse=True)
    if senses.sum() != PRINCETON_SENSE_SUM:
        raise ValueError(f"{folder} does not have the synset offsets of Princeton WordNet 3.0")
    lemma_counts = Counter(lemma.word for lemma in lemmas)
    is_cased = [lemma.name != lemma.word and "_" not in lemma.word for lemma in lemmas]
    return {
        "version": np.array(FORMAT_VERSION, dtype=np.uint8),
        "words": as_text(lemma_counts),
        "lemma_counts": np.array(list(lemma_counts.values()), dtype=np.uint8),
        "lemma_synsets": lemma_synsets.astype("<i4"),
        "is_cased": np.array(is_cased),
        "cased_names": as_text(lemma.name for lemma, cased in zip(lemmas, is_cased, strict=True) if cased),
        "synset_steps": np.diff(senses, prepend=0).astype("<i4"),
        "irregular_forms": as_text(read_irregular_forms(folder)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the packaged WordNet table.")
    parser.add_argument("folder", type=Path, help="the folder with WordNet's data.noun, noun.exc and so on")
    parser.add_argument("--output", type=Path, default=DEFAULT_OUTPUT, help="the .npz file to write")
    arguments = parser.parse_args()
    try:
        np.savez_compressed(arguments.output, **build_arrays(arguments.folder))
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
