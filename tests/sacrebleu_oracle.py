"""Comparing a scorer with one of sacreBLEU's metrics."""

from itertools import zip_longest

from tests.support import close, systems


def assert_equal_to(metric, scorer, predictions, references):
    """The corpus score and every segment's, on sacreBLEU's scale."""
    result = scorer.score(predictions, references)
    # What corpus_score and sentence_score both do, here once for the two of them.
    rows = metric._extract_corpus_statistics(predictions, list(zip_longest(*references)))
    assert [100 * score for score in result.scores] == close(
        [metric._aggregate_and_compute([row]).score for row in rows]
    )
    assert 100 * result.score == close(metric._aggregate_and_compute(rows).score)


def with_more_references(data, references):
    """Add none, one or two systems' outputs to each of some rows' references."""
    outputs, all_references = systems(data)
    row_of = {id(group): row for row, group in enumerate(all_references)}
    others = list(outputs.values())[-2:]
    return [
        [*group, *(system[row_of[id(group)]] for system in others[: at % 3])]
        for at, group in enumerate(references)
    ]
