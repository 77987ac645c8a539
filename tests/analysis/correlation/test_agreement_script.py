"""docs/choosing.md holds what scripts/agreement.py measures. The slow metrics are left to the script."""

import importlib

import pytest

from tests.support import ROOT, shared_path


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_the_page_has_the_scripts_rows_and_its_figures_for_bleu(monkeypatch):
    shared_path("data/multi_summeval.jsonl")
    monkeypatch.syspath_prepend(ROOT / "scripts")
    agreement = importlib.import_module("agreement")
    monkeypatch.setattr(agreement, "RESAMPLES", 0)
    page = agreement.TABLE.search(agreement.PAGE.read_text("utf-8"))[0].splitlines()
    assert page[:3] == agreement.table(agreement.measure_all(agreement.METRICS[:1], None))[:3]
    rows = [row for metric in agreement.METRICS for row in metric.rows.values()]
    assert [line.split("|")[1].strip() for line in page[2:-1]] == rows
