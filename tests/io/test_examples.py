"""Small examples of files as the field publishes them."""

import pytest

from tests.cli.samples import save
from tests.support import ROOT, read_jsonl

EXAMPLES = read_jsonl(ROOT / "tests" / "fixtures" / "files.jsonl")


@pytest.mark.parametrize("example", EXAMPLES, ids=[example["why"] for example in EXAMPLES])
def test_example(cli, example):
    for name, text in example["files"].items():
        save(name, text.encode(example.get("encoding", "utf-8")))
    command = "score -m rouge", *example["args"]
    if "says" in example:
        assert example["says"] in cli.error(*command)
        return
    found = cli.json(*command, warns="was read as" if "encoding" in example else None)
    assert {key: found[key] for key in example["expect"]} == pytest.approx(example["expect"])
