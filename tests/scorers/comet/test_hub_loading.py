"""Loading a model from a stand-in for the Hub, and the errors when that fails."""

import gc
import shutil
import threading
import time
import types
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from refscore import CometScorer
from refscore._runtime.downloads import OFFLINE_VARIABLES
from refscore.cli.app import run
from refscore.neural.hub import MissingFileError
from refscore.scorers.comet.files import DEFAULT_MODEL, find_encoder_file, find_model
from tests import tiny_comet
from tests.scorers.comet.support import ROWS, edited, scores

pytest.importorskip("torch")
pytest.importorskip("transformers")


COMMIT = "0123456789" * 4


class Hub(BaseHTTPRequestHandler):
    """Answers requests for files as the Hub does. The repository's name decides how."""

    def do_HEAD(self):
        repository, _, rest = self.path[1:].partition("/resolve/")
        revision, _, name = rest.partition("/")
        refusals = {
            "org/gated": (401, "GatedRepo"),
            "org/missing": (404, "RepoNotFound"),
            "org/other": (404, "EntryNotFound"),
            "org/blocked": (403, ""),
            "org/busy": (429, ""),
        }
        status, code = refusals.get(repository, (200, ""))
        if revision not in ("main", "v1", COMMIT):
            status, code = 404, "RevisionNotFound"
        body = (self.server.folder / name).read_bytes() if status == 200 else b""
        self.send_response(status)
        headers = {
            "X-Error-Code": code,
            "X-Repo-Commit": COMMIT,
            "ETag": len(body),
            "Content-Length": len(body),
        }
        for header, value in headers.items():
            self.send_header(header, str(value))
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        self.wfile.write(b"" if self.path.startswith("/org/cut/") else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(models, tmp_path, monkeypatch):
    """Point huggingface_hub at a stand-in on this machine, and at an empty cache."""
    from huggingface_hub import constants

    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.folder = models["regression"]
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    for variable in OFFLINE_VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    yield types.SimpleNamespace(
        server=server, go_offline=lambda: monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    )
    server.shutdown()
    server.server_close()


def test_the_default_model_comes_from_the_hub_and_then_works_offline(hub, models):
    expected = pytest.approx(scores(models["regression"]))
    assert CometScorer.readiness()[0][:2] == ("comet", False)
    assert CometScorer().score(**ROWS).scores == expected
    hub.go_offline()
    assert CometScorer().score(**ROWS).scores == expected


def test_comet_is_ready_only_with_its_encoders_files(hub, tmp_path):
    from huggingface_hub import hf_hub_download

    folder = hub.server.folder = tiny_comet.build(tmp_path / "model")
    shutil.copytree(folder / "encoder", folder, dirs_exist_ok=True)
    find_model(DEFAULT_MODEL, None)
    for name in ("config.json", "tokenizer.json"):
        ((_, ready, detail),) = CometScorer.readiness()
        assert not ready
        assert "tokenizer of xlm-roberta-large" in detail
        hf_hub_download("xlm-roberta-large", name)
    assert CometScorer.readiness() == [("comet", True, DEFAULT_MODEL)]


def test_a_cut_download_is_one_line_and_is_not_kept(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)  # huggingface_hub tries again several times.
    with pytest.raises(
        OSError, match=r"\AThe download of hparams.yaml of org/cut broke off .* run this again.\Z"
    ):
        scores("org/cut")
    assert not list(tmp_path.rglob("hparams.yaml"))


def test_the_rate_limit_is_named(hub, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with pytest.raises(ConnectionError, match=r"\AThe Hub's rate limit .* Wait five minutes"):
        scores("org/busy")


def test_the_signature_names_the_commit_of_a_revision(hub):
    signature = CometScorer(model="org/model", revision="v1").score(**ROWS).signature
    assert f"|model:org/model|revision:{COMMIT}|" in signature


@pytest.mark.parametrize(
    ("model", "revision", "error", "message"),
    [
        ("org/gated", None, PermissionError, "is gated. Accept its licence"),
        ("org/blocked", None, PermissionError, "refused access to org/blocked .HTTP 403"),
        ("org/missing", None, FileNotFoundError, "neither a local folder nor a model on the Hub"),
        ("org/other", None, FileNotFoundError, "no file hparams.yaml. It is not a COMET model"),
        ("org/model", "v2", FileNotFoundError, "no revision 'v2'"),
    ],
)
def test_a_model_that_cannot_be_had_is_reported_as_what_it_is(hub, model, revision, error, message):
    with pytest.raises(error, match=message):
        scores(model, revision=revision)


def test_offline_the_error_says_what_is_missing_and_how_to_get_it(hub):
    hub.go_offline()
    with pytest.raises(ConnectionError, match=r"cannot be reached.*`refscore download comet`"):
        scores(DEFAULT_MODEL)
    with pytest.raises(ConnectionError, match="`refscore download comet --model org/model --revision v1`"):
        scores("org/model", revision="v1")


@pytest.mark.parametrize("options", [{}, {"model": "org/model", "revision": "v1"}])
def test_one_command_gets_all_that_scoring_needs(hub, models, tmp_path, options):
    folder = hub.server.folder = edited(
        tmp_path / "model", lambda saved: saved["hyper_parameters"].update(pretrained_model="org/encoder")
    )
    shutil.copytree(folder / "encoder", folder, dirs_exist_ok=True)
    gc.collect()  # A model of that name may still be in memory.
    assert run(["download", "comet", *(f"--{name}={value}" for name, value in options.items())]) == 0
    hub.go_offline()
    assert CometScorer(**options).score(**ROWS).scores == pytest.approx(scores(models["regression"]))


def test_an_encoder_that_cannot_be_had_is_told_from_the_model(hub, models, tmp_path):
    folder = edited(
        tmp_path / "model", lambda saved: saved["hyper_parameters"].update(pretrained_model="org/missing")
    )
    remedy = r"of the model's encoder in .*model.org.missing\."
    with pytest.raises(FileNotFoundError, match=remedy):
        scores(folder)
    hub.go_offline()
    with pytest.raises(ConnectionError, match=f"{remedy}.*`refscore download comet --model .*model`"):
        scores(folder)
    shutil.copytree(folder / "encoder", folder / "org" / "missing")
    assert scores(folder) == pytest.approx(scores(models["regression"]))


def test_a_file_that_the_hub_lacks_is_known_to_be_missing_offline(hub, tmp_path):
    """Only then is an encoder's SentencePiece model read in place of its tokenizer.json."""
    for _ in range(2):
        with pytest.raises(MissingFileError):
            find_encoder_file("org/other", "tokenizer.json", tmp_path)
        hub.go_offline()


@pytest.mark.parametrize("variable", OFFLINE_VARIABLES)
def test_either_offline_variable_stops_a_download(hub, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    with pytest.raises(ConnectionError, match=f"{variable} is set"):
        scores("org/never-loaded")
