"""Spaces published from a free account, and loaded by name."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

import refscore
from refscore.catalog import scorer_class
from tests.hub.stand_in import stand_in_hub
from tests.hub.support import NAMES, environment, model_options, python_without, run_script
from tests.support import ROOT, read_jsonl

CAPTIONS = read_jsonl(ROOT / "examples" / "systems.jsonl")[:4]
ROWS = {
    "predictions": [row["predictions"]["large"] for row in CAPTIONS],
    "references": [row["references"] for row in CAPTIONS],
    "sources": ["Ein Bild."] * len(CAPTIONS),
}
LIBRARY = "refscore_library.py"


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    return {name: model_options(name, tmp_path_factory.mktemp("model")) for name in NAMES}


@pytest.fixture(scope="module")
def published(tmp_path_factory, options):
    """Return the Spaces, private so that each load shows that the token is sent, and the script's output."""
    models = {
        f"REFSCORE_DEMO_{name}_{option}".upper(): str(value)
        for name in NAMES
        for option, value in options[name].items()
    }
    with stand_in_hub() as server:
        server.paid = False
        env = environment(tmp_path_factory.mktemp("publisher"), server, **models)
        done = run_script("publish.py", "--org", "acme", "--private", env=env)
        assert done.returncode == 0, done.stderr
        return server.spaces, done


@pytest.fixture
def hub(published):
    with stand_in_hub() as server:
        server.spaces = {
            name: type(space)(space.private, list(space.commits)) for name, space in published[0].items()
        }
        yield server


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    return python_without(tmp_path_factory.mktemp("venv"))


