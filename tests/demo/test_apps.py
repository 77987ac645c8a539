"""The demo in Chromium, at two sizes: every tab on one server, and a built Space without refscore."""

import json
import re
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

from refscore import BleuScorer, CiderDScorer, MeteorScorer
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
    """What a person can do and see, on the tab that is showing."""

    def __init__(self, page):
        self.page = page
        self.outcome = page.locator(".outcome:visible").first

    def open(self, title):
        tab = self.page.get_by_role("tab", name=title, exact=True)
        if not tab.is_visible():  # A narrow page keeps the rest in a menu.
            self.page.locator(".overflow-menu > button").click()
            tab = self.page.locator(".overflow-dropdown").get_by_text(title, exact=True)
        tab.click()

    def choose(self, label, role="radio"):
        self.page.get_by_role(role, name=re.compile(f"^{label}")).check()

    def choose_language(self, name):
        self.page.get_by_label("Language").click()
        self.page.get_by_role("option", name=name).click()

    def type(self, **boxes):
        self.choose("Type or paste")
        for label, text in boxes.items():
            self.page.get_by_role("textbox", name=re.compile(f"^{label}", re.IGNORECASE)).fill(text)

    def upload(self, column, name, text):
        self.choose("Upload files")
        place = self.page.locator(f".{column}-files:visible")
        file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        place.locator("input[type=file]").set_input_files(file)
        place.locator(f".filename[aria-label='{name}']").wait_for()

    def remove(self, column):
        self.page.locator(f".{column}-files:visible").get_by_label("Clear").click()

    def press(self, button="Score"):
        """Return the first score, or else the message, of the answer that comes."""
        self.outcome.evaluate("(shown) => shown.querySelector('.answer')?.classList.add('before')")
        self.page.get_by_role("button", name=button, exact=True).click()
        found = (
            self.outcome.locator(".answer:not(.before)").locator("output, .alert:last-child, .error").first
        )
        found.wait_for(timeout=240_000)  # A first score may compile kernels and load a model.
        assert not self.outcome.locator(".outdated").is_visible()
        return found.inner_text()

    def reads(self):
        return self.outcome.inner_text()


@pytest.fixture(scope="module")
def page():
    with chromium_page() as opened:
        yield opened


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    pytest.importorskip("mecab_ko")
    folder = tmp_path_factory.mktemp("server")
    variables = {
        f"REFSCORE_DEMO_{name}_{option}".upper(): value
        for name in METRICS
        for option, value in model_options(name, folder).items()
    }
    program = f"import sys; sys.path[:] = {sys.path}; from refscore.demo.app import serve; serve()"
    with serving([sys.executable, "-c", program], folder, **variables) as address:
        yield address


@pytest.fixture(scope="module", params=SIZES)
def visit(request, page, server):
    page.set_viewport_size(SIZES[request.param])
    page.goto(server)
    page.get_by_role("button", name="Score").wait_for()
    return Visitor(page)


def test_a_zero_is_explained_and_each_variant_described(visit):
    visit.open("BLEU")
    visit.type(predictions=PREDICTION, references=REFERENCES[0])
    assert visit.press() == "0.0000"
    smoothed = f"{BleuScorer('sacrebleu').score([PREDICTION], REFERENCES[:1]).score:.4f}"
    assert re.search(f"No run of 3 tokens .* would be {smoothed}", visit.reads())
    visit.choose("sacrebleu: .*smoothed")
    assert visit.press() == smoothed


def test_the_language_is_detected_and_a_choice_holds_across_tabs(visit):
    texts = "소년이 해변에서 빨간 연을 날린다.", "소년은 해변에서 빨간 연을 날려요."
    visit.open("METEOR")
    visit.type(predictions=texts[0], references=texts[1])
    assert visit.press() == f"{MeteorScorer(lang='ko').score(texts[:1], texts[1:]).score:.4f}"
    assert "Language detected: Korean" in visit.reads()
    visit.open("ROUGE")
    visit.choose_language("English")
    visit.open("METEOR")
    visit.outcome.locator(".outdated").wait_for()
    assert visit.press() == f"{MeteorScorer(lang='en').score(texts[:1], texts[1:]).score:.4f}"
    visit.choose_language("detect")


