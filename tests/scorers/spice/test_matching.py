"""Merging and matching, which must equal the Java scorer's."""

from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refscore.scorers.spice.measures import count_columns
from refscore.scorers.spice.reader import ParsedCaption
from refscore.scorers.spice.scene import CATEGORIES, SceneGraph, merge_tuples
from tests.support import rows

WORDS = st.sampled_from(["dog", "tail", "cat", "two", "2", "big", "large", "red", "on", "zzz", "sit", "ride"])
TUPLES = st.lists(st.lists(WORDS, min_size=1, max_size=3).map(tuple), max_size=8)


def parsed_row(prediction, references):
    return ParsedCaption("", prediction), [ParsedCaption("", tuples) for tuples in references]


def counts(candidate, reference):
    """Return tp, fp and fn by category."""
    columns = count_columns([parsed_row(list(candidate), [reference])])
    return {
        kind: tuple(columns[f"{kind}_{n}"][0] for n in ("tp", "fp", "fn")) for kind in ("all", *CATEGORIES)
    }


def test_counts_equal_the_java_classes():
    cases = rows("spice_matching_cases")
    columns = count_columns([parsed_row(case["candidate"], case["references"]) for case in cases])
    assert len(cases) == 712
    for name in ("tp", "fp", "fn"):
        assert columns[f"all_{name}"].tolist() == [case[name] for case in cases]
    for ours, theirs in (("precision", "pr"), ("recall", "re"), ("f", "f")):
        assert columns[f"all_{ours}"].tolist() == pytest.approx([case[theirs] for case in cases])


def test_matching_is_not_one_to_one():
    columns = count_columns([parsed_row([("tail",), ("hotdog",)], [[("dog",)]])])
    assert (columns["all_fn"][0], columns["all_f"][0]) == (-1, pytest.approx(4 / 3))


def test_synonyms_merge_within_a_caption():
    graph = SceneGraph.from_tuples(merge_tuples([("pitcher", "have", "mound")]))
    assert graph == SceneGraph(["pitcher/mound"], [], [["pitcher/mound", "have", "pitcher/mound"]])


def test_categories_filter_both_sides():
    found = counts(
        [("dog", "red"), ("dog", "two"), ("dog", "big"), ("dog", "on", "bed")],
        [("dog", "red"), ("dog", "blue"), ("dog", "2"), ("dog", "big"), ("dog", "large")],
    )
    assert found["object"] == (1, 1, 0)
    assert found["attribute"] == (3, 0, 1)
    assert found["relation"] == (0, 1, 0)
    assert found["color"] == (1, 0, 1)
    # Neither "2" nor the merged "big/large" is on the official lists.
    assert found["cardinality"] == found["size"] == (0, 1, 0)


@given(TUPLES)
def test_a_graph_matches_itself(tuples):
    assert all(fp == fn == 0 for _, fp, fn in counts(tuples, tuples).values())


@given(TUPLES, TUPLES)
def test_the_three_kinds_add_up_and_repeating_changes_nothing(candidate, reference):
    found = counts(candidate, reference)
    kinds = [found[kind] for kind in ("object", "attribute", "relation")]
    assert tuple(map(sum, zip(*kinds, strict=True))) == found["all"]
    assert counts(chain(candidate, candidate), reference)["all"] == found["all"]
