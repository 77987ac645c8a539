"""Stanza's files: broken downloads, and the format that torch no longer reads."""

import hashlib
import json
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from refscore.scorers.spice.stanza_parser import StanzaParser

WORDS = [["a", "red", "bus"]]


@pytest.fixture
def served(tiny_folder, tmp_path, monkeypatch):
    """Return the folder of a stand-in for Stanza's hosts. Models are downloaded to tmp_path/models."""
    import stanza

    folder, models = tmp_path / "served", {}
    for path in tiny_folder.glob("en/*/tiny.pt"):
        (folder / path.parent.name).mkdir(parents=True)
        (folder / path.parent.name / path.name).write_bytes(path.read_bytes())
        models[path.parent.name] = {"tiny": {"md5": hashlib.md5(path.read_bytes()).hexdigest()}}
    english = {"lang_name": "English", "packages": {"default": dict.fromkeys(models, "tiny")}, **models}
    (folder / "resources_test.json").write_text(json.dumps({"en": english, "url": "unused"}))

    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        hosts = {"resources_url": url, "resources_version": "test", "model_url": url + "/{filename}"}
        monkeypatch.setattr(stanza, "download", partial(stanza.download, **hosts))
        monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path / "models"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        for switch in ("HF_HUB_OFFLINE", "HF_EVALUATE_OFFLINE"):
            monkeypatch.delenv(switch, raising=False)
        yield folder
        server.shutdown()


def test_a_broken_download_is_not_used_and_one_found_later_is_fetched_again(served, tmp_path):
    source, kept = served / "depparse" / "tiny.pt", tmp_path / "models" / "en" / "depparse" / "tiny.pt"
    whole = source.read_bytes()
    source.write_bytes(whole[:1000])
    with pytest.raises(OSError, match=r"\A.*could not be downloaded \(md5 .* try again.*\Z"):
        next(StanzaParser().parse(WORDS))
    assert not StanzaParser().status().ready

    source.write_bytes(whole)
    signature = StanzaParser().signature
    kept.write_bytes(whole[:1000])
    assert StanzaParser().signature == signature
    assert kept.read_bytes() == whole


def test_stanza_is_given_only_zip_archives_and_no_apple_gpu(tiny_folder, monkeypatch):
    import torch

    load, formats = torch.load, []

    def recording(path, *arguments, **options):
        formats.append((zipfile.is_zipfile(path), options.get("weights_only")))
        return load(path, *arguments, **options)

    monkeypatch.setattr(torch, "load", recording)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    parser = StanzaParser(model_dir=str(tiny_folder))
    assert [token.head for token in parser.annotate(WORDS)[0]] == [3, 3, 0]
    assert set(formats) == {(True, True)}
    assert parser._pipeline.device == "cpu"
