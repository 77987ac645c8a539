"""Long input: the same result block by block, in flat memory, and stopping on request."""

import gzip
import os
import signal
import subprocess
import sys
import time
import weakref
from functools import partialmethod
from pathlib import Path

import pytest

from refscore.io.languages import LanguageReader
from refscore.scorers.bleu.scorer import BleuScorer
from refscore.text.tokenizers.ptb.tokenizer import PtbTokenizer
from tests.cli.samples import CAPTIONS, SYSTEMS, jsonl, save
from tests.support import read_jsonl


def read_in_blocks(monkeypatch, rows):
    monkeypatch.setattr(LanguageReader, "blocks", partialmethod(LanguageReader.blocks, rows=rows))


@pytest.fixture
def small_blocks(monkeypatch):
    read_in_blocks(monkeypatch, 5)


def spy(monkeypatch, owner, name, note):
    """Return a list that gets `note(argument)` for each call of a method."""
    notes, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda self, given: notes.append(note(given)) or method(self, given))
    return notes


@pytest.mark.parametrize("rows", [1, 5, 12])
@pytest.mark.parametrize("variant", ["", "--option cider_d.variant=paper --option use_aggregator=no"])
def test_blocks_give_the_result_of_one_batch(cli, monkeypatch, rows, variant):
    command = f"score -m bleu rouge meteor cider_d {variant}"
    zipped = gzip.compress(SYSTEMS.read_bytes())
    whole = cli.json(f"{command} --segments whole.jsonl", stdin=zipped)
    table = cli(command, CAPTIONS) if not variant else None
    read_in_blocks(monkeypatch, rows + 1)
    in_blocks = cli.json(f"{command} --segments blocks.jsonl", stdin=zipped)
    for system, scores in whole.items():
        assert in_blocks[system] == {key: pytest.approx(value, abs=1e-12) for key, value in scores.items()}
    by_system = sorted(read_jsonl(Path("blocks.jsonl")), key=lambda row: row["system"])
    for ours, theirs in zip(by_system, read_jsonl(Path("whole.jsonl")), strict=True):
        assert ours["id"] == theirs["id"]
        assert ours["cider_d"] == pytest.approx(theirs["cider_d"], abs=1e-12)
    if table:
        assert cli(command, CAPTIONS) == table


def test_earlier_blocks_are_let_go(cli, monkeypatch):
    read_in_blocks(monkeypatch, 3)
    batches = weakref.WeakSet()
    alive = spy(monkeypatch, BleuScorer, "measure", lambda batch: batches.add(batch) or len(batches))
    cli.json("score -m bleu meteor", CAPTIONS)
    assert len(alive) == 5
    assert max(alive) == 1


def test_a_block_is_tokenised_once_for_all_metrics(cli, monkeypatch):
    calls = spy(monkeypatch, PtbTokenizer, "encode", len)
    cli.json("score -m bleu rouge cider_d --variant coco", CAPTIONS)
    assert len(calls) == 2  # The trial on two rows, then the block.


def test_a_late_bad_row_is_found_before_the_scoring(cli, monkeypatch, small_blocks):
    sizes = spy(monkeypatch, BleuScorer, "measure", len)
    save("a.jsonl", CAPTIONS.read_text("utf-8") + jsonl([{"prediction": 7, "references": "a"}]))
    assert "a.jsonl, line 13: the prediction must be" in cli.error("score a.jsonl -m bleu --segments s.csv")
    assert sizes == [2]


def test_a_metric_that_is_not_ready_fails_before_the_scoring(cli, monkeypatch, small_blocks):
    sizes = spy(monkeypatch, BleuScorer, "measure", len)
    flags = "-m bleu meteor --variant coco --option resources=."
    assert "meteor-1.5.jar is not in" in cli.error("score", CAPTIONS, *flags.split())
    assert sizes == [2]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing_half_written(cli, stop):
    save("long.txt", "".join(f"a cat number {n} sat on the mat\n" for n in range(60_000)))
    save("rows.csv", "from an earlier run")
    command = "score long.txt -r long.txt -m bleu rouge --segments rows.csv -o table.tex"
    process = subprocess.Popen(
        [sys.executable, "-m", "refscore", *command.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell's background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not any(part.stat().st_size for part in Path().glob(".rows.csv.*")):
        time.sleep(0.01)
    process.send_signal(stop)
    out, err = process.communicate()
    assert (process.returncode, out, err.splitlines()[1:]) == (128 + stop, b"", [b"", b"Interrupted."])
    assert sorted(os.listdir()) == ["long.txt", "rows.csv"]
    assert Path("rows.csv").read_text() == "from an earlier run"
