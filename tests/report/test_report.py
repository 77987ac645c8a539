"""The page that `--report` writes."""

import base64
import gzip
import html
import json
import re
from pathlib import Path

import pytest

from refscore import BleuScorer, ChrfScorer
from refscore.analysis.comparison.compare import compare
from refscore.catalog import METRICS
from refscore.report import differences
from refscore.report.page import render_report
from refscore.report.ranking import p_value_text
from tests.chromium import (
    MARKUP,
    SIZES,
    assert_markup_stayed_text,
    assert_nothing_is_cut_off,
    chromium_page,
)
from tests.cli.samples import save
from tests.hub.support import model_options
from tests.support import ROOT, read_jsonl, systems

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

ROWS = read_jsonl(ROOT / "examples" / "systems.jsonl")
REFERENCES = [row["references"] for row in ROWS]
SYSTEMS = {name: [row["predictions"][name] for row in ROWS] for name in ROWS[0]["predictions"]}


def report(systems, references, metrics, **arguments):
    return render_report(compare(systems, references, metrics, resamples=50, **arguments))


def text_of(page):
    return html.unescape(re.sub("<script.*?</script>|<.*?>", "", page, flags=re.DOTALL))


def data_of(page):
    """Return what the page has packed for its script, as JSON text."""
    return gzip.decompress(base64.b64decode(re.search('id="pairs">(.*?)</script>', page)[1])).decode()


def wins(page, pair):
    """Return the numbers of the segments that the page has for "0 1", the best system over the second."""
    data = json.loads(data_of(page))
    return [row + 1 for row in data["metrics"][0]["pairs"][pair][2]]


@pytest.fixture(scope="module")
def browser():
    with chromium_page() as page:
        yield page


@pytest.fixture(params=SIZES)
def show(request, browser, tmp_path):
    def opened(text):
        (tmp_path / "shown.html").write_text(text, encoding="utf-8")
        browser.set_viewport_size(SIZES[request.param])
        browser.goto((tmp_path / "shown.html").as_uri())
        browser.wait_for_selector("#differences > .note:only-child", state="detached")
        browser.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
        return browser

    return opened


def column(page, table, at):
    return page.locator(table).first.locator(f"td:nth-child({at})").all_inner_texts()


@pytest.fixture(scope="module")
def wmt():
    """Twelve real systems, under long names that differ only in the middle."""
    outputs, references = systems("wmt23_en-de")
    named = {
        f"runs/transformer_big_{name}_checkpoint_best.beam5": texts[:80] for name, texts in outputs.items()
    }
    comparison = compare(named, references[:80], "bleu", ids=[f"doc-{7 * row}" for row in range(80)])
    return comparison, render_report(comparison)


def test_it_says_which_is_best_and_tests_every_pair(show, wmt):
    comparison, page = wmt[0], show(wmt[1])
    scores = {name: row["bleu"].score for name, row in comparison.estimates.items()}
    order = sorted(scores, key=scores.get, reverse=True)
    assert column(page, ".ranking", 2) == order != list(scores)
    assert column(page, ".ranking", 1) == list(map(str, comparison.ranks().values()))
    for at, name in enumerate(order):
        chances = ["–" if other == name else f"{comparison.p_value(name, other):.3f}" for other in order]
        assert column(page, ".pairs", at + 2) == [chance.replace("0.001", "≤0.001") for chance in chances]
    verdict = page.locator(".verdicts").inner_text()
    rivals = [name for name in order[1:] if comparison.p_value(order[0], name) >= 0.05]
    assert f"{order[0]} is best" in verdict
    assert ("may be chance" in verdict) == bool(rivals)
    assert all(name in verdict for name in rivals)
    assert_nothing_is_cut_off(page.locator("html"))


def test_the_reader_picks_two_systems_and_sees_smoothed_segments_under_their_ids(show, wmt):
    sacrebleu = pytest.importorskip("sacrebleu")
    comparison, page = wmt[0], show(wmt[1])
    order = list(comparison.ranks())
    page.get_by_label("System").select_option(index=9)
    page.get_by_label("Against").select_option(index=3)
    titles = page.locator("#differences summary b").all_inner_texts()
    assert len(titles) == 6
    for title, pair in zip(titles, [(9, 3)] * 3 + [(3, 9)] * 3, strict=True):
        row = comparison.ids.index(title.split()[1])
        texts = [comparison.batches[order[at]].predictions[row] for at in pair]
        references = comparison.batches[order[0]].reference_groups()[row]
        better, worse = (sacrebleu.sentence_bleu(text, references).score / 100 for text in texts)
        assert title.endswith(f"{better:.4f} against {worse:.4f}")
        assert better > worse
    assert f"{order[3]} ({comparison.estimates[order[3]]['bleu'].score:.4f}) is ahead" in page.inner_text(
        "#differences"
    )
    assert_nothing_is_cut_off(page.locator("html"))
    page.get_by_label("Against").select_option(index=9)
    assert "two different systems" in page.inner_text("#differences")


