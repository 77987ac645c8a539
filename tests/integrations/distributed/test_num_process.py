"""`evaluate`'s num_process and process_id. Modules meet only on disk, so threads can stand for processes."""

import json
import multiprocessing
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import evaluate
import pytest

import refscore
from refscore.integrations.evaluate import exchange
from tests.integrations.distributed.corpus import COUNTED, ROWS, alone, take
from tests.support import ROOT


def load(folder, process_id, name="cider_d", **options):
    options = {"num_process": 2, "timeout": 60, **options}
    return refscore.load(name, process_id=process_id, cache_dir=str(folder), details=True, **options)


def columns(rows):
    return dict(zip(["predictions", "references"], take(rows), strict=False))


def compute(module, rows=None, **options):
    return lambda: module.compute(**({} if rows is None else columns(rows)), **options)


def together(*calls):
    """Run the calls at once, and return each one's result or error."""
    with ThreadPoolExecutor(len(calls)) as pool:
        futures = [pool.submit(call) for call in calls]
    return [future.exception() or future.result() for future in futures]


def wait_for(folder, pattern):
    for _ in range(6000):
        if any(folder.rglob(pattern)):
            return
        time.sleep(0.01)
    raise AssertionError(f"no {pattern} appeared")


@pytest.mark.parametrize("name", COUNTED)
def test_rounds_need_no_barrier(tmp_path, name):
    def rounds(process_id):
        module, results = load(tmp_path, process_id, name, num_process=3), []
        for cut in range(0, 12, 2):
            rows = [range(cut), range(cut, 10), range(10, 11 + cut)][process_id]
            module.add_batch(**columns(rows[:1]))
            results.append(module.compute(**columns(rows[1:])))
        return results

    first, *others = together(*(lambda i=i: rounds(i) for i in range(3)))
    assert first == [alone(name, range(11 + cut)) for cut in range(0, 12, 2)]
    assert others == [[None] * 6] * 2
    assert {path.suffix for path in tmp_path.rglob("*") if path.is_file()} <= {".lock"}


def test_rows_that_were_taken_do_not_answer_the_next_call(tmp_path, monkeypatch):
    read, write, answers = exchange._read, exchange._write, []

    def read_late(path):
        # Process 1 stalls after its first answer, until process 0 has begun the next round.
        if path.name == "call" and len(answers) == 1:
            (tmp_path / "stalled").touch()
            wait_for(tmp_path, "scored")
            wait_for(tmp_path, "call")
        elif path.suffix == ".rows":
            wait_for(tmp_path, "stalled")
        return read(path)

    def write_and_record(path, message):
        if path.suffix == ".rows":
            answers.append(message["round"])
        write(path, message)

    def first():
        module = load(tmp_path, 0)
        result = module.compute(**columns(range(3)))
        (tmp_path / "scored").touch()
        return [result, module.compute(**columns(range(3)))]

    def second():
        module = load(tmp_path, 1)
        return [module.compute(**columns(range(3, stop))) for stop in (5, 9)]

    monkeypatch.setattr(exchange, "_read", read_late)
    monkeypatch.setattr(exchange, "_write", write_and_record)
    assert together(first, second) == [[alone("cider_d", range(stop)) for stop in (5, 9)], [None, None]]
    assert answers == [1, 2]


def test_a_module_may_be_loaded_again_for_each_round(tmp_path):
    for stop in (5, 9):
        results = together(compute(load(tmp_path, 0), range(3)), compute(load(tmp_path, 1), range(3, stop)))
        assert results == [alone("cider_d", range(stop)), None]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_real_processes_ignore_what_a_killed_run_left(tmp_path):
    def start(process_id, rows):
        options = {"num_process": 3, "process_id": process_id, "cache_dir": str(tmp_path), "details": True}
        module = evaluate.load(str(ROOT / "metrics" / "bleu"), **options)
        process = multiprocessing.get_context("fork").Process(target=compute(module, rows), daemon=True)
        process.start()
        return process

    killed = [start(0, [0]), start(1, [20, 21])]
    wait_for(tmp_path, "*.rows")
    for process in killed:
        process.kill()
        process.join()
    (stale,) = tmp_path.rglob("*.rows")
    assert json.loads(stale.read_text())["given"][0] == take([20, 21])[0]

    others = [start(2, range(9, ROWS))]
    wait_for(tmp_path, "*-2.rows")  # It has answered the dead process's call.
    others.append(start(1, range(4, 9)))
    assert compute(load(tmp_path, 0, "bleu", num_process=3), range(4))() == alone("bleu")
    for process in others:
        process.join()
        assert process.exitcode == 0


