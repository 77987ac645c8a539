"""The demo in Chromium, at two sizes: every metric on one server, and a built Space without refscore."""

import csv
import re
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

from refscore import BleuScorer, ChrfScorer, CiderDScorer, TerScorer
from refscore.catalog import METRICS
from refscore.demo.app import find_demo
from tests.chromium import (
    MARKUP,
    SIZES,
    assert_markup_stayed_text,
    assert_nothing_is_cut_off,
    chromium_page,
)
from tests.hub.support import environment, model_options, python_without, run_script

pytestmark = [
    pytest.mark.skipif(find_spec("gradio") is None, reason="needs gradio"),
    pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning"),
]

PREDICTION = "A brown dog catches a frisbee in the park."
REFERENCES = ["A dog jumps to catch a frisbee.", "A brown dog plays with a frisbee in a park."]


@contextmanager
def serving(command, folder, **variables):
    """Start a server, and yield the address that it prints."""
    own = {"PYTHONUNBUFFERED": "1", "GRADIO_SERVER_NAME": "127.0.0.1", "GRADIO_TEMP_DIR": str(folder / "up")}
    env = environment(folder, **own, **variables)
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            address = next(filter(None, addresses), None)
            assert address, "The server ended before it served."
            yield address[0]
        finally:
            server.kill()


class Visitor:
    """What a person can do and see."""

    def __init__(self, page):
        self.page, self.outcome = page, page.locator("#outcome")

    def choose(self, label, role="radio"):
        self.page.get_by_role(role, name=re.compile(f"^{label}")).check()

    def box(self, label):
        return self.page.get_by_role("textbox", name=re.compile(f"^{label}", re.IGNORECASE))

    def type(self, **boxes):
        for label, text in boxes.items():
            self.box(label).fill(text)

    def upload(self, column, **texts):
        """Go through the file chooser, by the words "Add a file" if there is a file already."""
        place = self.page.locator(f".uploads.{column}")
        with self.page.expect_file_chooser() as chooser:
            if place.locator(".filename").count():
                place.locator(".top-panel > button").first.click(position={"x": 15, "y": 10})
            else:
                place.get_by_text("Click to Upload").click()
        files = [{"name": f"{name}.txt", "mimeType": "", "buffer": texts[name].encode()} for name in texts]
        chooser.value.set_files(files)
        place.locator(f".filename[aria-label='{files[-1]['name']}']").wait_for()

    @contextmanager
    def answered(self):
        self.page.locator("#table table").evaluate("(table) => table.classList.add('before')")
        yield
        # A first score may compile kernels and load a model.
        self.page.locator("#table table:not(.before)").wait_for(timeout=240_000)
        assert self.page.locator("#status").inner_text() == ""

    def press(self, button="Score"):
        """Return each metric's first score, or what stands in its place."""
        with self.answered():
            self.page.get_by_role("button", name=button, exact=True).click()
        return self.scores()

    def scores(self):
        cells = "(row) => [row.cells[0], row.querySelector('output') ?? row.cells[1]].map((e) => e.innerText)"
        return dict(self.page.locator("#table tbody tr").evaluate_all(f"(rows) => rows.map({cells})"))

    def download(self, label):
        with self.page.expect_download() as download:
            self.press(label)
        return download.value.path()

    def reads(self):
        return self.outcome.inner_text()


def score(scorer, predictions, references):
    return f"{scorer.score(predictions, references).score:.4f}"


@pytest.fixture(scope="module")
def page():
    with chromium_page() as opened:
        yield opened


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    pytest.importorskip("mecab_ko")
    folder = tmp_path_factory.mktemp("server")
    variables = {
        f"REFSCORE_DEMO_{name}_{option}".upper(): str(value)
        for name in METRICS
        for option, value in model_options(name, folder).items()
    }
    program = f"import sys; sys.path[:] = {sys.path}; from refscore.demo.app import serve; serve()"
    with serving([sys.executable, "-c", program], folder, **variables) as address:
        yield address


@pytest.fixture(scope="module", params=SIZES)
def visit(request, page, server):
    """The tests of one size share a visit, so each leaves the settings as it found them."""
    page.set_viewport_size(SIZES[request.param])
    if page.url.startswith(server):
        page.evaluate("sessionStorage.clear()")
    page.goto(server)
    return Visitor(page)


