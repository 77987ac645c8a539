"""Finding, downloading and indexing Meteor 1.5's files. Downloads come from a server of our own."""

import gzip
import hashlib
import json
import os
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from refscore import MeteorScorer
from refscore.scorers.meteor import paraphrases, resources
from tests.scorers.meteor.jar import official_folder, write_table

ROW = ["it rains a lot"], ["it rains very much"]
_CHILD = """
import json, sys
from refscore.scorers.meteor import resources
resources.JAR, resources.ENGLISH_TABLE = (resources.OfficialFile(*file) for file in json.loads(sys.argv[1]))
print("started", flush=True)
sys.stdin.readline()
resources.download()
print(len(resources.english_paraphrases(None).trie.paraphrases))
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:]
        self.server.requests.append(name)
        body = (self.server.folder / name).read_bytes()
        fault = self.server.faults.pop(0) if self.server.faults else None
        self.send_response(404 if fault == "missing" else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:20], "altered": body[::-1]}.get(fault, body))

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REFSCORE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "meteor"


@pytest.fixture
def server(tmp_path, monkeypatch, cache):
    """Serve a small jar and table in place of the official ones, to a machine without pycocoevalcap."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.folder, server.requests, server.faults = tmp_path / "served", [], []
    server.folder.mkdir()
    write_table(server.folder / "paraphrase-en.gz", [("a lot", "very much"), ("a lot of", "many")])
    with zipfile.ZipFile(server.folder / "meteor-1.5.jar", "w") as jar:
        jar.writestr("function/english.words", "a\nit\n")
        jar.writestr("nonbreaking/english.prefixes", "Mr\n")
    for attribute in ("JAR", "ENGLISH_TABLE"):
        name = getattr(resources, attribute).name
        body, url = (server.folder / name).read_bytes(), f"http://127.0.0.1:{server.server_port}/{name}"
        file = resources.OfficialFile(name, hashlib.sha256(body).hexdigest(), (url,))
        monkeypatch.setattr(resources, attribute, file)
    monkeypatch.setitem(sys.modules, "pycocoevalcap", None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for switch in ("HF_HUB_OFFLINE", "HF_EVALUATE_OFFLINE", "HF_DATASETS_OFFLINE"):
        monkeypatch.delenv(switch, raising=False)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def uses_the_table(**options):
    return MeteorScorer("1.5", **options).score(*ROW).sums["prediction_paraphrase_content"] == 1


def stored(cache):
    return sorted(path.suffix for path in cache.iterdir() if path.suffix != ".lock")


def test_files_are_downloaded_once_on_first_use(server):
    MeteorScorer("1.5")
    assert not resources.is_ready()
    assert not server.requests
    assert uses_the_table()
    assert uses_the_table()
    assert resources.is_ready()
    assert sorted(server.requests) == ["meteor-1.5.jar", "paraphrase-en.gz"]


@pytest.mark.parametrize("fault", ["cut", "altered", "missing"])
def test_a_bad_download_is_tried_again_and_never_kept(server, cache, fault):
    server.faults = [fault, fault]
    with pytest.raises(FileNotFoundError, match=r"meteor-1\.5\.jar.*resources="):
        resources.download()
    assert stored(cache) == []
    server.faults = [fault, None, fault]
    assert resources.download() == cache
    assert uses_the_table()


def test_a_missing_table_is_an_error_and_not_another_score(server, monkeypatch):
    resources.jar_member("function/english.words", None)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(FileNotFoundError, match=r"paraphrase-en\.gz.*HF_HUB_OFFLINE"):
        uses_the_table()
    assert server.requests == ["meteor-1.5.jar"]
    assert MeteorScorer("paper").score(*ROW).score > 0


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-1], *(lambda data, at=at: flip(data, at) for at in (3, 33, -2))],
)
def test_damaged_files_in_the_cache_are_replaced(server, cache, damage):
    resources.download()
    intact = {path: path.read_bytes() for path in cache.iterdir() if path.suffix != ".lock"}
    for path, data in intact.items():
        path.unlink()
        path.write_bytes(damage(data))
        os.utime(path, (1, 1))
    assert uses_the_table()
    assert {path: path.read_bytes() for path in intact} == intact


