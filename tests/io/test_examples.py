"""Small examples of files as the field publishes them."""

import json

import pytest

from tests.cli.samples import save
from tests.support import ROOT, read_jsonl

EXAMPLES = read_jsonl(ROOT / "tests" / "fixtures" / "files.jsonl")


@pytest.mark.parametrize("example", EXAMPLES, ids=[example["why"] for example in EXAMPLES])
def test_example(cli, example):
    for name, text in example["files"].items():
        save(name, text.encode(example.get("encoding", "utf-8")))
    metric = example.get("metric", "rouge")
    status, out, err = cli("score", *example["args"], "--json", "-m", metric)
    if "says" in example or (status and "or_says" in example):
        assert (status, out) == (1, "")
        assert example.get("says", example.get("or_says")) in err
        return
    assert status == 0, err
    assert {key: json.loads(out)[key] for key in example["expect"]} == pytest.approx(example["expect"])