def run(command, folder, env, job=None):
    done = subprocess.run(
        command, input=json.dumps(job), cwd=folder, env=env, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def as_version_99(space):
    """Commit the library of another release."""
    library = re.sub(rb'NAME = "refscore_\w+"', b'NAME = "refscore_999999999999"', space.files[LIBRARY])
    space.commits.append(
        {**space.files, LIBRARY: re.sub(rb'__version__ = ".*"', b'__version__ = "99"', library)}
    )


def test_a_free_account_gets_static_spaces_with_the_card_and_worked_examples(published):
    spaces, done = published
    assert done.stdout.count("needs a paid plan, so new Spaces are static") == 1
    assert "has no examples" not in done.stderr
    for name in NAMES:
        files = spaces[f"acme/{name}"].files
        metadata = yaml.safe_load(files["README.md"].split(b"---\n")[1])
        assert (metadata["sdk"], metadata["app_file"]) == ("static", "index.html")
        assert "app.py" not in files
        page = files["index.html"].decode()
        assert f"evaluate.load(&quot;acme/{name}&quot;" in page
        assert "<table>" in page
        assert re.search(rf"{scorer_class(name).name}\|variant:.*\|refscore:{refscore.__version__}", page)


def test_all_give_the_librarys_scores_without_refscore_and_again_offline(hub, python, options, tmp_path):
    expected = {name: refscore.load(name, **options[name]).compute(**ROWS, details=True) for name in NAMES}
    command = [python, "-I", ROOT / "tests" / "hub" / "load_by_name.py"]
    # A cache of its own, so that SPICE cannot take the library's parses.
    env = environment(tmp_path, hub, REFSCORE_CACHE=str(tmp_path / "cache"))
    job = {"rows": ROWS, "options": options}

    online = json.loads(run(command, tmp_path, env, job))
    # A first load makes five requests, and the second load of BLEU makes three.
    spaces = [path.split("/")[3] for _, path in hub.requests]
    assert spaces == [name for name in NAMES for _ in range(5)] + ["bleu"] * 3
    # As text, because SPICE gives NaN for a category that no reference has.
    assert json.dumps(online["results"]) == json.dumps(expected)
    assert list(online["results"]["cider"]) == ["cider", "cider_scores", "cider_signature"]
    for key in set(NAMES) - {"rouge"}:
        assert online["combined"][key] == pytest.approx(expected[key][key])
    assert online["loaded_early"] == []
    assert online["lazy"] == {
        tokenizer: refscore.load("bleu").compute(**ROWS, tokenizer=tokenizer)["bleu"]
        for tokenizer in ("ptb", "nltk")
    }
    assert len(online["copies"]) == 1
    assert online["in_worker"] == "bleu"
    compiled = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/kernels/*")}
    assert compiled
    # Windows allows 260 characters, of which a home folder and the cache's name take about 60.
    written = [*tmp_path.glob("hf/modules/refscore_*/**/*"), *tmp_path.glob("cache/**/*")]
    assert max(len(str(path.relative_to(tmp_path))) for path in written) < 140

    hub.requests.clear()
    offline = json.loads(run(command, tmp_path, env | {"HF_EVALUATE_OFFLINE": "1"}, job))
    assert hub.requests == []
    assert json.dumps(offline["results"]) == json.dumps(expected)
    assert {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/kernels/*")} == compiled


def test_eight_processes_load_at_once_into_an_empty_cache(hub, python, tmp_path):
    # Forked after the slow import, so that they really start together.
    code = (
        "import evaluate, multiprocessing\n"
        "def load(barrier):\n"
        "    barrier.wait()\n"
        "    assert evaluate.load('acme/meteor').name == 'meteor'\n"
        "fork = multiprocessing.get_context('fork')\n"
        "barrier = fork.Barrier(8)\n"
        "workers = [fork.Process(target=load, args=[barrier]) for _ in range(8)]\n"
        "for worker in workers: worker.start()\n"
        "for worker in workers: worker.join(); assert worker.exitcode == 0"
    )
    run([python, "-c", code], tmp_path, environment(tmp_path, hub))
    assert not list(tmp_path.rglob("*.part"))


def test_a_missing_package_is_named_at_load(hub, tmp_path):
    python = python_without(tmp_path / "venv", "numba", "torch")
    code = (
        "import evaluate\n"
        "for name in ['bleu', 'comet']:\n"
        "    try: evaluate.load('acme/' + name)\n"
        "    except ImportError as error: print(error)"
    )
    assert run([python, "-c", code], tmp_path, environment(tmp_path, hub)).splitlines() == [
        "To use acme/bleu, run: pip install numba",
        "To use acme/comet, run: pip install numba torch",
    ]


def test_a_revision_pins_the_library_and_two_versions_share_a_process(hub, python, tmp_path):
    pinned = hub.spaces["acme/bleu"].commit_id()
    as_version_99(hub.spaces["acme/bleu"])
    code = (
        "import sys, evaluate\n"
        f"for revision in [None, {pinned!r}]:\n"
        "    package = evaluate.load('acme/bleu', revision=revision).scorer.__module__.partition('.')[0]\n"
        "    print(sys.modules[package + '.version'].__version__)"
    )
    assert run([python, "-c", code], tmp_path, environment(tmp_path, hub)).split() == [
        "99",
        refscore.__version__,
    ]


def test_a_cut_download_is_not_kept_and_a_thinned_cache_is_filled_again(hub, python, tmp_path):
    command, env = [python, "-c", "import evaluate; evaluate.load('acme/bleu')"], environment(tmp_path, hub)
    hub.cut = LIBRARY
    assert subprocess.run(command, env=env, capture_output=True, check=False).returncode == 1
    assert not list(tmp_path.glob("hf/modules/refscore_*"))
    hub.cut = None
    run(command, tmp_path, env)
    shutil.rmtree(next(tmp_path.glob("hf/modules/refscore_*/text")))
    run(command, tmp_path, env)


WITH_THE_PACKAGE = """
import warnings, evaluate, pytest, refscore
references = [["a red kite flies high"], ["two dogs chase one ball"]]
predictions = ["a red kite", "two dogs run"]
systems = {"a": predictions, "b": predictions[::-1]}
table = refscore.CiderDScorer().fit_idf(references)
own = refscore.CiderDScorer(idf=table)
expected = own.score(predictions, references).score

same = evaluate.load("acme/cider_d", revision=PINNED, idf=table)
assert same.compute(predictions=predictions, references=references)["cider_d"] == expected > 0
parts = [s.statistics([p], [r]) for s, p, r in zip([own, same.scorer], predictions, references)]
assert same.scorer.result(refscore.Statistics.merge(parts)).score == expected
refscore.compare(systems, references, metrics=same)
refscore.reward(same)
with pytest.raises(refscore.RefscoreError):
    same.compute(predictions=[None], references=["a"])
with pytest.warns(refscore.RefscoreWarning):
    same.compute(predictions=["a kite"], references=[["a kite", ""]])

other = evaluate.load("acme/cider_d")
assert other.compute(predictions=predictions, references=references)["cider_d"] == pytest.approx(expected)
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    other.compute(predictions=predictions, references=[references[0] + [""], references[1]])
assert [warning.filename for warning in caught] == ["<string>"], caught
for meeting in [
    lambda: refscore.compare(systems, references, metrics=other),
    lambda: refscore.reward(other),
    lambda: other.compute(predictions=predictions, references=references, idf=table),
    lambda: refscore.Statistics.merge([other.scorer.statistics(predictions, references)]),
    lambda: refscore.correlate(other.scorer.score(predictions, references), [1, 2]),
]:
    with pytest.raises(TypeError, match="another release"):
        meeting()
"""


def test_objects_pass_to_the_installed_package_from_its_own_release_and_no_other(hub, tmp_path):
    code = WITH_THE_PACKAGE.replace("PINNED", repr(hub.spaces["acme/cider_d"].commit_id()))
    as_version_99(hub.spaces["acme/cider_d"])
    run(
        [sys.executable, "-c", code], tmp_path, environment(tmp_path, hub, PYTHONPATH=os.fspath(ROOT / "src"))
    )