@pytest.mark.parametrize("process_id", [0, 1])
def test_a_process_alone_times_out_and_keeps_its_rows(tmp_path, process_id):
    module = load(tmp_path, process_id, timeout=0.05)
    module.add_batch(**columns(range(3)))
    with pytest.raises(TimeoutError, match=f"(?i)process {1 - process_id}.*timeout=0.05"):
        module.compute()
    assert len(module) == 3


@pytest.mark.parametrize("early", [0, 1])
def test_a_late_process_does_not_join_the_next_round(tmp_path, early):
    modules = [load(tmp_path, 0), load(tmp_path, 1)]
    modules[early]._exchange.timeout = 0
    with pytest.raises(TimeoutError):
        compute(modules[early], [20])()
    modules[early]._exchange.timeout = 60

    def late():
        with pytest.raises(ValueError, match="Every process must call compute"):
            compute(modules[1 - early], [21, 22])()
        return compute(modules[1 - early], [1 - early])()

    calls = [compute(modules[early], [early]), late]
    assert together(calls[early], calls[1 - early]) == [alone("cider_d", [0, 1]), None]


@pytest.mark.parametrize("culprit", [0, 1, 2])
def test_bad_input_fails_everywhere_and_loses_nothing(tmp_path, culprit):
    modules = [load(tmp_path, i, num_process=3) for i in range(3)]
    for i, module in enumerate(modules):
        module.add_batch(**columns([i]))
    calls = [compute(module) for module in modules]
    calls[culprit] = compute(modules[culprit], predictions=[None], references=["a"])
    assert all("predictions[0] must be a string" in str(error) for error in together(*calls))
    assert together(*map(compute, modules)) == [alone("cider_d", range(3)), None, None]


def test_added_rows_of_all_processes_outlive_a_failed_scoring(tmp_path):
    first, second = load(tmp_path, 0), load(tmp_path, 1)
    second.add_batch(**columns([1]))
    error, nothing = together(compute(first), compute(second))
    assert "a single row" in str(error)
    assert nothing is None
    assert together(compute(first, [0]), compute(second, [2])) == [alone("cider_d", range(3)), None]


def test_runs_are_kept_apart_by_experiment_id(tmp_path):
    calls = [compute(load(tmp_path, i % 2, experiment_id=f"../{i // 2}"), [i]) for i in range(4)]
    assert together(*calls) == [alone("cider_d", [0, 1]), None, alone("cider_d", [2, 3]), None]


def test_two_live_processes_with_one_id_are_refused(tmp_path):
    def intruder():
        wait_for(tmp_path, "call")
        with pytest.raises(ValueError, match="experiment_id"):
            compute(load(tmp_path, 0), [5])()
        return compute(load(tmp_path, 1), [1])()

    assert together(compute(load(tmp_path, 0), [0]), intruder) == [alone("cider_d", [0, 1]), None]


def test_one_process_writes_nothing(tmp_path):
    assert compute(load(tmp_path, 0, num_process=1), range(ROWS))() == alone("cider_d")
    assert not any(tmp_path.iterdir())


def test_files_that_windows_holds_for_a_moment_lose_no_round(tmp_path, monkeypatch):
    refused = set()

    def busy_at_first(function, which):
        def call(*arguments, **options):
            path = os.fspath(arguments[which])
            if path.endswith(("call", ".rows", ".receipt")) and (function, path) not in refused:
                refused.add((function, path))
                raise PermissionError(13, "The file is being used by another process", path)
            return function(*arguments, **options)

        return call

    monkeypatch.setattr(os, "replace", busy_at_first(os.replace, 1))
    for name in ("unlink", "read_bytes"):
        monkeypatch.setattr(Path, name, busy_at_first(getattr(Path, name), 0))
    results = together(compute(load(tmp_path, 0), range(4)), compute(load(tmp_path, 1), range(4, 9)))
    assert results == [alone("cider_d", range(9)), None]
    assert len({function for function, _ in refused}) == 3
