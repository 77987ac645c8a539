"""Merging statistics, and scoring in blocks and on threads."""

import pickle
import random

import pytest
from hypothesis import given, settings

from refscore import BleuScorer, CiderDScorer, MeteorScorer, RougeScorer, Statistics
from tests.strategies import corpora, sentences
from tests.support import close

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

SCORERS = {
    "bleu": BleuScorer,
    "rouge": RougeScorer,
    "meteor": MeteorScorer,
    "cider_d": lambda: CiderDScorer(idf=["a b c", "c d e", "a a"]),
}
each_scorer = pytest.mark.parametrize("make", SCORERS.values(), ids=SCORERS)


@each_scorer
@settings(max_examples=30)
@given(corpora(sentences(), min_size=2))
def test_merged_parts_equal_the_whole(make, corpus):
    scorer = make()
    parts = [scorer.statistics([prediction], [group]) for prediction, group in zip(*corpus, strict=True)]
    whole = scorer.score(*corpus)
    assert scorer.result(Statistics.merge(pickle.loads(pickle.dumps(parts)))).to_dict(True) == whole.to_dict(
        True
    )
    assert scorer.result(Statistics.merge(part.summed() for part in parts)).values == close(whole.values)


@each_scorer
def test_threads_and_blocks_change_nothing(make, monkeypatch):
    generator = random.Random(0)
    texts = [" ".join(generator.choices("abcdefghij", k=generator.randint(1, 30))) for _ in range(6000)]
    whole = make().score(texts[:3000], texts[3000:])
    monkeypatch.setattr("refscore.core.scorer.BLOCK_ROWS", 70)
    assert make().score(texts[:3000], texts[3000:]).scores == whole.scores


def test_statistics_of_other_options_are_refused():
    parts = [BleuScorer(lowercase=lowercase).statistics(["a"], ["a"]) for lowercase in (False, True)]
    with pytest.raises(ValueError, match="Cannot merge"):
        Statistics.merge(parts)
    with pytest.raises(ValueError, match="These statistics are of"):
        BleuScorer(smooth=True).result(parts[0])


def test_summed_statistics_have_no_segment_scores():
    scorer = BleuScorer()
    with pytest.raises(ValueError, match="no segment scores"):
        scorer.result(scorer.statistics(["a", "b"], ["a", "b"]).summed()).segment_scores("bleu")


@pytest.mark.parametrize(
    ("scorer_class", "changes"),
    [
        (
            BleuScorer,
            {
                "tokenizer": "intl",
                "lang": "zh",
                "lowercase": True,
                "max_order": 3,
                "weights": [0.4, 0.2, 0.2, 0.2],
            }
            | {
                "smooth": True,
                "smooth_method": "floor",
                "effective_order": True,
                "brevity_reference": "shortest",
            },
        ),
        (
            RougeScorer,
            {
                "use_stemmer": True,
                "split_summaries": True,
                "tokenizer": "none",
                "beta": 2,
                "variant": "google",
            }
            | {"multi_reference": "separate", "rouge_types": ["rouge3"]},
        ),
        (
            CiderDScorer,
            {"n": 2, "weights": [1, 0, 0, 0], "sigma": 3, "use_stemmer": True, "idf": ["a", "b", "c"]},
        ),
    ],
)
def test_each_option_shows_in_the_signature(scorer_class, changes):
    scorers = [scorer_class(), *(scorer_class(**{name: value}) for name, value in changes.items())]
    assert len({scorer.score(["a", "b"], ["a", "b"]).signature for scorer in scorers}) == len(scorers)
