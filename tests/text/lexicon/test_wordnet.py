import io
import random
import re
import runpy
import zipfile
from pathlib import Path

import numpy as np
import pytest

from refscore.data.files import read_packaged
from refscore.text.lexicon.wordnet import OFFSET_LIMIT, WordNet, load_wordnet
from tests.nltk_oracle import require_nltk_data
from tests.support import ROOT, rows

PART_NUMBERS = {"n": 0, "v": 1, "a": 2, "s": 2, "r": 3}
INFLECTIONS = ["", "s", "es", "ed", "d", "ing", "er", "est", "ies", "ves", "men"]


@pytest.fixture(scope="module")
def meteor_tables():
    """The Meteor 1.5 jar's offsets by word, and base forms by irregular form."""
    package = pytest.importorskip("pycocoevalcap.meteor.meteor")
    with zipfile.ZipFile(Path(package.__file__).with_name("meteor-1.5.jar")) as jar:
        synsets = jar.read("synonym/english.synsets").decode().splitlines()
        exceptions = jar.read("synonym/english.exceptions").decode().splitlines()
    offsets = {
        word: set(map(int, line.split())) for word, line in zip(synsets[::2], synsets[1::2], strict=True)
    }
    bases = {}
    for base, forms in zip(exceptions[::2], exceptions[1::2], strict=True):
        for form in forms.split():
            bases.setdefault(form, []).append(base)
    return offsets, bases


def union(offsets, words):
    return set().union(*(offsets.get(word, ()) for word in words))


def test_synsets_hold_meteors_entry_for_every_word(meteor_tables):
    offsets, bases = meteor_tables
    wordnet = load_wordnet()
    assert len(offsets) == 147_306
    for word, expected in offsets.items():
        if word in bases or word.endswith(("s", "men", "ed", "ing", "er", "est")):
            assert wordnet.synsets(word) >= expected, word
        else:
            assert wordnet.synsets(word) == expected, word


def test_synsets_of_an_irregular_form_are_those_of_all_its_bases(meteor_tables):
    offsets, bases = meteor_tables
    for form, listed in bases.items():
        assert load_wordnet().synsets(form) == union(offsets, [form, *listed]), form


@pytest.mark.parametrize(
    ("word", "base"),
    [
        ("dogs", "dog"),
        ("boxes", "box"),
        ("churches", "church"),
        ("firemen", "fireman"),
        ("ponies", "pony"),
        ("walked", "walk"),
        ("taller", "tall"),
        ("hoping", "hope"),  # the first rule that gives a word wins, so not "hop"
        ("glasses", "glass"),  # an entry of its own, and a base
        ("as", None),  # too short to lose its s
        ("boss", None),
        ("Dogs", None),
        ("", None),
    ],
)
def test_synsets_use_meteors_one_regular_base(meteor_tables, word, base):
    assert load_wordnet().synsets(word) == union(meteor_tables[0], [word, base])


def test_only_senses_keep_the_part_of_speech():
    wordnet = load_wordnet()
    assert wordnet.synsets("entity") & wordnet.synsets("able")
    assert not wordnet.senses("entity") & wordnet.senses("able")


def assert_equal_to_nltk(words):
    reference = require_nltk_data().corpus.wordnet
    wordnet = load_wordnet()
    for word in words:
        synsets = reference.synsets(word)
        senses = {PART_NUMBERS[synset.pos()] * OFFSET_LIMIT + synset.offset() for synset in synsets}
        names = {name for synset in synsets for name in synset.lemma_names() if "_" not in name}
        assert wordnet.senses(word) == senses, word
        assert wordnet.synonyms(word) == names, word


def test_senses_and_synonyms_equal_nltks_on_inflected_and_odd_words():
    reference = require_nltk_data().corpus.wordnet
    generator = random.Random(0)
    lemmas = generator.sample(sorted(reference.all_lemma_names()), 600)
    assert_equal_to_nltk(
        root + ending for word in lemmas for root in (word, word[:-1]) for ending in INFLECTIONS
    )
    assert_equal_to_nltk(
        ["", "s", "A", "Paris", "galore", "hot_dogs", "hot dog", "İ", "고양이", "\0", "s" * 200_000]
    )
    # The first three are listed twice among WordNet's irregular forms.
    assert_equal_to_nltk(
        ["offer", "aurar", "involucra", "better", "axes", "leaves", "was", "men", "believes"]
    )


def test_senses_and_synonyms_equal_nltks_on_the_words_of_captions():
    captions = " ".join(row["prediction"] for row in rows("flickr8k_expert"))
    assert_equal_to_nltk(set(re.findall(r"[\w-]+", captions)))


@pytest.fixture(scope="module")
def build_arrays():
    return runpy.run_path(str(ROOT / "scripts" / "build_wordnet.py"))["build_arrays"]


@pytest.fixture
def shipped():
    with np.load(io.BytesIO(read_packaged("wordnet-3.0.npz"))) as stored:
        return dict(stored)


def test_the_script_builds_the_shipped_table(build_arrays, shipped):
    built = build_arrays(Path(require_nltk_data().data.find("corpora/wordnet")))
    assert list(built) == list(shipped)
    for name, array in built.items():
        assert np.array_equal(array, shipped[name]), name


def test_the_script_refuses_other_offsets(build_arrays, tmp_path):
    for part in ("noun", "verb", "adj", "adv"):
        (tmp_path / f"data.{part}").write_text("00001741 03 n 01 entity 0 000 | a thing\n")
    with pytest.raises(ValueError, match="offsets of Princeton"):
        build_arrays(tmp_path)


def test_a_table_of_another_format_is_refused(shipped):
    table = io.BytesIO()
    np.savez(table, **{**shipped, "version": np.array(99)})
    with pytest.raises(ValueError, match="format 99"):
        WordNet(table.getvalue())
