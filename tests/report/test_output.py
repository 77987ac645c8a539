"""What is written: whole or not at all, and with users' text as text."""

import csv
import io
import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import refscore
from refscore import read_corpus
from refscore.analysis.comparison.compare import compare
from refscore.report.output import write_comparison
from tests.cli.samples import CAPTIONS, SYSTEMS, jsonl, save
from tests.support import read_jsonl

NAMES = ["=1+1", "[/bold]<b>*a*|`b`_c_", r"50% & \x_{y}#$^~", "\x1b[2Jnew\nline"]


@pytest.fixture
def marked_up(cli):
    row = {"id": "@id", "predictions": dict.fromkeys(NAMES, "=A1 b c d"), "references": ["=A1 b c d"]}
    return save("marked.jsonl", jsonl([row]))


def read_csv(text, **dialect):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline=""), **dialect))


def test_the_table_shows_scores_and_signatures(cli):
    corpus = read_corpus(CAPTIONS)
    result = refscore.BleuScorer().score(corpus.systems["captions"], corpus.references)
    out = cli("score -m bleu", CAPTIONS).out
    assert f"captions   {result.score:.4f}" in out
    assert result.signature in out
    assert f"captions   {100 * result.score:.2f}" in cli("score -m bleu --percent", CAPTIONS).out


def test_a_narrow_terminal_cuts_no_number(cli, monkeypatch):
    wide = cli("compare -m rouge", SYSTEMS).out
    monkeypatch.setenv("COLUMNS", "20")
    narrow = cli("compare -m rouge", SYSTEMS).out
    assert narrow.count("System") == 4 > wide.count("System")
    assert {word for word in wide.split() if "─" not in word} <= set(narrow.split())


def test_the_terminal_shows_names_as_they_are(cli, marked_up):
    out = cli("score -m bleu", marked_up).out
    assert all(name in out for name in [*NAMES[:3], r"\x1b[2Jnew\nline"])


@pytest.mark.parametrize("format", ["table", "json", "csv", "markdown", "latex"])
def test_control_characters_reach_no_terminal(cli, format):
    name = "a\x1b[2J\x9b2J\x07\x7f\r\u202e"
    save("a.jsonl", jsonl([{"predictions": {name: "a b c d", "b": ""}, "references": "a b c d"}]))
    outcomes = [cli(f"compare a.jsonl -m bleu --format {format} --baseline", each) for each in (name, "x")]
    assert [outcome.status for outcome in outcomes] == [0, 1]
    assert all((out + err).replace("\n", "").isprintable() for _, out, err in outcomes)
    assert format != "json" or name in json.loads(outcomes[0].out)["systems"]


def test_markdown_renders_names_as_text(cli, marked_up):
    tokens = MarkdownIt().enable("table").parse(cli("score -m bleu --format markdown", marked_up).out)
    firsts = [tokens[at + 2] for at, token in enumerate(tokens) if token.type == "tr_open"]
    assert [[(part.type, part.content) for part in cell.children] for cell in firsts[1:4]] == [
        [("text", name)] for name in NAMES[:3]
    ]


def test_latex_escapes_names(cli, marked_up):
    out = cli("score -m bleu --format latex", marked_up).out
    assert (
        r"50\% \& \textbackslash{}x\_\{y\}\#\$\textasciicircum{}\textasciitilde{} & \textbf{1.0000} \\" in out
    )
    assert "\n{[}/bold]" in out


def test_csv_cells_are_not_formulas(cli, marked_up):
    assert cli("score -m bleu -o table.csv --segments rows.csv", marked_up).status == 0
    assert read_csv(Path("table.csv").read_text("utf-8"))[0]["system"] == "'=1+1"
    first = read_csv(Path("rows.csv").read_text("utf-8"))[0]
    assert first == {
        "id": "'@id",
        "system": "'=1+1",
        "bleu": "1.0",
        "prediction": "'=A1 b c d",
        "references": '["=A1 b c d"]',
    }


@pytest.mark.parametrize("command", ["score", "compare"])
def test_segment_files(cli, command):
    corpus = read_corpus(SYSTEMS)
    for name in ("rows.jsonl", "rows.tsv"):
        assert cli(f"{command} -m cider_d --segments {name}", SYSTEMS).status == 0
    expected = [
        (id, system, score)
        for system, texts in corpus.systems.items()
        for id, score in zip(
            corpus.ids, refscore.CiderDScorer().score(texts, corpus.references).scores, strict=True
        )
    ]
    for rows in (
        read_jsonl(Path("rows.jsonl")),
        read_csv(Path("rows.tsv").read_text("utf-8"), delimiter="\t"),
    ):
        assert [(row["id"], row["system"], float(row["cider_d"])) for row in rows] == expected
    assert read_corpus("rows.tsv").systems == corpus.systems


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_python_writes_what_the_command_writes(cli):
    corpus = read_corpus(SYSTEMS)
    comparison = compare(corpus.systems, corpus.references, "bleu", sources=corpus.sources, ids=corpus.ids)
    endings = [".tex", ".md", ".csv", ".json", ".txt"]
    assert (
        cli("compare -m bleu --report cli.html", SYSTEMS, *(f"--output=cli{end}" for end in endings)).status
        == 0
    )
    for ending in [*endings, ".html"]:
        write_comparison(comparison, f"python{ending}")
        # Only the command knows the files that were read.
        theirs = Path(f"cli{ending}").read_bytes().replace(b", from systems.jsonl", b"")
        assert Path(f"python{ending}").read_bytes() == theirs
    warnings = list(map(str, comparison.warnings))
    assert json.loads(Path("cli.json").read_text()) == comparison.to_dict() | {"warnings": warnings}


def test_score_writes_a_report_too(cli):
    found = cli.json("score -m bleu --report page.html", CAPTIONS, warns="only 12 rows")
    assert found == cli.json("score -m bleu", CAPTIONS)
    assert "<html" in Path("page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o nowhere/table.tex", "does not exist"),
        ("-o ~no-such-user/table.tex", "does not exist"),
        ("-o table.docx", "End its name in one of"),
        ("--segments a.jsonl", "also reads it"),
        ("-o both.csv --segments both.csv", "writes something else to it"),
    ],
)
def test_outputs_that_are_refused(cli, flags, message):
    save("a.jsonl", CAPTIONS.read_bytes())
    assert message in cli.error(f"score a.jsonl {flags}")
    assert Path("a.jsonl").read_bytes() == CAPTIONS.read_bytes()


def test_a_warning_is_one_plain_line_that_names_the_flag(cli):
    save("zh.txt", "一只猫在窗边的桌子上，安静地睡觉。\n")
    err = cli("score zh.txt -r zh.txt -m bleu --tokenizer intl").err
    assert err.startswith("Warning: This text is written without spaces")
    assert err.count("\n") == 1
    assert "--tokenizer zh" in err
    assert cli.json("score zh.txt -r zh.txt -m bleu --tokenizer zh")["bleu"] == 1
