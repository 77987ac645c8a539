"""Each app, started from its built Space where refscore is not installed, and used in Chromium."""

import re
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

from refscore.catalog import METRICS, scorer_class
from refscore.metrics.cider_d.captions import ENGLISH_CAPTIONS
from tests.hub.chromium import MARKUP, assert_markup_stayed_text, chromium_page
from tests.hub.support import NAMES, environment, model_options, python_without, run_script

pytestmark = pytest.mark.skipif(find_spec("gradio") is None, reason="needs gradio")

PREDICTION = "A quick dog chases a red ball in the park."
REFERENCES = ["A fast dog chases a red ball across the grass.", "A dog is running in the park."]
SOURCE = "Ein kleiner Hund jagt im Park einen roten Ball."
#: What only that metric's explanation has.
WHY = {
    "bleu": ".hit-4",
    "rouge": "dd .hit-3",
    "meteor": "svg .link.purple",
    "cider": ".bar.hit-3",
    "cider_d": ".bar.hit-3",
    "spice": "svg .box.hit-3",
    "comet": "mark",
}


@pytest.fixture(scope="module")
def spaces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("apps")
    done = run_script("build_spaces.py", "--out", folder, "--org", "acme")
    assert done.returncode == 0, done.stderr
    return folder, python_without(folder / "venv")


@pytest.fixture(scope="module")
def page():
    with chromium_page() as opened:
        yield opened


@contextmanager
def serving(command, folder, env):
    """Start a server, and yield the address that it prints."""
    # Each copy compiles its own kernels, which is quicker without optimisation.
    env = env | {"NUMBA_OPT": "0", "PYTHONUNBUFFERED": "1", "GRADIO_SERVER_NAME": "127.0.0.1"}
    # Cached in the checkout, those slow kernels would serve every later run there, the benchmark too.
    env |= {"NUMBA_CACHE_DIR": f"{env['HF_HOME']}-numba", "GRADIO_TEMP_DIR": f"{env['HF_HOME']}-gradio"}
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            address = next(filter(None, addresses), None)
            assert address, "The server ended before it served."
            yield address[0]
        finally:
            server.kill()


def box(page, label):
    return page.get_by_role("textbox", name=re.compile(f"^{label}"))


def press(page, button):
    """Press a button, and return the scores or the message that take the place of those before."""
    shown = page.locator(".outcome:visible").first
    before = shown.inner_text()
    page.get_by_role("button", name=button, exact=True).click()
    page.wait_for_function(
        "([shown, before]) => shown.querySelector('output, [role=alert]') && shown.innerText != before",
        arg=[shown.element_handle(), before],
        timeout=240_000,  # A first score compiles kernels and loads a model.
    )
    return shown


def upload(page, button, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files({"name": "texts.txt", "mimeType": "text/plain", "buffer": content})


@pytest.mark.parametrize("name", NAMES)
def test_a_visitor_enters_text_and_reads_the_score(spaces, page, tmp_path, name):
    folder, python = spaces
    options = model_options(name, tmp_path)
    variables = {f"REFSCORE_DEMO_{name}_{option}".upper(): value for option, value in options.items()}
    if name.startswith("cider"):
        options["idf"] = ENGLISH_CAPTIONS.splitlines()
    expected = scorer_class(name)(**options).score([PREDICTION], [REFERENCES], [SOURCE])

    with serving([python, "app.py"], folder / name, environment(tmp_path, **variables)) as address:
        page.goto(address)
        box(page, "Predictions").fill(PREDICTION)
        box(page, "References").fill("\n".join(REFERENCES))
        if name == "comet":
            box(page, "Sources").fill(SOURCE)
        shown = press(page, "Score")
        assert shown.locator("output").first.inner_text() == f"{expected.score:.4f}"
        assert shown.locator(".signature").inner_text() == expected.signature
        page.locator(f".why {WHY[name]}").first.wait_for(state="attached")
        page.get_by_text(f"evaluate.load('acme/{name}')").wait_for()

        box(page, "Predictions").fill(f"{MARKUP}\n{PREDICTION}")
        box(page, "References").fill(f"{MARKUP}\n{REFERENCES[0]}")
        if name == "comet":
            box(page, "Sources").fill(f"{MARKUP}\n{SOURCE}")
        press(page, "Score")
        assert MARKUP in page.locator(".why summary").first.text_content()
        assert_markup_stayed_text(page, ".refscore")
        assert page.outside == []


def test_one_server_has_all_six_with_examples_uploads_and_errors(page, tmp_path):
    pytest.importorskip("mecab_ko")
    (tmp_path / "private.txt").write_text("not for visitors")
    command = [
        sys.executable,
        "-c",
        "from refscore.demo.app import serve; serve('127.0.0.1', None)",
    ]
    with serving(command, tmp_path, environment(tmp_path)) as address:
        page.goto(address)
        assert "ko-mecab" in press(page, "한국어").inner_text()
        assert page.get_by_role("tab").count() == len(METRICS)
        page.get_by_role("tab", name="ROUGE").click()

        upload(page, "Upload predictions", "큰 개\r\nthe cat sat\r\n".encode("utf-16"))
        upload(page, "Upload references", "\ufeff큰 개\nno ||| the cat sat\n".encode())
        page.wait_for_function(
            "box => box.value.includes('|||')", arg=box(page, "References").element_handle()
        )
        page.get_by_role("radio", name="google").check()
        shown = press(page, "Score")
        assert shown.locator("output").first.inner_text() == "0.5000"
        assert "drops every letter that is not ASCII" in shown.inner_text()

        upload(page, "Upload references", "큰 개".encode("cp949"))
        page.get_by_text("not text in UTF-8").wait_for()
        upload(page, "Upload references", b"a" * 1_000_000)
        page.get_by_text("over this demo's limit").wait_for()
        assert "|||" in box(page, "References").input_value()
        box(page, "References").fill("only one line")
        assert "2 line(s) of predictions and 1 of references" in press(page, "Score").inner_text()
        assert page.locator(".why details:visible").count() == 0

        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(f"{address}/gradio_api/file={tmp_path / 'private.txt'}")
