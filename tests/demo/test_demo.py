"""What the demos answer, without a browser."""

import csv
import io
import json
import re
import shlex
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import pytest

from refscore import BleuScorer
from refscore.catalog import METRICS
from refscore.demo.app import find_demo
from refscore.demo.fields import values_of
from refscore.demo.form import Files, Form, Texts, typed_rows
from refscore.demo.limits import Limits
from refscore.demo.reply import _remembered, reply
from refscore.report.explain.view import View
from tests.cli.conftest import cli  # noqa: F401
from tests.hub.support import model_options
from tests.support import ROOT, read_jsonl, rows, systems

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

# A slow machine must not turn a test of something else into one of time.
SPACE = Limits(seconds=600)
STEMS = "Match English words by their stems"
SKIP = "Skip n-grams longer than the text"


class Shown(NamedTuple):
    scores: list[str]
    alerts: list[str]
    code: str
    text: str


@pytest.fixture(autouse=True)
def _forget_inputs():
    """Unlike uploads, the tests' files change under one name, and so do their metrics."""
    _remembered.cache_clear()


def lines(*texts, **settings):
    return Form(*texts, by_line=True, **settings)


def uploads(predictions, *references, sources=None):
    return Form(files=Files((predictions,), references, sources))


def send(demo, form, limits=None, **values):
    """Put the form into the page's controls, and press Score."""
    values |= values_of(demo, form) | {"clean": form.clean, "raw": "on" * form.raw}
    own = {"tokenizer": form.tokenizer, "corpus": form.corpus}
    own |= {label.partition(": ")[0]: label for label in form.switches}
    values |= {f"{demo.name}.{name}": value for name, value in own.items()}
    return reply([demo], values | ({"origin": "files"} if form.files else {}), form.files, limits)


def ask(demo, form, limits=None, **values):
    """Parsing the answer as XML also shows that all of its text was escaped."""
    sent = send(find_demo(demo) if isinstance(demo, str) else demo, form, limits, **values)
    table, tree = (ElementTree.fromstring(f"<div>{sent[part]}</div>") for part in ("table", "explanation"))
    alerts = [found.text for found in tree.findall(".//*[@role='alert']")]
    scores = [found.text for found in table.iter("output")]
    return Shown(scores, alerts, tree.findtext(".//pre", ""), "".join(tree.itertext()))


def numbers(name, result):
    return [f"{result[key]:.4f}" for key in find_demo(name).scorer_class().table_keys if key in result]


def save_lines(name, texts):
    Path(name).write_text("".join(" ".join(text.splitlines()) + "\n" for text in texts), "utf-8")
    return str(Path(name).absolute())


@pytest.fixture
def demo(request, tmp_path, monkeypatch):
    for option, value in model_options(request.param, tmp_path).items():
        monkeypatch.setenv(f"REFSCORE_DEMO_{request.param}_{option}".upper(), str(value))
    return find_demo(request.param)


@pytest.mark.parametrize("demo", METRICS, indirect=True)
def test_the_code_reproduces_the_score_of_every_example(demo):
    pytest.importorskip("mecab_ko")
    awkward = Form("it's \"a\" dog \\ ''' {x}", "a dog\u2028runs \\n", "ein Hund" * (demo.name == "comet"))
    for label, form in {**demo.examples, "awkward": awkward._replace(switches=list(demo.switches))}.items():
        shown = ask(demo, form)
        assert all("without spaces" in alert for alert in shown.alerts), label
        names = {}
        exec(shown.code, names)
        assert shown.scores == numbers(demo.name, names["result"])


