"""A program that follows the release's docs keeps working. `record.py` made the fixtures, from the release.

Names, arguments, keys, flags, warnings and lines of `correlate` may be added. Nothing is removed or changed.
"""

import json
import re

import pytest

import refscore
from tests.released import record

_LONG_NUMBER = re.compile(r"\d\.\d{9,}")
# A warning under a saved table: in text, Markdown or LaTeX.
_WARNING = re.compile(r"(?m)^(Warning: .*|Warning\\: .*\n|\\par\{\\footnotesize Warning: .*)\n")
_BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def each_in(fixture):
    content = json.loads((record.HERE / f"{fixture}.json").read_text(encoding="utf-8"))
    return pytest.mark.parametrize(("name", "released"), content.items(), ids=list(content))


def assert_holds(now, released, where=""):
    """Objects may have more keys than they had."""
    if isinstance(released, dict):
        assert [key for key in released if key not in now] == [], where
        for key, value in released.items():
            assert_holds(now[key], value, f"{where}/{key}")
    elif isinstance(released, list):
        assert len(now) == len(released), where
        for ours, theirs in zip(now, released, strict=True):
            assert_holds(ours, theirs, where)
    else:
        assert type(now) is type(released), where
        assert now == (pytest.approx(released, abs=1e-12) if isinstance(now, float) else released), where


def assert_takes_the_same_calls(now, released, where):
    by_position = [each[0] for each in released if each[1] in _BY_POSITION]
    assert [each[0] for each in now if each[1] in _BY_POSITION][: len(by_position)] == by_position, where
    defaults = {name: default for name, _, default in now}
    for name, _, default in released:
        assert name in defaults, f"{where} lost {name}"
        assert default in (None, record.ANY_DEFAULT, defaults.pop(name)), (
            f"{where} has another default for {name}"
        )
    required = [name for name, kind, default in now if name in defaults and not default and "VAR" not in kind]
    assert required == [], where


@each_in("names")
def test_names_and_signatures(name, released):
    value = record.find(name) if ":" in name else record.results()[name]
    now = record.describe(value if ":" in name else type(value))
    assert [member for member in released if member not in now and not hasattr(value, member)] == []
    for member, parameters in released.items():
        if parameters is not None:
            assert_takes_the_same_calls(now[member], parameters, f"{name}.{member}")


@each_in("options")
def test_options_and_variants(name, released):
    now = record.options(getattr(refscore, name), released["options"].__contains__)
    assert_holds(now["options"], released["options"])
    assert now["variants"][0] == released["variants"][0]
    assert set(now["variants"]) >= set(released["variants"])


@each_in("results")
def test_result_keys_and_values(name, released):
    now = json.dumps(record.as_dicts(record.results()[name]))
    assert_holds(json.loads(record.unversioned(now)), released)


@each_in("flags")
def test_flags(name, released, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    assert set(released) - set(record.flags(name)) == set()


@each_in("outputs")
def test_output(name, released, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "110")
    now = record.outcome(name)
    assert now.keys() == released.keys()
    assert now["status"] == released["status"]
    for stream in released.keys() - {"status"}:
        ours, theirs = now[stream], released[stream]
        if theirs[0].startswith("{"):
            assert_holds(*([json.loads(line) for line in lines if line] for lines in (ours, theirs)))
            continue
        ours = _WARNING.sub("", "\n".join(ours)).split("\n")
        ours, theirs = map(_rounded, (ours, theirs))
        if name.startswith("correlate"):
            remaining = iter(ours)
            assert [line for line in theirs if line not in remaining] == []
        else:
            assert ours == theirs


def _rounded(lines):
    """The last digits depend on the order of a sum."""
    return [_LONG_NUMBER.sub(lambda found: f"{float(found[0]):.9f}", line) for line in lines]