def test_one_pasted_answer_gets_every_quick_metric_and_each_is_explained(visit):
    page = visit.page
    visit.type(prediction=f"<think>\nA dog?\nYes.\n</think>\n{PREDICTION}", references="\n".join(REFERENCES))
    scores = visit.press()
    assert scores["chrF"] == score(ChrfScorer(), [PREDICTION], [REFERENCES])
    assert scores["COMET"] == "Choose it to run it"
    assert all(scores[demo.title][0].isdigit() for demo in map(find_demo, METRICS) if not demo.on_request)
    assert page.locator("#table output").first.evaluate(
        "(score) => (({top, bottom}) => top >= 0 && bottom <= innerHeight)(score.getBoundingClientRect())"
    )
    assert visit.press("SPICE")["SPICE"][0].isdigit()
    assert "has the object “ride”" in visit.reads()
    visit.press("BLEU")
    smoothed = score(BleuScorer("sacrebleu"), [PREDICTION], [REFERENCES])
    assert re.search(f"No run of 4 tokens .* would be {smoothed}", visit.reads())
    with visit.answered():
        visit.choose("sacrebleu: .*smoothed")
    assert visit.scores()["BLEU"] == smoothed
    with visit.answered():
        visit.choose("paper: the 2002")


def test_an_example_changes_neither_the_visitors_text_nor_a_setting(visit):
    texts = "소년이 해변에서 빨간 연을 날린다.", "소년은 해변에서 빨간 연을 날려요."
    visit.type(prediction=texts[0], references=texts[1])
    own = visit.press("TER")
    assert own["BLEU"] == score(BleuScorer(lang="ko"), texts[:1], texts[1:])
    assert visit.press("中文") != own
    assert visit.press("My text") == own
    visit.press("chrF")
    visit.press("chrF++")
    visit.type(prediction=texts[0], references=texts[1])
    assert visit.press("BLEU") == own


def test_a_setting_chosen_before_the_text_is_pasted_holds(visit):
    visit.press("BLEU")
    with visit.answered():
        visit.page.locator("[data-for=bleu] [data-example]").first.click()
    with visit.answered():
        visit.choose("sacrebleu: .*smoothed")
    visit.type(prediction=PREDICTION, references="\n".join(REFERENCES))
    assert visit.press()["BLEU"] == score(BleuScorer("sacrebleu"), [PREDICTION], [REFERENCES])
    with visit.answered():
        visit.choose("paper: the 2002")


def test_typed_text_survives_a_reload_and_a_network_cut(visit):
    page = visit.page
    visit.type(prediction=PREDICTION, references=REFERENCES[1])
    with page.expect_navigation():  # Gradio reloads the page once it reaches the server again.
        page.route("**/queue/data*", lambda route: route.abort(), times=1)
        page.get_by_role("button", name="Score", exact=True).click()
    assert visit.press()["TER"] == score(TerScorer(), [PREDICTION], REFERENCES[1:])
    assert visit.box("prediction").input_value() == PREDICTION


def test_uploaded_systems_are_sorted_explained_and_downloaded(visit):
    systems = {"worse": ["a dog", MARKUP, "cats"], "better": ["a dog runs on grass", "two men ride", "a cat"]}
    first, second = ["a dog runs", "men ride bikes", "a cat"], ["dog on the grass", "two men", "it sleeps"]
    groups = list(zip(first, second, strict=True))
    visit.choose("Upload files")
    visit.upload("predictions", **{name: "\n".join(texts) for name, texts in systems.items()})
    visit.upload("references", a="\n".join(first))
    assert visit.press("CIDEr-D")["CIDEr-D"] == score(CiderDScorer(), systems["better"], first)
    visit.upload("references", b="\n".join(second))
    visit.outcome.get_by_text("The input has changed").wait_for()
    assert visit.press("worse")["CIDEr-D"] == score(CiderDScorer(), systems["worse"], groups)
    assert visit.outcome.locator(".systems button").all_inner_texts() == ["better", "worse"]
    assert "How the CIDEr-D score of worse is made" in visit.reads()
    assert_nothing_is_cut_off(visit.outcome)
    text = visit.download("Download every row's scores (CSV)").read_text("utf-8-sig")
    found = [(row["prediction"], float(row["chrf"])) for row in csv.DictReader(text.splitlines())]
    texts = [*systems["worse"], *systems["better"]]
    assert found == list(zip(texts, ChrfScorer().score(texts, groups * 2).scores, strict=True))
    assert "Comparison of 2 systems" in visit.download("Download the report (HTML)").read_text("utf-8")
    visit.choose("One text")
    visit.press("BLEU")