@pytest.mark.parametrize("name", METRICS)
def test_every_variant_is_described(name):
    demo = find_demo(name)
    assert len(demo.scorer_class.variants) == 1 or list(demo.variants) == list(demo.scorer_class.variants)


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        (Form("a\n", "x\n\ny\n"), [("a", ["x", "y"])]),
        (Form("<think>\nb\n</think>\na", "x\ny"), [("<think>\nb\n</think>\na", ["x", "y"])]),
        (Form("a", "x\ny |||\nz |||"), [("a", ["x\ny", "z"])]),
        (lines("a\r\n\r\nc", "x\ny|||z\nw"), [("a", ["x"]), ("", ["y", "z"]), ("c", ["w"])]),
        (lines("\na\u2028b", "x\ny"), [("", ["x"]), ("a\u2028b", ["y"])]),
        (lines("a\nb\n\n", "x\ny\n"), [("a", ["x"]), ("b", ["y"])]),
    ],
)
def test_a_prediction_is_one_text_unless_each_line_is_a_row(form, expected):
    batch = typed_rows(form)
    assert list(zip(batch.predictions, batch.reference_groups(), strict=True)) == expected


@pytest.mark.parametrize(
    ("name", "form", "message"),
    [
        ("bleu", Form(" \n", "a"), "Enter a prediction"),
        ("bleu", Form("a", ""), "Add them under “References”"),
        ("bleu", Form("a", "|||"), "Add them under “References”"),
        ("bleu", lines("a\nb", "a\nb\nc"), "2 lines of predictions and 3 of references"),
        ("bleu", lines("a\n\n", "b\na\n"), "choose “One text”"),
        ("bleu", lines("a\nb", "a\n" + "b" * 200_001), "reference 1 in line 2 of “References”"),
        ("bleu", Form("a", "a", variant="<b>"), "Unknown variant '<b>'"),
        ("bleu", Form("a", "a", lang="xx"), "Unknown lang"),
        ("bleu", Form("a", "a", tokenizer="/some/file"), "Unknown tokenizer"),
        ("bleu", Form(files=Files(())), "Upload a file under “Prediction”"),
        ("comet", Form("a", "a", "a", variant="someone/model"), "Unknown variant"),
        ("comet", Form("a", "a"), "needs sources"),
        ("cider_d", Form("猫", "猫"), "“IDF corpus”"),
        ("cider_d", Form("Ein Hund läuft.", "Ein Hund rennt in dem großen Park."), "“IDF corpus”"),
        ("cider_d", Form("a dog", "a dog", lang="de"), "“IDF corpus”"),
        ("cider_d", Form("a", "a", corpus="/a/path/is/one/caption.idf"), "captions of many images"),
        ("cider_d", lines("a\nb", "a\na"), "captions of many images"),
    ],
)
def test_a_mistake_is_a_message_in_the_page(name, form, message):
    shown = ask(name, form)
    assert message in shown.alerts[-1]
    assert shown.text == "".join(shown.alerts)


@pytest.mark.parametrize(
    ("name", "form", "control", "mended"),
    [
        ("bleu", Form("a **b** c d", "a b c d"), "Clean: llm", {"clean": "llm"}),
        ("bleu", Form("a b", "a b"), SKIP, {"switches": [SKIP]}),
        ("bleu", Form("a b", "a b"), "Longest n-gram", {"switches": ["Longest n-gram: 2"]}),
        ("chrf", Form("a\nb", "a c\nb d"), "One to a line", {"by_line": True}),
        ("rouge", Form("Hund", "Hunde", lang="de", switches=[STEMS]), STEMS, {"switches": []}),
        (
            "bleu",
            Form("黑猫在桌子上睡觉呢", "一只黑猫在睡觉", tokenizer="13a"),
            "Tokenizer: zh",
            {"tokenizer": "zh"},
        ),
        (
            "rouge",
            Form("café crème", "café", variant="google"),
            "Tokenizer: unicode",
            {"tokenizer": "unicode"},
        ),
        (
            "cider_d",
            lines("a kite " * 20 + "\n" + "a dog " * 20, "a kite\na dog"),
            "No length penalty",
            {"switches": ["No length penalty"]},
        ),
    ],
)
def test_advice_names_the_control_that_mends_it(name, form, control, mended):
    (advice,) = ask(name, form).alerts
    assert f"“{control}”" in advice
    assert not re.search(r"\w=|\[\d", advice)
    assert ask(name, form._replace(**mended)).alerts == []


@pytest.mark.parametrize("name", ["ntrex_en-ko", "wmt23_en-zh", "wmt23_en-de"])
def test_korean_is_detected_in_real_text(name):
    texts = [row["references"][0] for row in rows(name)[:300]]
    assert sum(Texts(Form("a", text), None).is_korean == name.endswith("ko") for text in texts) >= 285


