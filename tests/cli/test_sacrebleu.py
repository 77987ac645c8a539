"""`refscore sacrebleu` prints what sacreBLEU, run live, prints."""

import io
import json
import re
import sys
from pathlib import Path

import pytest

import refscore
from tests.cli.samples import SYSTEMS, lines, save
from tests.support import read_jsonl, rows

sacrebleu = pytest.importorskip("sacrebleu")


def save_all(data):
    """Write two files of references, and three systems."""
    columns = {f"ref{at}": [row["references"][at] for row in data] for at in (0, -1)}
    for name, system in zip("abc", data[0]["predictions"], strict=False):
        columns[name] = [row["predictions"][system] for row in data]
    columns = {name: [" ".join(text.split()) for text in texts] for name, texts in columns.items()}
    columns["a"][1:3] = "", f"{columns['a'][2].upper()} \xa0"
    columns["refs"] = list(map("\t".join, zip(columns["ref0"], columns["ref-1"], strict=True)))
    columns["both"] = list(map("\t".join, zip(columns["b"], columns["c"], strict=True)))
    for name, texts in columns.items():
        save({"ref0": "ref", "ref-1": "ref2"}.get(name, name), lines(texts))


@pytest.fixture
def both(cli, monkeypatch):
    """Return a function that gives our output and sacreBLEU's, with the versions made equal."""
    from sacrebleu.sacrebleu import main

    monkeypatch.setenv("NO_COLOR", "1")
    save_all(read_jsonl(SYSTEMS))

    def run(line):
        words, _, piped = line.partition(" < ")
        with open(piped or "a", "rb") as stdin, monkeypatch.context() as patch:
            status, ours, err = cli(f"sacrebleu {words}", stdin=stdin.read())
            assert status == 0, err
            stdin.seek(0)
            theirs = io.StringIO()
            theirs.fileno = lambda: -1
            patch.setattr(sys, "argv", ["sacrebleu", "--quiet", *words.split()])
            patch.setattr(sys, "stdin", io.TextIOWrapper(stdin))
            patch.setattr(sys, "stdout", theirs)
            # It opens the standard streams anew, by their numbers.
            reopen = lambda number, **_: theirs if number == -1 else sys.stdin  # noqa: E731
            patch.setitem(main.__globals__, "open", reopen)
            try:
                main()
            except SystemExit as stop:
                assert not stop.code  # noqa: PT017
        return ours.replace(f"refscore-{refscore.__version__}", sacrebleu.__version__), theirs.getvalue()

    return run


@pytest.mark.parametrize(
    "line",
    [
        "ref -i a",
        "ref < a",
        "ref ref2 -i a -m bleu chrf ter",
        "ref -i a -m ter bleu chrf -f text -w 4",
        "ref -i a -b",
        "ref -i a -b -w 2 -m bleu chrf",
        "ref -i a -b -m chrf ter -f text",
        "ref -i a -l en-de -lc -tok intl -f text --short",
        "ref -i a -l en-th --tokenize none --force -s floor -sv 0.2",
        "ref -i a -sl -s floor -sv 2 -w 4",
        "ref -i a --smooth-method add-k -tok char --metric bleu --score-only --width 6",
        "ref -i a -m chrf --chrf-word-order 2 -w 3",
        "ref -i a -m chrf -cc 4 --chrf-beta 3 --chrf-whitespace --chrf-lowercase --chrf-eps-smoothing -w 6",
        "ref -i a -m ter --ter-case-sensitive --ter-no-punct --ter-normalized --ter-asian-support -w 5",
        "ref -i a -m ter chrf -sh -f text",
        "refs -nr 2 -i a -m bleu chrf ter -w 5",
        "ref ref2 -i a -sl",
        "ref -i a -sl -b -w 4 -s floor",
        "ref -i a -sl -m chrf -cw 2",
        "ref -i a -sl -m ter -w 3 -sh",
        "ref -i a --confidence -m bleu chrf -w 2",
        "ref -i a -ci -cin 200 -f text",
        "ref -i a b c -m bleu chrf ter -w 2",
        "ref -m chrf < both",
    ],
)
def test_the_output_is_the_same(both, line):
    ours, theirs = both(line)
    assert ours == theirs


def cells(table):
    """Return the words of a table and of its signatures, without the layout and the notes."""
    kept = [line for line in table.split("\n") if re.search(r"│|&|nrefs:", line)]
    return [re.findall(r"[^\s│&]+", line) for line in kept]


