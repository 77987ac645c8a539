"""The `paper` variant, against a search through every alignment."""

import warnings
from functools import cache
from itertools import combinations
from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscore import MeteorScorer, RefscoreWarning
from tests.nltk_oracle import require_nltk_data
from tests.support import systems

# Synonymy is not transitive: "run" is a synonym of "go" and of "test", which are not each other's.
WORDS = ["a", "the", "run", "runs", "running", "go", "test", "trial", "try", "work", "operate", "function"]


def sentences(words):
    return st.lists(st.sampled_from(words), min_size=1, max_size=7)


@pytest.fixture(scope="module")
def stages():
    nltk = require_nltk_data()
    stem = cache(nltk.stem.PorterStemmer().stem)
    synsets = cache(lambda word: set(nltk.corpus.wordnet.synsets(word)))
    return [lambda a, b: a == b, lambda a, b: stem(a) == stem(b), lambda a, b: synsets(a) & synsets(b)]


def extensions(alignment, possible):
    """Yield every way of adding some of the possible matches, one to one."""
    yield alignment
    for at, (i, j) in enumerate(possible):
        if all(i != other_i and j != other_j for other_i, other_j in alignment):
            yield from extensions([*alignment, (i, j)], possible[at + 1 :])


def chunks(alignment):
    return sum((i - 1, j - 1) not in alignment for i, j in alignment)


def brute_force(prediction, reference, stages):
    def rank(alignment):
        crossings = sum((a[0] - b[0]) * (a[1] - b[1]) < 0 for a, b in combinations(alignment, 2))
        partners = [dict(alignment).get(i, inf) for i in range(len(prediction))]
        return crossings, chunks(alignment), partners

    alignment = []
    for matches in stages:
        possible = [
            (i, j) for i, a in enumerate(prediction) for j, b in enumerate(reference) if matches(a, b)
        ]
        every = list(extensions(alignment, possible))
        most = max(map(len, every))
        alignment = min((one for one in every if len(one) == most), key=rank)
    return sorted(alignment)


def paper_score(matched, chunk_count, prediction_length, reference_length):
    if not matched:
        return 0
    precision, recall = matched / prediction_length, matched / reference_length
    return 10 * precision * recall / (recall + 9 * precision) * (1 - 0.5 * (chunk_count / matched) ** 3)


@settings(max_examples=800)
@given(
    st.tuples(sentences(WORDS), sentences(WORDS))
    | st.tuples(sentences(WORDS[:3]), sentences(WORDS[:4]))
    | st.tuples(sentences(["a", "run", "work", "try"]), sentences(["a", "go", "test", "trial", "function"]))
)
def test_equals_brute_force(stages, pair):
    prediction, reference = pair
    result = MeteorScorer("paper", tokenizer="none").score([" ".join(prediction)], [" ".join(reference)])
    (found,) = result.to_dict(details=True)["meteor_alignments"]
    expected = brute_force(prediction, reference, stages)
    assert sorted((match["prediction"][0], match["reference"][0]) for match in found["matches"]) == expected
    assert result.score == pytest.approx(paper_score(len(expected), chunks(expected), *map(len, pair)))


def test_the_corpus_pools_the_counts_of_each_best_reference():
    result = MeteorScorer("paper").score(["a b c", "e d"], [["x", "a b y z"], ["d e"]])
    assert result.scores == pytest.approx([paper_score(2, 1, 3, 4), paper_score(2, 2, 2, 2)])
    assert result.score == pytest.approx(paper_score(4, 3, 5, 6))


@pytest.mark.parametrize(("name", "lang"), [("coco_karpathy_test", "en"), ("ted_mqm_en-de", "de")])
def test_the_search_is_complete_on_ordinary_sentences(name, lang):
    predictions, references = systems(name)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert (
            MeteorScorer("paper", lang=lang).score(next(iter(predictions.values())), references).score > 0.2
        )


def test_a_search_that_is_cut_short_says_so_and_keeps_every_match():
    prediction, reference = "a b c " * 150 + "a " * 100, "c a b b " * 150
    with pytest.warns(RefscoreWarning, match="1 row.*too long or repetitive"):
        result = MeteorScorer("paper").score([prediction, "a dog"], [reference, "a dog"])
    assert result.sums["prediction_matched"] == 450 + 2


def test_repeated_synonyms_all_match_even_if_every_first_choice_must_be_undone():
    # "run" takes "go" at first, and has to move on to "test", since "function" can only have "go".
    prediction, reference = "run " * 500 + "function " * 500, "go " * 500 + "test " * 500
    with pytest.warns(RefscoreWarning, match="too long or repetitive"):
        assert MeteorScorer("paper").score([prediction], [reference]).sums["prediction_matched"] == 1000