@pytest.mark.parametrize("text", ["123", "We ate 김치 in a small inn."])
def test_korean_needs_much_of_the_text(text):
    assert not Texts(Form("a", text), None).is_korean


@pytest.mark.parametrize(
    ("form", "origin"),
    [
        (Form("a dog", "a dog"), "50 English captions"),
        (Form("giraffes graze", "giraffes graze", lang="en"), "50 English captions"),
        (Form("큰 개", "큰 개"), "50 Korean captions"),
        (lines("a dog\na cat", "a dog\na cat"), "the references of these 2 images"),
        (Form("a dog", "a dog", corpus="a cat ||| a kitten\n\na cow\na hen"), "the 3 images that you gave"),
    ],
)
def test_cider_states_its_corpus(form, origin):
    assert f"IDF corpus: {origin}" in ask("cider_d", form).text


@pytest.mark.parametrize("limits", [None, SPACE], ids=["own machine", "space"])
@pytest.mark.parametrize(
    "case", read_jsonl(ROOT / "tests/fixtures/files.jsonl"), ids=lambda case: case["why"]
)
def test_every_shared_file_gives_the_command_lines_number_or_message(cli, case, limits):  # noqa: F811
    for name, text in case["files"].items():
        Path(name).write_bytes(text.encode(case.get("encoding", "utf-8")))
    predictions, *references = (str(Path(word).absolute()) for word in case["args"] if word in case["files"])
    after = dict(zip(case["args"], case["args"][1:], strict=False))
    args = case["args"]
    if after.get("--clean") == "reasoning":  # The page has no such choice, because the default repairs it.
        args = [word for word in args if word not in ("--clean", after["--clean"])]
        del after["--clean"]
    options = {"lang": after.get("--lang", ""), "clean": after.get("--clean", "")}
    shown = ask("rouge", uploads(predictions, *references)._replace(**options), limits)
    status, out, err = cli("score --metrics rouge --json", *args)
    assert shown.scores == (numbers("rouge", json.loads(out)) if status == 0 else [])
    # They differ only in what they call an option.
    for ours, theirs in zip(shown.alerts, err.splitlines(), strict=True):
        assert all(piece in theirs for piece in re.split(r"“.*?”(?: \(under .*?\))?", ours))


@pytest.mark.parametrize("data", ["wmt23_en-de", "coco_karpathy_test"])
@pytest.mark.parametrize("demo", METRICS, indirect=True)
def test_a_hundred_real_lines_give_the_command_lines_number(cli, demo, data):  # noqa: F811
    outputs, groups = systems(data)
    if (demo.name, data) == ("spice", "wmt23_en-de"):  # It is for English captions.
        groups = [[row["source"][:300]] for row in rows(data)]
        outputs = {"shifted": [group[0][10:] for group in groups]}
    predictions, groups = list(outputs.values())[-1][:100], groups[:100]
    columns = list(zip(*groups, strict=False))
    sources = [row.get("source", "a picture") for row in rows(data)[:100]] * (demo.name == "comet")
    files = uploads(
        save_lines("hyp.txt", predictions),
        *(save_lines(f"ref {at}.txt", column) for at, column in enumerate(columns)),
        sources=save_lines("source.txt", sources) if sources else None,
    )
    uploaded = ask(demo, files, SPACE)
    status, out, err = cli("", *shlex.split(uploaded.code)[1:], "--json")
    assert (status, uploaded.scores) == (0, numbers(demo.name, json.loads(out)))
    assert len(uploaded.alerts) == err.count("Warning: ")
    texts = predictions, map(" ||| ".join, zip(*columns, strict=True)), sources
    typed = lines(*("\n".join(" ".join(text.splitlines()) for text in column) for column in texts))
    assert ask(demo, typed).scores == uploaded.scores


def test_a_space_gives_cider_the_frequencies_of_all_its_pieces():
    data = read_jsonl(ROOT / "examples" / "captions.jsonl")
    form = lines(
        "\n".join(row["prediction"] for row in data), "\n".join("|||".join(row["references"]) for row in data)
    )
    assert ask(replace(find_demo("cider_d"), piece_characters=1), form, SPACE) == ask("cider_d", form)


