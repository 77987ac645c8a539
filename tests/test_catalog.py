"""Names of metrics are read whole."""

import pytest

import refscore


@pytest.mark.parametrize("name", ["bleurt", "bleu4", "cometkiwi", "comet_kiwi", "terp", "meteor2", "spice_u"])
def test_a_name_that_only_starts_like_a_metric_is_refused(name):
    with pytest.raises(refscore.RefscoreError, match=f"Unknown metric or key '{name}'"):
        refscore.reward({name: 1})


def test_a_key_may_come_from_an_option():
    reward = refscore.reward({"rouge3": 1, "bleu_1": 2}, rouge_types=["rouge3"])
    assert reward(["a red kite flies"], ["a red kite sinks"]) == [pytest.approx(0.5 + 2 * 0.75)]
