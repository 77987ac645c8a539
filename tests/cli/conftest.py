"""Running the command line in this process, in a scratch folder."""

import io
import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from refscore.cli.app import run


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Cli:
    def __init__(self, capsys, monkeypatch):
        self._capsys = capsys
        self._monkeypatch = monkeypatch

    def __call__(self, command, *more, stdin=b""):
        """Run `command`, which is split at spaces, and then `more`, which is not."""
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = run([*command.split(), *map(str, more)])
        out, err = self._capsys.readouterr()
        #: The line that says what was read, which `err` leaves out.
        self.read = "".join(re.findall(r"(?m)^Read: .*\n", err))
        return Outcome(status, out, err.replace(self.read, ""))

    def json(self, command, *more, warns=None, **options):
        """Return the JSON of a run that succeeds, with the expected warning or with none."""
        status, out, err = self(command, *more, "--json", **options)
        assert status == 0, err
        assert warns in err if warns else not err, err
        return json.loads(out)

    def error(self, command, *more, **options):
        """Return the message of a run that fails cleanly."""
        before = set(Path().iterdir())
        status, out, err = self(command, *more, **options)
        assert (status, out) == (1, "")
        assert set(Path().iterdir()) == before
        assert "Traceback" not in err
        return err[err.index("Error: ") :]


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "110")
    return Cli(capsys, monkeypatch)
