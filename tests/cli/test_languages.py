"""Several languages in one run: each is scored as it would be alone, and the headline is their average."""

import csv
import json
import random
import shutil
import subprocess
from functools import partialmethod
from pathlib import Path
from statistics import fmean

import pytest
import sacrebleu

from refscore import read_corpus
from refscore.io.languages import LanguageReader
from tests.cli.samples import jsonl, save

WORDS = {
    "en-de": ["der", "Hund", "läuft", "über", "die", "nasse", "Wiese", ",", "heute"],
    "en-zh": list("一只狗在公园里跑步。"),
}
SYSTEMS = {"en-de": ["solo", "old", "new"], "en-zh": ["old", "new"]}


def rows_of(pair, count=24):
    draw = random.Random(pair)
    join = ("" if pair == "en-zh" else " ").join
    for id in range(count):
        words = draw.choices(WORDS[pair], k=12)
        made = {
            system: join(word if draw.random() < 0.8 else draw.choice(words) for word in words)
            for system in SYSTEMS[pair]
        }
        yield {"id": id, "lp": pair, "predictions": made, "reference": join(words), "half": "ab"[id % 2]}


ROWS = {pair: list(rows_of(pair)) for pair in WORDS}
MIXED = [row for both in zip(*ROWS.values(), strict=True) for row in both]


def by_group(found):
    return {each["group"]: each["result"] for each in found["groups"]}


def without(column, rows):
    return [{name: value for name, value in row.items() if name != column} for row in rows]


def alone(cli, command):
    files = {pair: jsonl(without("lp", rows)) for pair, rows in ROWS.items()}
    return {
        pair: cli.json(f"{command} --lang {pair[3:]}", save("alone.jsonl", text))
        for pair, text in files.items()
    }


@pytest.mark.parametrize("rows", [7, 1000])
def test_each_language_scores_as_it_does_alone_in_blocks_of_any_size(cli, monkeypatch, rows):
    command = "score -m bleu cider_d ter --details"
    expected = alone(cli, command)
    monkeypatch.setattr(LanguageReader, "blocks", partialmethod(LanguageReader.blocks, rows=rows))
    found = cli.json(command, save("all.jsonl", jsonl(MIXED)))
    assert by_group(found) == expected
    assert list(found) == ["average", "groups"]
    assert list(found["average"]) == ["old", "new"]
    for key in ("bleu", "cider_d", "ter"):
        assert found["average"]["new"][key] == pytest.approx(
            fmean(each["new"][key] for each in expected.values())
        )


def test_each_pair_has_sacrebleus_numbers(cli):
    found = by_group(cli.json("score -m bleu chrf chrf++", save("all.jsonl", jsonl(MIXED))))
    for pair, rows in ROWS.items():
        texts = [row["predictions"]["new"] for row in rows], [[row["reference"] for row in rows]]
        theirs = sacrebleu.BLEU(trg_lang=pair[3:]), sacrebleu.CHRF(), sacrebleu.CHRF(word_order=2)
        ours = [100 * found[pair]["new"][key] for key in ("bleu", "chrf", "chrf++")]
        assert ours == pytest.approx([metric.corpus_score(*texts).score for metric in theirs])


def test_every_way_to_give_the_pairs_makes_one_comparison(cli):
    command = "compare -m bleu --resamples 50"
    found = cli.json(command, save("all.jsonl", jsonl(MIXED)))
    assert by_group(found) == alone(cli, f"{command} --baseline old")
    assert found["average"]["baseline"] == "old"

    long = [
        {
            "id": row["id"],
            "Pair": row["lp"],
            "system": system,
            "prediction": text,
            "reference": row["reference"],
        }
        for row in MIXED
        for system, text in row["predictions"].items()
    ]
    assert cli.json(f"{command} --lang-column pair", save("long.jsonl", jsonl(long))) == found
    files = [save(f"wmt_{pair}.jsonl", jsonl(without("lp", rows))) for pair, rows in ROWS.items()]
    assert cli.json(command, *files) == found
    outputs = [
        save(f"{system}.{pair}.{pair[3:]}", "\n".join(row["predictions"][system] for row in rows))
        for pair, rows in ROWS.items()
        for system in SYSTEMS[pair]
    ]
    references = [save(f"ref.{pair}.txt", "\n".join(row["reference"] for row in ROWS[pair])) for pair in ROWS]
    assert cli.json(command, *outputs, "-r", *references) == found


