"""Whole processes of an installed wheel beside sacreBLEU's, and the first call of a Hub module."""

import json
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import write_lines
from benchmarks.harness import Comparison, Figure, Rows, check_agreement, median_run, read_rows, run_process
from benchmarks.installed import Installation

_TEXTS = '["A red kite flies over the beach."], [["A red kite flies over a beach."]]'
_OUR_CALL = f"import refscore; print(refscore.BleuScorer().score({_TEXTS}).score)"
_THEIR_CALL = f"import sacrebleu; print(sacrebleu.corpus_bleu({_TEXTS}).score / 100)"
_HUB_CALL = """
import sys, time
sys.modules["refscore"] = None  # The module then unpacks its own copy.
import evaluate
bleu = evaluate.load(sys.argv[1])
texts = ["A red kite flies over the beach.", "Two dogs play with a red ball in the park."]
start = time.perf_counter()
bleu.compute(predictions=texts, references=[text.replace("red", "blue") for text in texts])
print(time.perf_counter() - start)
"""
_ROUNDS = 5


def commands(folder: Path, step: int = 1) -> tuple[list[str | Path], list[str | Path]]:
    """Write one system's files, and return our arguments and sacreBLEU's command, up to the metrics."""
    rows = read_rows("wmt23_en-de")[::step]
    system = next(iter(rows[0]["predictions"]))
    reference = write_lines(folder / "reference.txt", [row["references"][0] for row in rows])
    output = write_lines(folder / "system.txt", [row["predictions"][system] for row in rows])
    return (
        ["-m", "refscore", "score", output, "--references", reference, "--json", "--metrics"],
        [sys.executable, "-m", "sacrebleu", reference, "-i", output, "-b", "-w", "10", "-m"],
    )


def bleu(folder: Path, installation: Installation) -> Rows:
    ours, theirs = commands(folder)
    rounds = [
        (installation.run_first(*ours, "bleu"), installation.run(*ours, "bleu"), run_process(*theirs, "bleu"))
        for _ in range(_ROUNDS)
    ]
    first, later, peer = map(median_run, zip(*rounds, strict=True))
    for task, done, aim in (("BLEU, first run", first, 1 / 1.5), ("BLEU, later runs", later, 1)):
        check_agreement(task, json.loads(done.output)["bleu"], float(peer.output) / 100)
        yield Comparison(task, "sacreBLEU", done.seconds, peer.seconds, aim)
    yield Figure("BLEU, peak memory", later.megabytes, "MB")
    yield Figure("sacreBLEU, peak memory", peer.megabytes, "MB", is_detail=True)
    yield Figure("BLEU, first run if it must compile", installation.run_bare(*ours, "bleu").seconds, "s")
    yield Figure("BLEU, later runs after compiling", installation.run(*ours, "bleu").seconds, "s")


def three_metrics(folder: Path, installation: Installation) -> Rows:
    # sacreBLEU's TER takes minutes on the whole file.
    step = 1 if os.environ.get("REFSCORE_ALL_DATA") else 10
    ours, theirs = commands(folder, step)
    task, metrics = (
        "BLEU, chrF and TER, first run" + ", every tenth row" * (step > 1),
        ("bleu", "chrf", "ter"),
    )
    first = median_run([installation.run_first(*ours, *metrics) for _ in range(3)])
    peer = run_process(*theirs, *metrics)
    for metric, score in zip(metrics, json.loads(peer.output), strict=True):
        check_agreement(task, json.loads(first.output)[metric], score / 100)
    yield Comparison(task, "sacreBLEU", first.seconds, peer.seconds, 10)


def one_call(installation: Installation) -> Rows:
    rounds = [
        (
            installation.run_first("-c", _OUR_CALL),
            installation.run("-c", _OUR_CALL),
            run_process(sys.executable, "-c", _THEIR_CALL),
        )
        for _ in range(_ROUNDS)
    ]
    first, later, peer = map(median_run, zip(*rounds, strict=True))
    for when, done in (("first run", first), ("later runs", later)):
        task = f"Import and one sentence, {when}"
        check_agreement(task, float(done.output), float(peer.output))
        yield Comparison(task, "sacreBLEU", done.seconds, peer.seconds, is_detail=done is later)


def from_the_hub(folder: Path) -> Rows:
    run_process(sys.executable, "scripts/build_spaces.py", "--out", folder / "spaces")
    empty = dict.fromkeys(("HF_HOME", "NUMBA_CACHE_DIR", "REFSCORE_CACHE"), str(folder / "empty"))
    script = folder / "spaces" / "bleu" / "bleu.py"
    done = run_process(sys.executable, "-c", _HUB_CALL, script, environment=empty | {"HF_HUB_OFFLINE": "1"})
    yield Figure("Hub module, first BLEU of two rows with an empty cache", float(done.output), "s", limit=2)


def run() -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder))
        yield from bleu(Path(folder), installation)
        yield from three_metrics(Path(folder), installation)
        yield from one_call(installation)
        yield from from_the_hub(Path(folder))
