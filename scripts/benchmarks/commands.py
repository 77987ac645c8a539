"""The command line as whole processes: comparing systems, and streaming a million rows."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import (
    Comparison,
    Figure,
    Process,
    Rows,
    Workload,
    check_agreement,
    median_run,
    read_rows,
    run_process,
    workload,
)
from benchmarks.scale import grow

_REFSCORE = (sys.executable, "-m", "refscore")
_STREAMED_METRICS = ("--metrics", "bleu", "rouge", "meteor", "cider_d")


def write_lines(path: Path, texts: list[str]) -> Path:
    # One system starts with a byte order mark, which sacreBLEU would take for part of a word.
    path.write_text("".join(" ".join(text.lstrip("\ufeff").split()) + "\n" for text in texts), "utf-8")
    return path


def write_rows(path: Path, data: Workload) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for id, (prediction, references) in enumerate(zip(*data, strict=True)):
            print(json.dumps({"id": id, "prediction": prediction, "references": references}), file=file)
    return path


def _median_runs(*commands: list[str | Path]) -> list[Process]:
    """Run the commands in turn, three times."""
    rounds = [[run_process(*command) for command in commands] for _ in range(3)]
    return list(map(median_run, zip(*rounds, strict=True)))


def compare_systems(folder: Path) -> Rows:
    rows = read_rows("wmt23_en-de")
    names = list(rows[0]["predictions"])
    reference = write_lines(folder / "reference.txt", [row["references"][0] for row in rows])
    files = [
        write_lines(folder / f"{name}.txt", [row["predictions"][name] for row in rows]) for name in names
    ]

    our_flags = ("--metrics", "bleu", "--variant", "sacrebleu", "--json")
    their_flags = ("--metrics", "bleu", "--paired-bs", "--format", "json", "--quiet")
    ours, theirs = _median_runs(
        [*_REFSCORE, "compare", *files, "--references", reference, *our_flags],
        [sys.executable, "-m", "sacrebleu", reference, "--input", *files, *their_flags],
    )
    task = f"`compare`, {len(names)} systems, 1,000 resamples"
    estimates = json.loads(ours.output)["systems"].values()
    for estimate, system in zip(estimates, json.loads(theirs.output), strict=True):
        check_agreement(task, estimate["bleu"]["score"], system["BLEU"]["score"] / 100)
    yield Comparison(task, "sacreBLEU", ours.seconds, theirs.seconds, aim=2)


def stream_captions(folder: Path, times: int = 200) -> Rows:
    data = grow(workload("captions"), times)
    path, task = write_rows(folder / "captions.jsonl", data), f"`score`, {len(data.predictions):,} captions"
    del data
    done = run_process(*_REFSCORE, "score", path, *_STREAMED_METRICS)
    yield Figure(f"{task}, four metrics", done.seconds, "s")
    yield Figure("Its peak memory", done.megabytes, "MB", 2000)


def run() -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        yield from compare_systems(Path(folder))
        yield from stream_captions(Path(folder))