def test_uploads_take_records_and_a_second_file_of_references(visit):
    predictions = ["a dog runs on the grass", "two men ride old bikes", "a cat sleeps"]
    first, second = ["a dog runs", "men ride bikes", "a cat"], ["dog on the grass", "two men", "it sleeps"]
    visit.open("CIDEr-D")
    visit.upload(
        "predictions", "out.jsonl", "\n".join(json.dumps({"prediction": text}) for text in predictions)
    )
    visit.upload("references", "a.txt", "\n".join(first))
    assert visit.press() == f"{CiderDScorer().score(predictions, first).score:.4f}"
    visit.upload("references", "b.txt", "\n".join(second))
    visit.outcome.locator(".outdated").wait_for()
    assert visit.press() == f"{CiderDScorer().score(predictions, zip(first, second, strict=True)).score:.4f}"
    visit.remove("predictions")
    visit.upload("predictions", "short.txt", "one line")
    assert re.search(r"(?<!/)short\.txt", visit.press())


def test_an_answer_is_marked_once_its_input_changes_and_advice_names_a_control(visit):
    visit.open("ROUGE")
    visit.type(predictions="a dog\nSure! Here is the caption: runs", references="a dog")
    assert "2 lines of predictions and 1 of references" in visit.press()
    visit.type(references="a dog\nruns")
    visit.outcome.locator(".outdated").wait_for()
    assert visit.press() != "1.0000"
    assert "line 2 of Predictions" in visit.reads()
    assert "“Clean: llm” (under More options)" in visit.reads()
    visit.page.get_by_role("button", name="More options").click()
    visit.choose("llm", "checkbox")
    visit.outcome.locator(".outdated").wait_for()
    assert visit.press() == "1.0000"
    visit.type(references="a cat\nruns")
    visit.outcome.locator(".outdated").wait_for()
    visit.type(references="a dog\nruns")
    visit.outcome.locator(".outdated").wait_for(state="hidden")


@pytest.mark.parametrize("name", METRICS)
def test_each_tab_brings_an_examples_score_into_view_and_keeps_markup_as_text(visit, name):
    demo, page = find_demo(name), visit.page
    visit.open(demo.title)
    assert re.fullmatch(r"-?\d+\.\d{4}", visit.press(next(iter(demo.examples))))
    page.wait_for_function(
        "(score) => (({top, bottom}) => top >= 0 && bottom <= innerHeight)(score.getBoundingClientRect())",
        arg=visit.outcome.locator("output").first.element_handle(),
    )
    assert visit.outcome.locator(".equation, mark").count()
    assert_nothing_is_cut_off(visit.outcome)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if page.viewport_size == SIZES["phone"]:
        targets = page.locator(".inputs:visible").locator("button:visible, label:has(> [type=radio]):visible")
        assert min(targets.evaluate_all("(all) => all.map((each) => each.offsetHeight)")) >= 44
        assert page.get_by_role("tab").evaluate_all(
            "(all) => all.every((tab) => tab.scrollWidth <= tab.clientWidth)"
        )
    else:
        boxes = ["sources"] * demo.scorer_class.uses_sources + ["predictions", "references"]
        visit.type(**dict.fromkeys(boxes, f"{MARKUP}\n{PREDICTION}"))
        visit.press()
        assert MARKUP in visit.outcome.locator(".why summary").first.text_content()
        assert_markup_stayed_text(page, ".refscore")
    assert page.outside == []


def test_the_server_hands_out_no_other_file(server, tmp_path):
    (tmp_path / "private.txt").write_text("not for visitors")
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(f"{server}/gradio_api/file={tmp_path / 'private.txt'}")


def test_a_built_space_scores_real_lengths_says_why_it_waits_and_names_the_command(page, tmp_path):
    done = run_script("build_spaces.py", "--out", tmp_path, "--org", "acme")
    assert done.returncode == 0, done.stderr
    command = [python_without(tmp_path / "venv"), "app.py"]
    with serving(command, tmp_path / "bleu", SPACE_ID="acme/bleu") as address:
        page.goto(address)
        visit = Visitor(page)
        visit.choose("sacrebleu")
        visit.outcome.evaluate(
            """(shown) => new MutationObserver(() => window.seen += shown.innerText)
                .observe(shown, {childList: true, subtree: true, characterData: true})"""
        )
        # Compiling the kernels may outlast the Space's own limit.
        assert any("still loading" not in visit.press() for _ in range(20))
        assert "The first score takes longer, because it loads" in page.evaluate("window.seen")
        for size in SIZES.values():
            page.set_viewport_size(size)
            visit.type(predictions=PREDICTION * 70, references=REFERENCES[1] * 70)
            expected = BleuScorer("sacrebleu").score([PREDICTION * 70], [REFERENCES[1] * 70])
            assert visit.press() == f"{expected.score:.4f}"
            assert "evaluate.load('acme/bleu')" in visit.outcome.text_content()
            assert_nothing_is_cut_off(visit.outcome)
            visit.type(references="a dog\n" * 51)
            assert "more than 50 references" in visit.press()
            assert "refscore score predictions.txt" in visit.reads()
        assert page.outside == []
