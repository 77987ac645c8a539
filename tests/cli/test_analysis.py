"""Groups, ranks, the user's own scores and MBR: each gives what the library gives."""

import csv
import io
import json
from pathlib import Path

import pytest

import refscore
from refscore.analysis.mbr import mbr
from tests.cli.samples import SYSTEMS, delimited, jsonl, lines, save
from tests.report.test_report import data_of
from tests.support import read_jsonl

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

FEW = "row"
RATED = read_jsonl(SYSTEMS)
REFERENCES = [row["references"] for row in RATED]
BY_SYSTEM = {name: [row["predictions"][name] for row in RATED] for name in RATED[0]["predictions"]}
HUMAN = {name: [row["human"][name] for row in RATED] for name in BY_SYSTEM}
DOMAINS = ["news", "chat", None] * 4


@pytest.fixture
def annotated(cli):
    rows = zip(RATED, DOMAINS, strict=True)
    return save("a.jsonl", jsonl({**row, "domain": domain, "judge": row["human"]} for row, domain in rows))


def test_a_group_scores_as_it_does_alone(cli, annotated):
    found = cli.json("score -m bleu --group-by domain", annotated)
    assert found["all"] == cli.json("score -m bleu", annotated)
    assert [(each["group"], each["rows"]) for each in found["groups"]] == [
        ("chat", 4),
        ("news", 4),
        (None, 4),
    ]
    assert found["groups"][1]["result"] == cli.json("score -m bleu", save("news.jsonl", jsonl(RATED[::3])))
    assert found == cli.json("score -m bleu --group-by domain --report a.html", annotated, warns=FEW)
    scores = [each["result"]["large"]["bleu"] for each in found["groups"]]
    assert found["average"]["large"]["bleu"] == pytest.approx(sum(scores) / 3)
    assert "Rows: chat 4, news 4, (none) 4." in cli("score -m bleu --group-by domain", annotated).out
    large, *_ = csv.DictReader(
        io.StringIO(cli("score -m bleu --group-by domain --format csv", annotated).out)
    )
    assert list(large)[:6] == ["system", "bleu/chat", "bleu/news", "bleu/(none)", "bleu/Average", "bleu/All"]
    assert float(large["bleu/news"]) == scores[1]
    assert "'domian'" in cli.error("score -m bleu --group-by domian", annotated)


def test_groups_are_the_columns_of_one_table(cli):
    save("a.csv", delimited([["n", "prediction", "reference"], [10, "a b", "a b"], [9, "a c", "a b"]]))
    out = cli(
        "score a.csv -m rouge --option rouge_types=rouge1 --group-by n --digits 2 --format markdown"
    ).out
    assert out.startswith("| System | ROUGE-1 10 | ROUGE-1 9 | ROUGE-1 Average | ROUGE-1 All |")
    assert "| a | 1.00 | 0.50 | 0.75 | 0.75 |" in out


def test_compare_by_group(cli, annotated):
    found = cli.json("compare -m bleu --resamples 20 --group-by domain", annotated, warns=FEW)
    expected = refscore.compare(BY_SYSTEM, REFERENCES, "bleu", resamples=20).by(DOMAINS)
    assert {each["group"]: each["result"] for each in found["groups"]} == {
        label: each.to_dict() for label, each in expected.items()
    }


def test_ranks_pairs_and_names(cli):
    files = [save(f"{name}.en", lines(texts)) for name, texts in BY_SYSTEM.items()]
    save("refs.jsonl", jsonl({"references": each} for each in REFERENCES))
    names = ["org/big-1.5", "B", "C"]
    expected = refscore.compare(
        dict(zip(names, BY_SYSTEM.values(), strict=True)), REFERENCES, ["bleu", "ter"]
    )
    words = ["compare -r refs.jsonl -m bleu ter --ranks --all-pairs --names", *names, *files]
    assert cli.json(*words, warns=FEW) == expected.to_dict(details=True)

    assert cli(*words, "-o", "cli.md", "-o", "cli.tex").status == 0
    for ending in ("md", "tex"):
        refscore.write_comparison(expected, f"python.{ending}", ranks=True, all_pairs=True)
        assert Path(f"python.{ending}").read_bytes() == Path(f"cli.{ending}").read_bytes()
    table = Path("cli.md").read_text(encoding="utf-8")
    scores = {name: row["ter"].score for name, row in expected.estimates.items()}
    assert f"**{min(scores.values()):.4f}**" in table
    assert f"**{max(scores.values()):.4f}**" not in table
    assert f"| {scores['B'] - scores['C']:.4f} p={expected.p_value('B', 'C', 'ter'):.3f}" in table
    assert table.count("rank 1") == sum(list(expected.ranks(key).values()).count(1) for key in expected.keys)