def test_the_command_carries_the_pages_choices_and_the_files_systems(cli):  # noqa: F811
    Path("-x.csv").write_text(
        "key,a,b,gold\n7,큰 개가 뛴다</s>,개가 잔다,큰 개가 달린다\n9,새가 난다,새다,새가 운다\n", "utf-8"
    )
    reading = {"prediction_column": "a,b", "reference_column": "gold", "id_column": "key"}
    form = uploads(str(Path("-x.csv").absolute()))
    form = form._replace(variant="sacrebleu", clean="llm", switches=["Ignore case"])
    shown, other = (ask("bleu", form, system=system, **reading) for system in "ab")
    results = json.loads(cli("", *shlex.split(shown.code)[1:], "--json").out)
    assert shown.scores + other.scores == [f"{results[system]['bleu']:.4f}" for system in "ab"]
    assert "--lang ko" in shown.code
    assert "Id 9 ·" in shown.text


def test_files_of_one_name_are_told_apart(cli):  # noqa: F811
    paths = ["FOLDER1/hyp.txt", "FOLDER2/hyp.txt", "FOLDER3/ref.txt", "FOLDER4/ref.txt"]
    for path, text in zip(paths, ["a b c", "a b d", "a b e", "f b d"], strict=True):
        Path(path).parent.mkdir()
        save_lines(path, [text])
    shown = ask("chrf", Form(files=Files(tuple(paths[:2]), tuple(paths[2:]))))
    assert [word for word in shown.code.split() if "/" in word] == paths
    assert cli("", *shlex.split(shown.code)[1:]).status == 0


