"""Textbook examples, and inputs on which other tools crash or mislead."""

import warnings

import pytest

import refscore
from tests.support import ROOT, read_jsonl

CASES = read_jsonl(ROOT / "tests" / "fixtures" / "cases.jsonl")
REPAIRS = (
    "reasoning",
    "special-tokens",
    "subwords",
    "sentence-marks",
    "moses",
    "normal-form",
    "padding",
    "segmented",
)


@pytest.mark.parametrize("case", CASES, ids=[f"{case['metric']}: {case['why']}" for case in CASES])
def test_case(case):
    module = refscore.load(case["metric"])
    arguments = {"predictions": case["predictions"], "references": case["references"], **case["options"]}
    if "raises" in case:
        with pytest.raises((TypeError, ValueError)) as raised:
            module.compute(**arguments)
        assert case["raises"].lower() in str(raised.value).lower()
        return

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = module.compute(**arguments)
    assert {key: result[key] for key in case["expect"]} == pytest.approx(case["expect"], abs=1e-6)
    ours = [item.message for item in caught if item.category is refscore.RefscoreWarning]
    # The Korean cases name no language, on purpose. Those of repairs do not list what is said of them.
    is_said = ("korean", *REPAIRS) if case.get("round") == 3 else ("korean",)
    messages = [str(warning).lower() for warning in ours if warning.kind not in is_said]
    assert len(messages) == ("warns" in case)
    assert all(case["warns"].lower() in message for message in messages)