def test_one_table_shows_what_is_missing_and_averages_only_the_rest(cli):
    save("all.jsonl", jsonl(MIXED))
    outputs = "-o a.csv -o a.tex --segments rows.csv --report a.html"
    lines = cli(f"compare all.jsonl -m bleu --resamples 50 --format markdown {outputs}").out.splitlines()
    assert lines[0] == "| System | BLEU en-de | BLEU en-zh | BLEU Average |"
    assert [line.count("n/a") for line in lines[2:5]] == [2, 0, 0]
    solo, _, new = csv.DictReader(Path("a.csv").read_text().splitlines())
    assert (solo["system"], solo["bleu/score/Average"]) == ("solo", "")
    assert f"p={float(new['bleu/p_value/Average']):.3f}" in Path("a.tex").read_text()
    assert "System & en-de & en-zh & Average" in Path("a.tex").read_text()
    assert "Average" in Path("a.html").read_text("utf-8")
    segments = csv.DictReader(Path("rows.csv").read_text("utf-8-sig").splitlines())
    assert [row["lang"] for row in segments] == ["en-de"] * 72 + ["en-zh"] * 48
    assert "In en-zh: Unknown baseline 'solo'" in cli.error("compare all.jsonl -m bleu --baseline solo")


def test_pairs_with_no_system_in_common_have_no_average(cli):
    rows = [{**row, "predictions": {row["lp"]: row["predictions"]["old"]}} for row in MIXED]
    for command in ("score", "compare --resamples 20"):
        assert list(cli.json(f"{command} -m bleu", save("all.jsonl", jsonl(rows)))) == ["groups"]


def test_groups_lie_within_languages(cli):
    save("all.jsonl", jsonl(MIXED))
    assert cli.json("score all.jsonl -m bleu --group-by lp") == cli.json("score all.jsonl -m bleu")
    found = cli.json("score all.jsonl -m bleu --group-by half")
    assert list(by_group(found)) == ["en-de a", "en-de b", "en-zh a", "en-zh b"]


def test_the_same_references_may_come_from_several_languages(cli):
    rows = [{**row, "lp": pair} for pair in ("cs-de", "FR-DE") for row in ROWS["en-de"]]
    rows = [
        {**row, "predictions": row["predictions"]["old" if row["lp"] == "cs-de" else "new"]} for row in rows
    ]
    assert list(by_group(cli.json("score -m bleu", save("all.jsonl", jsonl(rows))))) == ["cs-de", "FR-DE"]


def test_a_column_that_names_no_language_or_contradicts_lang(cli):
    plain = cli.json("score -m bleu", save("a.jsonl", jsonl(without("lp", ROWS["en-de"]))))
    save("a.jsonl", jsonl({**row, "language": "python"} for row in without("lp", ROWS["en-de"])))
    assert cli.json("score a.jsonl -m bleu") == plain
    assert "line 1 has 'python' for its language" in cli.error("score a.jsonl -m bleu --lang-column language")
    assert "no lang in a column 'tongue'" in cli.error("score a.jsonl -m bleu --lang-column tongue")
    save("a.jsonl", jsonl([*ROWS["en-de"], {**MIXED[0], "id": 99, "lp": None}]))
    assert "line 25 has no language" in cli.error("score a.jsonl -m bleu")
    assert cli.json("score a.jsonl -m bleu --lang-column none").keys() == plain.keys()
    assert "line 1 is in 'en-de'" in cli.error("score -m bleu --lang zh", save("a.jsonl", jsonl(MIXED)))