def test_swapped_coco_files_are_named_as_such(cli):  # noqa: F811
    captions = [
        {"image_id": at // 2, "id": at, "caption": f"A dog runs after {at} balls."} for at in range(4)
    ]
    annotations = {"images": [{"id": 0}, {"id": 1}], "annotations": captions}
    truth = save_lines("truth.json", [json.dumps(annotations)])
    results = [{"image_id": at, "caption": f"A dog plays with {at} toys."} for at in range(2)]
    found = save_lines("found.json", [json.dumps(results)])
    assert ask("chrf", uploads(found, truth)).scores
    assert "swapped" in ask("chrf", uploads(truth, found)).alerts[-1]


def test_languages_are_not_pooled_and_the_command_takes_the_pages_language(cli):  # noqa: F811
    table = ["lang,prediction,reference", "zh,猫在睡觉 a.,猫在吃饭 a .", "de,ein Hund,der Hund"]
    assert "several languages" in ask("rouge", uploads(save_lines("two.csv", table))).alerts[-1]
    shown = ask("rouge", uploads(save_lines("one.csv", table[:2])))
    assert shown.scores == numbers("rouge", json.loads(cli("", *shlex.split(shown.code)[1:], "--json").out))


def test_the_csv_has_every_row_and_no_formula():
    predictions = ["=1+1", *(f"the dog has {count} bones" for count in range(20))]
    references = ["the dog has 3 bones"] * 21
    form = lines("\n".join(predictions), "\n".join(references))
    text = send(find_demo("bleu"), form, download="scores.csv")["download"]
    found = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert [float(row["bleu"]) for row in found] == BleuScorer().score(predictions, references).scores
    assert [row["prediction"] for row in found] == ["'=1+1", *predictions[1:]]


def test_a_warning_names_the_uploads_line(cli):  # noqa: F811
    form = uploads(save_lines("hyp.txt", ["a b c d", "a b c d</s>"]), save_lines("ref.txt", ["a b c d"] * 2))
    (warning,) = ask("bleu", form, SPACE).alerts
    assert " hyp.txt, line 2" in warning


@pytest.mark.parametrize(
    ("form", "limit"),
    [
        (lines("a\n" * 20_001, "a\n" * 20_001), "20,000 rows"),
        (Form("a", "a\n" * 51), "50 references"),
        (lines("a\nb", "a\n" + "b " * 10_001), "20,000 characters in the row of line 2"),
        (lines("a\n" * 300, ("b" * 19_000 + "\n") * 300), "5,000,000 characters"),
        (Form("a", "a", corpus="a b\n" * 250_001), "1,000,000 characters in “IDF corpus”"),
    ],
    ids=["rows", "references", "row", "characters", "corpus"],
)
def test_only_a_space_has_limits_and_its_refusal_says_where_there_are_none(form, limit):
    (refusal,) = ask("rouge", form, SPACE).alerts
    assert limit in refusal
    assert "refscore demo" in refusal
    assert ask("rouge", form).scores


@pytest.mark.parametrize("limit", [{"rows": 2}, {"file_bytes": 4}, {"systems": 0}], ids=str)
def test_a_space_refuses_uploads_over_its_limits(cli, limit):  # noqa: F811
    form = uploads(save_lines("hyp.txt", "abc"), save_lines("r.txt", "abc"))
    refused = ask("bleu", form, replace(SPACE, **limit))
    assert "refscore score" in refused.alerts[0]
    assert not refused.scores


def test_a_space_answers_without_waiting_for_slow_work_and_then_drops_it():
    may_go_on, pieces = threading.Event(), []

    class Slow(find_demo("bleu").scorer_class):
        def _measure(self, batch):
            pieces.append(len(batch))
            assert may_go_on.wait(60)
            return super()._measure(batch)

    demo = replace(find_demo("bleu"), scorer_class=Slow, loads={"paper": "a model"})
    form = lines(("a " * 2000 + "\n") * 9, ("a " * 2000 + "\n") * 9)
    assert "still loading a model" in ask(demo, form, Limits(seconds=0.5)).text
    may_go_on.set()
    assert ask(demo, Form("a", "a"), SPACE).scores
    assert len(pieces) <= 3  # One of the nine, and the next request's score and explanation.


def test_choosing_another_metric_scores_only_what_is_missing():
    measured = []

    class Counted(find_demo("chrf").scorer_class):
        def _measure(self, batch):
            measured.append(len(batch))
            return super()._measure(batch)

    demos = [find_demo("bleu"), replace(find_demo("chrf"), scorer_class=Counted, on_request=True)]
    values = values_of(demos[0], lines("a\nb", "a\nc"))
    tables = [reply(demos, values | {"metric": name}, None, None)["table"] for name in ["bleu", "chrf"] * 2]
    assert [table.count("<output>") for table in tables] == [1, 2, 2, 2]
    assert measured.count(2) == 1


def test_visitors_corpora_do_not_push_out_the_scorers_that_hold_models():
    used = []
    demo = replace(find_demo("bleu"), view=View(lambda scorer, _: used.append(scorer) or ""))
    send(demo, Form("a", "a"))
    for number in range(40):
        assert ask("cider_d", Form("a", "a", corpus=f"a\n{number}")).scores
    send(demo, Form("a", "a"))
    assert used[0] is used[1]


def test_the_hosts_encoder_goes_only_to_the_soft_variant(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    monkeypatch.setenv("REFSCORE_DEMO_BLEU_MODEL", str(tmp_path / "my-encoder"))
    assert ask("bleu", Form("a b c d", "a b c d")).scores == ["1.0000"]
    assert "my-encoder" in ask("bleu", Form("a b c d", "a b c e", variant="soft")).alerts[0]


def test_a_model_that_cannot_be_had_is_a_message_too(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    monkeypatch.setenv("REFSCORE_DEMO_COMET_MODEL", str(tmp_path / "missing"))
    assert re.search("missing.*REFSCORE_DEMO_COMET_MODEL", ask("comet", Form("a", "b", "c")).alerts[0])


def test_the_worked_examples_need_no_gradio():
    program = (
        "import sys; sys.modules['gradio'] = None; from refscore.demo.app import find_demo;"
        "from refscore.demo.static import worked_examples; print(ascii(worked_examples(find_demo('bleu'))))"
    )
    page = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    examples = find_demo("bleu").examples.values()
    assert re.findall("<output>(.*?)<", page) == [ask("bleu", form).scores[0] for form in examples]
