"""The page of a static Space, as a visitor sees it. test_loading.py works the examples that need a model."""

import html
import importlib
import json
import re
import subprocess
import sys

import pytest

from refscore.catalog import METRICS
from refscore.text.tokenizers.registry import TOKENIZERS
from tests.chromium import SIZES, assert_nothing_is_cut_off, chromium_page
from tests.support import ROOT

NAMES = [
    name
    for name in METRICS
    if "torch" not in (ROOT / "metrics" / name / "requirements.txt").read_text("utf-8").partition("#")[0]
]


@pytest.fixture(scope="module")
def pages():
    pytest.importorskip("markdown_it")
    pytest.importorskip("mecab_ko")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "scripts")
        build, page = (importlib.import_module(f"publishing.{name}") for name in ("build", "page"))
        examples = page._examples
        patch.setattr(page, "_examples", lambda space: examples(space) if space.metric in NAMES else "")
        return {
            space.name: build.build_space(space, "static")["index.html"] for space in build.addresses("acme")
        }


@pytest.fixture(scope="module")
def browser():
    with chromium_page() as page:
        yield page


def code_on(page):
    return [html.unescape(re.sub("<.*?>", "", code)) for code in re.findall("<pre.*?</pre>", page, re.DOTALL)]


@pytest.mark.parametrize("size", SIZES)
def test_the_first_screen_says_how_to_install_and_load(pages, browser, size):
    browser.set_viewport_size(SIZES[size])
    for name, page in pages.items():
        browser.set_content(page)
        for words in ("pip install evaluate", f'evaluate.load("acme/{name}")'):
            box = browser.locator("pre", has_text=words).first.bounding_box()
            assert box["y"] + box["height"] < SIZES[size]["height"], name
        browser.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
        assert browser.evaluate("document.documentElement.scrollWidth") <= SIZES[size]["width"], name
        for examples in browser.locator(".refscore").all():
            assert_nothing_is_cut_off(examples)
    assert browser.outside == []


def test_no_section_comes_twice_and_every_link_within_a_page_leads_somewhere(pages):
    for name, page in pages.items():
        headings = re.findall("<h[12][^>]*>(.*?)</h", page)
        assert len(headings) == len(set(headings)), name
        assert set(re.findall('href="(?!https://)(.*?)"', page)) <= {
            f"#{id}" for id in re.findall('id="(.*?)"', page)
        }
        assert "docs/" not in re.sub("<.*?>", "", page), name


def test_the_lists_of_repairs_and_tokenizers_are_on_the_page(pages):
    for page in pages.values():
        assert all(f"<code>{name}</code>" in page for name in ("special-tokens", "normal-form", "preamble"))
    for name in ("bleu", "rouge", "meteor", "cider_d"):
        # "spm" is only sacreBLEU's older name for a tokenizer that is listed.
        assert [
            each for each in TOKENIZERS.keys() - {"spm"} if f"<code>{each}</code>" not in pages[name]
        ] == []
        assert "pip install mecab-python3 ipadic" in pages[name]


def test_the_install_line_is_enough_for_every_example(pages, tmp_path):
    jobs = {}
    for name in NAMES:
        install, *blocks = code_on(pages[name])
        examples = [code for code in blocks if code.startswith((">>>", "import "))]
        assert "Worked examples" in pages[name]
        jobs[name] = {"packages": install.split()[2:], "examples": examples}
    jobs["too little"] = {**jobs["bleu"], "packages": ["evaluate", "numba", "regex"]}
    command = [sys.executable, ROOT / "tests" / "hub" / "run_examples.py"]
    done = subprocess.run(
        command, input=json.dumps(jobs), cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    failures = json.loads(done.stdout)
    assert "mecab_ko is not installed" in failures.pop("too little")
    assert failures == dict.fromkeys(NAMES)
