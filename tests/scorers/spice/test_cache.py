"""The cache on disk."""

import multiprocessing
import zlib
from concurrent.futures import ProcessPoolExecutor

import pytest

from refscore import RefscoreWarning
from refscore.scorers.spice.cache import TupleCache
from refscore.scorers.spice.dependency_parser import DependencyParser

PREDICTIONS = ["A dog is chasing a ball.", "a dog is chasing a ball"]
REFERENCES = [["A brown dog runs.", "A cat sleeps."], ["A cat sleeps."]]


@pytest.fixture
def parsed(monkeypatch):
    """The sentences that reach the real parser."""
    seen, annotate = [], DependencyParser.annotate

    def recording(self, sentences):
        seen.extend(sentences)
        return annotate(self, sentences)

    monkeypatch.setattr(DependencyParser, "annotate", recording)
    return seen


def test_each_distinct_caption_is_parsed_once_and_then_never(spacy_scorer, parsed):
    first = spacy_scorer.score(PREDICTIONS, REFERENCES).to_dict(details=True)
    assert len(parsed) == 3
    second = spacy_scorer.with_options().score(PREDICTIONS, REFERENCES).to_dict(details=True)
    assert len(parsed) == 3
    assert repr(first) == repr(second)


def test_other_rules_and_parsers_have_their_own_entries(spacy_scorer, tiny_scorer, parsed):
    for scorer in (spacy_scorer, spacy_scorer.with_options(variant="paper"), tiny_scorer):
        scorer.scene_graph("a dog runs")
    assert len(parsed) == 3


def test_the_cache_can_be_switched_off(spacy_scorer, cache_folder):
    spacy_scorer.with_options(cache=False).score(PREDICTIONS, REFERENCES)
    assert not cache_folder.exists()


def test_the_oldest_entries_make_way(tmp_path):
    cache = TupleCache(tmp_path, "scope", capacity=3)
    for name in "abcde":
        cache.write({name: [(name,)]})
    assert cache.read(list("abcde")) == {name: [(name,)] for name in "cde"}


def test_processes_can_write_at_once(tmp_path):
    cache = TupleCache(tmp_path, "scope")
    batches = [{f"{n}": [(f"{n}", "red")] for n in range(start, start + 100)} for start in range(0, 2000, 50)]
    with ProcessPoolExecutor(3, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(cache.write, batches))
    expected = {name: found for batch in batches for name, found in batch.items()}
    assert cache.read(list(expected)) == expected


def test_a_damaged_entry_is_never_used(tmp_path):
    cache = TupleCache(tmp_path, "scope")
    cache.write({"a dog": [("dog",)]})
    stored = zlib.compress(b'[["dog"]]')
    cache.path.write_bytes(cache.path.read_bytes().replace(stored, stored[:4] + b"?" + stored[5:]))
    with pytest.warns(RefscoreWarning, match="Cannot use the SPICE cache"):
        assert cache.read(["a dog"]) == {}


@pytest.mark.parametrize("damage", ["garbage in the file", "a file for the folder"])
def test_an_unusable_cache_costs_one_warning(spacy_scorer, cache_folder, damage):
    if damage == "a file for the folder":
        cache_folder.write_text("")
    else:
        cache_folder.mkdir()
        TupleCache(cache_folder, "").path.write_text("not a database" * 100)
    with pytest.warns(RefscoreWarning, match="Cannot use the SPICE cache") as caught:
        scores = spacy_scorer.score(PREDICTIONS, REFERENCES).scores
    assert len(caught) == 1
    assert scores == spacy_scorer.with_options(cache=False).score(PREDICTIONS, REFERENCES).scores
