"""scripts/build_spaces.py: what a Space holds, and what the builder refuses."""

import ast
import doctest
import importlib
import importlib.metadata
import importlib.util
import json
import re
import runpy
import shutil

import pytest
import yaml
from evaluate.loading import files_to_hash

from refscore import load
from refscore.catalog import ALIASES, METRICS
from tests.hub.support import NAMES, run_script
from tests.support import ROOT

PACKAGE = ROOT / "src" / "refscore"
LIBRARY, PAGE = "refscore_library.py", "refscore_page.py"
LINK = re.compile(r"\]\(([^)\s]+)\)")
CODE = re.compile(r"^```.*?^```|`[^`\n]*`", re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    out = tmp_path_factory.mktemp("spaces")
    done = run_script("build_spaces.py", "--out", out, "--org", "acme")
    assert done.returncode == 0, done.stderr
    return out


@pytest.fixture
def builder(monkeypatch):
    """Return a function that imports a module of the builder."""
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return lambda name: importlib.import_module(f"publishing.{name}")


def read(path):
    return path.read_text(encoding="utf-8")


def test_every_name_has_a_space(built):
    assert sorted(path.name for path in built.iterdir()) == sorted([*METRICS, *ALIASES]) == NAMES


@pytest.mark.parametrize("name", NAMES)
def test_a_space_carries_the_packages_code_unchanged_and_only_its_own_data(built, name):
    files = {path.name for path in (built / name).iterdir()}
    notices = {file for file in files if file.endswith("-LICENSE")}
    assert files - notices == {
        f"{name}.py",
        LIBRARY,
        PAGE,
        "app.py",
        "README.md",
        "requirements.txt",
        "LICENSE",
    }
    assert "refscore" not in read(built / name / "requirements.txt")

    text, library = read(built / name / LIBRARY), runpy.run_path(str(built / name / LIBRARY))
    for path, code in library["TEXT"].items():
        assert code == read(PACKAGE / path if (PACKAGE / path).exists() else ROOT / path)
    assert read(PACKAGE / "core/scorer.py") in text
    folders = {path.split("/")[0] for path in library["TEXT"]}
    assert folders.isdisjoint({"analysis", "io", "report", "demo", "cli"})
    scorers = {path.split("/")[1] for path in library["TEXT"] if path.startswith("scorers/")}
    assert scorers & METRICS.keys() == {ALIASES.get(name, name)}
    data = {path.removeprefix("data/") for path in library["DATA"]}
    wordnet = {"wordnet-3.0.npz"}
    own = {path.name for path in PACKAGE.glob(f"data/{name}*")}
    assert data == own | (wordnet if name in ("spice", "meteor", "rouge") else set())
    assert len(notices) == len(data)
    assert ("Princeton University" in text) == (wordnet <= data)


def test_loading_bleu_fetches_less_than_400_kb(built):
    assert sum((built / "bleu" / file).stat().st_size for file in ("bleu.py", LIBRARY)) < 400_000


@pytest.mark.parametrize("name", METRICS)
def test_no_module_that_scoring_needs_imports_another_by_a_computed_name(builder, name):
    # The builder follows import statements, so it would leave that other module out.
    needed = builder("sources").needed_by(f"metrics/{name}/{name}.py")
    assert [path for path, code in needed.items() if re.search(r'f?"refscore\.\w+\.', code)] == []


@pytest.mark.parametrize("text", ["a'''b\\\n", "ends in a quote'", "\\", "plain \\n\n"])
def test_any_text_survives_packing(builder, text):
    assert ast.literal_eval(builder("library")._literal(text)) == text


@pytest.mark.parametrize("name", NAMES)
def test_a_card_has_space_front_matter_hub_names_and_no_relative_link(built, name):
    _, front, body = read(built / name / "README.md").split("---\n", 2)
    metadata = yaml.safe_load(front)
    assert (metadata["sdk"], metadata["app_file"]) == ("gradio", "app.py")
    assert re.fullmatch(r"\d+\.\d+\.\d+", metadata["sdk_version"])
    assert re.fullmatch(r"3\.\d+", metadata["python_version"])
    assert {"evaluate", "metric"} <= set(metadata["tags"])
    assert f'evaluate.load("acme/{name}"' in body
    assert f'"acme/{name}"' in read(built / name / "app.py")
    assert '"metrics/' not in body + read(built / name / f"{name}.py")
    assert all(link.startswith(("http", "#")) for link in LINK.findall(CODE.sub("", body)))


@pytest.mark.parametrize("name", NAMES)
def test_a_card_says_what_to_install_and_its_examples_need_no_refscore(built, name):
    card = read(built / name / "README.md")
    (command,) = re.findall(r"^pip install (.*)", card.partition("\n## ")[0], re.MULTILINE)
    required = json.loads(re.search(r"require\(.*(\[.*\])", read(built / name / f"{name}.py"))[1])
    assert {"evaluate", "numba", "regex"} <= set(required) <= set(command.split())
    assert not re.search(r"\b(from|import) refscore\b", card)


def test_spaces_run_the_gradio_that_the_demos_are_tested_on(builder):
    if importlib.util.find_spec("gradio") is None:
        pytest.skip("needs gradio")
    assert builder("card").GRADIO_VERSION.split(".")[0] == importlib.metadata.version("gradio").split(".")[0]


def test_the_examples_hold_under_the_second_name(built, tmp_path, monkeypatch):
    # The package's module has its kernels compiled, and test_loading.py holds it equal to the Space's.
    monkeypatch.setattr("evaluate.load", lambda path, **options: load(path.removeprefix("acme/"), **options))
    monkeypatch.chdir(tmp_path)
    source = "\n".join(
        re.findall(r"^```python\n(.*?)^```", read(built / "cider/README.md"), re.DOTALL | re.MULTILINE)
    )
    assert '["cider"]' in source
    examples = doctest.DocTestParser().get_doctest(source, {}, "cider", None, 0)
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed


@pytest.mark.parametrize(
    ("written", "without_source", "with_source"),
    [
        ("[how](../../docs/hub.md#use)", "how", "[how](https://example.org/r/docs/hub.md#use)"),
        ("![plot](a.png)", "plot", "![plot](https://example.org/r/metrics/bleu/a.png?raw=true)"),
        (
            "[r](../rouge/README.md)",
            "[r](https://huggingface.co/spaces/acme/rouge/blob/main/README.md)",
            None,
        ),
        ("[`a`](../../LICENSE)", "`a`", "[`a`](https://example.org/r/LICENSE)"),
        ("[up](#use) `f[0](x)`", "[up](#use) `f[0](x)`", None),
    ],
)
def test_links_are_made_to_work_or_dropped(builder, written, without_source, with_source):
    card = builder("card")
    for url, expected in ((None, without_source), ("https://example.org/r/", with_source or without_source)):
        assert card.space_card(written, card.Address("bleu", "bleu", "acme", url)).endswith(
            f"---\n\n{expected}"
        )


@pytest.mark.parametrize("front", ["colorTo: teal", f"short_description: {'x' * 61}", "title: a: b", "words"])
def test_front_matter_that_the_hub_would_refuse_stops_the_build(builder, front):
    card = builder("card")
    with pytest.raises(card.BuildError, match=r"metrics/bleu/README\.md has invalid front matter"):
        card.space_card(f"---\n{front}\n---\nText", card.Address("bleu", "bleu", "acme"))


def test_no_import_of_the_package_escapes_its_renaming(builder):
    for path, code in builder("sources").text_files().items():
        if path.endswith(".py") and not path.startswith("cli/"):
            for node in ast.walk(ast.parse(builder("unpack").renamed(code, "copy"))):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    assert not re.match(r"(from|import) refscore\b", ast.unparse(node)), (
                        f"{path}:{node.lineno}"
                    )


def test_a_rebuild_replaces_an_earlier_one_and_a_change_after_a_hash_sign_counts(built, tmp_path):
    clone, out = tmp_path / "clone", tmp_path / "out"
    for folder in ("docs", "metrics", "scripts", "src"):
        shutil.copytree(ROOT / folder, clone / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("LICENSE", "pyproject.toml"):
        shutil.copy(ROOT / file, clone)
    shutil.copytree(built, out)
    (out / "bleu" / "refscore_gone.py").touch()
    (out / "bleu" / "GONE-LICENSE").touch()
    (out / "bleu" / "__pycache__").mkdir()
    source = clone / "src/refscore/core/scorer.py"
    source.write_text(read(source).replace("#: ", "#: evaluate's own hash passes over this. "), "utf-8")
    assert run_script("build_spaces.py", "--out", out, "--org", "acme", root=clone).returncode == 0
    assert not (out / "bleu" / "refscore_gone.py").exists()
    assert files_to_hash([out / "bleu" / LIBRARY]) != files_to_hash([built / "bleu" / LIBRARY])


def test_a_folder_that_is_not_a_build_is_left_alone(tmp_path):
    (tmp_path / "rouge").mkdir()
    (tmp_path / "rouge" / "rouge.py").write_text("mine")
    done = run_script("build_spaces.py", "--out", tmp_path)
    assert done.returncode == 1
    assert "left alone" in done.stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["rouge", "rouge.py"]
    assert read(tmp_path / "rouge" / "rouge.py") == "mine"


@pytest.mark.parametrize("added", ["train.idf", ".git"])
def test_an_earlier_build_with_a_users_file_in_it_is_left_alone(builder, built, tmp_path, added):
    shutil.copytree(built / "cider_d", tmp_path / "cider_d")
    (tmp_path / "cider_d" / added).write_text("mine")
    spaces = {
        name: {path.name: read(path) for path in (built / name).iterdir()} for name in ("bleu", "cider_d")
    }
    with pytest.raises(builder("checkout").BuildError, match=re.escape(added)):
        list(builder("build").write_spaces(spaces, tmp_path))
    assert read(tmp_path / "cider_d" / added) == "mine"
    assert [path.name for path in tmp_path.iterdir()] == ["cider_d"]


@pytest.mark.parametrize("org", ["", "acme/bleu", 'a"b', "acme.ai"])
def test_an_organisation_that_cannot_work_is_refused(builder, org):
    with pytest.raises(builder("checkout").BuildError, match=re.escape(repr(org))):
        builder("build").addresses(org)
