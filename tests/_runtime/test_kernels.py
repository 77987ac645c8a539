"""How kernels are compiled, stored and called: never stale or damaged code, and never on other types."""

import importlib.util
import os
import subprocess
import sys
import tempfile
import threading

import numpy as np
import pytest

from refscore._runtime.kernels import run_in_blocks
from refscore._runtime.native import jit

SOURCE = """
from typing import NamedTuple
import numpy as np
from refscore._runtime.kernels import *

STEP, WEIGHTS = 1, np.array([2, 3])

class Span(NamedTuple):
    values: Ids
    stop: int

@subkernel
def shifted(value):
    return value + STEP

@kernel
def weigh(value: int) -> int:
    return shifted(value) * WEIGHTS[0]

@kernel
def mix(span: Span, table: Table[Floats], scale: np.float32, negate: bool, word: np.uint64) -> float:
    scratch = np.zeros(span.stop)
    for i in range(span.stop):
        scratch[i] = span.values[i] * scale
    table[1, 0] = count_ones(word) + 100 * trailing_zeros(word)
    return -scratch[span.stop - 1] if negate else scratch[0]

@kernel
def read(data: Bytes, at: int) -> np.uint64:
    prefetch(data, 1 << 40)
    return eight_bytes(data, at) if at else np.uint64(data[8])
"""


def load(folder, source=SOURCE, name="example"):
    (folder / "example.py").write_text(source)
    spec = importlib.util.spec_from_file_location(name, folder / "example.py")
    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module
    exec(compile(source, spec.origin, "exec"), vars(module))
    return module


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "caches", lambda: [tmp_path / "cache"])
    return tmp_path / "cache"


def stamps(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*")}


def test_arguments_of_every_kind_arrive(tmp_path):
    module, table = load(tmp_path), np.zeros((2, 3))
    span = module.Span(np.array([4, 5, 6], np.int32), 3)
    assert module.mix(span, table, 0.5, True, np.uint64(2**63 + 8)) == -3.0
    assert module.mix(span, table, 2, False, 2**63 + 8) == 8.0
    assert table.tolist() == [[0, 0, 0], [302, 0, 0]]
    with pytest.raises(MemoryError):
        module.mix(span._replace(stop=2**58), table, 1, False, 0)
    span.values.flags.writeable = False
    assert module.mix(span, table, 1, False, 0) == 4.0


@pytest.mark.parametrize(
    ("position", "wrong"),
    [
        (0, (np.zeros(3, np.int32), 3)),
        (1, np.zeros((2, 3), np.float32)),
        (1, np.zeros((2, 3), ">f8")),
        (1, np.zeros(6)),
        (1, np.zeros((3, 2)).T),
        (1, np.zeros((2, 6))[:, ::2]),
        (1, [[0.0], [0.0]]),
        (2, "1"),
        (4, 1.5),
        (4, -1),
    ],
)
def test_an_argument_of_another_type_is_refused(tmp_path, position, wrong):
    module = load(tmp_path)
    arguments = [module.Span(np.zeros(3, np.int32), 3), np.zeros((2, 3)), 1.0, True, 1]
    with pytest.raises(TypeError, match="kernel mix"):
        module.mix(*arguments[:-1])
    arguments[position] = wrong
    with pytest.raises(TypeError, match="kernel mix"):
        module.mix(*arguments)


def test_bounds_are_checked_on_request(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    read, data = load(tmp_path).read, np.arange(9, dtype=np.uint8)
    assert (read(data, 0), read(data, 1)) == (8, 0x0807060504030201)
    for arguments in [(data[:8], 0), (data, 2), (data, -1)]:
        with pytest.raises(IndexError):
            read(*arguments)


def test_processes_share_one_cache_and_leave_nothing_else(tmp_path):
    load(tmp_path)
    code = """
import example, numpy as np
assert example.mix(example.Span(np.ones(1, np.int32), 1), np.zeros((2, 1)), 3, True, 0) == -3
"""
    folder = tmp_path / "cache"
    start = {"args": [sys.executable, "-c", code], "cwd": tmp_path}
    start["env"] = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    assert [process.wait() for process in [subprocess.Popen(**start) for _ in range(2)]] == [0, 0]
    before = stamps(folder)
    assert [path.parent.name for path in sorted(before)] == ["cache", "refscore", "kernels"]
    subprocess.run(**start, check=True)
    assert stamps(folder) == before


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("value + STEP", "value - STEP", 8), ("= 1, np", "= 2, np", 14), ("[2, 3]", "[3, 3]", 18)],
)
def test_a_change_to_anything_that_a_kernel_uses_takes_effect(tmp_path, cache, old, new, expected):
    before = load(tmp_path)
    after = load(tmp_path, SOURCE.replace(old, new))
    assert (before.weigh(5), after.weigh(5)) == (12, expected)


def test_other_changes_and_another_module_name_reuse_the_code(tmp_path, cache):
    load(tmp_path).weigh(5)
    before = stamps(cache)
    assert load(tmp_path, "# Moved.\n" + SOURCE.replace("1 << 40", "7"), "other").weigh(5) == 12
    assert stamps(cache) == before != {}


def test_a_damaged_file_is_rebuilt(tmp_path, cache):
    load(tmp_path).weigh(5)
    (path,) = cache.iterdir()
    sound = path.read_bytes()
    assert len(path.name) < 32
    for damaged in (b"", sound[:-40], sound[:200] + bytes([sound[200] ^ 1]) + sound[201:]):
        path.write_bytes(damaged)
        assert load(tmp_path).weigh(5) == 12
        assert path.read_bytes() != damaged
        assert jit.read(path.name, cache) is not None


def test_kernels_run_when_no_cache_can_be_written(tmp_path, cache):
    cache.write_text("Permissions do not stop root, but a file in the folder's place does.")
    assert load(tmp_path).weigh(5) == 12


def test_kernels_run_without_a_temporary_folder(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert load(tmp_path).weigh(5) == 12


def test_a_cache_that_cannot_be_written_is_still_read(tmp_path, cache, monkeypatch):
    load(tmp_path).weigh(5)
    written = []
    monkeypatch.setattr(jit, "write", lambda name, *_: written.append(name))
    assert (load(tmp_path).weigh(5), written) == (12, [])


def test_blocks_cover_the_rows_once_and_the_first_error_is_raised(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "3")
    seen, threads = [], threading.active_count()
    run_in_blocks(lambda start, stop: seen.extend(range(start, stop)), 100, 10**6)
    assert sorted(seen) == list(range(100))

    def fail(start, stop):
        if stop > 40:
            raise ValueError(max(start, 40))

    with pytest.raises(ValueError, match=r"^40$"):
        run_in_blocks(fail, 100, 10**6)
    assert threading.active_count() == threads
