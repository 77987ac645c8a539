"""Finding, downloading and sharing the parsers' models."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import evaluate
import pytest

from refscore import SpiceScorer
from refscore.scorers.spice import stanza_parser
from refscore.scorers.spice.readers import shared_parser
from refscore.scorers.spice.stanza_parser import StanzaParser
from tests.support import ROOT

# A first use while the server refuses, a first use that succeeds, and then a new parser.
FIRST_USES = """
import pathlib, sys
from refscore import SpiceScorer
from refscore.scorers.spice.stanza_parser import StanzaParser

try:
    SpiceScorer(parser="stanza").scene_graph("a red bus")
except OSError as error:
    print(error)
pathlib.Path(sys.argv[1], "hidden.json").rename(pathlib.Path(sys.argv[1], "resources_test.json"))
print(SpiceScorer(parser="stanza").scene_graph("a red bus").attributes)
print(len(next(StanzaParser().parse([["a", "bus"]]))), StanzaParser().status().ready)
"""


@pytest.fixture
def model_server(tiny_folder, tmp_path):
    """A local stand-in for Stanza's hosts, with the tiny models as the default package."""
    served = tmp_path / "served"
    shutil.copytree(tiny_folder / "en", served, copy_function=shutil.copyfile)
    served.chmod(0o755)
    models = {
        path.parent.name: {"tiny": {"md5": hashlib.md5(path.read_bytes()).hexdigest()}}
        for path in served.glob("*/tiny.pt")
    }
    english = {"lang_name": "English", "packages": {"default": dict.fromkeys(models, "tiny")}, **models}
    (served / "hidden.json").write_text(json.dumps({"en": english, "url": "unused"}))
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", served, requests
        server.shutdown()


def test_default_models_are_downloaded_once(model_server, tmp_path):
    address, served, requests = model_server
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_OFFLINE")} | {
        "STANZA_RESOURCES_DIR": str(tmp_path / "models"),
        "STANZA_RESOURCES_URL": address,
        "STANZA_RESOURCES_VERSION": "test",
        "STANZA_MODEL_URL": address + "/{filename}",
        "NO_PROXY": "127.0.0.1",
    }
    done = subprocess.run(
        [sys.executable, "-c", FIRST_USES, served], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    error, attributes, again = done.stdout.splitlines()
    assert "could not be downloaded" in error
    assert 'parser="spacy"' in error
    assert (attributes, again) == ("[['bus', 'red']]", "2 True")
    assert requests[:2] == ["/resources_test.json"] * 2
    assert "/depparse/tiny.pt" in requests
    assert len(requests[1:]) == len(set(requests[1:]))


def test_offline_the_error_names_every_way_out(tmp_path, monkeypatch):
    pytest.importorskip("stanza")
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(OSError, match=r"HF_HUB_OFFLINE.*stanza\.download.*model_dir=.*spacy download"):
        next(StanzaParser().parse([["dog"]]))


def test_stanza_stays_off_the_network(tiny_folder, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: attempts.append(arguments) or [])
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: attempts.append(arguments))
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tiny_folder))
    (words,) = StanzaParser().parse([["a", "red", "bus"]])
    assert [word.relation for word in words] == ["det", "amod", "root"]
    assert not attempts


def test_we_look_where_stanza_keeps_its_models():
    pytest.importorskip("stanza")
    assert (
        str(stanza_parser._default_folder())
        == pytest.importorskip("stanza.resources.common").DEFAULT_MODEL_DIR
    )


def test_missing_models_are_named(tiny_folder, spacy_scorer, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"model_dir=.* lacks"):
        SpiceScorer(model_dir=tmp_path).scene_graph("a dog")
    with pytest.raises(FileNotFoundError, match=r"en/depparse/other\.pt"):
        SpiceScorer(model_dir=tiny_folder, model="other").scene_graph("a dog")
    with pytest.raises(FileNotFoundError, match="spacy download en_core_web_xl"):
        spacy_scorer.with_options(model="en_core_web_xl").scene_graph("a dog")


@pytest.mark.parametrize(("language", "cause"), [("de", "English pipeline"), ("en", "nothing in")])
def test_an_unsuitable_spacy_pipeline_is_refused(language, cause, tmp_path):
    pytest.importorskip("spacy").blank(language).to_disk(tmp_path / "blank")
    with pytest.raises(ValueError, match=cause):
        SpiceScorer(parser="spacy", model=tmp_path / "blank").scene_graph("a dog")


def test_loading_without_any_parser_says_what_to_install(monkeypatch):
    monkeypatch.setattr("refscore.scorers.spice.readers.installed_version", lambda package: None)
    with pytest.raises(ModuleNotFoundError, match=r"pip install stanza.*pip install spacy"):
        evaluate.load(str(ROOT / "metrics/spice"), "paper")
    assert (
        evaluate.load(str(ROOT / "metrics/spice")).compute(predictions=["a dog"], references=["a dog"])[
            "spice"
        ]
        == 1
    )
    assert evaluate.load(str(ROOT / "metrics/spice"), parser="conllu").name == "spice"


def test_the_probe(spacy_scorer, tiny_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path))
    builtin, stanza, spacy = SpiceScorer.readiness()
    assert (builtin[1], stanza[1], spacy[1]) == (True, False, True)
    assert "stanza.download" in stanza[2]
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tiny_folder))
    assert SpiceScorer.readiness()[1][1]


def test_the_probe_imports_no_parser():
    code = (
        "import sys; from refscore import SpiceScorer; SpiceScorer.readiness();"
        " print({'spacy', 'stanza', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_equal_settings_share_a_parser():
    assert shared_parser("spacy") is shared_parser("spacy")
    assert shared_parser("spacy") is not shared_parser("spacy", device="cpu")


@pytest.mark.parametrize("fixture", ["builtin_scorer", "spacy_scorer", "tiny_scorer"])
def test_threads_get_their_own_answers(fixture, request):
    scorer = request.getfixturevalue(fixture)
    captions = [
        f"a {color} {thing} is on a road" for color in ("red", "blue") for thing in ("bus", "car", "van")
    ]
    with ThreadPoolExecutor(4) as pool:
        graphs = list(pool.map(scorer.scene_graph, captions * 2))
    assert graphs == list(map(scorer.with_options(cache=False).scene_graph, captions)) * 2