@pytest.mark.parametrize(
    "line",
    [
        "ref -i a b c -m bleu chrf -f text",
        "ref -i a b -m ter -f latex",
        "ref -i a b c -m chrf bleu ter --paired-bs -f text -w 2",
        "ref -i b a b c -pbs -pbsn 100 -f text",
        "ref -f text --paired-ar -parn 200 -m chrf < both",
    ],
)
def test_tables_have_the_same_cells(both, line):
    ours, theirs = both(line)
    assert cells(ours) == cells(theirs) != []


def test_a_paired_test_as_json(both, cli):
    ours, theirs = map(json.loads, both("ref -i a b -m chrf -par -parn 200"))
    assert [row["system"] for row in ours] == [row["system"] for row in theirs]
    assert [row["chrF2"] for row in ours] == [pytest.approx(row["chrF2"]) for row in theirs]
    # sacreBLEU 2.6 cannot write its bootstrap's numbers as JSON, so they are held against its table.
    found = json.loads(cli("sacrebleu ref -i a b --paired-bs").out)[1]["BLEU"]
    table = both("ref -i a b --paired-bs -f text")[1]
    assert "{score:.1f} ({mean:.1f} ± {ci:.1f})".format(**found) in table
    assert f"(p = {found['p_value']:.4f})" in table


@pytest.mark.parametrize("pair", ["en-de", "en-zh", "en-ja"])
def test_real_translations(both, pair):
    save_all(rows(f"wmt23_{pair}")[::12])
    for line in (f"ref -i a -l {pair} -m bleu chrf -w 6", f"ref -i a -l {pair} -sl -w 4"):
        ours, theirs = both(line)
        assert ours == theirs


def test_a_byte_order_mark_counts_as_in_sacrebleu(both, cli):
    save("marked", "\ufeff" + Path("ref").read_text(encoding="utf-8"))
    kept, dropped = (both(f"marked -i a -b -w 6 -m chrf {flags}") for flags in ("", "-e utf-8-sig"))
    assert kept[0] == kept[1] != dropped[0] == dropped[1]
    assert "--encoding utf-8-sig" in cli("sacrebleu marked -i a").err


def test_the_environment_sets_the_format_and_the_seed(both, monkeypatch):
    monkeypatch.setenv("SACREBLEU_FORMAT", "text")
    monkeypatch.setenv("SACREBLEU_SEED", "7")
    ours, theirs = both("ref -i a -ci")
    assert ours == theirs
    assert "seed:7" in ours


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-t wmt23 -l en-de -i a", "Test sets are not downloaded"),
        ("--list", "Test sets are not downloaded"),
        ("-i a ref", "No file of references"),
        ("ref -i short", "short has 1 lines and ref has 12"),
        ("ref -nr 2 -i a", "ref, line 1 has 1 tab-separated text, not 2"),
        ("ref -i a a", "given twice"),
        ("ref -i a --paired-bs", "needs several systems"),
        ("ref -i a -sl -m bleu chrf", "one system and one metric"),
        ("short -i short long -m ter", "line 1 of long has 6,000 words"),
    ],
)
def test_refusals(cli, line, message):
    save_all(read_jsonl(SYSTEMS))
    save("short", "one line\n")
    save("long", "word " * 6000)
    assert message in cli.error(f"sacrebleu {line}")


@pytest.mark.parametrize(
    ("text", "flags", "advice"),
    [
        ("一只{}在窗边的桌子上安静地睡觉", "-m bleu", "--tokenize zh"),
        ("一只{}在窗边的桌子上安静地睡觉", "-m ter", "--ter-normalized and --ter-asian-support"),
        ("{}が窓のそばの机で静かに眠っている", "-m bleu", "--tokenize char"),
    ],
)
def test_text_is_scored_raw_and_the_advice_works(both, cli, text, flags, advice):
    save("a", text.format("猫") + "\n")
    save("ref", text.format("犬") + "\n")
    line = f"ref -i a -b {flags}"
    before, theirs = both(line)
    assert before == theirs
    assert advice in cli(f"sacrebleu {line}").err
    status, after, err = cli(f"sacrebleu {line} {advice.replace(' and ', ' ')}")
    assert (status, err) == (0, "")
    assert 0 < float(after) < 100
    assert after != before


def test_marks_are_kept_and_pointed_out(both, cli):
    save("a", "A red tram waits here.<|im_end|>\n")
    save("ref", "A red tram waits here.\n")
    ours, theirs = both("ref -i a -b -m bleu chrf ter")
    assert ours == theirs
    assert cli("sacrebleu ref -i a -m bleu chrf").err.count("`refscore score` repairs that") == 1
