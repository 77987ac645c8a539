"""Two real gloo processes. The cases are in rank_worker.py, and run once for the whole file."""

import json
import os
import re
import subprocess
import sys

import pytest

from refscore.distributed import score_across_ranks
from tests.integrations.distributed.corpus import (
    COUNTED,
    PREDICTIONS,
    REFERENCES,
    ROWS,
    SOURCES,
    alone,
    assert_same,
    model_metrics,
    require_models,
    take,
)
from tests.support import ROOT, close
from tests.tiny_comet import build


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    require_models()
    pytest.importorskip("accelerate")
    path = tmp_path_factory.mktemp("ranks")
    build(path / "comet")
    return path


@pytest.fixture(scope="module")
def outcomes(folder):
    """Return, for each case, what came of it on each rank."""
    shared = {
        **os.environ,
        "WORLD_SIZE": "2",
        "LOCAL_WORLD_SIZE": "2",
        "MASTER_ADDR": "127.0.0.1",
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
        "OMP_NUM_THREADS": "1",
    }
    command = [sys.executable, "-m", "tests.integrations.distributed.rank_worker", str(folder)]
    ranks = [subprocess.Popen(command, cwd=ROOT, env={**shared, "RANK": n, "LOCAL_RANK": n}) for n in "01"]
    try:
        assert [rank.wait(timeout=600) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    first, second = (json.loads((folder / f"{rank}.json").read_text()) for rank in range(2))
    return {case: [first[case], second[case]] for case in first}


def values(outcomes, case):
    assert [(each.get("error"), each["warnings"]) for each in outcomes[case]] == [(None, [])] * 2
    return [each["value"] for each in outcomes[case]]


@pytest.mark.parametrize("case", ["uneven", "first empty", "sampler", "all rows twice", "accelerate"])
def test_both_ranks_get_the_single_process_result(outcomes, case):
    for report in values(outcomes, case):
        assert_same(report, alone(COUNTED))


def test_rounds_with_other_rows_and_options_do_not_mix(outcomes):
    for case, expected in {
        "one row each": alone(COUNTED, [0, 1]),
        "plain": alone(COUNTED, details=False),
        "fitted idf": alone({"cider_d": {"idf": [*REFERENCES, *PREDICTIONS, *SOURCES]}}),
    }.items():
        for report in values(outcomes, case):
            assert_same(report, expected)


def test_spice_and_comet(outcomes, folder):
    expected = alone(model_metrics(folder / "comet"))
    assert expected["spice"] > 0
    for report in values(outcomes, "models"):
        assert_same(report, expected)


def test_a_group_scores_its_own_rows(outcomes):
    for report, rows in zip(values(outcomes, "own group"), [range(5), range(5, ROWS)], strict=True):
        assert_same(report, alone(COUNTED, rows))


def test_padding_without_indices_is_noticed(outcomes):
    for outcome in outcomes["sampler without indices"]:
        assert "Pass indices=" in outcome["warnings"][0]


@pytest.mark.parametrize(
    ("case", "error"),
    [
        ("no group", "RuntimeError: WORLD_SIZE is 2"),
        ("all empty", "ValueError: There are no rows"),
        ("bad row", r"TypeError: .*predictions\[1\] must be a string"),
        ("bad metric", "ValueError: .*Unknown metric 'blue'"),
        ("other metrics", "ValueError: Rank 0 asks for"),
        ("other options", "ValueError: Cannot merge"),
        ("fails counting", "KeyError: .*no such word"),
        ("fails measuring", "KeyError: .*no such word"),
        ("local indices", "ValueError: Two rows have the index 0"),
        ("some indices", "ValueError: indices were given on some ranks"),
    ],
)
def test_an_error_reaches_both_ranks(outcomes, case, error):
    for outcome in outcomes[case]:
        assert re.match(error, outcome["error"])


@pytest.mark.parametrize("case", ["trainer", "batched trainer", "batched decoder"])
def test_a_distributed_trainer_scores_each_row_once(outcomes, case):
    for score, expected in values(outcomes, case):
        assert score == close(expected)
        assert score > 0


def test_one_process_needs_no_group():
    rows = [3, 1, 2, 1, 0]
    assert_same(
        score_across_ranks(COUNTED, *take(rows), indices=rows, details=True), alone(COUNTED, range(4))
    )
    with pytest.raises(TypeError, match=r"indices\[1\]"):
        score_across_ranks("bleu", *take([0, 1]), indices=[0, "1"])


def test_options_reach_every_metric():
    rows = ["男孩在海滩上放风筝。"], ["一个男孩在海滩上放红色的风筝。"]
    expected = score_across_ranks(
        {name: {"tokenizer": "char"} for name in ("bleu", "rouge")}, *rows, details=True
    )
    assert score_across_ranks(["bleu", "rouge"], *rows, tokenizer="char", details=True) == expected
    assert "tok:char" in expected["bleu_signature"]
