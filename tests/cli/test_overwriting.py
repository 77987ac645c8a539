"""No output replaces a file that the command reads, and a rewritten file keeps its permissions."""

import os
import stat
from pathlib import Path

import pytest

from refscore._runtime.storage import atomic_path
from tests.cli.samples import CAPTIONS, save

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
LINES = "a red kite flies\na dog runs home\n"


@pytest.fixture
def redirect():
    """Return a function that makes a file this process's standard input, as the shell's < does."""
    original = os.dup(0)

    def to(path):
        with open(path, "rb") as file:
            os.dup2(file.fileno(), 0)
        return Path(path).read_bytes()

    yield to
    os.dup2(original, 0)
    os.close(original)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("hyp.txt", "score - --references ref.txt --output hyp.txt"),
        ("hyp.txt", "score --references ref.txt --output hyp.txt"),
        ("hyp.tsv", "score - --references ref.txt --segments hyp.tsv"),
        ("hyp.txt", "mbr - --num-samples 2 -o hyp.txt"),
    ],
)
def test_standard_input_is_not_overwritten(cli, redirect, name, command):
    save("ref.txt", LINES)
    assert "also reads it" in cli.error(command, stdin=redirect(save(name, LINES)))
    assert Path(name).read_text() == LINES


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_by_any_name(cli, link):
    link(save("hyp.txt", LINES), "other.txt")
    assert "also reads it" in cli.error("score hyp.txt -r hyp.txt -o other.txt")


@pytest.mark.parametrize(
    "command",
    [
        "score rows.jsonl -m cider_d --option idf=table.json --output table.json",
        "compare rows.jsonl -m cider_d --option cider_d.idf=./table.json --output table.json",
        "mbr hyp.txt --num-samples 2 -m cider_d --option idf=table.json -o table.json",
        "idf rows.jsonl --option idf=table.json --output table.json",
    ],
)
def test_a_file_that_an_option_names_is_not_overwritten(cli, command):
    save("rows.jsonl", CAPTIONS.read_bytes())
    save("hyp.txt", LINES)
    assert cli("idf rows.jsonl --output table.json").status == 0
    table = Path("table.json").read_bytes()
    assert "also reads it" in cli.error(command)
    assert Path("table.json").read_bytes() == table


def test_idf_replaces_only_a_table(cli):
    save("systems.jsonl", LINES)
    assert "not an IDF table" in cli.error("idf --output systems.jsonl", CAPTIONS)
    assert Path("systems.jsonl").read_text() == LINES
    assert [cli("idf --output a.idf", CAPTIONS).status for _ in range(2)] == [0, 0]


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
@pytest.mark.parametrize("command", ["score -m bleu --output", "score -m bleu --segments", "idf --output"])
def test_a_rewritten_file_keeps_its_mode(cli, command, mode):
    path = Path(save("out.csv", ""))
    path.chmod(mode)
    assert cli(command, path, CAPTIONS).status == 0
    assert path.stat().st_size
    assert stat.S_IMODE(path.stat().st_mode) == mode


@posix
def test_a_private_file_is_private_while_it_is_rewritten(tmp_path):
    (tmp_path / "private").touch(0o600)
    with atomic_path(tmp_path / "private") as temporary:
        temporary.write_text("secret")
        assert stat.S_IMODE(temporary.stat().st_mode) == 0o600
