"""The examples that need published or trained weights are run with tiny models in their place."""

import doctest

import pytest

from refscore.scorers.comet.files import find_model
from tests.support import ROOT


@pytest.mark.parametrize("page", ["metrics/comet/README.md", "docs/comet-training.md"])
def test_the_examples_run(page, models, monkeypatch):
    def find_tiny_model(model, revision):
        return find_model(str(models["xcomet" if "XCOMET" in model else "regression"]), revision)

    monkeypatch.setattr("refscore.scorers.comet.loading.find_model", find_tiny_model)
    monkeypatch.chdir(ROOT)
    names = {}
    for example in doctest.DocTestParser().get_examples((ROOT / page).read_text(encoding="utf-8")):
        exec(example.source, names)
    assert 0 < names["result"]["comet"] < 1