def test_advice_can_be_followed_by_keyboard_and_the_code_copied(visit, tmp_path, monkeypatch):
    page = visit.page
    visit.choose("One to a line")
    visit.type(prediction="a dog ran off\nSure! Here is the caption: runs", references="a dog ran off")
    visit.press()
    assert "2 lines of predictions and 1 of references" in visit.reads()
    visit.type(references="a dog ran off\nruns")
    assert "The input has changed" in visit.reads()
    assert visit.press()["BLEU"] != "1.0000"
    assert re.search("line 2 of “Prediction”.*“Clean: llm” .under Language and cleaning", visit.reads())
    page.locator("summary", has_text="Language and cleaning").press("Enter")
    for key in ("Tab", "G", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    focused = page.locator(":focus")
    assert focused.evaluate("(each) => [each.value, getComputedStyle(each).outlineStyle]") == ["llm", "solid"]
    with visit.answered():
        page.get_by_role("button", name="BLEU", exact=True).press("Enter")
    assert (visit.scores()["BLEU"], focused.inner_text()) == ("1.0000", "BLEU")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_text("The same in Python").click()
    page.get_by_role("button", name="Copy").click()
    page.get_by_role("button", name="Copied").wait_for()
    code, names = page.evaluate("navigator.clipboard.readText()"), {}
    monkeypatch.chdir(tmp_path)
    exec(code, names)
    assert names["result"]["bleu"] == 1
    assert "lang='de'" in code
    page.locator("[name=lang]").select_option("")
    visit.choose("Only remove")
    visit.choose("One text")


def test_every_explanation_fits_the_page_and_keeps_markup_as_text(visit):
    page = visit.page
    visit.choose("One to a line")
    visit.type(**dict.fromkeys(["prediction", "references", "source"], f"{MARKUP}\n{PREDICTION}"))
    for demo in map(find_demo, METRICS):
        assert re.fullmatch(r"-?\d+\.\d{4}", visit.press(demo.title)[demo.title])
        assert MARKUP in visit.outcome.locator(".why summary").first.text_content()
        assert visit.outcome.locator(".equation, mark").count()
        assert_markup_stayed_text(page, "#outcome")
        assert_nothing_is_cut_off(visit.outcome)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if page.viewport_size == SIZES["phone"]:
        targets = page.locator("button:visible, label:has(> [type=radio]):visible")
        assert min(targets.evaluate_all("(all) => all.map((each) => each.offsetHeight)")) >= 44
    assert page.outside == []
    visit.choose("One text")
    visit.press("BLEU")


def test_the_server_hands_out_no_other_file(server, tmp_path):
    (tmp_path / "private.txt").write_text("not for visitors")
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(f"{server}/gradio_api/file={tmp_path / 'private.txt'}")


def test_a_built_space_scores_real_lengths_and_writes_a_report(page, tmp_path):
    done = run_script("build_spaces.py", "--out", tmp_path, "--org", "acme")
    assert done.returncode == 0, done.stderr
    command = [python_without(tmp_path / "venv"), "app.py"]
    with serving(command, tmp_path / "bleu", SPACE_ID="acme/bleu") as address:
        page.goto(address)
        visit = Visitor(page)
        # Compiling the kernels may outlast the Space's own limit.
        assert any(visit.press()["BLEU"][0].isdigit() for _ in range(20))
        for size in SIZES.values():
            page.set_viewport_size(size)
            visit.type(prediction=PREDICTION * 70, references=PREDICTION[9:] * 70)
            assert visit.press() == {"BLEU": score(BleuScorer(), [PREDICTION * 70], [PREDICTION[9:] * 70])}
            assert "evaluate.load('acme/bleu')" in visit.outcome.text_content()
            assert_nothing_is_cut_off(visit.outcome)
            visit.type(references="a dog\n" * 51)
            visit.press()
            assert "at most 50 references" in visit.reads()
        visit.choose("Upload files")
        visit.upload("predictions", old=REFERENCES[0], new=REFERENCES[1])
        visit.upload("references", truth=PREDICTION)
        visit.press()
        assert "Comparison of 2 systems" in visit.download("Download the report (HTML)").read_text("utf-8")
        assert page.outside == []
