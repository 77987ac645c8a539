"""What the benchmark's sections share: the workloads, the timing method and the table's rows.

A section is a file in this folder whose `run()` yields `Comparison`, `Growth` and `Figure` rows.
`scripts/benchmark.py` runs each in a process of its own.
"""

import gc
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("REFSCORE_SHARED", ROOT.parent / "shared")) / "data"


class Workload(NamedTuple):
    predictions: list[str]
    references: list[list[str]]


@dataclass
class Comparison:
    """Our time beside a peer's, on the same input and with the same scores."""

    COLUMNS: ClassVar = ("Task", "refscore", "Peer", "Time", "Ratio")

    task: str
    peer: str
    ours: float
    theirs: float
    #: A lower ratio is pointed out in the terminal.
    aim: float | None = None
    #: A detail is printed, and left off the page.
    is_detail: bool = False

    def cells(self) -> list[str]:
        ratio = _ratio(self.theirs / self.ours)
        return [self.task, _duration(self.ours), self.peer, _duration(self.theirs), ratio]

    def shortfall(self) -> str:
        return f"BELOW {self.aim:.3g}x" if self.aim and self.theirs / self.ours < self.aim else ""


@dataclass
class Growth:
    """Our time on some rows, on one core, and on ten times as many."""

    COLUMNS: ClassVar = ("Task", "Gain from the second core", "Time at ten times the rows")
    is_detail: ClassVar = False

    task: str
    two_cores: float
    one_core: float
    tenfold: float

    def cells(self) -> list[str]:
        return [self.task, _ratio(self.one_core / self.two_cores), _ratio(self.tenfold / self.two_cores)]

    def shortfall(self) -> str:
        gains_little, grows_fast = self.one_core < 1.5 * self.two_cores, self.tenfold > 12 * self.two_cores
        return " ".join(["BELOW 1.5x"] * gains_little + ["ABOVE 12x"] * grows_fast)


@dataclass
class Figure:
    """Any other measurement, such as peak memory."""

    COLUMNS: ClassVar = ("Task", "Measured")

    task: str
    value: float
    unit: str
    #: A higher value is pointed out in the terminal.
    limit: float | None = None
    is_detail: bool = False

    def cells(self) -> list[str]:
        value = f"{self.value:.0f}" if self.value >= 100 else f"{self.value:.3g}"
        return [self.task, f"{value}%" if self.unit == "%" else f"{value} {self.unit}"]

    def shortfall(self) -> str:
        return f"ABOVE {self.limit:g}" if self.limit and self.value > self.limit else ""


Row = Comparison | Growth | Figure
Rows = Iterator[Row]


def _duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def _ratio(ratio: float) -> str:
    return f"{ratio:.0f}x" if ratio >= 20 else f"{ratio:.1f}x"


def read_rows(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text("utf-8").split("\n") if line]


def workload(name: str) -> Workload:
    """Return "captions", "translation" or "summaries"."""
    if name == "captions":
        rows = read_rows("coco_karpathy_test")
        return Workload([row["predictions"]["system2"] for row in rows], [row["references"] for row in rows])
    rows = read_rows({"translation": "wmt23_en-de", "summaries": "summeval_cnndm"}[name])
    systems = list(rows[0]["predictions"])
    predictions = [row["predictions"][system] for system in systems for row in rows]
    references = [row["references"] for _ in systems for row in rows]
    if name == "summaries":
        predictions = [text.replace(". ", ".\n") for text in predictions]
        references = [[text.replace(". ", ".\n") for text in group] for group in references]
    return Workload(predictions, references)


def median_time(
    call: Callable[[Any], Any], data: Workload | None = None, *, budget: float = 2.0, warm: bool = True
) -> tuple[float, Any]:
    """Return the median seconds of `call(data)`, and its result.

    Each run gets new string objects, so not even their hashes are remembered. There are at least three
    runs, and more until `budget` seconds have passed, except that a run of over six seconds is not repeated.
    `warm` first makes an untimed call, on a few rows if there is `data`.
    """
    if warm:
        call(data and Workload(data.predictions[:20], data.references[:20]))
    encoded = json.dumps(data)
    gc.collect()
    gc.freeze()  # Else each collection would go through all that the peers import.
    times: list[float] = []
    end = time.perf_counter() + budget
    while not times or (times[0] < 6 and (len(times) < 3 or time.perf_counter() < end)):
        fresh = data and Workload(*json.loads(encoded))
        gc.collect()
        start = time.perf_counter()
        result = call(fresh)
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def check_agreement(task: str, ours: float, theirs: float, tolerance: float = 1e-9) -> None:
    """Stop the benchmark if two tools that are being compared gave different scores."""
    if not abs(ours - theirs) <= tolerance:
        raise SystemExit(f"{task}: the scores differ, {ours!r} against {theirs!r}")


class Process(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def median_run(runs: Iterable[Process]) -> Process:
    return statistics.median_low(runs)


# Linux starts a child's peak memory at its parent's, so a small process stands between.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(f"\\n{time.perf_counter() - start} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}")
"""


def run_process(*command: str | Path, environment: Mapping[str, str] | None = None) -> Process:
    """Run a command in the repository's root, and return its wall time, peak memory and output."""
    done = subprocess.run(
        [sys.executable, "-c", _WATCHER, *map(str, command)],
        # Python may keep bytecode, as it does for an installed package.
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "", **(environment or {})},
        cwd=ROOT,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    output, _, last = done.stdout.rstrip().rpartition("\n")
    seconds, peak = map(float, last.split())
    return Process(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), output.strip())
