"""Runs the examples in the README, the changelog, the cards, docs/ and the docstrings.

A page's `python` blocks that hold `>>>` run as one doctest. In its `console` blocks, each `$ refscore ...` or
`$ python examples/...` line is run, and must print what stands below it, where `...` matches anything.
A comment on the line before a block changes that:

    <!-- needs: spacy en_core_web_sm -->    skip the page unless these modules are installed
    <!-- not run: needs published weights -->
"""

import doctest
import importlib
import importlib.util
import os
import re
import shlex
import subprocess
import sys

import pytest

from tests.support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("metrics/*/README.md")])
MODULES_WITH_EXAMPLES = sorted(
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__")
    for path in ROOT.glob("src/refscore/**/*.py")
    if re.search(r"^ *>>> ", path.read_text(encoding="utf-8"), re.MULTILINE)
)
BLOCK = re.compile(
    r"(?:^<!-- (needs|not run): ([^\n]*) -->\n+)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL
)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PROGRAMS = {"refscore ": [sys.executable, "-m", "refscore"], "python examples/": [sys.executable]}


def blocks(page, language, marker):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [
        (needs.split(), code)
        for note, needs, kind, code in found
        if kind == language and marker in code and note != "not run"
    ]


def pages_with(language, marker):
    pages = [page for page in PAGES if blocks(page, language, marker)]
    return pytest.mark.parametrize("page", pages, ids=[page.relative_to(ROOT).as_posix() for page in pages])


def runnable(found):
    """Return the code of the blocks, or skip if one needs what is not installed."""
    for module in [module for needs, _ in found for module in needs]:
        if importlib.util.find_spec(module) is None:
            pytest.skip(f"needs {module}")
    return [code for _, code in found]


@pytest.fixture
def like_a_clone(tmp_path, monkeypatch):
    for name in ("metrics", "examples"):
        (tmp_path / name).symlink_to(ROOT / name, target_is_directory=True)
    monkeypatch.chdir(tmp_path)


@pages_with("python", ">>>")
@pytest.mark.usefixtures("like_a_clone")
def test_python_examples(page):
    source = "\n".join(runnable(blocks(page, "python", ">>>")))
    report = []
    examples = doctest.DocTestParser().get_doctest(source, {}, page.name, str(page), 0)
    outcome = doctest.DocTestRunner(optionflags=FLAGS).run(examples, out=report.append)
    assert not outcome.failed, "".join(report)


@pages_with("console", "$ ")
@pytest.mark.usefixtures("like_a_clone")
def test_commands(page):
    source = "\n".join(runnable(blocks(page, "console", "$ "))).replace("\\\n", "")
    environment = {**os.environ, "COLUMNS": "120", "NO_COLOR": "1", "PYTHONUTF8": "1"}
    for example in re.split(r"^\$ ", source, flags=re.MULTILINE)[1:]:
        line, _, expected = example.partition("\n")
        for program in [program for start, program in PROGRAMS.items() if line.startswith(start)]:
            command = program + shlex.split(line, comments=True)[1:]
            done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
            assert done.returncode == 0, done.stderr
            if expected.strip():
                assert doctest.OutputChecker().check_output(expected, done.stdout, FLAGS), (
                    f"{line}\n{done.stdout}"
                )


@pytest.mark.parametrize("page", PAGES, ids=[page.relative_to(ROOT).as_posix() for page in PAGES])
def test_links_to_files_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", MODULES_WITH_EXAMPLES)
@pytest.mark.usefixtures("like_a_clone")
def test_docstring_examples(name):
    outcome = doctest.testmod(importlib.import_module(name), optionflags=FLAGS, verbose=False)
    assert outcome.attempted
    assert not outcome.failed