def test_interrupted_indexing_leaves_nothing_behind(server, cache, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    resources.download()
    (index,) = cache.glob("*.index")
    index.rename(cache / f".{index.name}.killed.part")
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", interrupt)
        with pytest.raises(KeyboardInterrupt):
            resources.download()
    assert stored(cache) == [".gz", ".jar"]
    assert not resources.is_ready()
    assert uses_the_table()


def test_two_processes_that_start_together_share_the_work(server, cache):
    hidden = 'import sys; sys.modules["pycocoevalcap"] = None'
    command = [sys.executable, "-c", hidden + _CHILD, json.dumps([resources.JAR, resources.ENGLISH_TABLE])]
    children = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(2)]
    for child in children:
        child.stdout.readline()
    for child in children:
        child.stdin.write(b"\n")
        child.stdin.flush()
    assert [child.communicate()[0].strip() for child in children] == [b"2", b"2"]
    assert sorted(server.requests) == ["meteor-1.5.jar", "paraphrase-en.gz"]
    assert stored(cache) == [".gz", ".index", ".jar"]


def test_a_named_folder_is_the_only_place_looked_in(server):
    assert uses_the_table(resources=server.folder)
    table = server.folder / "paraphrase-en.gz"
    table.write_bytes(table.read_bytes()[:-1])
    with pytest.raises(ValueError, match="damaged"):
        uses_the_table(resources=server.folder)
    table.unlink()
    with pytest.raises(FileNotFoundError, match=r"paraphrase-en\.gz is not in"):
        uses_the_table(resources=server.folder)
    assert not server.requests


def test_download_from_a_folder_serves_later_calls(server, tmp_path):
    resources.download(server.folder)
    server.folder = server.folder.rename(tmp_path / "moved")
    assert resources.is_ready()
    assert uses_the_table()
    assert not server.requests


def test_another_build_of_the_jar_and_its_other_tables(cache, tmp_path):
    with zipfile.ZipFile(official_folder() / "meteor-1.5.jar") as official:
        lists = {
            name: official.read(name) for name in official.namelist() if name.endswith(("words", "prefixes"))
        }
    with zipfile.ZipFile(tmp_path / "meteor-1.5.jar", "w") as jar:
        for name, data in lists.items():
            jar.writestr(name, data)
    (tmp_path / "data").mkdir()
    write_table(tmp_path / "data" / "paraphrase-de.gz", [("in dem", "im")])
    result = MeteorScorer("1.5", lang="de", resources=tmp_path).score(["im Haus"], ["in dem Haus"])
    assert result.sums["complete"] == 1
    assert "|table:" in result.signature


def test_a_cache_that_cannot_be_written_names_the_fix(server, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("REFSCORE_CACHE", str(tmp_path / "file" / "cache"))
    with pytest.raises(OSError, match="Set REFSCORE_CACHE"):
        resources.download(server.folder)


@pytest.mark.parametrize(
    "content",
    [
        b"not gzipped",
        gzip.compress(b"0.5\na\nb\n")[:-6],
        *map(gzip.compress, [b"", b"0.5\na\n", b"a\nb\nc\n", b"0.5\n\xff\nb\n"]),
    ],
    ids=["plain", "truncated", "empty", "incomplete", "no probability", "not UTF-8"],
)
def test_a_file_that_is_no_table_is_refused(tmp_path, content):
    (tmp_path / "table.gz").write_bytes(content)
    with pytest.raises(ValueError, match="is not a Meteor paraphrase table"):
        paraphrases.build_index(tmp_path / "table.gz", tmp_path / "index")
    assert not (tmp_path / "index").exists()