@pytest.mark.parametrize(("flag", "metrics"), [("bleu", "bleu"), ("none", None)])
def test_compare_takes_a_column_of_scores(cli, annotated, flag, metrics):
    command = (
        f"compare -m {flag} --score-column judge --lower-is-better judge --segments s.jsonl --report a.html"
    )
    expected = refscore.compare(
        BY_SYSTEM, REFERENCES, metrics, scores={"judge": HUMAN}, lower_is_better=["judge"]
    )
    assert cli.json(command, annotated, warns=FEW) == expected.to_dict()
    assert [row["judge"] for row in read_jsonl(Path("s.jsonl"))][:12] == HUMAN["large"]


def test_the_report_has_the_ids_and_every_warning(cli):
    save("a.jsonl", jsonl({**row, "id": f"row-{at}"} for at, row in [*enumerate(RATED[:11]), (0, RATED[0])]))
    err = cli("compare a.jsonl -m bleu --report a.html").err
    page = Path("a.html").read_text(encoding="utf-8")
    assert all(text in err and text in page for text in ("duplicate id", "only 12 row"))
    assert "row-" in data_of(page)


def test_correlate_takes_a_column_of_scores_and_tests_metrics(cli, annotated):
    command = "correlate -m ter --score-column judge --resamples 50 --compare-by pearson"
    found = cli.json(command, annotated)
    assert found["judge"]["segment"]["pearson"]["value"] == pytest.approx(1)
    assert found["ter"]["segment"]["pearson"]["value"] > 0
    assert found["ter"]["p_values"]["segment"]["judge"] < 0.05
    out = cli(command, annotated).out
    for text in (
        "Calibrated accuracy",
        "Tau-b per item",
        "Soft pairwise",
        "Pearson, systems",
        "better in TER",
    ):
        assert text in out
    assert "Did you mean 'pearson'" in cli.error("correlate --compare-by person", annotated)


def test_an_mqm_column_that_counts_errors(cli):
    rows = [
        {
            "id": row["id"],
            "system": name,
            "mt": text,
            "ref": row["references"],
            "mqm": (5 - row["human"][name]) ** 2,
        }
        for row in RATED
        for name, text in row["predictions"].items()
    ]
    command = f"correlate {save('a.jsonl', jsonl(rows))} -m bleu --resamples 0"
    upwards = cli.json(command, warns="--lower-is-better mqm")["bleu"]["segment"]["pearson"]["value"]
    found = cli.json(f"{command} --lower-is-better mqm")["bleu"]["segment"]["pearson"]["value"]
    assert found == pytest.approx(-upwards)
    assert found > 0


def test_mbr_in_every_layout(cli):
    pools = [[*row["predictions"].values(), row["references"][0]] for row in RATED]
    expected = mbr(pools, "chrf")
    save("lists.jsonl", jsonl({"id": f"s{at}", "candidates": pool} for at, pool in enumerate(pools)))
    save("flat.txt", lines(text for pool in pools for text in pool))
    files = [save(f"{at}.txt", lines(texts)) for at, texts in enumerate(zip(*pools, strict=True))]
    for layout in ("lists.jsonl", "flat.txt --num-samples 4", " ".join(files)):
        assert cli(f"mbr {layout}") == (0, lines(expected.best), "")
    assert "--num-samples" in cli.error("mbr flat.txt")
    assert cli("mbr lists.jsonl -m bleu --json -o best.jsonl")[:2] == (0, "")
    assert [(row["id"], row["utilities"]) for row in read_jsonl(Path("best.jsonl"))] == [
        (f"s{at}", utilities) for at, utilities in enumerate(mbr(pools, "bleu").utilities)
    ]
    assert json.loads(cli("mbr lists.jsonl --json").out.split("\n")[0])["index"] == expected.indices[0]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("mbr a.jsonl --num-samples 99999999999999999999", "--num-samples must be from 1 to"),
        ("mbr a.jsonl --num-samples 2", "line 1 does not start a run of 2"),
        ("mbr none.jsonl", "line 2 has no candidates"),
        ("score a.jsonl -m bleu --group-by tags", "the group in a.jsonl, line 1 must be a name"),
        (
            "compare a.jsonl -m bleu --score-column judge",
            "line 2: the value for scores['judge']['a'] is missing",
        ),
        ("sacrebleu a.jsonl -i a.jsonl -w 99999999999", "--width must be from 0 to 100"),
    ],
)
def test_refusals_name_their_cause(cli, command, message):
    save(
        "a.jsonl",
        jsonl(
            {"pred": "a b c d", "ref": f"a b c {at}", "tags": [at], "judge": [1, None][at]} for at in range(2)
        ),
    )
    save("none.jsonl", jsonl([{"candidates": ["a", "b"]}, {"candidates": []}]))
    assert message in cli.error(command)