def test_it_carries_every_warning_of_the_terminal(show, cli):
    rows = [
        {"id": at // 2, "predictions": {"a": "a b c d</s>", "b": ""}, "references": "a b c d"}
        for at in range(7)
    ]
    save("rows.jsonl", "\n".join(map(json.dumps, rows)))
    said = cli("compare rows.jsonl -m bleu --report out.html").err.splitlines()
    page = show(Path("out.html").read_text("utf-8"))
    assert [f"Warning: {text}" for text in page.get_by_role("alert").all_inner_texts()] == said
    assert all(any(word in line for line in said) for word in ("duplicate", "empty", "7 row", "special"))
    assert "Read the warnings" in page.inner_text("body")
    assert page.locator("#differences summary").first.inner_text().startswith("Id 0 ·")


@pytest.fixture(scope="module")
def every_metric(tmp_path_factory):
    folder, awkward = tmp_path_factory.mktemp("models"), f"</title><!--<script>{MARKUP}"
    comparison = compare(
        {**SYSTEMS, awkward: [MARKUP] * len(ROWS)},
        REFERENCES,
        {name: model_options(name, folder) for name in METRICS},
        sources=[MARKUP] * len(ROWS),
        ids=[f"{awkward} {row}" for row in range(len(ROWS))],
        scores={"length": lambda predictions, _: list(map(len, predictions))},
    )
    return comparison, render_report(comparison, warnings=[MARKUP]), awkward


def test_every_metric_has_its_place_and_markup_stays_text(show, every_metric):
    comparison, text, awkward = every_metric
    # Without the page's policy against other scripts, so that the escaping alone is tested.
    text, policies = re.subn("<meta http-equiv[^>]*>", "", text)
    page = show(text)
    assert (policies, page.outside) == (1, [])
    assert page.locator("li code").all_inner_texts() == list(comparison.signatures)
    order = list(comparison.ranks())
    assert column(page, ".estimates", 1) == order
    for at, key in enumerate(comparison.keys, 2):
        found = [re.findall(r"-?\d+\.\d+", cell) for cell in column(page, ".estimates", at)]
        expected = [comparison.estimates[system][key] for system in order]
        assert found == [[f"{value:.4f}" for value in (each.score, each.low, each.high)] for each in expected]
    page.get_by_label("System").select_option(index=order.index(awkward))
    page.get_by_label("Against").select_option(index=order.index("small"))
    for metric in range(len(METRICS) + 1):
        page.select_option("#metric", index=metric)
        assert MARKUP in page.locator(
            "#differences details[open] > div"
        ).first.inner_text() + page.inner_text(".pair")
        assert_markup_stayed_text(page, "body > :not(script)")
        assert_nothing_is_cut_off(page.locator("html"))


def test_the_segments_are_those_with_the_widest_gap():
    references = ["one two three four"] * 4
    worse = ["one two three four", "one two three x", "x x x x", "one two x x"]
    page = report({"b": worse, "a": references}, references, "rouge")
    assert (wins(page, "0 1"), wins(page, "1 0")) == ([3, 4, 2], [])


def test_a_comma_in_a_short_segment_does_not_crowd_out_the_others():
    references = ["Yes , of course"] + ["it was a long way to the top of the hill and we were tired"] * 4
    worse = ["Yes of course"] + ["it was a long way to the summit and we were weary"] * 4
    assert wins(report({"a": references, "b": worse}, references, "bleu"), "0 1") == [2, 3, 4]


def test_where_lower_is_better_the_lowest_is_best():
    errors = {"errors": {"many": [3, 9, 1], "few": [1, 1, 2]}}
    texts = dict.fromkeys(("many", "few"), ("a",) * 3)
    page = report(texts, ["a"] * 3, None, scores=errors, lower_is_better=["errors"])
    assert "(lower is better): few is best" in text_of(page)
    assert (wins(page, "0 1"), wins(page, "1 0")) == ([2, 1], [3])


def test_one_system_gets_its_worst_segments_and_no_test():
    page = report({"only": ["a b", "x y", "a y"]}, ["a b"] * 3, "rouge")
    assert re.findall(r"<b>Segment (\d+)", page) == ["2", "3", "1"]
    assert "p-value" not in page


def test_equal_systems_have_no_leader_and_no_segments():
    page = report({"a": ["x"] * 3, "b": ["x"] * 3}, ["y"] * 3, "rouge")
    assert "no system leads" in page
    assert wins(page, "0 1") == wins(page, "1 0") == []


def test_percent_reaches_the_table(cli):
    save("rows.jsonl", '{"prediction": "a b c x", "references": "a b c d"}')
    save("other.jsonl", '{"prediction": "a b c d", "references": "a b c d"}')
    for command in ("score", "compare other.jsonl"):
        assert cli(f"{command} rows.jsonl -m rouge --percent --report out.html").status == 0
        assert re.search(
            r"75\.00 (rank \d )?\[75\.00, 75\.00\]", text_of(Path("out.html").read_text("utf-8"))
        )


def test_cider_is_explained_with_the_frequencies_of_the_whole_set():
    assert f"ln({len(ROWS)} /" in data_of(report(SYSTEMS, REFERENCES, "cider_d"))


def test_a_blend_and_a_subclass_have_their_place():
    class Own(BleuScorer):
        name = "own"

        def formulas(self, sums, *, segments=False):
            return {"own": sums["matches_1"] / sums["rows"]}

    page = report(SYSTEMS, REFERENCES, [{"cider_d": 0.5, "rougeL": 0.5}, Own()])
    assert "<span>rougeL</span>" in data_of(page)
    assert "<span>own</span>" in data_of(page)


def test_a_huge_segment_is_cut_short():
    page = report({"a": ["word " * 30_000, "b"], "b": ["x", "b"]}, ["word " * 2000, "b"], ["rouge", "meteor"])
    assert "too large to explain" in data_of(page)
    assert len(data_of(page)) < 80_000


def test_past_its_room_a_page_shows_only_the_texts(monkeypatch):
    monkeypatch.setattr(differences, "_EXPLAINED_CHARACTERS", 1)
    page = data_of(report(SYSTEMS, REFERENCES, "bleu"))
    assert page.count("geometric mean") == 1 < page.count("Compare fewer systems")


def test_comet_without_references_or_error_spans(tmp_path):
    pytest.importorskip("transformers")
    pytest.importorskip("torch")
    from tests.tiny_comet import build

    metrics = {"comet": {"model": build(tmp_path, "kiwi")}}
    page = report({"a": ["the cat", "a <dog>"], "b": ["mat", "it"]}, None, metrics, sources=["der", "die"])
    assert "without marking errors" in data_of(page)
    assert html.escape("a <dog>") in data_of(page)


@pytest.mark.parametrize(
    ("resamples", "floor", "next_above"),
    [(50, "0.020", "0.039"), (300, "0.004", "0.007"), (999, "0.001", "0.002"), (10_000, "0.0001", "0.0002")],
)
def test_the_least_p_value_is_shown_as_a_bound(resamples, floor, next_above):
    assert p_value_text(2 / (resamples + 1), resamples) == f"= {next_above}"
    texts = {"good": ["a b"] * 30, "bad": ["x y"] * 30}
    page = render_report(compare(texts, ["a b"] * 30, "chrf", resamples=resamples))
    assert f"(p\xa0≤\xa0{floor})" in page
    assert page.count(f">≤{floor}<") == 2


def test_it_names_files_and_images_without_their_folders():
    files = ["/home/kim lee/runs/a/hyp.txt", "/home/kim lee/runs/b/hyp.txt", "../../kim/ref.txt"]
    warnings = [*(f"See {file}, line 2." for file in files), "No weights in '/home/kim/models/big'."]
    comparison = compare({"a": ["a"], "b": ["b"]}, ["a"], "chrf", ids=["/home/kim/images/1.jpg"])
    page = render_report(comparison, warnings=warnings, files=files)
    assert "from a/hyp.txt, b/hyp.txt, ref.txt." in page
    assert all(text in text_of(page) for text in ("See b/hyp.txt,", "See ref.txt,", "in 'big'."))
    assert "Id 1.jpg" in data_of(page)
    assert "kim" not in text_of(page) + data_of(page)


def test_twelve_wmt_systems_are_all_explained_in_under_5_mb():
    page = render_report(compare(*systems("wmt23_en-de"), ["bleu", "rouge", "meteor"]))
    assert len(page.encode()) < 5_000_000
    assert [len(metric["pairs"]) for metric in json.loads(data_of(page))["metrics"]] == [12 * 11] * 3
    assert not re.search("Compare fewer systems|too large to explain", data_of(page))


@pytest.mark.parametrize(("metric", "rule"), [("chrf", "highest score"), ("ter", "needs the fewest")])
def test_a_view_of_one_reference_says_why_it_is_that_one(metric, rule):
    page = text_of(report({"only": ["a red kite"]}, [["two dogs", "a kite", "one ball"]], metric))
    assert re.search(rf"Reference 2 is shown\. Of the 3 references, [^.]*{rule}\.", page)
    assert "is shown" not in report({"only": ["a red kite"]}, ["a kite"], metric)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_mark_of_an_insertion_stands_out(show, theme):
    page = show(report({"only": ["a kite"]}, ["a red kite"], "ter"))
    page.emulate_media(color_scheme=theme)
    mark = page.locator("dd .token", has_text="red")
    outline, style, background = mark.evaluate("""(mark) => {
        document.body.style.background = "Canvas";
        const { outlineColor, outlineStyle } = getComputedStyle(mark);
        return [outlineColor, outlineStyle, getComputedStyle(document.body).backgroundColor];
    }""")
    darker, lighter = sorted(map(luminance, [outline, background]))
    # WCAG's least contrast for a graphic.
    assert (lighter + 0.05) / (darker + 0.05) >= 3
    assert style == "dashed"


def luminance(colour):
    channels = [int(each) / 255 for each in re.findall(r"\d+", colour)]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def test_labelled_metrics_stand_side_by_side_and_each_is_explained(show):
    metrics = {"plain": ChrfScorer(), "with words": ChrfScorer("++"), "mine": BleuScorer()}
    page = show(report(SYSTEMS, REFERENCES, metrics))
    assert page.locator(".estimates th").all_text_contents() == ["System", *metrics]
    assert page.locator("#metric option").all_inner_texts() == ["plain", "with words", "smoothed mine"]
    assert "word 2-grams" not in page.text_content("#differences")
    page.select_option("#metric", index=1)
    assert "word 2-grams" in page.text_content("#differences")


def test_languages_stand_in_one_table_with_their_average(show, cli):
    texts = {
        "de": ("der Zug ist heute spät", "der Zug ist heute da"),
        "zh": ("今天早上下了大雨", "今天早上下了小雨"),
    }
    for language, (right, wrong) in texts.items():
        outputs = {"good": right, "poor": wrong} | ({"partial": wrong} if language == "zh" else {})
        row = json.dumps({"lp": f"en-{language}", "predictions": outputs, "references": right})
        save(f"{language}.jsonl", "\n".join([row] * 20))
    paths = " ".join(str(Path(f"{language}.jsonl").absolute()) for language in texts)
    assert cli(f"compare {paths} -m bleu chrf chrf++ --digits 3 --report out.html").status == 0
    page = show(Path("out.html").read_text("utf-8"))
    assert page.locator(".groups th[colspan='3']").all_inner_texts() == ["BLEU", "chrF", "chrF++"]
    assert page.locator(".groups thead tr + tr th").all_inner_texts()[-3:] == ["de", "zh", "Average"]
    scores = [BleuScorer().score([wrong], [right]).score for right, wrong in texts.values()]
    de, zh, average = (f"{score:.3f}" for score in (*scores, sum(scores) / 2))
    assert [column(page, ".groups", at) for at in (1, 2, 3, 4)] == [
        ["good", "poor", "partial"],
        ["1.000", de, "n/a"],
        ["1.000", zh, zh],
        ["1.000", average, "n/a"],
    ]
    assert "from de.jsonl, zh.jsonl." in page.inner_text("body")
    assert str(Path.cwd()) not in page.content()
    page.select_option("#second", index=2)
    assert "do not both have this language" in page.inner_text("#differences")
    page.select_option("#metric", label="smoothed BLEU, zh")
    assert "小" in page.locator("#differences .token").all_inner_texts()
    assert_nothing_is_cut_off(page.locator("html"))