@pytest.mark.parametrize("command", ["score", "compare --resamples 20"])
def test_a_warning_names_its_language_and_line_under_the_saved_table(cli, command):
    rows = json.loads(json.dumps(MIXED))
    rows[5]["predictions"]["new"] += "<|im_end|>"
    err = cli(f"{command} -m bleu -o a.txt -o a.md -o a.tex", save("all.jsonl", jsonl(rows))).err
    for text in (err, *(Path(f"a.{ending}").read_text("utf-8") for ending in ("txt", "md", "tex"))):
        assert "In en-zh" in text
        assert "all.jsonl, line 6" in text


@pytest.mark.optional
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and booktabs")
def test_the_latex_compiles(cli):
    rows = json.loads(json.dumps(MIXED).replace('"new"', '"[new] 50%_&"'))
    rows[5]["predictions"]["old"] += "<|im_end|>"
    save("모두.jsonl", jsonl(rows))
    assert cli("compare 모두.jsonl -m bleu chrf++ --ranks --all-pairs -o table.tex").status == 0
    save("a.tex", r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "a.tex"], check=True)


def labelled(rows, *values):
    return jsonl({**row, "lang": values[at % len(values)]} for at, row in enumerate(without("lp", rows)))


@pytest.mark.parametrize("values", [("python", "java", None), ("zh", "ja"), ("zh",), ("",)])
def test_a_column_that_is_not_the_texts_language_changes_no_score(cli, values):
    plain = cli.json("score -m bleu", save("a.jsonl", jsonl(without("lp", ROWS["en-de"]))))
    found = cli("score -m bleu --json", save("a.jsonl", labelled(ROWS["en-de"], *values)))
    assert json.loads(found.out) == plain
    assert ("scored as one language" in found.err) == (len(values) > 1)


def test_a_column_of_source_languages_is_refused_if_some_could_be_the_texts(cli):
    save("a.jsonl", labelled(ROWS["en-de"], "cs", "zh"))
    assert "line 2 has 'zh' for its language, but no Chinese" in cli.error("score a.jsonl -m bleu")


def test_a_language_that_is_given_agrees_with_the_column_or_wins(cli):
    save("a.jsonl", labelled(ROWS["en-zh"], "zh", "Chinese"))
    assert "tok:zh" in cli("score a.jsonl -m bleu --lang zh").out
    assert "tok:char" in cli("score a.jsonl -m bleu --option lang=th").out


def test_correlate_takes_one_language_at_a_time(cli):
    rows = [{**row, "human": {"old": at % 5, "new": at % 3}} for at, row in enumerate(MIXED)]
    command = "correlate -m bleu --resamples 0"
    assert "tok:zh" in cli(command, save("a.jsonl", jsonl(rows[1::2]))).out
    assert "The rows are in de, zh" in cli.error(command, save("a.jsonl", jsonl(rows)))
    assert cli(f"{command} --lang-column none", "a.jsonl").status == 0


def test_mbr_and_read_corpus_give_each_row_its_language(cli):
    def chosen(rows, flags=""):
        out = cli(f"mbr -m bleu --json {flags}", save("a.jsonl", jsonl(rows))).out
        return [json.loads(line)["utilities"] for line in out.splitlines()]

    rows = [{"lp": "en-de", "predictions": ["ein Hund", "der Hund"]}]
    rows.append({"lp": "en-zh", "predictions": ["“Tom”—我的狗", "“Tom”—你的狗"]})
    assert chosen(rows)[1:] == chosen(without("lp", rows[1:]), "--lang zh") != []
    rows = [{**row, "predictions": row["predictions"]["old"]} for row in MIXED]
    assert read_corpus(save("a.jsonl", jsonl(rows))).languages == [row["lp"] for row in MIXED]
    assert read_corpus("a.jsonl", lang_column="none").languages is None


@pytest.mark.parametrize("command", ["score", "compare --resamples 20"])
def test_saved_json_has_the_warnings(cli, command):
    rows = json.loads(json.dumps(ROWS["en-de"]))
    rows[5]["predictions"]["new"] += "<|im_end|>"
    cli(f"{command} -m bleu -o a.json", save("all.jsonl", jsonl(rows)))
    saved = json.loads(Path("a.json").read_text("utf-8"))
    assert "line 6" in (saved["new"] if command == "score" else saved)["warnings"][0]
