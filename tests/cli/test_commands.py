"""Each command gives what the library gives."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import refscore
from refscore.analysis.comparison.compare import compare
from refscore.analysis.correlation.correlate import correlate
from refscore.analysis.resampling import DEFAULT_SEED
from tests.cli.samples import CAPTIONS, SYSTEMS, delimited, jsonl, lines, save
from tests.support import read_jsonl, shared_path

pytestmark = pytest.mark.filterwarnings("ignore:With only 12 row")

FEW_ROWS = "With only 12 rows"
RATED = read_jsonl(SYSTEMS)
REFERENCES = [row["references"] for row in RATED]
BY_SYSTEM = {name: [row["predictions"][name] for row in RATED] for name in RATED[0]["predictions"]}


def library(*scorers, details=False):
    results = [scorer.score(BY_SYSTEM["large"], REFERENCES).to_dict(details) for scorer in scorers]
    return {key: value for result in results for key, value in result.items()}


@pytest.mark.parametrize(
    "flags",
    ["--metrics bleu rouge cider_d", "--metrics bleu,rouge,cider", "-m bleu -m ROUGE --metrics=cider-d"],
)
def test_ways_to_name_metrics(cli, flags):
    expected = library(refscore.BleuScorer(), refscore.RougeScorer(), refscore.CiderDScorer())
    assert cli.json("score", CAPTIONS, *flags.split()) == expected
    assert cli.json(f"score {flags}", CAPTIONS) == expected


def test_options_reach_the_metrics_that_have_them(cli):
    options = ["bleu.tokenizer=char", "use_stemmer=yes", "rouge_types=rouge1,rougeL", "weights=[0.75, 0.25]"]
    found = cli.json(
        "score -m bleu rouge --tokenizer none --details",
        CAPTIONS,
        *(f"--option={each}" for each in options),
    )
    assert found == library(
        refscore.BleuScorer(tokenizer="char", weights=[0.75, 0.25]),
        refscore.RougeScorer(tokenizer="none", use_stemmer=True, rouge_types=["rouge1", "rougeL"]),
        details=True,
    )


def test_several_options_may_follow_one_flag(cli):
    expected = library(refscore.BleuScorer(max_order=2, lowercase=True))
    assert cli.json("score -m bleu --option max_order=2 lowercase=true", CAPTIONS) == expected


def test_a_variant_goes_to_the_metrics_that_have_it(cli):
    found = cli.json("score -m bleu rouge --variant hf", CAPTIONS, warns="rouge has no variant 'hf'")
    assert found == library(refscore.BleuScorer("hf"), refscore.RougeScorer())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-m blue", "Did you mean 'bleu'"),
        ("-m bleu --variant cocoa", "Did you mean 'coco'"),
        ("-m bleu --option max_ordr=2", "Did you mean 'max_order'"),
        ("-m bleu --option max_order=two", "max_order must be a whole number"),
        ("-m bleu --option rouge.beta=2", "not among the metrics"),
        ("-m bleu --option lowercase", "NAME=VALUE"),
        ("-m bleu --details", "Pass --json too"),
        ("--suite wtm", "Unknown suite"),
        ("--format tex", "Did you mean 'latex'"),
        ("--encoding x --input-format yaml", "Unknown input format"),
        ("--source-column origin", "no source in a column 'origin'"),
        ("-m comet", "needs sources"),
    ],
)
def test_bad_flags(cli, flags, message):
    assert message in cli.error("score", CAPTIONS, *flags.split())


@pytest.mark.parametrize("flags", ["-m bleu", "--option max_order=2", "--prediction-column gpt-3.5"])
def test_a_missing_file_is_called_a_file(cli, flags):
    assert "There is no file typo.jsonl" in cli.error(f"score {flags} typo.jsonl")


@pytest.mark.parametrize("names", [["base", "llama.cpp"], ["v1.0", "org/model.Q4"], ["a", "qwen.ai"]])
def test_names_may_look_like_files(cli, names):
    files = [save(name, "a b c d\n") for name in ("a.de", "b.de")]
    assert list(cli.json("score", *files, "-r", "a.de", "-m", "bleu", "--names", *names)) == names
    assert list(cli.json("score -r a.de -m bleu --names", *names, "-p", *files)) == names
    assert list(cli.json("score -r a.de -m bleu --names", *names, *files)) == names


def test_raw_reaches_every_metric(cli):
    expected = library(refscore.BleuScorer(raw=True), refscore.RougeScorer(raw=True), details=True)
    assert cli.json("score -m bleu rouge --raw --details", CAPTIONS) == expected


def test_what_is_on_the_disk_changes_no_meaning(cli):
    save("a.csv", delimited([["gpt-3.5", "gpt-4.1", "reference"], ["a b c d", "a b c e", "a b c d"]]))
    command = "score -m bleu rouge --option max_order=2 lowercase=1 --prediction-column gpt-3.5 gpt-4.1 a.csv"
    before = cli(command)
    for name in ("rouge", "lowercase=1", "gpt-4.1"):
        save(name, "a b c d\n")
    assert before.status == 0
    assert cli(command) == before
    assert json.loads(cli("score -r gpt-4.1 --json -m bleu -- rouge").out)["bleu"] == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("scroe a.txt", "Did you mean 'score'"),
        ("score a.txt --metric bleu", "Did you mean --metrics"),
        ("info all", "Unexpected all"),
        ("demo --port 0", "from 1 to 65535"),
        ("idf -o a.idf", "No file"),
        ("", "correlate"),
    ],
)
def test_misuse(cli, words, message):
    status, out, err = cli(words)
    assert (status, out) == (2, "")
    assert message in err


def test_a_bug_is_not_passed_off_as_bad_input(cli, monkeypatch):
    monkeypatch.setattr(refscore.BleuScorer, "formulas", lambda *_: int("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        cli("score -m bleu", CAPTIONS)


def test_marks_are_repaired_with_their_line_and_clean_removes_more(cli):
    def saved(last):
        rows = zip([*BY_SYSTEM["large"][:11], last.format(BY_SYSTEM["large"][11])], REFERENCES, strict=True)
        return save("a.jsonl", jsonl({"prediction": text, "references": group} for text, group in rows))

    expected = library(refscore.BleuScorer())
    assert (
        cli.json("score -m bleu", saved("<think>Hm.</think>{}<|im_end|>"), warns="a.jsonl, line 12")
        == expected
    )
    assert "--clean " in cli("score -m bleu", saved("Sure! Here is the caption: {}")).err
    for repairs in ("llm", "preamble special-tokens"):
        assert cli.json(f"score -m bleu --clean {repairs} a.jsonl") == expected


def test_none_is_a_value_where_a_number_may_be_left_out(cli):
    expected = library(refscore.CiderDScorer(sigma=None, tokenizer="none"), details=True)
    assert cli.json("score -m cider_d --details --option sigma=none tokenizer=none", CAPTIONS) == expected


def test_lang_picks_a_column(cli):
    save("refs.csv", delimited([["caption_de", "caption_en"], ["eine Katze sitzt da", "a cat sits there"]]))
    command = f"score {save('a.txt', 'a cat sits there')} -r refs.csv -m bleu"
    assert cli.json(f"{command} --lang en")["bleu"] == 1
    assert "--lang" in cli.error(command)


def test_the_wmt_suite(cli):
    expected = refscore.suite("wmt").score(BY_SYSTEM["large"], REFERENCES)
    found = cli.json("score --suite wmt", CAPTIONS)
    assert {key: found[key] for key in expected} == expected
    assert "score" not in found
    assert cli("score --suite wmt", CAPTIONS).out.split()[:4] == ["System", "BLEU", "chrF", "TER"]


def test_spider(cli):
    found = cli.json("score -m cider_d spice spider", CAPTIONS)
    assert found["spider"] == pytest.approx((found["cider_d"] + found["spice"]) / 2)


def test_idf_from_a_split_of_karpathys_file(cli):
    images = [
        {"imgid": at, "split": "train" if at < 8 else "test", "sentences": [{"raw": text} for text in group]}
        for at, group in enumerate(REFERENCES)
    ]
    save("dataset_coco.json", json.dumps({"images": images, "dataset": "coco"}))
    out = cli("idf dataset_coco.json --split train -o train.idf").out
    assert "8 documents" in out
    assert refscore.CiderDScorer().fit_idf(REFERENCES[:8]).digest in out


def test_the_coco_suite_gives_the_published_row(cli):
    pytest.importorskip("pycocoevalcap")
    path = shared_path("data/coco_demo_1000.jsonl")
    found = cli.json("score --suite coco -m bleu meteor rouge cider_d --tokenizer none", path)
    published = {
        "bleu_1": 0.5794,
        "bleu_4": 0.190829,
        "meteor": 0.195255,
        "rougeL": 0.396253,
        "cider_d": 0.599791,
    }
    assert {key: found[key] for key in published} == pytest.approx(published, abs=1e-6)


def test_the_whole_coco_suite(cli):
    pytest.importorskip("pycocoevalcap")
    status, out, _ = cli("score --suite coco", CAPTIONS)
    assert status == 0
    assert out.split()[:9] == [
        "System",
        "BLEU-1",
        "BLEU-2",
        "BLEU-3",
        "BLEU-4",
        "METEOR",
        "ROUGE-L",
        "CIDEr-D",
        "SPICE",
    ]
    assert "spice|variant:coco|parser:builtin" in out


def test_compare_gives_the_row_of_the_coco_suite(cli):
    flags = ["--suite", "coco", "-m", "bleu", "rouge", SYSTEMS]
    scores = cli.json("score", *flags)
    compared = cli.json("compare --report a.html", *flags, warns=FEW_ROWS)["systems"]
    for system, row in compared.items():
        assert list(row) == ["bleu_1", "bleu_2", "bleu_3", "bleu_4", "rougeL"]
        assert all(row[key]["score"] == scores[system][key] for key in row)
    unigrams = compare(BY_SYSTEM, REFERENCES, refscore.BleuScorer("coco", max_order=1))
    assert compared["small"]["bleu_1"] == pytest.approx(unigrams.to_dict()["systems"]["small"]["bleu"])
    assert "BLEU-4" in Path("a.html").read_text(encoding="utf-8")


def test_comet_reads_sources(cli, tmp_path):
    pytest.importorskip("transformers")
    from tests.tiny_comet import build

    model = build(tmp_path / "model", "regression")
    texts = {"hyp": ["a cat", "a dog"], "ref": ["the cat", "the dog"], "src": ["die Katze", "der Hund"]}
    for name, column in texts.items():
        save(name, lines(column))
    found = cli.json("score hyp -r ref -s src -m comet --option", f"model={model}")
    assert found == refscore.CometScorer(model=model).score(*texts.values()).to_dict()


def test_compare(cli):
    flags = "-m bleu cider_d --baseline small --test randomization --resamples 50 --confidence 0.9 --seed 3"
    expected = compare(
        BY_SYSTEM,
        REFERENCES,
        ["bleu", "cider_d"],
        baseline="small",
        test="randomization",
        resamples=50,
        confidence=0.9,
        seed=3,
    )
    assert cli.json("compare", SYSTEMS, *flags.split(), warns=FEW_ROWS) == expected.to_dict()


def test_compare_has_the_librarys_defaults_and_takes_a_path_as_baseline(cli):
    names = [save(f"{name}.txt", lines(texts)) for name, texts in BY_SYSTEM.items()]
    found = cli.json("compare -m bleu --baseline ./terse.txt", *names, "-r", CAPTIONS, warns=FEW_ROWS)
    assert found["seed"] == DEFAULT_SEED
    assert found == compare(BY_SYSTEM, REFERENCES, "bleu", baseline="terse").to_dict()


def rated_in_long_form():
    return [
        {
            "id": row["id"],
            "system": name,
            "prediction": row["predictions"][name],
            "references": row["references"],
            "human": row["human"][name],
        }
        for name in BY_SYSTEM
        for row in RATED
    ]


def test_correlate_in_every_form(cli):
    long = rated_in_long_form()
    column = {key: [row[key] for row in long] for key in long[0]}
    result = refscore.BleuScorer().score(column["prediction"], column["references"])
    found = correlate(result, column["human"], systems=column["system"], items=column["id"], resamples=20)
    expected = {**found.to_dict(), "signature": result.signature}

    cells = [[*list(row.values())[:3], json.dumps(row["references"]), f"{row['human']},0"] for row in long]
    aspects = [{**row, "human": {"fluency": row["human"], "adequacy": [row["human"]]}} for row in long]
    save("long.csv", delimited([list(long[0]), *cells], delimiter=";"))
    save("aspects.jsonl", jsonl(aspects))
    command = "correlate -m bleu --resamples 20"
    assert cli.json(command, SYSTEMS) == cli.json(command, "long.csv") == {"bleu": expected}
    assert cli.json(command, "aspects.jsonl") == {"bleu/fluency": expected, "bleu/adequacy": expected}


def test_correlate_gives_the_published_figures(cli):
    path = shared_path("data/flickr8k_expert.jsonl")
    found = cli.json("correlate --suite coco -m bleu rouge cider_d --resamples 0", path)
    published = {"bleu_1": 32.324, "bleu_4": 30.776, "rougeL": 32.314, "cider_d": 43.891}
    assert {key: round(100 * found[key]["segment"]["tau_c"]["value"], 3) for key in published} == published


@pytest.mark.parametrize(
    ("rating", "message"),
    [("about 3", "line 2: the rating must be a finite number"), ("1,234", "decimals or thousands")],
)
def test_bad_ratings(cli, rating, message):
    long = rated_in_long_form()
    long[1]["human"] = rating
    assert message in cli.error("correlate -m bleu", save("a.jsonl", jsonl(long)))


def test_missing_ratings(cli):
    assert "--human-column" in cli.error("correlate", CAPTIONS)
    long = rated_in_long_form()
    long[1]["human"] = "n/a"
    found = cli.json("correlate -m bleu --resamples 0", save("a.jsonl", jsonl(long)), warns="Left out 1 row")
    assert found["bleu"]["rows"] == 35


def test_idf_saves_the_table_of_the_references(cli):
    annotations = [{"image_id": row["id"], "caption": text} for row in RATED for text in row["references"]]
    expected = refscore.CiderDScorer("paper").fit_idf(REFERENCES).digest
    for source in (CAPTIONS, save("coco.json", json.dumps({"annotations": annotations}))):
        status, out, _ = cli("idf -o train.idf --variant paper", source)
        assert (status, refscore.IdfTable.load("train.idf").digest) == (0, expected)
        assert "12 documents" in out
    found = cli.json("score -m cider_d --variant paper --option idf=train.idf", CAPTIONS)
    assert found == pytest.approx(library(refscore.CiderDScorer("paper")))
    assert "one image" in cli.error("idf -o one.idf", save("one.txt", "a cat\n"))


def test_download_makes_meteor_ready(cli, monkeypatch, tmp_path):
    pytest.importorskip("pycocoevalcap")
    assert "Meteor 1.5 is ready" in cli("download meteor").out
    assert cli.json("info")["status"]["meteor 1.5"]["ready"]
    assert "is not in" in cli.error("download meteor --from .")
    assert "Unknown download 'spice'" in cli.error("download spice")

    monkeypatch.setenv("REFSCORE_CACHE", str(tmp_path / "empty"))
    assert cli.json("info")["status"]["meteor 1.5"] == {"ready": False, "detail": "refscore download meteor"}
    assert "not ready  refscore download meteor" in cli("info").out


def test_demo_serves_on_this_computer_only(cli, monkeypatch):
    calls = []
    monkeypatch.setattr("refscore.demo.app.serve", lambda **where: calls.append(where))
    assert cli("demo --port 7999").status == 0
    assert calls == [{"host": "127.0.0.1", "port": 7999}]


def test_the_process_works_in_an_ascii_locale_and_starts_without_heavy_imports(cli):
    save("a.jsonl", jsonl([{"predictions": {"한": "a b c d", "b": "a b c"}, "references": "a b c d"}]))
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def run(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "refscore", *arguments]
        done = subprocess.run(command, capture_output=True, env=environment, check=True)
        return done.stdout.decode(), {line.split()[-1] for line in done.stderr.decode().splitlines()}

    out, imported = run("--version")
    assert out == f"refscore {refscore.__version__}\n"
    assert imported.isdisjoint({"numpy", "numba", "pyarrow", "openpyxl"})
    out, imported = run("score", "a.jsonl", "-m", "bleu", "--json")
    assert json.loads(out)["한"]["bleu"] == 1
    assert imported.isdisjoint(
        {"evaluate", "datasets", "torch", "openpyxl", "pyarrow", "rich", "tqdm", "chardet"}
    )
