"""The page that `--report` writes."""

import html
import re
from pathlib import Path

import pytest

from refscore.analysis.comparison import compare
from refscore.catalog import METRICS
from refscore.report.page import render_report
from tests.cli.samples import save
from tests.hub.chromium import MARKUP, assert_markup_stayed_text, chromium_page
from tests.hub.support import model_options
from tests.support import ROOT, read_jsonl

pytestmark = pytest.mark.filterwarnings("ignore:With only")

ROWS = read_jsonl(ROOT / "examples" / "systems.jsonl")
REFERENCES = [row["references"] for row in ROWS]
SYSTEMS = {name: [row["predictions"][name] for row in ROWS] for name in ROWS[0]["predictions"]}


def report(systems, references, metrics, **arguments):
    return render_report(compare(systems, references, metrics, resamples=50, **arguments))


def segment_numbers(page):
    return [int(number) for number in re.findall(r"<b>Segment (\d+)</b>", page)]


def test_in_chromium_it_shows_the_comparison_and_keeps_markup_as_text(tmp_path):
    named = f"</title>{MARKUP}"
    systems = {**SYSTEMS, named: [MARKUP] * len(ROWS)}
    metrics = {name: model_options(name, tmp_path) for name in METRICS}
    comparison = compare(systems, REFERENCES, metrics, sources=[MARKUP] * len(ROWS), baseline="small")
    # Without the page's policy against scripts, so that the escaping alone is tested.
    text, policies = re.subn("<meta http-equiv[^>]*>", "", render_report(comparison))
    assert policies == 1
    (tmp_path / "report.html").write_text(text, encoding="utf-8")

    with chromium_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        assert requests == [page.url]
        assert_markup_stayed_text(page, "html")
        assert page.locator("li code").all_inner_texts() == list(comparison.signatures)
        assert page.locator("h3").count() == page.locator("details[open]").count() == len(METRICS)
        assert MARKUP in page.locator("details[open]").first.inner_text()

        rows = page.locator(".estimates tbody tr").all()
        for row, (system, estimates) in zip(rows, comparison.estimates.items(), strict=True):
            name, *cells = row.locator("td").all_inner_texts()
            assert name.split("\n")[0] == system
            for cell, each in zip(cells, estimates.values(), strict=True):
                numbers = [each.score, each.low, each.high] + [each.p_value] * (system != "small")
                assert re.findall(r"-?\d+\.\d+", cell) == [f"{number:.4f}" for number in numbers]

        for plot, key in zip(page.locator(".plots svg").all(), comparison.keys, strict=True):
            ticks = plot.locator("text[text-anchor=middle]").all()
            (x0, first), (x1, last) = [
                (float(t.get_attribute("x")), float(t.text_content())) for t in ticks[:2]
            ]
            dots = [float(dot.get_attribute("cx")) for dot in plot.locator("circle").all()]
            read_off = [first + (x - x0) / (x1 - x0) * (last - first) for x in dots]
            assert read_off == pytest.approx(
                [row[key].score for row in comparison.estimates.values()], abs=2e-3
            )

        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_segments_are_those_with_the_widest_gap():
    references = ["one two three four"] * 4
    worse = ["one two three four", "one two three x", "x x x x", "one two x x"]
    assert segment_numbers(report({"a": references, "b": worse}, references, "rouge")) == [3, 4, 2]


def test_one_system_gets_its_lowest_segments_and_no_test():
    page = report({"only": ["a b", "x y", "a y"]}, ["a b"] * 3, "rouge")
    assert segment_numbers(page) == [2, 3, 1]
    assert "p = " not in page


def test_equal_systems_have_a_plot_and_no_segments():
    page = report({"a": ["x"] * 3, "b": ["x"] * 3}, ["y"] * 3, "rouge")
    assert "score the same on every segment" in page
    assert page.count("<circle") == 8


def test_percent_reaches_the_table_and_the_plot(cli):
    save("rows.jsonl", '{"prediction": "a b c x", "references": "a b c d"}')
    save("other.jsonl", '{"prediction": "a b c d", "references": "a b c d"}')
    for command in ("score", "compare other.jsonl"):
        assert cli(f"{command} rows.jsonl -m rouge --percent --report out.html").status == 0
        page = Path("out.html").read_text("utf-8")
        assert "<span>75.00</span>" in page
        assert "rows: 75.00 (75.00 – 75.00)" in page


def test_cider_is_explained_with_the_frequencies_of_the_whole_set():
    assert f"ln({len(ROWS)} /" in report(SYSTEMS, REFERENCES, "cider_d")


def test_a_huge_segment_is_cut_short():
    page = report({"a": ["word " * 30_000, "b"], "b": ["x", "b"]}, ["word " * 1000, "b"], ["rouge", "meteor"])
    assert "too large to explain" in page
    assert len(page) < 50_000


def test_comet_without_references_or_error_spans(tmp_path):
    pytest.importorskip("transformers")
    pytest.importorskip("torch")
    from tests.tiny_comet import build

    metrics = {"comet": {"model": build(tmp_path, "kiwi")}}
    page = report({"a": ["the cat", "a <dog>"], "b": ["mat", "it"]}, None, metrics, sources=["der", "die"])
    assert "without marking errors" in page
    assert html.escape("a <dog>") in page
